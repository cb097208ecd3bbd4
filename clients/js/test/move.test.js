import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Interpolator, Predictor, renderLoop } from "../src/index.js";
import { readMove } from "../src/move.js";
import {
  FakeSocket, RESUMABLE, RESUMED, SCHEMA, SESSION, dial, f64, joined, listen, move, section, ship, string, welcome,
  welcomeBack,
} from "./support.js";

const vectors = JSON.parse(readFileSync(new URL("../../../host/wire/vectors.json", import.meta.url), "utf8"));
const HOST = "ws://127.0.0.1:1";
const CAVES = { session: 17, room: "caves", generation: 1, tick: 2 };

const resumable = (options = {}) => joined(SCHEMA, RESUMABLE, options);
const moved = (reason = "caves 17") => FakeSocket.last.deliver([3, 21, ...string(reason)]);

/** The key and the resume of the client that dialled last. */
function hello() {
  FakeSocket.last.fire("open");
  return FakeSocket.last.sent[0]?.slice(6) ?? assert.fail("no hello");
}

test("a reason names a room, a session and perhaps a game", () => {
  for (const { reason, game, room, session } of vectors.moves) {
    const url = `http://host/t/${game ?? "g"}`;
    assert.deepEqual(readMove(reason, "http://host/t/g"), { game, room, session, url });
  }
  assert.equal(readMove("arena/a 1", "http://host/t/g/?x=y")?.url, "http://host/t/arena/?x=y");
  for (const url of ["http://host/", "ws://host/ws", "ws://host/t/play"]) assert.equal(readMove("arena/a 1", url), undefined);
});

test("a reason that doesn't parse ends the client, as does any move of one with no key", () => {
  for (const [reason, resume] of [...vectors.bad_moves.map((/** @type {string} */ it) => [it, true]), ["caves 17", false]]) {
    const { client, server } = resumable({ url: `${HOST}/t/g/ws`, resume });
    moved(reason);
    assert.deepEqual([client.closed, FakeSocket.last === server], [{ code: 21, name: "moved", reason }, true]);
  }
});

test("the client asks for its new session with its key, and a later loss resumes that one", () => {
  const { client, server } = dial({ url: `${HOST}/t/g/ws/lobby` });
  const key = hello();
  server.deliver(welcome(SCHEMA, { flags: RESUMABLE }));
  server.frame(10, ship());
  moved("arena/caves 17");
  const url = `${HOST}/t/arena/ws/caves?create=never`;
  assert.deepEqual([FakeSocket.last.url, hello()], [url, [...key, 17, 0, 0, 1, 0, 0, 0, 0, 0]]);
  const next = welcomeBack(CAVES);
  next.frame(3);
  next.fire("error");
  assert.deepEqual([FakeSocket.last.url, hello()], [url, [...key, 17, 9, 3, 1, 3, 0, 0, 0, 0]]);
  const heard = listen(client, "resume", "move");
  welcomeBack(CAVES);
  assert.deepEqual(heard.map(([name]) => name), ["resume"]);
});

test("the old room goes before the move is told, and the new one comes after", () => {
  const { client, server, timers } = resumable();
  server.frame(10, ship(), section(6, 1, 0, 5));
  timers.pass(0);
  server.deliver([5, 1, 10, ...f64(500), 1]);
  server.deliver([4, 1, 0]);
  assert.equal(client.serverTime(), 500);
  const old = client.entities.get(100);
  const heard = listen(client, "welcome", "schema", "away", "resume", "remove", "move", "spawn", "event");
  client.on("remove", (_, why) => heard.push(["why", why]));
  moved();
  assert.deepEqual([client.moving, client.away, heard], [true, true, []]);
  const next = welcomeBack(CAVES, { ...SCHEMA, events: [{ name: "Drip", type: "u8" }] });
  const { room, session, tick, generation, moving, away, status } = client;
  assert.deepEqual([room, session, tick, generation, moving, away, status.paused], ["caves", 17, 2, 1, false, false, false]);
  assert.deepEqual([client.entities.size, Object.keys(client.data), client.serverTime()], [0, [], 0]);
  next.frame(2, ship({ x: 1 }), section(7, 1, ...section(1, 0, 0, 9)));
  assert.deepEqual(heard, [
    ["remove", old], ["why", "left"], ["move", { room: "caves", game: undefined }],
    ["spawn", client.entities.get(100)], ["event", "Drip"],
  ]);
  assert.notEqual(client.entities.get(100), old);
});

test("nothing that was meant for the old room reaches the new one", async () => {
  const { client, server } = resumable();
  server.frame(10, ship());
  client.send("Walk", 1);
  const request = client.request("Ask");
  moved();
  await assert.rejects(request, { name: "CommandError", command: "Ask", message: /moved to another room/ });
  const between = { name: "CommandError", message: /between two rooms/ };
  await assert.rejects(client.request("Ask"), between);
  assert.throws(() => client.sendRaw(Uint8Array.of(1)), between);
  assert.throws(() => client.send("Steer", 1), between);
  client.on("remove", ({ id }) => client.send("Walk", 1, id));
  client.send("Wave", new Uint8Array());
  assert.equal(client.send("Walk", 1), 0);
  const next = welcomeBack(CAVES);
  client.send("Steer", 2);
  client.send("Walk", 3);
  assert.deepEqual(next.sent, [[2, 1, 1, 0, 0, 0, 2], [5, 1, 2, 0, 1, 1, 0, 1, 3]]);
});

test("a passing failure is retried until time runs out, and any other is final", () => {
  for (const [code, name] of /** @type {const} */ ([[20, "moved"], [11, "full"]])) {
    const { client, timers } = resumable({ reconnectSeconds: 1 });
    moved();
    const first = FakeSocket.last;
    first.fire("error");
    timers.pass(200);
    assert.deepEqual([FakeSocket.last === first, hello().slice(16, 20)], [false, [17, 0, 0, 1]]);
    FakeSocket.last.deliver([3, code, 0]);
    timers.pass(800);
    assert.deepEqual([client.closed?.name, client.moving, timers.due.size], [name, false, 0]);
  }
});

test("a move may answer a resume or another move, and a hop with no welcome brings a pause", () => {
  const { client, server, timers } = resumable({ url: `${HOST}/t/g/ws` });
  const heard = listen(client, "move", "resume");
  server.fire("error");
  client.send("Steer", 1);
  moved("arena/hall 4");
  const hall = FakeSocket.last;
  moved();
  timers.pass(187);
  assert.equal(FakeSocket.last, hall);
  timers.pass(1);
  assert.deepEqual([FakeSocket.last.url, welcomeBack(CAVES).sent], [`${HOST}/t/arena/ws/caves?create=never`, []]);
  moved("den 5");
  welcomeBack({ session: 5, room: "den" });
  assert.deepEqual(heard, [["move", { room: "caves", game: "arena" }], ["move", { room: "den", game: undefined }]]);
});

test("a move may answer the first hello", async () => {
  const { client, timers } = dial();
  const heard = listen(client, "welcome", "move", "resume");
  moved();
  FakeSocket.last.fire("error");
  timers.pass(200);
  welcomeBack(CAVES).frame(2, section(10));
  await client.ready;
  assert.deepEqual(heard.map(([name]) => name), ["welcome", "move"]);
});

test("a welcome for another session breaks the protocol", () => {
  const { client } = resumable();
  moved();
  welcomeBack({ flags: RESUMED });
  assert.equal(client.closed?.name, "malformed");
});

test("a listener may leave while the old room goes", () => {
  const { client, server, timers } = resumable();
  server.frame(10, ship());
  const heard = listen(client, "move");
  client.on("remove", () => client.close());
  moved();
  assert.deepEqual([welcomeBack(CAVES).closedWith, heard, timers.due.size], [1000, [], 0]);
});

test("drawing goes on at a lower or higher tick and rate", () => {
  for (const [tick, tickMs] of /** @type {const} */ ([[2, 100], [120, 20]])) {
    const { client, server, timers } = resumable();
    const options = { now: timers.now, delayTicks: 1 };
    const interpolator = new Interpolator(client, options);
    let step = () => {};
    /** @type {unknown[]} */
    let drawn = [];
    renderLoop(client, (moment) => (drawn = client.all("Ship").map(moment.position)), { ...options, schedule: (next) => (step = next) });
    server.frame(10, ship({ x: 50 }));
    moved();
    step();
    assert.deepEqual(drawn, [{ x: 50, y: 0 }]);
    const next = welcomeBack({ ...CAVES, tick, tickSeconds: tickMs / 1000 });
    next.frame(tick, ship({ x: 2 }));
    timers.pass(tickMs);
    next.frame(tick + 1, move(8));
    timers.pass(tickMs / 2);
    step();
    assert.deepEqual([drawn, interpolator.sample().tick, client.seen], [[{ x: 6, y: 0 }], tick, tick + 0.5]);
  }
});

test("a predictor starts afresh, and rests in a game that lacks its input", () => {
  const { client, server } = resumable();
  const predictor = new Predictor(client, { command: "Walk", read: () => 1, step: (it, by) => void (it.at.x += by) });
  server.frame(10, ship({ owner: SESSION }));
  assert.equal(predictor.update(0.1)?.at.x, 2);
  moved(`caves ${SESSION}`);
  assert.equal(predictor.update(0.1)?.at.x, 2);
  const next = welcomeBack({ ...CAVES, session: SESSION, tickSeconds: 0.1 });
  next.frame(2, ship({ owner: SESSION, x: 100 }));
  assert.deepEqual([predictor.update(0.1)?.at.x, next.sent], [101, [[5, 1, 2, 0, 1, 1, 0, 1, 1]]]);
  moved();
  welcomeBack(CAVES, { name: "lobby" });
  assert.deepEqual([client.room, predictor.update(0.1), client.all("Ship")], ["caves", undefined, []]);
});
