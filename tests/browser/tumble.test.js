// Tumble in a real Chromium. A client in Node watches what the page's player does to the world.

import assert from "node:assert/strict";
import { test } from "node:test";

import { connect } from "../../clients/js/src/index.js";
import { MARKUP, PATIENCE, startBrowser, startGame, until, WINDOW } from "./support.js";

/** Runs in the page: whether the middle of the scene has the colour of wood, rather than of grass or sea. */
function showsWood() {
  const scene = document.querySelector("canvas");
  const pen = new OffscreenCanvas(16, 1).getContext("2d");
  if (!scene || !pen) return false;
  // A row of pixels, since one alone may fall between two crates.
  pen.drawImage(scene, 8 - scene.width / 2, -scene.height / 2);
  return Array.from({ length: 16 }, (_, x) => pen.getImageData(x, 0, 1, 1).data)
    .some(([red = 0, green = 0, blue = 0]) => red > green + 15 && green > blue + 15);
}

test("tumble in a browser", PATIENCE, async (t) => {
  const server = await startGame(t, "tumble");
  const { join, faults } = await startBrowser(t, server.url);
  const watcher = connect({ url: server.url, name: "Watcher" });
  await until(watcher, () => watcher.all("Crate").length > 0);
  const stacked = watcher.all("Crate").map((crate) => ({ crate, height: crate.fields.at.y }));
  const fallen = () => stacked.filter(({ crate, height }) => crate.fields.at.y < height - 0.5);
  const page = await join(MARKUP);

  await t.test("a stack stands in the middle of the screen", async () => {
    await page.waitForFunction(showsWood);
    assert.deepEqual(fallen(), []);
  });

  await t.test("a name with markup stays text", async () => {
    await page.locator("#scores").getByText(MARKUP, { exact: true }).waitFor();
    await page.locator("#labels").getByText(MARKUP, { exact: true }).waitFor();
    assert.equal(await page.locator("img").count(), 0);
  });

  await t.test("a throw knocks crates off, and the thrower scores", async () => {
    const tumbled = until(watcher, () => fallen().length > 0);
    await page.mouse.move(WINDOW.width / 2, WINDOW.height / 2);
    await page.mouse.down();
    // From some places the middle of the screen is a gap between two crates.
    const score = page.locator("#scores .me").getByText(/^[1-9]\d*$/);
    for (let turn = 0; !(await score.isVisible()); turn++) {
      await page.mouse.move(WINDOW.width / 2 + 8 * Math.sin(turn), WINDOW.height / 2);
    }
    await tumbled;
    await page.mouse.up();
    assert.equal(watcher.mine("Player")?.fields.score, 0);
  });

  await t.test("a player walks down the beach, falls in the sea and comes back", async () => {
    const player = watcher.all("Player").find(({ mine }) => !mine) ?? assert.fail("no player");
    let farthest = 0;
    const back = until(watcher, () => {
      farthest = Math.max(farthest, player.fields.at.z);
      return farthest > 13 && player.fields.at.z < 10;
    });
    await Promise.all([back, page.keyboard.down("ArrowDown")]);
  });

  await server.stop();
  assert.deepEqual(faults, []);
});
