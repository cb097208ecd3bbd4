// Time and chance, which a test replaces.

/**
 * @typedef {object} Timers
 * @property {() => number} now In milliseconds. It never goes back.
 * @property {(ms: number, run: () => void) => () => void} after Returns a function that cancels it.
 * @property {() => number} random From 0 up to 1.
 */

/** `setTimeout` takes anything longer for no delay at all. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** @type {Timers} */
export const REAL_TIMERS = {
  now: () => performance.now(),
  after(ms, run) {
    const timer = setTimeout(run, Math.min(ms, MAX_DELAY_MS));
    return () => clearTimeout(timer);
  },
  random: Math.random,
};

/** One thing that is due later. Setting it again replaces that. */
export class Alarm {
  #timers;

  /** @type {(() => void) | undefined} */
  #cancel;

  /** @param {Timers} timers */
  constructor(timers) {
    this.#timers = timers;
  }

  /** Whether it has been set since it was last cleared. */
  get isSet() {
    return this.#cancel !== undefined;
  }

  /**
   * @param {number} ms
   * @param {() => void} run
   */
  set(ms, run) {
    this.clear();
    this.#cancel = this.#timers.after(ms, run);
  }

  clear() {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}
