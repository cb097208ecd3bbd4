// The afterglow of beams. A beam itself takes no time.

import { colour } from "./shapes.js";

/** @import { Point } from "./controls.js" */

/** @typedef {{from: Point, to: Point, hue: number}} Beam */

const GLOW_SECONDS = 0.25;

/** A hidden tab gets events and draws nothing, so without a limit beams would pile up. */
const MAX_BEAMS = 32;

export class Beams {
  /** @type {(Beam & {life: number})[]} */
  #beams = [];

  /** @param {Beam} beam */
  add(beam) {
    this.#beams = [...this.#beams, { ...beam, life: 1 }].slice(-MAX_BEAMS);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} seconds
   */
  draw(pen, seconds) {
    pen.save();
    pen.lineCap = "round";
    for (const { from, to, hue, life } of this.#beams) {
      pen.beginPath();
      pen.moveTo(from.x, from.y);
      pen.lineTo(to.x, to.y);
      Object.assign(pen, { lineWidth: 16 * life, strokeStyle: colour(hue, 62, 0.35 * life) }).stroke();
      Object.assign(pen, { lineWidth: 4 * life, strokeStyle: colour(hue, 92, life) }).stroke();
    }
    pen.restore();
    this.#beams = this.#beams.filter((beam) => (beam.life -= seconds / GLOW_SECONDS) > 0);
  }
}
