// `tickhost generate ts`, with the copy of the client that it makes.

import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ESLint } from "eslint";

import { HILL, ODD, ODD_NAMES, SHIPS } from "./schemas.js";
import {
  BINARY, BUDGETS, ROOT, attempt, buildEcho, buildStarter, checkMistakes, fixture, generate, newFolder, read, run,
  tsconfig, typeErrors, writeFiles,
} from "./support.js";

const ships = await buildEcho(SHIPS);
const odd = await buildEcho(ODD);
const hill = await buildEcho(HILL);

const WITH_COPY = tsconfig({ allowJs: true, checkJs: true, paths: { "tickhost-client": ["./tickhost/index.js"] } });

/**
 * Runs `tickhost generate ts`, which must fail, and gives its complaint.
 * @param {string} cwd
 * @param {string[]} words
 */
async function refusal(cwd, ...words) {
  const { status, output, log } = await attempt(cwd, BINARY, "generate", "ts", ...words, ...BUDGETS);
  assert.notEqual(status, 0);
  assert.equal(output, "");
  return log;
}

test("the types accept right code and reject wrong code", async () => {
  const files = { "tsconfig.json": WITH_COPY, "right.ts": fixture("right.ts"), "wrong.ts": fixture("wrong.ts") };
  const folder = newFolder(files);
  await generate(folder, ships, "-o", "game.d.ts", "--with-client");
  await checkMistakes(folder, "wrong.ts");
});

test("odd names and a mod's names keep their types", async () => {
  const uses = ODD_NAMES.map((name) => JSON.stringify(name)).flatMap((name) => [
    `odd.all(${name})[0]!.fields[${name}] satisfies Case;`,
    `odd.data[${name}] satisfies Case;`,
    `(await odd.request(${name}, payload, 1))[${name}] satisfies Case;`,
    `odd.on("event", (name, value) => name === ${name} && (value[${name}] satisfies Case));`,
  ]);
  const source = `
    import { connect } from "tickhost-client";
    import type { Game as Odd } from "./odd.js";
    import type { Game as Modded } from "./modded.js";

    type Case = ${ODD_NAMES.map((name) => JSON.stringify(name)).join(" | ")};
    declare const payload: Record<Case, Case>;
    const odd = connect<Odd>();
    ${uses.join("\n")}
    odd.data.constructor satisfies number; //~ does not satisfy
    odd.all("valueOf"); //~ "valueOf"

    const modded = connect<Modded>();
    modded.all("hill:Zone")[0]!.fields.radius satisfies number;
    modded.on("event", (name, value) => name === "hill:Taken" && (value satisfies boolean));
    modded.all("Zone"); //~ "Zone"`;
  const folder = newFolder({ "tsconfig.json": WITH_COPY, "main.ts": source });
  await generate(folder, odd, "-o", "odd.ts", "--with-client");
  await generate(folder, ships, "--mod", hill, "-o", "modded.d.ts");
  await checkMistakes(folder, "main.ts");
});

test("the types pass the lints", async () => {
  const eslint = new ESLint({ cwd: ROOT });
  for (const game of [ships, odd]) {
    const [{ messages }] = await eslint.lintText(await generate(ROOT, game), { filePath: "game.d.ts" });
    assert.deepEqual(messages, []);
  }
});

test("the starter's page passes its own check, after the command in its comment", async () => {
  const starter = await buildStarter();
  const folder = newFolder();
  cpSync(join(ROOT, "host/cli/templates/shared/web"), join(folder, "web"), { recursive: true });
  const [, flags] = /tickhost generate ts \. (.*)/.exec(read(folder, "web/main.js")) ?? assert.fail("no command");
  await generate(folder, starter, ...flags.split(" "));
  assert.deepEqual(await typeErrors(join(folder, "web")), []);
});

test("a file gets what stdout would, and is written again only if the schema changes", async () => {
  const folder = newFolder();
  const path = join(folder, "new/game.ts");
  assert.equal(await generate(folder, ships, "-o", path), "");
  assert.equal(read(path), await generate(folder, ships));

  const written = statSync(path, { bigint: true }).mtimeNs;
  await generate(folder, ships, "-o", path);
  assert.equal(statSync(path, { bigint: true }).mtimeNs, written);

  await generate(folder, ships, "--mod", hill, "-o", path);
  assert.match(read(path), /"hill:Zone"/);
});

test("the copy of the client loads in Node, and loses only its own stale files", async () => {
  const folder = newFolder({ "main.mjs": 'console.log(typeof (await import("./tickhost/index.js")).connect);' });
  await generate(folder, ships, "-o", "game.d.ts", "--with-client");
  assert.equal((await run(folder, process.execPath, "main.mjs")).output, "function\n");

  writeFiles(folder, { "tickhost/stale.js": read(folder, "tickhost/index.js"), "tickhost/mine.js": "// Mine." });
  await generate(folder, ships, "-o", "game.d.ts", "--with-client");
  const wanted = [...readdirSync(join(ROOT, "clients/js/src")), "mine.js", "package.json"];
  assert.deepEqual(readdirSync(join(folder, "tickhost")).sort(), wanted.sort());
});

test("a file of the user's is never replaced", async () => {
  const folder = newFolder({ "game.ts": "// My rules.", "tickhost/index.js": "// My client." });
  assert.match(await refusal(folder, ships, "-o", "game.ts"), /didn't write game\.ts/);
  assert.match(await refusal(folder, ships, "-o", "game.d.ts", "--with-client"), /didn't write tickhost\/index\.js/);
  assert.deepEqual([read(folder, "game.ts"), read(folder, "tickhost/index.js")], ["// My rules.", "// My client."]);
  assert.deepEqual(readdirSync(join(folder, "tickhost")), ["index.js"]);
  assert.ok(!existsSync(join(folder, "game.d.ts")));
});

test("a wrong argument gets a message that names it", async () => {
  const folder = newFolder({ "notes.wasm": "no component", "web/index.html": "" });
  assert.match(await refusal(folder, hill), /is a mod; name its game, and add `--mod /);
  assert.match(await refusal(folder, ships, "--with-client"), /--output/);
  assert.match(await refusal(folder, ships, "-o", "web"), /can't write web/);
  assert.match(await refusal(folder, "notes.wasm"), /notes\.wasm/);
  assert.match(await refusal(folder, "missing.wasm"), /missing\.wasm/);
});
