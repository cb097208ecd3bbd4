// A new project under `tickhost dev`, as its author saves files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import test from "node:test";

import { connect } from "../../clients/js/src/index.js";
import { MARKUP, PATIENCE, startBrowser, startServer, until } from "./support.js";

// The SDK's dependencies are built once for all projects.
process.env.CARGO_TARGET_DIR = resolve(process.env.CARGO_TARGET_DIR || "target");

test("a saved file changes the game, and its faults show on the page", PATIENCE, async (t) => {
  const project = mkdtempSync(join(tmpdir(), "saved-"));
  t.after(() => rmSync(project, { recursive: true, force: true }));
  execFileSync(process.env.TICKHOST, ["new", project]);
  const edit = (name, old, replacement) => {
    const text = readFileSync(join(project, name), "utf8");
    assert.ok(text.includes(old), `${name} lacks ${old}`);
    writeFileSync(join(project, name), text.replace(old, replacement));
  };

  const budgets = ["--limit=tick_budget=10s", "--limit=load_budget=1min"];
  const server = await startServer(t, "dev", project, "--admin-addr=127.0.0.1:0", ...budgets);
  const player = connect({ url: server.url, name: "Player" });
  await player.ready;
  t.after(() => player.close());
  const score = () => [...player.all("Player")].find((it) => it.fields.name === "Player")?.fields.score;
  const browser = await startBrowser(t, server.url);
  const page = await browser.open(server.url);
  const panel = page.locator("#tickhost-dev");
  const shows = (text) => panel.filter({ hasText: text }).waitFor(PATIENCE);
  const TICK = "dt: f32) {";

  await t.test("a build error, as text", async () => {
    edit("src/lib.rs", TICK, `${TICK} compile_error!("${MARKUP}");`);
    await shows(`error: ${MARKUP}`);
    await shows("src/lib.rs:");
    assert.equal(await panel.locator("img").count(), 0);
  });

  await t.test("a panic", async () => {
    edit("src/lib.rs", `compile_error!("${MARKUP}");`, 'assert!(dt < 0.0, "time runs forward");');
    await shows("time runs forward");
  });

  await t.test("new rules, for the player who was there all along", async () => {
    edit("src/lib.rs", 'assert!(dt < 0.0, "time runs forward");', "self.score = 777;");
    await until(player, () => score() >= 777);
    await panel.waitFor({ state: "hidden", ...PATIENCE });
  });

  await t.test("a changed page", async () => {
    edit("web/index.html", "<title>", "<title>Changed ");
    await page.waitForFunction(() => document.title.startsWith("Changed"), null, PATIENCE);
  });
});
