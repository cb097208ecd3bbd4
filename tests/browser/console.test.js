// The web console in a real Chromium, on `dev` and on `serve`.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { connect } from "../../clients/js/src/index.js";
import { folderOf, MARKUP, PATIENCE, startBrowser, startServer, until } from "./support.js";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Client } from "../../clients/js/src/index.js" */

const DESKTOP = { viewport: { width: 1280, height: 800 } };
/** A busy machine must not fail a tick. */
const LIMITS = ["--limit=tick_budget=10s", "--limit=load_budget=1min"];
const QUOTAS = ["tick_budget_percent=100000", "room_cpu_per_second=1min", "tenant_cpu_per_second=1min"].map(
  (quota) => `--limit=${quota}`,
);
/** A game that logs what its setting `start` says. */
const PRINTER = fileURLToPath(new URL("../games/hostile", import.meta.url));
const PRINT_MARKUP = `--set=start=print ${MARKUP}`;

test("dev's console shows a room, and pauses, steps and edits it", PATIENCE, async (t) => {
  const server = await startDev(t, folderOf("arena"), "--set=bots=0");
  const player = await play(t, server.url);
  const { page, faults } = await openConsole(t, server.link);
  await tour(t, page, player, faults);
});

test("dev's console shows a game's log as text", PATIENCE, async (t) => {
  const server = await startDev(t, PRINTER, PRINT_MARKUP);
  await play(t, server.url);
  const { page, faults } = await openConsole(t, server.link);
  await showsLog(page);
  assert.deepEqual(faults, []);
});

test("serve's console", PATIENCE, async (t) => {
  const { url, home, operator, run } = await startHost(t);
  await run("tenants", "create", "red");
  await run("tenants", "create", "blue");
  await run("deploy", folderOf("arena"), "red/arena");
  await run("games", "set", "red/arena", "--set=bots=0");
  await run("deploy", PRINTER, "blue/printer");
  await run("games", "set", "blue/printer", PRINT_MARKUP);
  /** @type {(tenant: string, scope: string) => Promise<string>} */
  const tokenOf = async (tenant, scope) =>
    JSON.parse(await run("tokens", "create", tenant, `--scope=${scope}`, "--json")).token;
  const player = await play(t, `${url}/red/arena/`);
  await play(t, `${url}/blue/printer/`);
  const { page, faults } = await openConsole(t, `${home}#token=${await tokenOf("red", "deploy")}`);
  const tenants = () => page.locator("#tenant option").allTextContents();
  /** @param {string} token */
  async function signIn(token) {
    await page.getByLabel("Token").fill(token);
    await page.getByRole("button", { name: "Sign in" }).click();
  }

  await t.test("shows a room, and pauses, steps and edits it", (t) => tour(t, page, player, faults));

  await t.test("deploys an earlier version", async () => {
    await run("deploy", folderOf("arena"), "red/arena");
    await shows(page, "#versions li", /^v2current/);
    await page.getByRole("button", { name: "Deploy version 1" }).click();
    await shows(page, "#deploy-note", "The schema stays the same");
    await page.locator("#deploy-confirm").click();
    await shows(page, "#deploy-note", "took over 1 running room");
    await page.getByRole("button", { name: "Close" }).click();
    await shows(page, "#versions li", /^v1current/);
  });

  await t.test("shows a tenant nothing of another", async () => {
    await page.goto(`${home}#tenant=blue&game=printer&room=main`);
    await page.waitForURL(/tenant=red&game=arena/);
    assert.deepEqual(await tenants(), ["red"]);
    assert.doesNotMatch(await page.locator("body").innerText(), /blue|printer/);
  });

  await t.test("refuses a wrong token, and lets one that only reads do no more", async () => {
    await page.getByRole("button", { name: "Sign out" }).click();
    await signIn("tickhost_wrong");
    await shows(page, "#sign-in-error", "the token is wrong");
    await signIn(await tokenOf("blue", "read"));
    await showsLog(page);
    await shows(page, "#no-view", "scope deploy");
    assert.deepEqual(await tenants(), ["blue"]);
    assert.ok(await page.locator("#pause").isDisabled());
  });

  await t.test("shows the operator every tenant", async () => {
    await page.getByRole("button", { name: "Sign out" }).click();
    await signIn(operator);
    await page.locator("#tenant").selectOption("blue");
    await showsLog(page);
    assert.deepEqual(await tenants(), ["blue", "red"]);
    await page.locator("#tenant").selectOption("red");
    await shows(page, "#kinds button", "Ship");
    assert.ok(!(await page.locator("#lines").innerText()).includes("outcome"));
    assert.deepEqual(scriptErrors(faults), []);
  });
});

/**
 * Goes through the panels for the arena, where `player` is alone.
 * @param {TestContext} t
 * @param {Page} page
 * @param {Client} player
 * @param {string[]} faults
 */
async function tour(t, page, player, faults) {
  const ship = player.mine("Ship") ?? assert.fail("no ship");
  const tick = async () => Number(await page.locator("#tick").textContent());

  await t.test("rooms, sessions and versions", async () => {
    await shows(page, "#rooms li", /^mainrunning1 player/);
    await shows(page, "#sessions li", MARKUP);
    await shows(page, "#sessions li", "radius 900 + 50");
    await shows(page, "#versions li", /^v1current/);
    await shows(page, "#data li", "Scoreboard");
    assert.doesNotMatch(page.url(), /token/);
  });

  await t.test("the map and the charts follow the game", async () => {
    let aim = 0;
    const fly = () => ({
      thrust: { x: Math.cos(aim), y: Math.sin(aim) },
      aim,
      firing: false,
      zapping: false,
    });
    const stop = player.on("frame", () => ((aim += 0.1), player.send("Steer", fly())));
    const ships = await colourOf(page, "#kinds button", "Ship");
    const before = await eventually(async () => (await pixels(page, "#map", ships)).central);
    await eventually(async () => String((await pixels(page, "#map", ships)).central) !== String(before));

    for (const [chart, layer] of [
      ["phases", /[1-9][\d.]* ms$/],
      ["bandwidth", /^Ship[1-9]/],
    ]) {
      const colour = await colourOf(page, `#${chart}-legend li`, layer);
      await eventually(async () => (await pixels(page, `#${chart}-chart`, colour)).count > 0);
    }
    assert.ok((await page.locator("#phases-legend li").count()) > 3);
    stop();
  });

  await t.test("pause and step", async () => {
    assert.ok(await page.locator("#step").isDisabled());
    await page.getByRole("button", { name: "Pause" }).click();
    await shows(page, "#room-state", "paused");
    const paused = await tick();
    for (const steps of [1, 2]) {
      await page.getByRole("button", { name: "Step" }).click();
      await eventually(async () => (await tick()) >= paused + steps);
      await twoMoreViews(page);
      assert.equal(await tick(), paused + steps);
    }
  });

  await t.test("colliders, fields of interest, and picking", async () => {
    const walls = await colourOf(page, "#kinds button", "Wall");
    const outlined = await pixels(page, "#map", walls);
    await page.getByLabel("Colliders").uncheck();
    const dotted = await pixels(page, "#map", walls);
    assert.ok(outlined.count > 2 * dotted.count, `${outlined.count} and ${dotted.count} pixels of wall`);

    // The arena's radius is 1200 and fills the map's height, and a player sees 900 far, or up to the map's edge.
    const { height } = (await page.locator("#map").boundingBox()) ?? assert.fail("no map");
    const withInterest = await pixels(page, "#map");
    await page.getByLabel("Interest").uncheck();
    const radius = Math.sqrt((withInterest.count - (await pixels(page, "#map")).count) / Math.PI);
    assert.ok(radius > 0.2 * height && radius < 0.45 * height, `${radius} of ${height} pixels`);

    const [x, y] = dotted.central;
    await page.locator("#map").click({ position: { x, y } });
    await shows(page, "#entity-title", /^Wall #\d+$/);
  });

  await t.test("an entity's fields, and editing one", async () => {
    await page.locator("#sessions button").click();
    await shows(page, "#entity-title", `Ship #${ship.id}`);
    await shows(page, "#entity-note", `owned by ${MARKUP}`);
    const field = (/** @type {string} */ name) => page.locator(`#fields [aria-label="${name}"]`);
    assert.equal(await field("name").inputValue(), JSON.stringify(MARKUP));
    assert.equal(await field("reload").count(), 1, "a field that no client gets");
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual(faults, []);

    await eventually(async () =>
      /^\[(-?(\d+(\.\d\d?)?|0\.\d+),?){2}\]$/.test(await field("at").inputValue()),
    );
    const { fields } = await (await page.waitForResponse(/\/entities\/\d+$/)).json();
    await field("at").focus();
    assert.equal(await field("at").inputValue(), fields[0].text, "an edit starts from the exact value");

    await field("health").fill("300");
    await field("health").press("Enter");
    await shows(page, "#fields [data-state=refused] p", "u8");

    await field("health").fill("2");
    const sent = page.waitForResponse((response) => response.request().method() === "PATCH");
    await field("health").press("Enter");
    assert.equal((await sent).status(), 200);
    await twoMoreViews(page);
    await shows(page, "#fields [data-state=pending] p", "next tick");
    assert.equal(player.mine("Ship")?.fields.health, 4);

    const seen = until(player, () => player.mine("Ship")?.fields.health === 2);
    await page.getByRole("button", { name: "Step" }).click();
    await seen;
    await page.locator("#fields [data-state=pending]").waitFor({ state: "detached" });
    assert.equal(await field("health").inputValue(), "2");
    assert.deepEqual(scriptErrors(faults), []);
  });

  await t.test("a foreign page can't drive it", async (t) => {
    const [home, paused] = [page.url(), await tick()];
    const view = await page.waitForRequest(/\/view$/);
    const [room, authorization] = [view.url().replace(/\/view$/, ""), view.headers().authorization];
    // It comes in the same tab, which is still signed in.
    await page.goto(await startForeignSite(t));
    assert.deepEqual(await page.evaluate(meddle, { home, room, authorization }), Array(3).fill("rejected"));
    const framed = page.frames().map((frame) => frame.locator("#console").count());
    assert.deepEqual(await Promise.all(framed), [0, 0, 0]);

    await page.goto(home);
    await shows(page, "#room-state", "paused");
    await twoMoreViews(page);
    assert.equal(await tick(), paused);
    faults.length = 0;
  });

  await t.test("resume", async () => {
    const paused = await tick();
    await page.getByRole("button", { name: "Resume" }).click();
    await shows(page, "#room-state", "running");
    await eventually(async () => (await tick()) > paused + 2);
    assert.deepEqual(faults, []);
  });
}

/**
 * Runs in a foreign page: frames the console, and asks for steps in each way that a page can. Gives what came of
 * the requests whose answers it would read.
 * @param {{home: string, room: string, authorization: string}} target
 */
async function meddle({ home, room, authorization }) {
  /** @type {(tag: string, properties: object) => any} */
  const add = (tag, properties) =>
    document.body.appendChild(Object.assign(document.createElement(tag), properties));
  const loaded = (/** @type {HTMLElement} */ frame) => new Promise((resolve) => (frame.onload = resolve));
  await loaded(add("iframe", { src: home }));
  const answered = loaded(add("iframe", { name: "answer" }));
  add("form", { method: "POST", action: `${room}/step`, target: "answer" }).submit();
  await answered;
  await Promise.allSettled([
    fetch(`${room}/step`, { method: "POST", mode: "no-cors", credentials: "include" }),
  ]);
  const results = await Promise.allSettled([
    fetch(`${room}/view`, { credentials: "include" }),
    fetch(`${room}/pause`, { method: "DELETE", credentials: "include" }),
    // Not even the token helps, since the API allows no other origin.
    fetch(`${room}/step`, { method: "POST", headers: { authorization } }),
  ]);
  return results.map(({ status }) => status);
}

/** @param {Page} page On the game that prints. */
async function showsLog(page) {
  await shows(page, "#lines li", MARKUP);
  assert.equal(await page.locator("img").count(), 0);
  await page.getByLabel("Level").selectOption("error");
  assert.equal(await page.locator("#lines li", { hasText: MARKUP }).count(), 0);
  await page.getByLabel("Level").selectOption("all");
}

/**
 * @param {TestContext} t
 * @param {string} game
 * @param {string[]} options
 */
async function startDev(t, game, ...options) {
  const { url, said } = await startServer(t, "dev", game, "--admin-addr=127.0.0.1:0", ...LIMITS, ...options);
  return { url, link: said("console on ") ?? assert.fail("no link to the console") };
}

/** @param {TestContext} t */
async function startHost(t) {
  const data = mkdtempSync(`${tmpdir()}/tickhost-`);
  const options = [`--data=${data}`, "--admin-addr=127.0.0.1:0", ...LIMITS, ...QUOTAS];
  const { url, said } = await startServer(t, "serve", ...options);
  t.after(() => rmSync(data, { recursive: true, force: true, maxRetries: 5 }));
  const [admin, operator] = [said("admin API on "), said("operator token: ") ?? ""];
  const env = { ...process.env, TICKHOST_SERVER: admin, TICKHOST_TOKEN: operator };
  /** @param {string[]} words */
  const run = async (...words) =>
    (await promisify(execFile)(process.env.TICKHOST ?? "", words, { env })).stdout;
  return { url, home: `${admin}/console/`, operator, run };
}

/**
 * Serves an empty page from another origin.
 * @param {TestContext} t
 */
async function startForeignSite(t) {
  const site = createServer((_, response) => response.setHeader("Content-Type", "text/html").end("<body>"));
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close().closeAllConnections());
  return `http://127.0.0.1:${site.address().port}/`;
}

/**
 * Joins under a name that looks like HTML.
 * @param {TestContext} t
 * @param {string} url
 */
async function play(t, url) {
  const client = connect({ url, name: MARKUP });
  t.after(() => client.close());
  await client.ready;
  return client;
}

/**
 * @param {TestContext} t
 * @param {string} link
 */
async function openConsole(t, link) {
  const { open, faults } = await startBrowser(t, link);
  return { page: await open(link, DESKTOP), faults };
}

/** @param {string[]} faults Chromium also reports each request that the server refuses. */
function scriptErrors(faults) {
  return faults.filter((fault) => !/^Failed to load resource: .* status of 4\d\d/.test(fault));
}

/**
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} hasText
 */
function shows(page, selector, hasText) {
  return page.locator(selector, { hasText }).first().waitFor();
}

/**
 * Asks the page until the answer is true. Playwright's own way needs `eval`, which the console's policy forbids.
 * @template T
 * @param {() => Promise<T>} ask
 */
async function eventually(ask) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline;) {
    const answer = await ask();
    if (answer) return answer;
  }
  assert.fail(`never true: ${ask}`);
}

/**
 * Waits until the page shows a view that it asked for after this call: it asks for the next only then.
 * @param {Page} page
 */
async function twoMoreViews(page) {
  await page.waitForRequest(/\/view$/);
  await page.waitForRequest(/\/view$/);
}

/**
 * The red, green and blue of an entry in a legend.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} hasText
 */
async function colourOf(page, selector, hasText) {
  const swatch = page.locator(selector, { hasText }).first().locator(".swatch");
  const colour = await swatch.evaluate((node) => getComputedStyle(node).backgroundColor);
  return colour.match(/\d+/g)?.map(Number) ?? assert.fail(colour);
}

/**
 * Counts a canvas's pixels of a colour after the next frame, and finds the one nearest to its centre.
 * @param {Page} page
 * @param {string} selector
 * @param {number[]} [colour] Without it, all that are painted.
 */
function pixels(page, selector, colour = []) {
  return page.locator(selector).evaluate(async (/** @type {HTMLCanvasElement} */ canvas, colour) => {
    await new Promise(requestAnimationFrame);
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    // A faint pixel's colour is too coarse to compare.
    const minAlpha = colour.length > 0 ? 40 : 1;
    let [count, central, least] = [0, undefined, Infinity];
    for (let at = 0; at < width * height; at++) {
      if (data[4 * at + 3] < minAlpha || colour.some((part, i) => Math.abs(data[4 * at + i] - part) > 12))
        continue;
      const [x, y] = [at % width, Math.floor(at / width)];
      const distance = Math.hypot(x - width / 2, y - height / 2);
      if (distance < least) [central, least] = [[x, y], distance];
      count++;
    }
    return { count, central };
  }, colour);
}
