// The client as an npm package, in a project that has only the packed file.

import assert from "node:assert/strict";
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PATIENCE, startGame } from "../browser/support.js";
import { SHIPS } from "./schemas.js";
import {
  BUDGETS, ROOT, blocksIn, buildEcho, checkMistakes, fixture, generate, newFolder, read, run, tsconfig, typeErrors,
  writeFiles,
} from "./support.js";

// Packing writes beside the sources, so it gets a copy of them.
const checkout = newFolder();
for (const path of ["clients/js", "tsconfig.json", "LICENSE-APACHE", "LICENSE-MIT"]) {
  cpSync(join(ROOT, path), join(checkout, path), { recursive: true });
}
symlinkSync(join(ROOT, "node_modules"), join(checkout, "node_modules"));
const { output } = await run(checkout, "npm", "pack", "./clients/js", "--json", "--offline");
const [packed] = JSON.parse(output);

const ships = await buildEcho(SHIPS);

/** @param {Record<string, string>} files */
async function newProject(files) {
  const project = newFolder({ "package.json": '{"type": "module"}', ...files });
  const flags = ["--offline", "--no-audit", "--no-fund", `--cache=${newFolder()}`];
  await run(project, "npm", "install", join(checkout, packed.filename), ...flags);
  await generate(project, ships, "-o", "game.d.ts");
  return project;
}

test("the package has the sources, their declarations and the licences, and packing leaves none behind", () => {
  const modules = readdirSync(join(ROOT, "clients/js/src"));
  const wanted = modules.flatMap((name) => [`src/${name}`, `types/${name.replace(/js$/, "d.ts")}`]);
  wanted.push("LICENSE-APACHE", "LICENSE-MIT", "package.json");
  assert.deepEqual(packed.files.map(({ path }) => path).sort(), wanted.sort());
  assert.deepEqual(readdirSync(join(checkout, "clients/js")).filter((name) => /^(types|LICENSE)/.test(name)), []);
});

test("the package has the server's version, and the file name that the manual gives", () => {
  assert.equal(packed.version, /^version = "(.*)"/m.exec(read("Cargo.toml"))?.[1]);
  assert.ok(read("docs/clients.md").includes(packed.filename));
});

test("in a project for browsers, the declarations accept right code and reject wrong code", async () => {
  const files = { "tsconfig.json": tsconfig(), "right.ts": fixture("right.ts"), "wrong.ts": fixture("wrong.ts") };
  await checkMistakes(await newProject(files), "wrong.ts");
});

test("a project for Node compiles without the DOM's types, and plays", PATIENCE, async (t) => {
  const forNode = { module: "nodenext", moduleResolution: "nodenext", lib: ["es2023"], noEmit: false };
  const nodeTypes = { types: ["node"], typeRoots: [join(ROOT, "node_modules/@types")] };
  const files = { "tsconfig.json": tsconfig({ ...forNode, ...nodeTypes }), "play.ts": fixture("play.ts") };
  const project = await newProject(files);
  assert.deepEqual(await typeErrors(project), []);

  const server = await startGame(t, ships, ...BUDGETS);
  const node = async (/** @type {string[]} */ ...words) =>
    (await run(project, process.execPath, "--experimental-websocket", ...words)).output;

  const example = blocksIn("docs/clients.md", "js").find(({ code }) => code.includes('from "tickhost-client"'));
  assert.ok(example, "the manual has no example of the package");
  writeFiles(project, { "example.js": example.code.replace(/http:[^"]+/, server.url) });
  assert.equal(await node("example.js"), "1 in view\n");

  assert.equal(await node("play.js", server.url), "played\n");
  await server.stop();
});
