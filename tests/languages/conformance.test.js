// One game in five languages, which nothing outside them can tell apart.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";

import { connect } from "../../clients/js/src/index.js";
import { until } from "../browser/support.js";
import { contract } from "./contract.js";
import { startWatching } from "./live.js";
import { componentOf, HERE, LANGUAGES, report, script, shared, SUITE } from "./support.js";

const MAPS = `--map-dir=${join(HERE, "maps")}`;
const SETTINGS = ["motto=grün", "lives=5", "scale=0.1", "hard=true", "echo:extra=4"].map((it) => `--set=${it}`);

/**
 * All that a run reports, but for what it cost.
 * @param {string[]} words
 */
async function outcomeOf(...words) {
  const outcome = await report("sim", ...words, MAPS, "--seed=7", "--dump");
  delete outcome.tick_ms;
  delete outcome.guest_memory_bytes;
  return outcome;
}

const schemaOf = shared(async (language, name) => report("check", await componentOf(language, name), MAPS));

const played = shared(async (language, modLanguage) => {
  const [game, mod] = [await componentOf(language, "game"), await componentOf(modLanguage, "mod")];
  return outcomeOf(game, `--mod=${mod}`, `--script=${join(HERE, "script.jsonl")}`, "--ticks=36", ...SETTINGS);
});

const migrated = shared(async (language) => {
  const [elder, game] = [await componentOf("rust", "elder"), await componentOf(language, "game")];
  const lines = script({ tick: 1, session: 1, connect: { name: "Blue" } }, { tick: 2, swap: game });
  return outcomeOf(elder, lines, "--ticks=4");
});

describe("the conformance game", SUITE, () => {
  for (const language of LANGUAGES.filter((language) => language !== "rust")) {
    describe(`in ${language}`, { concurrency: 1 }, () => {
      for (const name of ["game", "mod"]) {
        test(`the ${name} has Rust's schema`, async () => {
          assert.deepEqual(await schemaOf(language, name), await schemaOf("rust", name));
        });
      }

      test("the script gives Rust's hash, world and messages", async () => {
        assert.deepEqual(await played(language, language), await played("rust", "rust"));
      });

      test("an older game's world migrates as in Rust", async () => {
        assert.deepEqual(await migrated(language), await migrated("rust"));
      });

      test("the mod runs on the Rust game", async () => {
        const outcome = await played("rust", language);
        assert.ok(
          outcome.world.entities.some(({ kind }) => kind.endsWith("Badge")),
          "the mod left no badge",
        );
        assert.deepEqual(outcome, await played("rust", "rust"));
      });
    });
  }

  test("uses every import and hook", async () => {
    const entities = [await played("rust", "rust"), await migrated("rust")].flatMap(({ world }) => world.entities);
    const notes = entities.filter(({ kind }) => kind === "Note").map(({ fields }) => fields);
    const noted = notes.flatMap(({ label }) => label.split(" "));
    // This hook can leave no note, so the next instance notes what it returned.
    if (notes.some(({ text }) => text === "from tick 15")) noted.push("on-hand-over");
    assert.deepEqual([...new Set(noted)].sort(), contract().sort());
  });
});

test("a running room goes from Rust to TypeScript, Python, Go and C", SUITE, async (t) => {
  const server = await startWatching(t, await componentOf("rust", "game"), MAPS);
  const enter = async (/** @type {object} */ options) => {
    // Without resuming, a connection that breaks fails the test.
    const client = connect({ url: server.url, checksums: true, resume: false, ...options });
    t.after(() => client.close());
    await client.ready;
    return client;
  };
  const blue = await enter({ name: "Blue" });
  const red = await enter({ name: "Red", room: blue.room });
  const clients = [blue, red];

  // By then its scenes are over, and no more entities come or go.
  await Promise.all(clients.map((client) => until(client, () => client.data.Counts.ticks > 32)));
  const lasting = () =>
    clients.map((client) => ({
      session: client.session,
      pawns: client.all("Pawn").map(({ id, owner, fields }) => [id, owner, fields.name, fields.at, fields.health]),
      samples: client.all("Sample").map(({ id, fields }) => [id, fields.text, fields.blob, fields.prices]),
      zones: client.all("Zone").map(({ id, fields }) => [id, fields.at]),
    }));
  assert.deepEqual(
    lasting().map(({ pawns, samples }) => [pawns.length, samples.length]),
    [
      [2, 2],
      [2, 2],
    ],
  );

  const pawn = blue.mine("Pawn") ?? assert.fail("no pawn");
  for (const language of ["typescript", "python", "go", "c"]) {
    const before = structuredClone(lasting());
    await server.swap(await componentOf(language, "game"));

    // A reply comes after all that the swap sent.
    for (const client of clients) {
      await assert.rejects(client.request("Buy", { item: { name: "gold", count: 9 } }), { code: 101 });
    }
    assert.deepEqual(lasting(), before, language);

    const [x, health] = [pawn.fields.at.x - 4, pawn.fields.health];
    blue.send("Step", { to: { x, y: 0 } });
    assert.equal(await blue.request("Buy", { item: { name: "rope", count: 2 } }), 6, language);
    await until(blue, () => pawn.fields.at.x === x && pawn.fields.health === health - 1 + 5);
    await until(red, () => red.entities.get(pawn.id)?.fields.at.x === x);

    // Each tick adds to both, whichever language runs it.
    assert.equal(red.data.Counts.ticks, red.tick, language);
    assert.equal(red.all("Sample")[0].fields.huge, 5_000_000_000n * BigInt(red.tick), language);
  }

  for (const { checksums } of clients) assert.ok(checksums.matched > 0 && checksums.mismatched === 0);
  await server.stop();
});
