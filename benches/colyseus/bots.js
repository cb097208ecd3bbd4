// Clients for server.js that only count: `node bots.js URL --clients N --seconds S [--send Steer]`
//
// It prints what `tickhost bots --json` prints. The server counts the updates, so that no bot decodes.

import { Buffer } from "node:buffer";
import { EventEmitter, once } from "node:events";
import process from "node:process";
import { setInterval } from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { Protocol } from "@colyseus/core";
import { WebSocket } from "ws";

import { MARK, START, STEER } from "./messages.js";

const TICK_MS = 50;
const MAX_JOINING = 32;
/** Patches before the count starts. They fill the views and let the JIT compiler do its work. */
const WARM_UP_TICKS = 40;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    clients: { type: "string" },
    seconds: { type: "string" },
    send: { type: "string" },
    json: { type: "boolean" },
  },
});
const [url] = positionals;
const clients = Number(options.clients);

/** @typedef {{ patches: number, bytes: number, ticks: number, updates: number, seconds: number }} Mark */

/** Emits `state`, `patch` and `mark`. */
class Bot extends EventEmitter {
  patches = 0;
  bytes = 0;

  /** @param {string} address */
  constructor(address) {
    super();
    this.socket = new WebSocket(address, { perMessageDeflate: false });
    this.socket.on("message", (/** @type {Buffer} */ message) => this.#take(message));
    this.socket.on("close", (code) => {
      throw new Error(`Colyseus closed a bot with code ${code}`);
    });
  }

  /**
   * @param {number} type
   * @param {Float32Array} payload
   */
  send(type, payload = new Float32Array()) {
    this.socket.send(Buffer.concat([Buffer.of(Protocol.ROOM_DATA_BYTES, type), Buffer.from(payload.buffer)]));
  }

  /** @param {Buffer} message */
  #take(message) {
    if (message[0] === Protocol.ROOM_STATE_PATCH) {
      this.patches++;
      this.bytes += message.length;
      this.emit("patch");
    } else if (message[0] === Protocol.JOIN_ROOM) {
      this.socket.send(Buffer.of(Protocol.JOIN_ROOM));
    } else if (message[0] === Protocol.ROOM_STATE) {
      this.emit("state");
    } else if (message[0] === Protocol.ROOM_DATA_BYTES && message[1] === MARK) {
      const [ticks, updates, seconds] = [2, 10, 18].map((offset) => message.readDoubleLE(offset));
      this.emit("mark", { patches: this.patches, bytes: this.bytes, ticks, updates, seconds });
    }
  }
}

async function join() {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };
  const response = await globalThis.fetch(`${url}/matchmake/joinOrCreate/swarm`, request);
  if (!response.ok) throw new Error(`Colyseus gave no seat: ${await response.text()}`);
  const seat = /** @type {Record<string, string>} */ (await response.json());
  const bot = new Bot(`${url.replace("http", "ws")}/${seat.processId}/${seat.roomId}?sessionId=${seat.sessionId}`);
  await once(bot, "state");
  return bot;
}

/**
 * @param {Bot} bot
 * @param {number} phase from 0 to 1: its moment in the tick, and its first heading
 */
async function steer(bot, phase) {
  await sleep(phase * TICK_MS);
  let turns = phase;
  setInterval(() => {
    turns += 1 / 200;
    bot.send(STEER, Float32Array.of(Math.cos(turns * 2 * Math.PI), Math.sin(turns * 2 * Math.PI)));
  }, TICK_MS);
}

/**
 * @param {Bot[]} bots
 * @returns {Promise<Mark[]>}
 */
function mark(bots) {
  bots[0].send(MARK);
  return Promise.all(bots.map(async (bot) => (await once(bot, "mark"))[0]));
}

const bots = [await join()];
while (bots.length < clients) {
  bots.push(...(await Promise.all(Array.from({ length: Math.min(MAX_JOINING, clients - bots.length) }, join))));
}
bots[0].send(START);
if (options.send) await Promise.all(bots.map((bot, index) => steer(bot, index / clients)));
for (let tick = 0; tick < WARM_UP_TICKS; tick++) await once(bots[0], "patch");

const before = await mark(bots);
process.stderr.write(`all ${clients} joined\n`);
await sleep(Number(options.seconds) * 1000);
const after = await mark(bots);

const change = (/** @type {keyof Mark} */ key, index = 0) => after[index][key] - before[index][key];
const total = (/** @type {keyof Mark} */ key) => bots.reduce((sum, _, index) => sum + change(key, index), 0);
const report = {
  clients,
  ticks: total("patches") / clients,
  bytes: total("bytes"),
  updates: change("updates"),
  // A disconnect ends this program with an error.
  disconnects: 0,
  missed_ticks: total("ticks") - total("patches"),
  seconds: change("seconds"),
};
process.stdout.write(`${JSON.stringify(report)}\n`, () => process.exit());
