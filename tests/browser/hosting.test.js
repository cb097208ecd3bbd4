// Tenants' pages in a real Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";

import { folderOf, PATIENCE, startBrowser, startServer } from "./support.js";

/** @import { TestContext } from "node:test" */

/**
 * Starts `serve` with two tenants, `red` and `blue`, which both have the arena.
 * @param {TestContext} t
 * @param {string[]} options
 */
async function startHost(t, ...options) {
  const data = mkdtempSync(`${tmpdir()}/tickhost-`);
  t.after(() => rmSync(data, { recursive: true, force: true }));
  const limits = ["tick_budget=10s", "tick_budget_percent=100000", "room_cpu_per_second=1min", "tenant_cpu_per_second=1min"];
  const server = await startServer(t, "serve", `--data=${data}`, "--admin-addr=127.0.0.1:0", ...limits.map((limit) => `--limit=${limit}`), ...options);
  const env = { ...process.env, TICKHOST_SERVER: server.said("admin API on "), TICKHOST_TOKEN: server.said("operator token: ") };
  for (const tenant of ["red", "blue"]) {
    for (const words of [["tenants", "create", tenant], ["deploy", folderOf("arena"), `${tenant}/arena`]]) {
      execFileSync(process.env.TICKHOST ?? "", words, { env, stdio: "pipe" });
    }
  }
  return server;
}

/** Runs in the page: tries to leave a secret in each sort of storage. */
async function hide() {
  const attempts = [
    () => localStorage.setItem("secret", "red's"),
    () => (document.cookie = "secret=red's; path=/"),
    () => caches.open("red's"),
  ];
  await Promise.allSettled(attempts.map(async (attempt) => attempt()));
}

/**
 * Runs in the page: what it finds in each sort of storage, and in a frame with another page.
 * @param {string} url
 */
async function seek(url) {
  const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: url }));
  await new Promise((resolve) => frame.addEventListener("load", resolve));
  const attempts = [
    () => localStorage.getItem("secret"),
    () => document.cookie,
    () => caches.keys(),
    () => frame.contentWindow?.localStorage.getItem("secret"),
  ];
  const results = await Promise.allSettled(attempts.map(async (attempt) => attempt()));
  return results.map((result) => (result.status === "fulfilled" ? String(result.value).includes("red's") : "refused"));
}

/**
 * Plays at red's page, which hides a secret. Gives what that page finds, and then blue's in the same tab.
 * @param {TestContext} t
 * @param {string} red
 * @param {string} blue
 */
async function spy(t, red, blue) {
  const { join, faults } = await startBrowser(t, red);
  const page = await join("Red");
  assert.deepEqual(faults, []);
  await page.evaluate(hide);
  const own = await page.evaluate(seek, red);
  await page.goto(blue);
  return [own, await page.evaluate(seek, red)];
}

test("with a domain, each tenant's pages have storage of their own", PATIENCE, async (t) => {
  const { port } = new URL((await startHost(t, "--domain=localhost")).url);
  const found = await spy(t, `http://red.localhost:${port}/arena/`, `http://blue.localhost:${port}/arena/`);
  assert.deepEqual(found, [[true, true, true, true], [false, false, false, "refused"]]);
});

test("without one, they play in a sandbox that has none", PATIENCE, async (t) => {
  const { url } = await startHost(t);
  const refused = Array(4).fill("refused");
  assert.deepEqual(await spy(t, `${url}/red/arena/`, `${url}/blue/arena/`), [refused, refused]);
});
