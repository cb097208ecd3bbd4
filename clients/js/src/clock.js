// The round trip and the server's clocks, estimated from pongs.

/** @import { Pong } from "./incoming.js" */

const ROUND_TRIPS = 16;

/** Fewer, because game time slips when a server is overloaded. */
const READINGS = 4;

/** An estimate closes a small gap by running this much faster or slower. */
const SLEW = 0.1;

/** It jumps ahead over a larger gap, or waits for the server. */
const MAX_SLEWED_MS = 250;

export class Clock {
  #now;
  #number = 0;
  #paused = false;
  #game = new Estimate();
  #utc = new Estimate();

  /**
   * When each unanswered ping went.
   * @type {Map<number, number>}
   */
  #sentMs = new Map();

  /** @type {number[]} */
  #roundTripsMs = [];

  /** The shortest of late, since the others include a wait for the server's next tick. */
  rttMs = 0;

  /** @param {() => number} now */
  constructor(now) {
    this.#now = now;
  }

  /** Returns the number for a ping that goes now. */
  ping() {
    this.#sentMs.set(++this.#number, this.#now());
    this.#sentMs.delete(this.#number - ROUND_TRIPS);
    return this.#number;
  }

  /** @param {Pong} pong */
  pong({ number, seconds, utcMs }) {
    const [sentMs, nowMs] = [this.#sentMs.get(number), this.#now()];
    if (sentMs === undefined) return;
    this.#sentMs.delete(number);
    this.#roundTripsMs = [...this.#roundTripsMs, nowMs - sentMs].slice(-ROUND_TRIPS);
    this.rttMs = Math.min(...this.#roundTripsMs);
    this.#game.correct(seconds * 1000, this.rttMs / 2, nowMs);
    this.#utc.correct(utcMs, this.rttMs / 2, nowMs);
  }

  /** @param {boolean} paused */
  setPaused(paused) {
    if (paused !== this.#paused) this.#game.setRate(paused ? 0 : 1, this.#now());
    this.#paused = paused;
  }

  /** For another connection, which may take another path to a room that went back. */
  restart() {
    this.#sentMs.clear();
    this.#roundTripsMs = [];
    this.#game.restart();
    this.#utc.restart();
  }

  gameMs() {
    return this.#game.at(this.#now());
  }

  utcMs() {
    return this.#utc.at(this.#now());
  }
}

/** One of the server's clocks. It is 0 until the first reading. */
class Estimate {
  #rate = 1;
  #valueMs = 0;
  #atMs = 0;

  /** What it is steering towards, as of `#atMs`. */
  #goalMs = 0;
  #hasRead = false;
  #jumps = true;

  /** @type {{valueMs: number, atMs: number}[]} */
  #readings = [];

  /** @param {number} nowMs */
  at(nowMs) {
    if (!this.#hasRead) return 0;
    const elapsedMs = (nowMs - this.#atMs) * this.#rate;
    this.#atMs = nowMs;
    this.#goalMs += elapsedMs;
    const gapMs = this.#goalMs - (this.#valueMs + elapsedMs);
    if (Math.abs(gapMs) > MAX_SLEWED_MS) this.#valueMs = Math.max(this.#valueMs, this.#goalMs);
    else this.#valueMs += elapsedMs + Math.sign(gapMs) * Math.min(Math.abs(gapMs), SLEW * elapsedMs);
    return this.#valueMs;
  }

  /**
   * @param {number} valueMs What the server's clock said.
   * @param {number} ageMs How long ago that was, at least.
   * @param {number} nowMs
   */
  correct(valueMs, ageMs, nowMs) {
    this.at(nowMs);
    this.#readings = [...this.#readings, { valueMs, atMs: nowMs }].slice(-READINGS);
    // A delay only makes a reading seem earlier, so the one that is furthest ahead is the best.
    const projected = this.#readings.map((it) => it.valueMs + (nowMs - it.atMs + ageMs) * this.#rate);
    this.#goalMs = Math.max(...projected);
    if (this.#jumps) this.#valueMs = this.#goalMs;
    [this.#atMs, this.#hasRead, this.#jumps] = [nowMs, true, false];
  }

  /**
   * @param {number} rate
   * @param {number} nowMs
   */
  setRate(rate, nowMs) {
    this.at(nowMs);
    this.#rate = rate;
    this.#readings = [];
  }

  /** It runs on until the next reading, and jumps there. */
  restart() {
    this.#readings = [];
    this.#jumps = true;
  }
}
