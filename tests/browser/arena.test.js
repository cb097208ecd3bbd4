// The arena in a real Chromium. The tests judge by what the pages show.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";

import { connect } from "../../clients/js/src/index.js";
import { folderOf, MARKUP, PATIENCE, startBrowser, startGame, WINDOW } from "./support.js";

/** @import { Page } from "playwright-core" */

/** Runs in the page: notes where on the screen each name was last drawn. */
function watchNames() {
  const drawn = new Map();
  Reflect.set(window, "drawn", drawn);
  const { fillText } = CanvasRenderingContext2D.prototype;
  /** @type {(this: CanvasRenderingContext2D, text: string, x: number, y: number) => void} */
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    drawn.set(text, this.getTransform().transformPoint({ x, y }).toJSON());
    fillText.call(this, text, x, y);
  };
}

/**
 * Does `steer`, then waits until `watcher` draws a name further along an axis than it did before.
 * @param {Page} watcher
 * @param {string} name
 * @param {"x" | "y"} axis
 * @param {() => Promise<unknown>} steer
 */
async function seeMove(watcher, name, axis, steer) {
  const found = await watcher.waitForFunction((name) => Reflect.get(window, "drawn").get(name), name);
  const goal = (await found.jsonValue())[axis] + 40;
  await steer();
  await watcher.waitForFunction(({ name, axis, goal }) => {
    return Reflect.get(window, "drawn").get(name)[axis] > goal;
  }, { name, axis, goal });
}

test("the arena in a browser", PATIENCE, async (t) => {
  const [project, folder] = [folderOf("arena"), mkdtempSync(`${tmpdir()}/arena-`)];
  t.after(() => rmSync(folder, { recursive: true }));
  const game = `${folder}/arena.wasm`;
  execFileSync(process.env.TICKHOST ?? "", ["build", project, "-o", game], { stdio: "pipe" });
  const server = await startGame(t, game, "--set=bots=0", "--watch", `--static-dir=${project}/web`);
  const { join, faults } = await startBrowser(t, server.url, watchNames);

  const watcher = await join("Watcher");
  const player = await join(MARKUP);

  await t.test("one page steers, and the other sees it move", async () => {
    await seeMove(watcher, MARKUP, "x", () => player.keyboard.down("ArrowRight"));
    await player.keyboard.up("ArrowRight");
  });

  await t.test("both play on through a swap to a new schema", async () => {
    const client = connect({ url: server.url, name: "Node" });
    await client.ready;
    const swapped = new Promise((resolve) => client.on("schema", () => resolve(undefined)));
    writeFileSync(game, readFileSync(game, "latin1").replaceAll("Stopped", "Stooped"), "latin1");
    await swapped;
    client.close();
    await seeMove(watcher, MARKUP, "y", () => player.keyboard.down("ArrowDown"));
    await player.keyboard.up("ArrowDown");
  });

  await t.test("a name with markup stays text", async () => {
    await watcher.locator("#scores").getByText(MARKUP, { exact: true }).waitFor();
    assert.equal(await watcher.locator("img").count(), 0);
  });

  await t.test("holding the mouse button shoots, which costs energy", async () => {
    await player.mouse.move(WINDOW.width - 10, WINDOW.height / 2);
    await player.mouse.down();
    await player.waitForFunction(() => (document.querySelector("progress")?.value ?? 100) < 90);
    await player.close();
  });

  await t.test("a finger steers", async () => {
    const phone = await join("Finger", { hasTouch: true });
    const screen = await phone.context().newCDPSession(phone);
    await seeMove(watcher, "Finger", "y", async () => {
      await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 100, y: 200 }] });
      await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 100, y: 300 }] });
    });
    await phone.close();
  });

  await t.test("the page says why the connection closed", async () => {
    await server.stop();
    assert.match(await watcher.getByRole("alert").innerText(), /^Disconnected \(shutdown\): \w+/);
  });

  assert.deepEqual(faults, []);
});

test("a mod comes and goes while people play", PATIENCE, async (t) => {
  const [project, mods] = [folderOf("arena"), mkdtempSync(`${tmpdir()}/mods-`)];
  t.after(() => rmSync(mods, { recursive: true }));
  /** @param {string} name */
  const add = (name) => {
    const words = ["build", `${project}/mods/${name}`, "-o", `${mods}/${name}.wasm`];
    execFileSync(process.env.TICKHOST ?? "", words, { stdio: "pipe" });
  };
  add("repair");
  const flags = ["--watch", "--allow-data-loss", "--limit=tick_budget=1min", "--limit=mod_tick_budget=1min"];
  const server = await startGame(t, "arena", `--mod=${mods}`, ...flags);
  const { join, faults } = await startBrowser(t, server.url, watchNames);
  const page = await join("Ada");

  add("hill");
  await page.waitForFunction(() => Reflect.get(window, "drawn").has("Zone"));
  rmSync(`${mods}/hill.wasm`);
  await page.waitForFunction(() => {
    const drawn = Reflect.get(window, "drawn");
    const isGone = drawn.has("Ada") && !drawn.has("Zone");
    drawn.clear();
    return isGone;
  });
  assert.deepEqual(faults, []);
});
