// Turns a room's running totals into samples for the two charts.

import { Chart } from "./chart.js";
import { bytes, figure } from "./format.js";
import { colourOf, NEUTRAL } from "./palette.js";

/** @import { Totals, View } from "./types.js" */

const SAMPLE_SECONDS = 0.5;
/** After a longer gap between two views, the server may not have counted all the while. */
const MAX_GAP_SECONDS = 3;
/** No kind can have this name. */
const OTHER = "(other)";

export class Meters {
  #phases = new Chart(
    "phases",
    (ms) => `${ms.toFixed(ms < 1 ? 3 : 2)} ms`,
    (ms) => `${figure(ms)} ms`,
  );
  #bandwidth = new Chart("bandwidth", (rate) => `${bytes(rate)}/s`);
  /** @type {Totals | undefined} Where the next sample starts. */
  #start;
  #lastSeconds = 0;

  clear() {
    this.#start = undefined;
    this.#phases.clear();
    this.#bandwidth.clear();
  }

  /** @param {View} view */
  add({ totals, paused, tick_seconds: tickSeconds }) {
    const [start, gap] = [this.#start, totals.seconds - this.#lastSeconds];
    this.#lastSeconds = totals.seconds;
    if (!start || gap < 0 || gap > MAX_GAP_SECONDS || totals.ticks < start.ticks) {
      this.#start = totals;
      return;
    }
    const ticks = totals.ticks - start.ticks;
    // The charts stand still with a paused room, and a step counts as if it took one tick's time.
    const seconds = paused ? ticks * tickSeconds : totals.seconds - start.seconds;
    if (!paused && (ticks === 0 || seconds < SAMPLE_SECONDS)) return;
    this.#start = totals;
    if (ticks === 0) return;

    const phases = growth(start.phase_seconds, totals.phase_seconds, 1000 / ticks);
    const kinds = growth(start.kind_bytes, totals.kind_bytes, 1 / seconds);
    const other = kinds.reduce(
      (rest, { value }) => rest - value,
      (totals.frame_bytes - start.frame_bytes) / seconds,
    );
    this.#phases.add(phases, ` of ${figure(tickSeconds * 1000)} ms`);
    this.#bandwidth.add([...kinds, { name: OTHER, colour: NEUTRAL, value: Math.max(0, other) }]);
  }
}

/**
 * @param {[string, number][]} before
 * @param {[string, number][]} after
 * @param {number} factor
 */
function growth(before, after, factor) {
  const earlier = new Map(before);
  return after.map(([name, total], index) => {
    return {
      name,
      colour: colourOf(index),
      value: Math.max(0, total - (earlier.get(name) ?? total)) * factor,
    };
  });
}
