// Runs the arena on a real server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** @import { TestContext } from "node:test" */

const ARENA = fileURLToPath(new URL("../../examples/arena", import.meta.url));

/** It only ends a test that hangs, and leaves time to build the game on a busy machine. */
export const PATIENCE = { timeout: 600_000 };

/**
 * Starts a server that ends with the test.
 * @param {TestContext} test
 * @param {number} bots
 */
export async function startArena(test, bots) {
  const binary = process.env.TICKHOST;
  assert.ok(binary, "set TICKHOST to the server's binary, such as target/debug/tickhost");
  // A browser on a busy machine must not be timed out.
  const patience = ["--limit=hello_timeout=5min", "--limit=idle_timeout=5min"];
  const server = spawn(binary, ["run", ARENA, "--addr=127.0.0.1:0", `--set=bots=${bots}`, ...patience]);
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  await once(server, "spawn");
  const ended = once(server, "close");
  test.after(() => server.kill("SIGKILL"));

  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    createInterface(server.stdout).on("line", (line) => {
      const address = /^listening on (\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    ended.then(() => reject(new Error(`the server didn't start:\n${log}`)));
  });
  return {
    url,
    /** Stops the server as Ctrl-C does, and checks that nothing went wrong in it. */
    async stop() {
      server.kill("SIGINT");
      assert.deepEqual(await ended, [0, null], log);
      assert.doesNotMatch(log, /ERROR|WARN/);
    },
  };
}
