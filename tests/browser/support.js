// Runs an example on a real server, and joins it in a real Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { isAbsolute } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { ClosedError } from "../../clients/js/src/index.js";

/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions } from "playwright-core" */
/** @import { Client } from "../../clients/js/src/index.js" */

/** A player's name, which a page must not take for HTML. */
export const MARKUP = "<img src=x>";
export const WINDOW = { width: 640, height: 400 };

/** It only ends a test that hangs, and leaves time to build the game on a busy machine. */
export const PATIENCE = { timeout: 600_000 };

/** @param {string} example */
export function folderOf(example) {
  return fileURLToPath(new URL(`../../examples/${example}`, import.meta.url));
}

/**
 * Starts a server that ends with the test.
 * @param {TestContext} test
 * @param {string} example Its name, or the absolute path of a component.
 * @param {string[]} options
 */
export function startGame(test, example, ...options) {
  return startServer(test, "run", isAbsolute(example) ? example : folderOf(example), ...options);
}

/**
 * @param {TestContext} test
 * @param {string[]} words
 */
export async function startServer(test, ...words) {
  const binary = process.env.TICKHOST;
  assert.ok(binary, "set TICKHOST to the server's binary, such as target/debug/tickhost");
  // A browser on a busy machine must not be timed out.
  const patience = ["--limit=hello_timeout=5min", "--limit=idle_timeout=5min"];
  const server = spawn(binary, [...words, "--addr=127.0.0.1:0", ...patience]);
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  await once(server, "spawn");
  const ended = once(server, "close");
  test.after(() => server.kill("SIGKILL"));

  /** @type {string[]} */
  const lines = [];
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    createInterface(server.stdout).on("line", (line) => {
      lines.push(line);
      const address = /^listening on (\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    ended.then(() => reject(new Error(`the server didn't start:\n${log}`)));
  });
  return {
    url,
    /** @param {string} prefix Of a line that it printed as it started. */
    said: (prefix) => lines.find((line) => line.startsWith(prefix))?.slice(prefix.length),
    /** Stops the server as Ctrl-C does, and checks that nothing went wrong in it. */
    async stop() {
      server.kill("SIGINT");
      assert.deepEqual(await ended, [0, null], log);
      assert.doesNotMatch(log, /ERROR|WARN/);
    },
  };
}

/**
 * Starts a browser that ends with the test.
 * @param {TestContext} test
 * @param {string} url
 * @param {() => void} [prepare] Runs in each page before the page's own scripts.
 */
export async function startBrowser(test, url, prepare) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  test.after(() => browser.close());
  /** @type {string[]} */
  const faults = [];
  /**
   * @param {string} url
   * @param {BrowserContextOptions} [options]
   */
  async function open(url, options) {
    const page = await browser.newPage({ viewport: WINDOW, ...options });
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    if (prepare) await page.addInitScript(prepare);
    await page.goto(url);
    return page;
  }
  return {
    /** The errors of all its pages. */
    faults,
    open,
    /**
     * Opens a page and plays.
     * @param {string} name
     * @param {BrowserContextOptions} [options]
     */
    async join(name, options) {
      const page = await open(url, options);
      await page.getByLabel("Your name").fill(name);
      await page.keyboard.press("Enter");
      await page.locator("#scores .me").waitFor();
      return page;
    },
  };
}

/**
 * Resolves at the first frame after which `condition` holds.
 * @param {Client} client
 * @param {() => unknown} condition
 * @returns {Promise<void>}
 */
export function until(client, condition) {
  return new Promise((resolve, reject) => {
    if (client.closed) reject(new ClosedError(client.closed));
    client.on("frame", () => condition() && resolve());
    client.on("close", (close) => reject(new ClosedError(close)));
  });
}
