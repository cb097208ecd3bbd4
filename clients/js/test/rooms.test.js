import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { listRooms } from "../src/index.js";

/**
 * Answers on loopback until the test ends, and gives the URL of a game there.
 * @param {import("node:test").TestContext} t
 * @param {import("node:http").RequestListener} answer
 */
async function serve(t, answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/t/g`;
}

test("rooms are listed by their labels", async (t) => {
  const rooms = [{ name: "den", players: 3, seats: 8, locked: false, labels: { map: "a&b" }, settings: {} }];
  let target;
  const url = await serve(t, (request, response) => {
    target = request.url;
    response.end(JSON.stringify({ rooms }));
  });
  assert.deepEqual(await listRooms({ url, labels: { map: "a&b" } }), rooms);
  assert.equal(target, "/t/g/rooms?label.map=a%26b");
});

test("a refusal names the address and the answer", async (t) => {
  const url = await serve(t, (_, response) => response.writeHead(404).end("no such game\n"));
  const message = `couldn't list the rooms at ${url}/rooms: the server answered 404 "no such game"`;
  await assert.rejects(listRooms({ url }), { message });
});

test("an answer that is no list is an error", async (t) => {
  for (const body of ["<!doctype html>", "null", '{"rooms": 1}']) {
    const url = await serve(t, (_, response) => response.end(body));
    await assert.rejects(listRooms({ url }), /isn't a list of rooms/);
  }
});

test("a broken connection or a missing address rejects", async (t) => {
  const url = await serve(t, (request) => request.socket.destroy());
  await assert.rejects(listRooms({ url }), /check that a server runs there/);
  await assert.rejects(listRooms(), /give a url/);
});

test("a signal ends the wait", async (t) => {
  const controller = new AbortController();
  const url = await serve(t, () => controller.abort());
  await assert.rejects(listRooms({ url, signal: controller.signal }), { name: "AbortError" });
});
