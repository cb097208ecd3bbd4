import assert from "node:assert/strict";
import { test } from "node:test";

import { defaultBase, returnAddress, roomsUrl, socketUrl, webTransportUrls } from "../src/address.js";

test("an address leads to the endpoint and to the list of rooms", () => {
  for (const [given, socket, rooms] of [
    ["http://localhost:8080", "ws://localhost:8080/ws", "http://localhost:8080/rooms"],
    ["https://localhost/t/g?a=/b+c#d", "wss://localhost/t/g/ws?a=/b+c", "https://localhost/t/g/rooms?a=/b+c"],
    ["http://localhost/t/g/", "ws://localhost/t/g/ws", "http://localhost/t/g/rooms"],
    ["http://localhost/t/ws", "ws://localhost/t/ws/ws", "http://localhost/t/ws/rooms"],
    ["localhost:8080", "ws://localhost:8080/ws", "http://localhost:8080/rooms"],
    ["[::1]:8080/g", "ws://[::1]:8080/g/ws", "http://[::1]:8080/g/rooms"],
    ["ws://localhost?a", "ws://localhost/ws?a", "http://localhost/rooms?a"],
    ["wss://localhost/g/ws", "wss://localhost/g/ws", "https://localhost/g/rooms"],
    ["ws://localhost/g/ws/den", "ws://localhost/g/ws/den", "http://localhost/g/rooms"],
  ]) {
    assert.deepEqual([socketUrl(given), roomsUrl(given)], [socket, rooms]);
  }
  assert.equal(socketUrl(new URL("ws://localhost/play")), "ws://localhost/play");
  assert.throws(() => roomsUrl("ws://localhost/play"), /give the game's HTTP url/);
});

test("a request is encoded, and wins over the address's own query", () => {
  const url = socketUrl("http://localhost/g?seats=2&a=b", {
    room: "a/b?", create: "if-needed", labels: { "k=": "é &+" }, settings: { bots: 0 }, seats: 4, private: true,
  });
  const query = "a=b&create=if-needed&label.k%3D=%C3%A9%20%26%2B&set.bots=0&seats=4&private=true";
  assert.equal(url, `ws://localhost/g/ws/a%2Fb%3F?${query}`);
  assert.equal(socketUrl("ws://localhost/play/", { room: "den", private: false }), "ws://localhost/play/den");
});

test("WebTransport has the same host, port and query, and only its session names the room", () => {
  assert.deepEqual(webTransportUrls("http://localhost/g?a=b", { room: "den", seats: 2 }), {
    about: "http://localhost/g/wt?a=b", session: "https://localhost:80/g/wt/den?a=b&seats=2",
  });
  assert.equal(webTransportUrls("https://localhost")?.session, "https://localhost/wt");
  assert.equal(webTransportUrls("ws://localhost"), undefined);
});

test("a return keeps the address's query, but for what picks a room", () => {
  for (const [given, expected] of [
    ["http://localhost/g?set.a=1&x=y&seats=2&create=always", "ws://localhost/g/ws/den?x=y&create=never"],
    ["ws://localhost/g/ws/den", "ws://localhost/g/ws/den?create=never"],
    ["ws://localhost/play", "ws://localhost/play/den?create=never"],
  ]) {
    assert.equal(socketUrl(returnAddress(given, {}), { room: "den", create: "never" }), expected);
  }
});

test("a bad request names its fault", () => {
  /** @type {[any, RegExp][]} */
  const faults = [
    [{ room: "" }, /isn't a room's name/],
    [{ room: ".." }, /isn't a room's name/],
    [{ create: true }, /one of never, if-needed, always/],
    [{ seats: 1.5 }, /seats must be/],
    [{ labels: new Map() }, /labels must be a plain object/],
    [{ settings: { mode: undefined } }, /settings.mode must be/],
  ];
  for (const [request, message] of faults) {
    assert.throws(() => socketUrl("localhost:1", request), { name: "TypeError", message });
  }
});

test("the default is the game that served the client, or else the page's folder", () => {
  const page = "http://localhost/site/index.html?token=secret";
  assert.equal(defaultBase("http://localhost:1/t/g/tickhost/address.js?v=1", page), "http://localhost:1/t/g/");
  for (const module of ["http://localhost/my-tickhost/a.js", "file:///tickhost/a.js", "blob:null/1"]) {
    assert.equal(defaultBase(module, page), "http://localhost/site/");
  }
  assert.equal(defaultBase("file:///tickhost/a.js", undefined), undefined);
});

test("a page lends its folder and its scheme, but not its query", (t) => {
  Object.assign(globalThis, { location: new URL("https://localhost/t/g/index.html?token=secret") });
  t.after(() => Reflect.deleteProperty(globalThis, "location"));
  assert.equal(socketUrl(undefined), "wss://localhost/t/g/ws");
  assert.equal(socketUrl("../other"), "wss://localhost/t/other/ws");
  assert.equal(socketUrl("localhost:8080"), "wss://localhost:8080/ws");
});
