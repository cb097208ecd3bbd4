import assert from "node:assert/strict";
import { test } from "node:test";

import { Deframer, frame, join } from "../src/framing.js";
import { FakeWebTransport, dialWebTransport, source } from "./fake-webtransport.js";
import { FakeSocket, RESUMABLE, RESUMED, SCHEMA, dial, listen, settle, welcome, welcomeBack } from "./support.js";

/** @param {import("node:test").TestContext} t */
async function joinedOverWebTransport(t) {
  const { client, timers } = await dialWebTransport(t);
  const server = await FakeWebTransport.last.accept();
  await server.deliver("ordered", welcome(SCHEMA, { flags: RESUMABLE }));
  server.take();
  return { client, server, timers };
}

test("WebTransport is preferred, with the certificate's hash only if there is one", async (t) => {
  const { fetch } = await dialWebTransport(t, { room: "den" }, async () => Response.json({ hashes: ["00ff"] }));
  const { url, options } = FakeWebTransport.last;
  assert.deepEqual([fetch.mock.calls[0]?.arguments.at(0), url], ["http://127.0.0.1:1/g/wt", "https://127.0.0.1:1/g/wt/den"]);
  assert.deepEqual(options, { serverCertificateHashes: [{ algorithm: "sha-256", value: Uint8Array.of(0, 255) }] });
  const { client, server, timers } = await joinedOverWebTransport(t);
  assert.deepEqual([client.transport, server.options], ["webtransport", {}]);
  client.close();
  await settle();
  assert.deepEqual([server.closedWith, timers.due.size], [1, 0]);
});

for (const [what, about] of Object.entries({
  "is a 404": async () => new Response("", { status: 404 }),
  "fails": () => Promise.reject(new TypeError("failed")),
  "is no JSON": async () => new Response("<html>"),
})) {
  test(`a WebSocket is used at once if the question about WebTransport ${what}`, async (t) => {
    const { client } = await dialWebTransport(t, {}, about);
    assert.equal(welcomeBack({ flags: 0 }).url, "ws://127.0.0.1:1/g/ws");
    assert.equal(client.transport, "websocket");
  });
}

test("a WebTransport that doesn't open in 2 seconds is abandoned", async (t) => {
  const { client, timers } = await dialWebTransport(t);
  timers.pass(1999);
  assert.equal(FakeWebTransport.last.closedWith, undefined);
  timers.pass(1);
  await settle();
  welcomeBack({ flags: 0 });
  assert.deepEqual([FakeWebTransport.last.closedWith, client.transport, client.closed], [2, "websocket", undefined]);
});

test("a refusal over WebTransport is final, even if only the session's code tells of it", async (t) => {
  const { client } = await dialWebTransport(t);
  await (await FakeWebTransport.last.accept()).end(11);
  assert.equal(client.closed?.name, "full");
});

test("a transport can be chosen", async (t) => {
  for (const options of [{ url: "ws://127.0.0.1:1" }, { transport: /** @type {const} */ ("websocket") }]) {
    assert.equal((await dialWebTransport(t, options)).fetch.mock.callCount(), 0);
  }
  const { client } = await dialWebTransport(t, { transport: "webtransport" });
  await FakeWebTransport.last.fail();
  assert.equal(client.closed?.reason, "couldn't connect to https://127.0.0.1:1/g/wt");
  assert.throws(() => dial({ transport: "webtransport" }), /only for a WebSocket/);
  assert.throws(() => dial({ transport: /** @type {any} */ ("udp") }), /transport must be one of/);
});

test("each lane goes its own way, and without streams the unordered one takes the ordered", async (t) => {
  const { client, server } = await joinedOverWebTransport(t);
  for (const lane of /** @type {const} */ (["ordered", "unordered", "unreliable"])) {
    client.sendRaw(Uint8Array.of(9), { lane });
    await settle();
  }
  server.isOutOfStreams = true;
  client.send("Chat", 9);
  await settle();
  assert.deepEqual(server.sent, [
    ["ordered", [3, 0, 0, 0, 3, 1, 9]], ["unordered", [3, 2, 9]], ["unreliable", [4, 9]],
    ["ordered", [7, 0, 0, 0, 2, 3, 3, 4, 0, 0, 9]],
  ]);
});

test("batches wait for the connection's welcome, and for their generation's", async (t) => {
  const { client } = await dialWebTransport(t);
  const [server, heard] = [await FakeWebTransport.last.accept(), listen(client, "event")];
  const hit = (/** @type {number[]} */ ...head) => [7, ...head, 1, 1, 3, 0, 0, 5];
  await server.deliver("unordered", hit(3, 1));
  await server.deliver("unreliable", hit(4, 0));
  await server.deliver("ordered", welcome(SCHEMA));
  await server.deliver("ordered", welcome({ ...SCHEMA, events: [{ name: "Bump", type: "u8" }] }, { generation: 4 }));
  await server.deliver("ordered", [2, 11]);
  await server.deliver("unordered", hit(3, 2));
  assert.deepEqual(heard.map(([, name]) => name), ["Hit", "Bump", "Hit"]);
});

test("a reconnect tries what worked last, and then the other", async (t) => {
  const { client, server } = await joinedOverWebTransport(t);
  await server.fail();
  assert.equal(FakeWebTransport.last.url, "https://127.0.0.1:1/g/wt/main?create=never");
  await FakeWebTransport.last.fail();
  const socket = welcomeBack();
  assert.equal(client.transport, "websocket");
  socket.fire("error");
  assert.notEqual(FakeSocket.last, socket);
  FakeSocket.last.fire("error");
  await settle();
  await (await FakeWebTransport.last.accept()).deliver("ordered", welcome(SCHEMA, { flags: RESUMED }));
  assert.deepEqual([client.transport, client.away], ["webtransport", false]);
});

test("a message of over 64 MiB is malformed on either sort of stream", async (t) => {
  const [first, second, stream] = [await joinedOverWebTransport(t), await joinedOverWebTransport(t), source()];
  first.server.sources.ordered.controller.enqueue(Uint8Array.of(1, 0, 0, 4));
  second.server.sources.unordered.controller.enqueue(stream.readable);
  const mebibyte = new Uint8Array(1 << 20);
  for (let count = 0; count < 65; count++) stream.controller.enqueue(mebibyte);
  await settle();
  assert.deepEqual([first.client.closed?.name, second.client.closed?.name], ["malformed", "malformed"]);
});

test("a stream's messages may be cut anywhere", () => {
  const messages = [[1, 2, 3], [], [4]];
  const bytes = join(messages.map((message) => frame(Uint8Array.from(message))));
  for (let cut = 0; cut <= bytes.length; cut++) {
    /** @type {number[][]} */
    const found = [];
    const deframer = new Deframer((message) => found.push([...message]));
    for (const chunk of [bytes.subarray(0, cut), bytes.subarray(cut)]) deframer.push(chunk);
    assert.deepEqual(found, messages);
  }
});
