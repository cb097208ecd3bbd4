// What a newcomer does in each language: makes a project, plays it, and pastes the manual's code into it.

/* global CanvasRenderingContext2D */

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startBrowser, startGame } from "../browser/support.js";
import { BUDGETS, build, LANGUAGES, newFolder, report, ROOT, script, shared, SUITE, tickhost } from "./support.js";

const starterOf = shared(async (language) => {
  const project = join(newFolder(), "gems");
  await tickhost("new", project, "--lang", language);
  return { project, schema: await report("check", await build(project)) };
});

/** Runs in the page, and notes where it last drew the player's own disc. */
function watchTheCanvas() {
  const { arc } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.arc = function (x, ...rest) {
    if (this.fillStyle === "#4cc9f0") globalThis.playerX = x;
    arc.call(this, x, ...rest);
  };
}

/**
 * Steers towards the farther side, until the player is drawn well on its way.
 * @param {import("playwright-core").Page} page
 */
async function steer(page) {
  await page.waitForFunction(() => globalThis.playerX !== undefined);
  const start = await page.evaluate(() => globalThis.playerX);
  const [key, sign] = start < 300 ? ["ArrowRight", 1] : ["ArrowLeft", -1];
  await page.keyboard.down(key);
  await page.waitForFunction(([start, sign]) => (globalThis.playerX - start) * sign > 100, [start, sign]);
}

/**
 * The blocks of a page that start with a comment holding just a file's name.
 * @param {string} page
 */
function programsIn(page) {
  const blocks = readFileSync(join(ROOT, page), "utf8").matchAll(/^```\w+\n((?:\/\/|#) ([\w/]+\.\w+)\n.*?)^```$/gms);
  const programs = [...blocks].map(([, code, file]) => ({ code, file }));
  assert.ok(programs.length > 0, `${page} has no whole program`);
  return programs;
}

test("the starter", SUITE, async (t) => {
  const browser = await startBrowser(t, "", watchTheCanvas);

  /**
   * @param {import("node:test").TestContext} t
   * @param {string} language
   */
  async function tryOut(t, language) {
    await t.test("builds outside the checkout, with Rust's schema", async () => {
      assert.deepEqual((await starterOf(language)).schema, (await starterOf("rust")).schema);
    });
    const { project, schema } = await starterOf(language);

    await t.test("passes its own test", async () => {
      assert.match((await tickhost("test", project, ...BUDGETS)).output, /\b1 passed/);
    });

    await t.test("plays in a browser", async (t) => {
      const server = await startGame(t, project, ...BUDGETS);
      const page = await browser.open(server.url);
      await steer(page);
      await page.close();
      await server.stop();
    });

    // These come last, since they write over the starter's rules.
    const page = `docs/${language}.md`;
    for (const [index, { code, file }] of (language === "rust" ? [] : programsIn(page)).entries()) {
      await t.test(`runs program ${index + 1} of ${page}`, async () => {
        assert.ok(existsSync(join(project, file)), `the starter has no ${file}`);
        writeFileSync(join(project, file), code);
        const game = await build(project);
        assert.notDeepEqual(await report("check", game), schema, "it is still the starter");

        const joins = script({ tick: 1, session: 1, connect: { name: "Blue" } });
        const { output, log } = await tickhost("sim", game, joins, "--ticks=5", "--json", ...BUDGETS);
        assert.doesNotMatch(log, /ERROR|WARN/);
        assert.ok(JSON.parse(output).entities > 0, "the player got no entity");
      });
    }
  }

  await Promise.all(
    LANGUAGES.map((language) => t.test(`in ${language}`, { concurrency: 1 }, (t) => tryOut(t, language))),
  );
  assert.deepEqual(browser.faults, []);
});
