// The render loop.

import { Interpolator } from "./interpolator.js";

/** @import { Client } from "./client.js" */
/** @import { GameTypes } from "./game.js" */
/** @import { InterpolatorOptions, Moment } from "./interpolator.js" */

/** The pace where there is no display to set it. */
const FALLBACK_FRAME_MS = 16;

/**
 * Calls `draw` for each frame of the display, with the seconds since its last call, until the client closes or
 * the returned function is called.
 * @template {GameTypes} [G=any]
 * @param {Client<G>} client
 * @param {(moment: Moment<G>, seconds: number) => void} draw
 * @param {InterpolatorOptions & {schedule?: (step: () => void) => void}} [options] `schedule` stands in for
 *   `requestAnimationFrame`.
 * @returns {() => void}
 */
export function renderLoop(client, draw, options = {}) {
  const { now = () => performance.now(), schedule = nextFrame } = options;
  const interpolator = new Interpolator(client, options);
  let running = true;
  let lastMs = now();

  function step() {
    if (!running || client.closed) return;
    schedule(step);
    const beforeMs = lastMs;
    lastMs = now();
    draw(interpolator.sample(), (lastMs - beforeMs) / 1000);
  }

  schedule(step);
  return () => {
    running = false;
    interpolator.stop();
  };
}

/** @param {() => void} step */
function nextFrame(step) {
  if (typeof requestAnimationFrame === "function") requestAnimationFrame(step);
  else setTimeout(step, FALLBACK_FRAME_MS);
}
