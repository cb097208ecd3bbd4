// examples/swarm on Colyseus: `node server.js CLIENTS KEY=VALUE..`
//
// It is tuned: a grid feeds each StateView, positions are float32, the encoder's buffer is large, the
// game computes on plain objects, and there are no pings. `step` has no effect, since Colyseus sends
// whole values and a position to 0.01 needs more than 16 bits.

import { Buffer } from "node:buffer";
import { createServer } from "node:http";
import { performance } from "node:perf_hooks";
import process from "node:process";

import { Room, Server } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

import { Grid } from "./grid.js";
import { MARK, START, STEER } from "./messages.js";

const DT = 0.05;
const SPEED = 30;
const TURN = 0.5;
const HURT = 0.01;

const [seats, ...pairs] = process.argv.slice(2);
const settings = Object.fromEntries(pairs.map((pair) => pair.split("=")).map(([key, value]) => [key, Number(value)]));
const { movers, side, radius, margin = 0, wander = 0, spot = 0 } = settings;
const capacity = movers + Number(seats);

Encoder.BUFFER_SIZE = Math.max(1 << 20, capacity * 2048);

const Mover = schema({ x: t.float32(), y: t.float32(), health: t.int32(), name: t.string() }, "Mover");
const State = schema({ movers: radius > 0 ? t.map(Mover).view() : t.map(Mover) }, "State");

/** @typedef {import("@colyseus/core").Client} Client */
/** @typedef {{ x: number, y: number, vx: number, vy: number, synced: InstanceType<typeof Mover> }} Body */
/** @typedef {{ avatar: Body, view: StateView, known: number[] }} Viewer */

class Swarm extends Room {
  state = new State();
  /** @type {Body[]} */
  bodies = [];
  /** @type {Map<Client, Viewer>} */
  viewers = new Map();
  grid = new Grid(side, radius + margin || side, capacity);
  /** Marks what the current viewer knows. */
  stamps = new Float64Array(capacity);
  stamp = 0;
  ticks = 0;
  updates = 0;

  onCreate() {
    this.maxClients = Number(seats);
    this.seatReservationTimeout = 600;
    for (let index = 0; index < movers; index++) this.spawn(`npc${String(index).padStart(7, "0")}`);

    this.onMessageBytes(STEER, (/** @type {Client} */ client, /** @type {Buffer} */ bytes) => {
      const avatar = this.viewers.get(client)?.avatar;
      if (!avatar || spot) return;
      avatar.vx = bytes.readFloatLE(0) * SPEED;
      avatar.vy = bytes.readFloatLE(4) * SPEED;
    });
    this.onMessageBytes(START, () => {
      // One patch right after each tick, rather than on a timer of its own.
      this.setTimestep(() => this.tick(), DT * 1000);
      this.patchRate = null;
    });
    this.onMessageBytes(MARK, () => {
      const mark = Buffer.from(Float64Array.of(this.ticks, this.updates, performance.now() / 1000).buffer);
      for (const client of this.viewers.keys()) client.sendBytes(MARK, mark);
    });
  }

  /** @param {Client} client */
  onJoin(client) {
    const avatar = this.spawn(`user-${String(this.viewers.size).padStart(5, "0")}`);
    if (spot) Object.assign(avatar, { x: side / 2, y: side / 2, vx: 0, vy: 0 });
    const view = new StateView();
    if (radius > 0) client.view = view;
    this.viewers.set(client, { avatar, view, known: [] });
  }

  /** @param {string} name */
  spawn(name) {
    const [x, y, angle] = [Math.random() * side, Math.random() * side, Math.random() * 2 * Math.PI];
    const synced = new Mover({ x, y, health: 100, name });
    const body = { x, y, vx: Math.cos(angle) * SPEED, vy: Math.sin(angle) * SPEED, synced };
    this.state.movers.set(String(this.bodies.length), synced);
    this.bodies.push(body);
    return body;
  }

  tick() {
    for (const body of this.bodies) move(body);
    if (radius > 0) {
      this.grid.fill(this.bodies);
      for (const viewer of this.viewers.values()) this.look(viewer);
    } else {
      this.updates += this.bodies.length * this.viewers.size;
    }
    this.ticks++;
    this.broadcastPatch();
  }

  /** @param {Viewer} viewer */
  look({ avatar, view, known }) {
    const { bodies, stamps } = this;
    const stamp = ++this.stamp;
    const distanceSquared = (/** @type {Body} */ body) => (body.x - avatar.x) ** 2 + (body.y - avatar.y) ** 2;
    let kept = 0;
    for (const index of known) {
      const body = bodies[index];
      if (body.vx !== 0 || body.vy !== 0) this.updates++;
      if (distanceSquared(body) > (radius + margin) ** 2) {
        view.remove(body.synced);
      } else {
        stamps[index] = stamp;
        known[kept++] = index;
      }
    }
    known.length = kept;
    this.grid.near(avatar, (index) => {
      if (stamps[index] === stamp || distanceSquared(bodies[index]) > radius ** 2) return;
      view.add(bodies[index].synced);
      known.push(index);
      this.updates++;
    });
  }
}

/** @param {Body} body */
function move(body) {
  if (wander) {
    const angle = (Math.random() * 2 - 1) * TURN;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    [body.vx, body.vy] = [body.vx * cos - body.vy * sin, body.vx * sin + body.vy * cos];
  }
  const x = body.x + body.vx * DT;
  const y = body.y + body.vy * DT;
  if (x < 0 || x > side) body.vx = -body.vx;
  if (y < 0 || y > side) body.vy = -body.vy;
  const { synced } = body;
  synced.x = body.x = Math.min(Math.max(x, 0), side);
  synced.y = body.y = Math.min(Math.max(y, 0), side);
  if (Math.random() < HURT) synced.health = synced.health > 1 ? synced.health - 1 : 100;
}

const http = createServer();
const server = new Server({ transport: new WebSocketTransport({ server: http, pingInterval: 0 }), greet: false });
server.define("swarm", Swarm);
await server.listen(0, "127.0.0.1");
const { port } = /** @type {import("node:net").AddressInfo} */ (http.address());
process.stdout.write(`listening on http://127.0.0.1:${port}\n`);
