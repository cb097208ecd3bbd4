// Maps local time to the server's ticks, going by when frames arrive.

/** A frame's lateness is absorbed over about this long, so that jitter doesn't show as changes of speed. */
const SMOOTHING_MS = 500;

/** A frame further than this from its expected time means a stall or a pause, not jitter. */
const RESYNC_TICKS = 4;

export class Playhead {
  /** The local time at which tick 0 would have arrived. */
  #originMs = 0;
  #tickMs = 0;
  #lastArrivalMs = -Infinity;
  #lastAnswer = -Infinity;

  /**
   * @param {number} tick
   * @param {number} tickMs
   * @param {number} nowMs
   */
  arrived(tick, tickMs, nowMs) {
    // When a swap changes a tick's length, the playhead stays where it is and only its speed changes.
    if (this.#tickMs !== 0 && this.#tickMs !== tickMs) {
      this.#originMs = nowMs - ((nowMs - this.#originMs) / this.#tickMs) * tickMs;
    }
    const lateMs = nowMs - (this.#originMs + tick * tickMs);
    const weight = (nowMs - this.#lastArrivalMs) / SMOOTHING_MS;
    if (weight >= 1 || Math.abs(lateMs) > RESYNC_TICKS * tickMs) {
      this.#originMs += lateMs;
      this.#lastAnswer = -Infinity;
    } else {
      this.#originMs += lateMs * weight;
    }
    this.#tickMs = tickMs;
    this.#lastArrivalMs = nowMs;
  }

  /**
   * The tick, with a fraction, that is due to arrive now. It runs on when no frames come, and goes back only
   * after a stall.
   * @param {number} nowMs
   */
  at(nowMs) {
    if (this.#tickMs === 0) return 0;
    this.#lastAnswer = Math.max(this.#lastAnswer, (nowMs - this.#originMs) / this.#tickMs);
    return this.#lastAnswer;
  }
}
