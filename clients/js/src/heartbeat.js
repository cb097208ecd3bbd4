// When to ping, and when the server has been silent for too long.

import { Alarm } from "./timers.js";

/** @import { Timers } from "./timers.js" */

/** A connection starts with a few quick pings, so that the clock is soon right. */
const QUICK_PINGS = 5;
const QUICK_INTERVAL_MS = 100;
const INTERVAL_MS = 1000;
const SILENCE_MS = 5000;

/** A timer this late was frozen or throttled, and the server's messages may have been held up with it. */
const FROZEN_MS = 500;

export class Heartbeat {
  /** The server answers once a tick, so a slow game gets longer. */
  tickMs = 0;

  #timers;
  #alarm;
  #listener;
  #pings = 0;

  /**
   * Since the first ping after the last message.
   * @type {number | undefined}
   */
  #silentMs;

  /**
   * @param {Timers} timers
   * @param {{ping: () => void, silence: () => void}} listener
   */
  constructor(timers, listener) {
    this.#timers = timers;
    this.#alarm = new Alarm(timers);
    this.#listener = listener;
  }

  start() {
    this.#pings = 0;
    this.heard();
    this.#wait(0);
  }

  stop() {
    this.#alarm.clear();
  }

  heard() {
    this.#silentMs = undefined;
  }

  /** @param {number} ms */
  #wait(ms) {
    const dueMs = this.#timers.now() + ms;
    this.#alarm.set(ms, () => this.#beat(this.#timers.now() - dueMs < FROZEN_MS ? ms : 0));
  }

  /** @param {number} waitedMs */
  #beat(waitedMs) {
    this.#silentMs = this.#silentMs === undefined ? 0 : this.#silentMs + waitedMs;
    // A ping waits for the next tick. Uneven intervals make some arrive just before one.
    const intervalMs = ++this.#pings < QUICK_PINGS ? QUICK_INTERVAL_MS : INTERVAL_MS;
    this.#wait(intervalMs * (0.75 + 0.5 * this.#timers.random()));
    this.#listener.ping();
    if (this.#silentMs >= Math.max(SILENCE_MS, 2 * this.tickMs)) this.#listener.silence();
  }
}
