// Which tick to show at a local time, going by when frames and datagrams arrive.

export const MAX_DELAY_TICKS = 16;
const MIN_DELAY_TICKS = 1.5;

/** A move can only be shown once its end has come, which is a tick after its start. The rest is a margin. */
const LEAD_TICKS = 1.25;

/** How much of the worst lateness is forgotten per tick. */
const SHRINK = 0.03;

/** The playhead gets to where it should be by running this much faster or slower, at most. */
const SLEW = 0.4;

/** A frame's lateness is absorbed over about this long, so that jitter doesn't show as changes of speed. */
const SMOOTHING_MS = 500;

/** A frame that is earlier than jitter explains, by this much, ends a stall. */
const EARLY_TICKS = 4;

export class Playhead {
  #pinnedTicks;

  /** The local time at which tick 0 would have arrived. */
  #originMs = 0;
  #tickMs = 0;
  #lastArrivalMs = -Infinity;
  #latestTick = 0;

  /** The worst lateness of late. */
  #lateTicks = 0;
  #shown = 0;
  #shownAtMs = 0;

  /** @param {number | undefined} pinnedTicks A delay that doesn't adapt. */
  constructor(pinnedTicks) {
    this.#pinnedTicks = pinnedTicks;
  }

  /** How far behind the arrivals it aims to be. */
  get delayTicks() {
    return this.#pinnedTicks ?? Math.min(Math.max(LEAD_TICKS + this.#lateTicks, MIN_DELAY_TICKS), MAX_DELAY_TICKS);
  }

  /** Makes the next arrival the first, whatever its tick. */
  restart() {
    this.#lastArrivalMs = -Infinity;
    this.#latestTick = 0;
  }

  /**
   * @param {number} tick
   * @param {number} tickMs
   * @param {number} nowMs
   */
  arrived(tick, tickMs, nowMs) {
    this.at(nowMs);
    // When a swap changes a tick's length, the playhead stays where it is and only its speed changes.
    if (this.#tickMs !== 0 && this.#tickMs !== tickMs) {
      this.#originMs = nowMs - ((nowMs - this.#originMs) / this.#tickMs) * tickMs;
    }
    this.#tickMs = tickMs;
    const lateMs = nowMs - (this.#originMs + tick * tickMs);
    const [lateTicks, quietMs] = [lateMs / tickMs, nowMs - this.#lastArrivalMs];
    const isStall = quietMs >= SMOOTHING_MS || lateTicks > MAX_DELAY_TICKS || -lateTicks > EARLY_TICKS + this.#lateTicks;
    if (isStall && tick < this.#latestTick) return;
    this.#latestTick = Math.max(this.#latestTick, tick);
    this.#lastArrivalMs = nowMs;
    if (isStall) {
      this.#originMs += lateMs;
      [this.#shown, this.#shownAtMs] = [tick - this.delayTicks, nowMs];
    } else {
      this.#originMs += (lateMs * Math.min(quietMs, tickMs)) / SMOOTHING_MS;
      this.#lateTicks = Math.max(this.#lateTicks, lateTicks);
    }
  }

  /**
   * The tick, with a fraction, to show now. It runs on when nothing comes, and jumps only after a stall.
   * @param {number} nowMs
   */
  at(nowMs) {
    if (this.#tickMs === 0) return 0;
    const elapsed = (nowMs - this.#shownAtMs) / this.#tickMs;
    this.#shownAtMs = nowMs;
    this.#lateTicks = Math.max(0, this.#lateTicks - SHRINK * elapsed);
    const goal = (nowMs - this.#originMs) / this.#tickMs - this.delayTicks;
    this.#shown = Math.min(Math.max(goal, this.#shown + (1 - SLEW) * elapsed), this.#shown + (1 + SLEW) * elapsed);
    return this.#shown;
  }
}
