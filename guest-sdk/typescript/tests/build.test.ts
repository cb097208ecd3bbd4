// What a build says of a project that is wrong.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Project } from "./project";

function failure(project: Project): string {
  const { isOk, log } = project.run("build", ".");
  assert(!isOk);
  return log;
}

function failureOf(...lines: string[]): string {
  return failure(
    new Project(['import { entity, field, game, store, t } from "tickhost";', ...lines].join("\n")),
  );
}

test("a type error names its line", () => {
  const kind = 'class Gem extends entity() { worth = field(t.u8, { default: "high" }); }';
  assert.match(failureOf(kind, "export default game({});"), /src\/game\.ts\(2,\d+\): error TS2322/);
});

test("a wrong declaration gives its cause and its fix", () => {
  const log = failureOf(
    "class Gem extends entity() { worth = 1; }",
    "export default game({ entities: [Gem] });",
  );
  assert.match(log, /Gem\.worth isn't a field.*`worth = field\(.*\n +at src\/game\.ts:3\n/);
});

test("the top level can't call the host", () => {
  assert.match(
    failureOf("store.write([]);", "export default game({});"),
    /call this in a hook\n +at src\/game\.ts:2/,
  );
});

test("a game must be exported", () => {
  assert.match(failureOf("game({});"), /src\/game\.ts: end it with `export default game/);
});

test("the engine's version is fixed", () => {
  const project = new Project("");
  project.write("package.json", JSON.stringify({ devDependencies: { "componentize-qjs": "^0.5.0" } }));
  assert.match(failure(project), /put "componentize-qjs": "0\.5\.0" in "devDependencies"/);
});
