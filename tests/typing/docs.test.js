// Code in the README and the manual. The Rust SDK's pages are doctests. `scripts/check-*` compile the other SDKs',
// and `tests/languages` runs their whole games.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { SHIPS } from "./schemas.js";
import {
  BINARY, BUDGETS, ROOT, blocksIn, buildEcho, buildRust, buildStarter, generate, newFolder, run, tsconfig, typeErrors,
} from "./support.js";

/** Its code is a game's, not a client's. */
const SDK_PAGE = "docs/typescript.md";
const MANUAL = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`);

/** What a client's example may use without saying where it comes from. */
const SURROUNDINGS = `
  import type * as api from "./tickhost/index.js";
  import type { Game } from "./game.js";

  declare global {
    type TheGame = Game;
    const { connect, listRooms, renderLoop, Predictor }: typeof api;
    const client: api.Client<Game>;
    const notice: HTMLElement;
    const keys: { read(consume: boolean): { direction: number } };
    const SPEED: number;
    function draw(name: string, at: { x: number; y: number }, angle: number): void;
    function drawAt(at: { x: number; y: number }): void;
  }`;

const JOIN = '{"tick": 1, "session": 1, "connect": {"name": "Blue"}}';

/**
 * Type-checks the clients on some pages against a game. An error's file is named after its page and its block's line.
 * @param {string} game
 * @param {string[]} pages
 */
async function errorsInClients(game, pages) {
  const files = pages.flatMap((page) => blocksIn(page, "js", "ts").map(({ language, code, line }) => {
    const name = `${page.replace("/", "-")}-${line}`;
    if (code.includes("@type")) return [`${name}.${language}`, code];
    // An untyped client would take any name and any payload.
    return [`${name}.ts`, code.replaceAll(/\bconnect\(/g, "connect<TheGame>(")];
  }));
  const paths = { "tickhost-client": ["./tickhost/index.js"] };
  const options = tsconfig({ allowJs: true, checkJs: true, moduleDetection: "force", paths });
  const folder = newFolder({ ...Object.fromEntries(files), "around.ts": SURROUNDINGS, "tsconfig.json": options });
  await generate(folder, game, "-o", "game.d.ts", "--with-client");
  return typeErrors(folder);
}

/**
 * Plays a script for ten ticks, in which the game must refuse nothing, and gives the report with the world.
 * @param {string} game
 * @param {string[]} lines
 */
async function simulate(game, ...lines) {
  const folder = newFolder({ "script.jsonl": lines.join("\n") });
  const flags = ["--ticks=10", "--script=script.jsonl", "--dump", "--json", ...BUDGETS];
  const { output, log } = await run(folder, BINARY, "sim", game, ...flags);
  assert.doesNotMatch(log, /ERROR|WARN/);
  return JSON.parse(output);
}

test("the manual's clients fit a game's types", async () => {
  assert.ok(blocksIn("docs/clients.md", "js", "ts").length > 0);
  assert.deepEqual(await errorsInClients(await buildEcho(SHIPS), MANUAL.filter((page) => page !== SDK_PAGE)), []);
});

test("the README's game plays, and its clients fit that game", async () => {
  const code = blocksIn("README.md", "rust").map(({ code }) => code).join("\n");
  const game = await buildRust("readme", { "src/lib.rs": code });
  assert.ok((await simulate(game, JOIN)).entities > 0, "the player got no entity");
  assert.deepEqual(await errorsInClients(game, ["README.md"]), []);
});

test("the input of the page on connections moves a player, and its lag compensation compiles", async () => {
  const [input, rewind, ...others] = blocksIn("docs/connections.md", "rust").map(({ code }) => code);
  assert.deepEqual(others, []);
  const [command, handler] = input.split(/(?=#\[command\])/);
  const source = `
    #![allow(unused)]
    use tickhost_guest::prelude::*;

    const SPEED: f32 = 100.0;

    #[derive(Entity, Default)]
    #[entity(rewind)]
    struct Player {
        #[field(position)]
        at: Vec2,
    }

    fn shoot(world: &mut World, session: Session, from: Vec2, to: Vec2, target: Id<Player>) -> Result<()> {
        ${rewind}
        Ok(())
    }

    ${command}

    #[game(entities(Player))]
    impl Walkers {
        fn on_connect(world: &mut World, session: Session) -> Result<()> {
            world.create_owned(session, Player::default()).map(drop)
        }

        ${handler}
    }`;
  const game = await buildRust("connections", { "src/lib.rs": source });
  const { world } = await simulate(game, JOIN, '{"tick": 2, "session": 1, "command": "Walk", "payload": [1, 0]}');
  assert.deepEqual(world.entities.map(({ fields }) => fields.at), [[5, 0]]);
});

test("the example of a schema loads", async () => {
  const [schema] = blocksIn("docs/schema.md", "json");
  assert.match(await generate(ROOT, await buildEcho(JSON.parse(schema.code))), /Tagged: number/);
});

test("the examples of a script and of a test pass on the starter", async () => {
  const starter = await buildStarter();
  const [script] = blocksIn("docs/commands.md", "jsonl");
  assert.equal((await simulate(starter, script.code)).ticks, 10);

  const [example] = blocksIn("docs/testing.md", "jsonl");
  await run(newFolder({ "example.jsonl": example.code }), BINARY, "test", starter, "example.jsonl", ...BUDGETS);
});
