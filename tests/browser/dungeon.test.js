// The dungeon in a real Chromium. The hero walks east from the crypt's portal: to the door, through it, and up to a wall
// with a monster behind it. Each leg ends at an obstacle, so it doesn't matter how late a key is released.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";

import { folderOf, MARKUP, PATIENCE, startBrowser, startGame } from "./support.js";

/** @import { Page } from "playwright-core" */

const PROJECT = folderOf("dungeon");
const MAP = JSON.parse(readFileSync(`${PROJECT}/maps/crypt.tmj`, "utf8"));
const TILE = MAP.tilewidth;
const HERO_RADIUS = 5;
const CARPET_TILE = 7;

const layer = (map, name) => map.layers.find((layer) => layer.name === name);
const objects = (type) => layer(MAP, "Objects").objects.filter((object) => object.type === type);
const cellOf = ({ x, y }) => Math.floor(y / TILE) * MAP.width + Math.floor(x / TILE);
const isWall = (point) => layer(MAP, "Walls").data[cellOf(point)] !== 0;
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

const START = objects("Start")[0];
const CHEST = objects("Chest")[0];
const DOOR = objects("Door").find(({ name }) => name === "Entrance");
/** The near side of the first wall that is east of the door. */
const WALL = { x: DOOR.x, y: START.y };
while (!isWall(WALL)) WALL.x += TILE;
const [LURKER] = objects("Monster").sort((a, b) => distance(a, WALL) - distance(b, WALL));

/** Runs in the page: gets hold of its client, and notes all that the client hears, however slow the test is. */
async function spy() {
  const { Client } = await import(new URL("tickhost/index.js", location.href).href);
  const seen = (window.seen = { trails: {}, swings: 0, breaks: 0 });
  const { on } = Client.prototype;
  Client.prototype.on = function (...words) {
    Client.prototype.on = on;
    window.client = this;
    this.on("event", (name) => name === "Swung" && seen.swings++);
    this.on("move", () => (seen.trails = {}));
    this.on("away", () => seen.breaks++);
    this.on("frame", () => {
      for (const { id, kind, fields } of this.entities.values()) {
        const hero = { ...this.mine("Hero")?.fields };
        if (fields.at) (seen.trails[id] ??= []).push({ kind, ...fields.at, health: fields.health, hero });
      }
    });
    return this.on(...words);
  };
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...words) {
    if (words[0] instanceof OffscreenCanvas) window.camera = this.getTransform();
    drawImage.apply(this, words);
  };
  window.colourAt = (point) => {
    const { x, y } = window.camera.transformPoint(point);
    return [...document.querySelector("canvas").getContext("2d").getImageData(x, y, 1, 1).data];
  };
}

/** @param {Page} page */
async function join(page, name) {
  await page.evaluate(spy);
  await page.getByLabel("Your name").fill(name);
  await page.keyboard.press("Enter");
  await page.waitForFunction(() => window.camera);
  return page;
}

/**
 * Walks into the wall that a portal stands at, and uses it.
 * @param {Page} page
 * @param {string} room
 * @param {string[]} keys
 */
async function travel(page, room, ...keys) {
  for (const key of keys) await page.keyboard.down(key);
  await page.waitForFunction((room) => {
    const portal = window.client.all("Portal").find(({ fields }) => fields.room === room)?.fields.at;
    const at = window.client.mine("Hero")?.fields.at;
    return portal && at && Math.hypot(portal.x - at.x, portal.y - at.y) < 20;
  }, room);
  await page.keyboard.press("KeyE");
  for (const key of keys) await page.keyboard.up(key);
  await page.waitForFunction((room) => window.client.room === room && window.client.mine("Hero"), room);
  await page.evaluate(() => (window.camera = undefined));
  await page.waitForFunction(() => window.camera);
  return page;
}

/** @param {Page} page */
async function enter(page, name = MARKUP) {
  return travel(await join(page, name), "crypt", "ArrowRight");
}

/**
 * Every position that the page has had for each entity of a kind, with the hero's fields at the time.
 * @param {Page} page
 * @param {string} kind
 */
async function trails(page, kind) {
  return page.evaluate((kind) => Object.values(window.seen.trails).filter(([first]) => first.kind === kind), kind);
}

/**
 * Holds a key until the hero is at an obstacle, and then for three swings of its sword, which take game time.
 * @param {Page} page
 * @param {string} key
 * @param {"x" | "y"} axis
 * @param {number} edge Where the obstacle begins.
 * @returns {Promise<number>} How far from the edge the hero then is.
 */
async function leanOn(page, key, axis, edge) {
  await page.keyboard.down(key);
  await page.waitForFunction(({ axis, stop }) => {
    return window.client.mine("Hero").fields.at[axis] > stop;
  }, { axis, stop: edge - HERO_RADIUS - 1 });
  const swings = await page.evaluate(() => window.seen.swings);
  await page.keyboard.down("Space");
  await page.waitForFunction((swings) => window.seen.swings >= swings + 3, swings);
  await page.keyboard.up("Space");
  await page.keyboard.up(key);
  return edge - (await page.evaluate((axis) => window.client.mine("Hero").fields.at[axis], axis));
}

/** Runs in the page. */
function doorIs({ door, open }) {
  const found = [...window.client.all("Door")].find(({ fields }) => fields.at.x === door.x + door.width / 2);
  return found?.fields.open === open;
}

/**
 * @param {Page} page
 * @param {number} x
 */
function heroPasses(page, x) {
  return page.waitForFunction((x) => window.seen.trails[window.client.mine("Hero").id].some((at) => at.x > x), x);
}

test("the dungeon in a browser", PATIENCE, async (t) => {
  const folder = mkdtempSync(`${tmpdir()}/dungeon-`);
  t.after(() => rmSync(folder, { recursive: true }));
  const [game, maps] = [`${folder}/dungeon.wasm`, `${folder}/maps`];
  execFileSync(process.env.TICKHOST ?? "", ["build", PROJECT, "-o", game], { stdio: "pipe" });
  cpSync(`${PROJECT}/maps`, maps, { recursive: true });
  const options = ["--watch", `--map-dir=${maps}`, `--static-dir=${PROJECT}/web`, `--data=${folder}/data`];
  const server = await startGame(t, game, ...options);
  const { open, faults } = await startBrowser(t, server.url);
  const page = await enter(await open(server.url));

  await t.test("the page draws the map, and darkness beyond the view", async () => {
    const colours = await page.evaluate(({ x, y }) => {
      const { at } = window.client.mine("Hero").fields;
      const edge = { x: at.x + 150, y: at.y + 95 };
      return [{ x: at.x, y: y + 24 }, { x: x + 64, y: y + 80 }, edge].map(window.colourAt);
    }, START);
    const [floor, rock, edge] = colours.map(([red, green, blue]) => red + green + blue);
    assert.ok(floor > 200 && floor > rock && rock > edge && edge < 30, `${floor}, ${rock}, ${edge}`);
  });

  await t.test("a name with markup stays text", async () => {
    assert.equal(await page.evaluate(() => window.client.mine("Hero").fields.name), MARKUP);
    assert.equal(await page.locator("img").count(), 0);
  });

  await t.test("an edited map reaches the page, which stays connected", async () => {
    const [edited, spot] = [structuredClone(MAP), { x: START.x + 8, y: START.y + 24 }];
    const isRed = (spot) => window.colourAt(spot)[0] > 1.8 * window.colourAt(spot)[1];
    assert.equal(await page.evaluate(isRed, spot), false);
    layer(edited, "Floor").data[cellOf(spot)] = CARPET_TILE;
    writeFileSync(`${folder}/edited`, JSON.stringify(edited));
    renameSync(`${folder}/edited`, `${maps}/crypt.tmj`);
    await page.waitForFunction(isRed, spot);
    assert.deepEqual(await page.evaluate(() => [window.seen.breaks, Boolean(window.client.closed)]), [0, false]);
  });

  await t.test("the shut door stops the hero, also after it has been open", async () => {
    assert.equal(Math.round(await leanOn(page, "ArrowRight", "x", DOOR.x)), HERO_RADIUS);
    for (const open of [true, false]) {
      await page.keyboard.press("KeyE");
      await page.waitForFunction(doorIs, { door: DOOR, open });
    }
    assert.equal(Math.round(await leanOn(page, "ArrowRight", "x", DOOR.x)), HERO_RADIUS);
  });

  await t.test("the hero walks through the open door", async () => {
    await page.keyboard.press("KeyE");
    await page.waitForFunction(doorIs, { door: DOOR, open: true });
    await page.keyboard.down("ArrowRight");
    await heroPasses(page, WALL.x - HERO_RADIUS - 1);
    const [trail] = await trails(page, "Hero");
    assert.ok(trail.some((at) => at.x > DOOR.x && at.x < DOOR.x + DOOR.width));
  });

  await t.test("a monster comes round the wall and bites, and is never inside one", async () => {
    await page.waitForFunction(() => {
      const trail = window.seen.trails[window.client.mine("Hero").id];
      return trail.some(({ health }) => health < trail[0].health);
    });
    const monsters = await trails(page, "Monster");
    const lurker = monsters.find(([first]) => distance(first, LURKER) < 1);
    assert.ok(LURKER.x > WALL.x + TILE && isWall({ x: WALL.x, y: LURKER.y }));
    assert.ok(lurker.some((at) => at.x < WALL.x && distance(at, at.hero.at) < TILE));
    assert.deepEqual(monsters.flat().filter(isWall), []);
  });

  await t.test("the wall has held the hero, who walked into it all that time", async () => {
    await page.keyboard.up("ArrowRight");
    const [trail] = await trails(page, "Hero");
    assert.equal(Math.round(WALL.x - Math.max(...trail.map((at) => at.x))), HERO_RADIUS);
  });

  await t.test("far entities aren't sent", async () => {
    const sight = await page.evaluate(() => window.client.data.Torch.radius);
    for (const kind of ["Monster", "Door", "Chest"]) {
      const seen = await trails(page, kind);
      assert.ok(seen.length > 0 && seen.length < objects(kind).length / 2, `${seen.length} of ${kind}`);
      assert.ok(seen.every(([first]) => distance(first, first.hero.at) < sight + 2 * TILE), kind);
    }
  });

  const phone = await enter(await open(server.url, { hasTouch: true }), "Finger");
  await t.test("a finger walks to a chest and loots it", async () => {
    const screen = await phone.context().newCDPSession(phone);
    // Up and a little to the right leads along the walls into the corner that has the chest.
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 100, y: 300 }] });
    await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 200, y: 150 }] });
    await phone.waitForFunction((corner) => {
      const { at } = window.client.mine("Hero").fields;
      return at.x > corner.x && at.y < corner.y;
    }, CHEST);
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await phone.getByRole("button", { name: "Use" }).tap();
    await phone.getByText("5 gold").waitFor();
    await phone.getByRole("button", { name: "Use" }).tap();
    await phone.getByText("The chest is empty").waitFor();
    assert.equal(await phone.locator("#gold").innerText(), "5 gold");
  });

  await t.test("the bag follows its player through portals, and is there on the next visit", async () => {
    await travel(await join(await phone.reload().then(() => phone), "Finger"), "caves", "ArrowLeft");
    assert.equal(await phone.locator("#items").innerText(), "Candle");
    await travel(phone, "main");
    await travel(phone, "crypt", "ArrowRight");
    assert.deepEqual(await phone.locator("#room, #gold, #items").allInnerTexts(), ["5 gold", "Candle", "Crypt"]);
    await travel(phone, "caves", "ArrowDown");
    assert.deepEqual(await phone.locator("#room, #gold, #items").allInnerTexts(), ["5 gold", "Candle", "Caves"]);
  });

  await t.test("chat reaches another room, as text", async () => {
    await phone.keyboard.press("Enter");
    await phone.keyboard.type(MARKUP);
    await phone.keyboard.press("Enter");
    await page.getByText(`Finger (Caves) ${MARKUP}`).waitFor();
    assert.equal(await page.locator("img").count(), 0);
    await phone.close();
  });

  await t.test("the sword kills a monster, which gives gold", async () => {
    // If the hero has fallen meanwhile, this leads back to the monster.
    await page.keyboard.down("ArrowRight");
    await page.keyboard.down("Space");
    await page.waitForFunction(() => window.client.mine("Hero").fields.bag.gold > 0);
    assert.ok((await trails(page, "Monster")).flat().some(({ health }) => health === 0));
  });

  await t.test("after a restart the door and the chest are still open", async () => {
    await page.close();
    await server.stop();
    const restarted = await startGame(t, game, ...options);
    const visitor = await enter(await open(restarted.url), "Visitor");
    assert.ok(await visitor.evaluate(doorIs, { door: DOOR, open: true }));
    const chests = await visitor.evaluate(() => [...window.client.all("Chest")].map(({ fields }) => ({ ...fields })));
    assert.equal(chests.find(({ at }) => distance(at, CHEST) < 1).open, true);
    await visitor.keyboard.down("ArrowRight");
    await heroPasses(visitor, DOOR.x + DOOR.width);
    await visitor.close();
    await restarted.stop();
  });

  assert.deepEqual(faults, []);
});
