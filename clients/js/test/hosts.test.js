import assert from "node:assert/strict";
import { test } from "node:test";

import { FakeWebTransport, dialWebTransport } from "./fake-webtransport.js";
import {
  FakeSocket, RESUMABLE, SCHEMA, SESSION, dial, joined, listen, section, settle, string, welcome, welcomeBack,
} from "./support.js";

/** @import { ManualTimers } from "./support.js" */

const [LOST, FULL, RESTARTING, MOVED, ELSEWHERE] = [2, 11, 20, 21, 22];
const url = "http://home/t/g/?x=y";

/** @param {number} code */
const close = (code, reason = "") => FakeSocket.last.deliver([3, code, ...string(reason)]);
const sendTo = (/** @type {string} */ host) => close(ELSEWHERE, `http://${host}/t/g/?sent=true`);
const fail = () => FakeSocket.last.fire("error");

function hello() {
  FakeSocket.last.fire("open");
  return FakeSocket.last.sent[0] ?? assert.fail("no hello");
}

/**
 * Ends an attempt, and gives the host of the next and the milliseconds until that.
 * @param {ManualTimers} timers
 * @param {() => void} end
 */
function next(timers, end) {
  const [before, startMs] = [FakeSocket.last, timers.nowMs];
  end();
  while (FakeSocket.last === before && timers.due.size > 0) timers.pass(0.5);
  return [new URL(FakeSocket.last.url).host, timers.nowMs - startMs];
}

/** A client that home sent to the host "a", which welcomed it. */
function settled(options = {}) {
  const { client, timers } = dial({ url, ...options });
  sendTo("a");
  welcomeBack({ flags: RESUMABLE });
  return { client, timers };
}

test("a first request is repeated at the named host, with or without a key", async () => {
  for (const resume of [true, false]) {
    const { client, server } = dial({ url: `${url}&seats=2`, room: "den", create: "if-needed", labels: { a: 1 }, resume });
    const [heard, first] = [listen(client, "welcome", "away", "resume"), hello()];
    sendTo("a:81");
    assert.equal(FakeSocket.last.url, "ws://a:81/t/g/ws/den?x=y&seats=2&sent=true&create=if-needed&label.a=1");
    assert.deepEqual([hello(), client.away, server.closedWith], [first, false, 4002]);
    welcomeBack({ flags: 0 }).frame(20, section(10));
    await client.ready;
    assert.deepEqual(heard, [["welcome", undefined]]);
  }
});

test("every form of address finds its place under the named URL", () => {
  for (const [given, reason, expected] of [
    ["ws://home/t/g/ws/den?create=always", "http://a/t/g/?sent=true", "ws://a/t/g/ws/den?create=always&sent=true"],
    ["ws://home", "https://a/t/g", "wss://a/t/g/ws"],
    ["ws://home/t/ws/ws", "http://a/t/ws/", "ws://a/t/ws/ws"],
    ["https://home/g/?sent=no&b=/+", "https://[::1]:7/t/g/?sent=true#c", "wss://[::1]:7/t/g/ws?b=/+&sent=true"],
  ]) {
    dial({ url: given });
    close(ELSEWHERE, reason);
    assert.equal(FakeSocket.last.url, expected);
  }
});

test("the named host gets WebTransport, unless the address was a WebSocket's", async (t) => {
  const { fetch } = await dialWebTransport(t, { room: "den" });
  await (await FakeWebTransport.last.accept()).deliver("ordered", [3, ELSEWHERE, ...string("http://a:81/g/?sent=true")]);
  await settle();
  assert.equal(FakeWebTransport.last.url, "https://a:81/g/wt/den?sent=true");
  dial({ WebTransport: FakeWebTransport });
  sendTo("b");
  assert.deepEqual([FakeSocket.last.url, fetch.mock.callCount()], ["ws://b/t/g/ws?sent=true", 2]);
});

test("a join makes two hops at once, six after pauses, and no more", () => {
  const { client, timers } = dial({ url });
  const pauses = Array.from({ length: 8 }, () => next(timers, () => sendTo("a"))[1]);
  assert.deepEqual([pauses, client.closed], [[0, 0, 187.5, 375, 750, 1500, 3000, 3000], undefined]);
  sendTo("b");
  assert.deepEqual([client.closed, timers.due.size], [{ code: 22, name: "elsewhere", reason: "http://b/t/g/?sent=true" }, 0]);
});

test("a named host that fails, restarts or never answers costs a hop, which leads home", () => {
  const { client, server, timers } = dial({ url, create: "always" });
  const failures = [fail, () => close(RESTARTING), () => {}, fail];
  const hops = failures.flatMap((failure) => [next(timers, () => sendTo("a")), next(timers, failure)]);
  assert.deepEqual(hops, [
    ["a", 0], ["home", 0], ["a", 187.5], ["home", 375], ["a", 750], ["home", 11_500], ["a", 3000], ["home", 3000],
  ]);
  assert.equal(FakeSocket.last.url, server.url);
  sendTo("a");
  assert.equal(client.closed?.name, "elsewhere");
});

test("a join ends if the named host refuses, or if home fails", () => {
  for (const codes of [[FULL], [LOST, RESTARTING]]) {
    const { client, timers } = dial({ url });
    sendTo("a");
    for (const code of codes) close(code);
    assert.deepEqual([client.closed?.code, timers.due.size], [codes.at(-1), 0]);
  }
});

test("a client may leave between two hops", () => {
  const { client, timers } = dial({ url });
  for (const host of ["a", "b", "c"]) sendTo(host);
  client.close();
  assert.deepEqual([client.closed?.name, timers.due.size], ["left", 0]);
});

test("a session resumes at once at the named host, and sends what waited", () => {
  const { client } = settled({ create: "always" });
  const heard = listen(client, "away", "resume");
  sendTo("b");
  client.send("Steer", 1);
  assert.deepEqual([FakeSocket.last.url, hello()[22]], ["ws://b/t/g/ws/main?x=y&sent=true&create=never", SESSION]);
  assert.deepEqual(welcomeBack().sent, [[2, 1, 3, 0, 0, 0, 1]]);
  assert.deepEqual(heard.map(([name, it]) => [name, it.name]), [["away", "elsewhere"], ["resume", undefined]]);
});

test("a session that can't be resumed ends", () => {
  for (const [flags, resume] of /** @type {const} */ ([[0, true], [RESUMABLE, false]])) {
    const { client, server } = joined(SCHEMA, flags, { resume });
    sendTo("a");
    assert.deepEqual([client.closed?.name, FakeSocket.last === server], ["elsewhere", true]);
  }
});

test("a resume pauses after two hops in a row, and only time ends it", () => {
  const { client, timers } = settled();
  const hop = () => next(timers, () => sendTo("b"))[1];
  assert.deepEqual([hop(), hop(), hop(), next(timers, fail)[1], hop(), hop(), hop()], [0, 0, 187.5, 375, 0, 0, 750]);
  welcomeBack();
  const startMs = timers.nowMs;
  assert.deepEqual([hop(), hop(), hop()], [0, 0, 187.5]);
  for (let hops = 0; hops < 30 && !client.closed; hops++) hop();
  assert.deepEqual([client.closed?.name, timers.nowMs - startMs], ["elsewhere", 60_000]);
});

test("a paused session waits for as long as hosts say that they are restarting", () => {
  const { client, timers } = settled();
  FakeSocket.last.deliver([4, 1, ...string("no database")]);
  fail();
  while (timers.nowMs < 200_000 && !client.closed) next(timers, () => close(RESTARTING));
  assert.equal(client.away, true);
  timers.pass(60_000);
  assert.equal(client.closed?.name, "lost");
});

test("after a loss, the last host and home take turns, without the named URL's query", () => {
  const { timers } = settled();
  const after = (/** @type {() => void} */ end) => next(timers, end)[0];
  assert.deepEqual([after(fail), FakeSocket.last.url], ["a", "ws://a/t/g/ws/main?x=y&create=never"]);
  assert.deepEqual([after(fail), after(() => close(RESTARTING)), after(fail)], ["home", "a", "home"]);
  assert.deepEqual([after(() => sendTo("a")), after(fail)], ["a", "home"]);
  assert.deepEqual([after(() => sendTo("b")), after(fail), after(fail)], ["b", "a", "home"]);
  assert.equal(FakeSocket.last.url, "ws://home/t/g/ws/main?x=y&create=never");
  welcomeBack();
  assert.deepEqual([after(fail), after(fail)], ["home", "home"]);
});

test("a move to another game applies to every address, and may lead to another host", () => {
  const { client, timers } = settled();
  const heard = listen(client, "move");
  const at = (/** @type {string} */ host, query = "") => `ws://${host}/t/arena/ws/caves?x=y${query}&create=never`;
  sendTo("b");
  close(MOVED, "arena/caves 17");
  assert.equal(FakeSocket.last.url, at("b"));
  for (const host of ["a", "home"]) {
    next(timers, fail);
    assert.equal(FakeSocket.last.url, at(host));
  }
  close(ELSEWHERE, "http://c/t/arena/?sent=true");
  assert.deepEqual([FakeSocket.last.url, hello().slice(22, 24)], [at("c", "&sent=true"), [17, 0]]);
  welcomeBack({ session: 17, room: "caves" });
  fail();
  assert.deepEqual([FakeSocket.last.url, heard], [at("c"), [["move", { room: "caves", game: "arena" }]]]);
});

test("a reason that is no HTTP URL, or gives up TLS, ends the session", () => {
  const bad = ["", "a:8080", "/t/g/", "ws://a/t/g/ws", "http://", "javascript:1"].map((reason) => [url, reason]);
  for (const [url, reason] of [...bad, ["https://home/", "http://a/"], ["wss://home/", "http://a/"]]) {
    for (const start of [() => dial({ url }), () => joined(SCHEMA, RESUMABLE, { url })]) {
      const { client, server } = start();
      close(ELSEWHERE, reason);
      assert.deepEqual([client.closed, FakeSocket.last === server], [{ code: 22, name: "elsewhere", reason }, true]);
    }
  }
  const { client } = dial({ url });
  close(ELSEWHERE, "https://a/");
  FakeSocket.last.deliver(welcome(SCHEMA, { flags: RESUMABLE }));
  close(ELSEWHERE, "http://b/");
  assert.equal(client.closed?.reason, "http://b/");
});
