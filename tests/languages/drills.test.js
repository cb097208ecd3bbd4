// What each SDK must get right about its own language: exceptions, randomness and memory.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { attempt, BUDGETS, componentOf, HERE, LANGUAGES, report, SUITE } from "./support.js";

const SOURCES = { rust: "src/lib.rs", typescript: "src/game.ts", python: "game.py", go: "main.go", c: "game.c" };
const BUG = "the drill's own bug";

/** Over 90,000 ticks, a leak of 3 bytes a tick is more than this. */
const SLACK_BYTES = 256 << 10;

describe("the drill", SUITE, () => {
  for (const language of LANGUAGES) {
    describe(`in ${language}`, { concurrency: 1 }, () => {
      const drill = () => componentOf(language, "drill");
      const sim = async (/** @type {string[]} */ ...words) => report("sim", await drill(), "--dump", ...words);

      test("an exception shows the game's own file, line and message", async () => {
        const file = SOURCES[language];
        const lines = readFileSync(join(HERE, language, "drill", file), "utf8").split("\n");
        const line = lines.findIndex((text) => text.includes(BUG)) + 1;

        const { status, log } = await attempt(["sim", await drill(), "--set=mode=fail", "--ticks=3", ...BUDGETS]);
        assert.equal(status, 1, log);
        assert.match(log, /tick 3 was rolled back/);
        assert.ok(log.includes(BUG), log);
        assert.match(log, new RegExp(`${file}(:|", line )${line}\\b`));
      });

      test("its own randomness differs between seeds, and repeats for one", async () => {
        const roll = async (/** @type {number} */ seed) =>
          (await sim("--set=mode=dice", "--ticks=1", `--seed=${seed}`)).world.data.Dice;
        const [first, other, again] = [await roll(1), await roll(2), await roll(1)];
        assert.notEqual(other.own, first.own);
        assert.notEqual(other.sdk, first.sdk);
        assert.deepEqual(again, first);
      });

      test("guest memory levels off over 100,000 ticks", async (t) => {
        const churn = async (/** @type {number} */ ticks) => {
          const { world, guest_memory_bytes } = await sim("--set=mode=churn", `--ticks=${ticks}`);
          assert.ok(world.next_entity > ticks && world.entities.length < 10, "it makes and deletes one in each tick");
          return guest_memory_bytes;
        };
        const [early, late] = [await churn(10_000), await churn(100_000)];
        t.diagnostic(`${early} bytes after 10,000 ticks, and ${late} after 100,000`);
        assert.ok(early > 0 && late - early <= SLACK_BYTES, `it grew from ${early} to ${late} bytes`);
      });
    });
  }
});

describe("Go's collector keeps up with 250 MiB of garbage", () => {
  const runs = { "over many hooks": ["--ticks=1000"], "within one hook": ["--ticks=1", "--set=reads=1000"] };
  for (const [name, words] of Object.entries(runs)) {
    test(name, async () => {
      const { guest_memory_bytes } = await report("sim", await componentOf("go", "hoard"), ...words);
      assert.ok(guest_memory_bytes < 48 << 20, `it took ${guest_memory_bytes} bytes`);
    });
  }
});
