// A server whose game can be replaced while it runs.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { BINARY, BUDGETS, newFolder } from "./support.js";

/**
 * Starts `run --watch` on a copy of the component. It ends with the test.
 * @param {import("node:test").TestContext} test
 * @param {string} component
 * @param {string[]} options
 */
export async function startWatching(test, component, ...options) {
  const file = join(newFolder(), "game.wasm");
  copyFileSync(component, file);
  const patience = ["--limit=hello_timeout=5min", "--limit=idle_timeout=5min", ...BUDGETS];
  const server = spawn(BINARY, ["run", file, "--watch", "--addr=127.0.0.1:0", ...patience, ...options]);
  test.after(() => server.kill("SIGKILL"));
  const ended = once(server, "close");

  let log = "";
  const lines = createInterface(server.stderr).on("line", (line) => (log += `${line}\n`));
  /**
   * @param {import("node:readline").Interface} stream
   * @param {RegExp} pattern
   */
  async function next(stream, pattern) {
    const found = async () => {
      for await (const [line] of on(stream, "line")) if (pattern.test(line)) return line;
    };
    return (await Promise.race([found(), ended.then(() => undefined)])) ?? assert.fail(`the server ended:\n${log}`);
  }

  const greeting = await next(createInterface(server.stdout), /^listening on /);
  return {
    url: greeting.split(" ")[2],
    /**
     * Resolves when the room has taken the new game.
     * @param {string} component
     */
    async swap(component) {
      copyFileSync(component, `${file}.new`);
      renameSync(`${file}.new`, file);
      const outcome = await next(lines, /the new game took over|new rooms get|the old (game|one) stays/);
      assert.match(outcome, /took over/, log);
    },
    /** Stops the server as Ctrl-C does, and checks that no tick failed. */
    async stop() {
      server.kill("SIGINT");
      assert.deepEqual(await ended, [0, null], log);
      assert.doesNotMatch(log, /rolled back/);
    },
  };
}
