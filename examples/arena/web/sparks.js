// Exhaust and explosions. They exist only in this page.

import { circle, colour } from "./shapes.js";

/** @import { Point } from "./controls.js" */

/** A hidden tab gets events and draws nothing, so without a limit sparks would pile up. */
const MAX_SPARKS = 1000;

export class Sparks {
  /** @type {{x: number, y: number, dx: number, dy: number, hue: number, life: number}[]} */
  #sparks = [];

  /**
   * @param {Point} at
   * @param {number} hue
   * @param {number} count
   * @param {number} speed
   */
  burst({ x, y }, hue, count, speed) {
    for (; count > 0 && this.#sparks.length < MAX_SPARKS; count--) {
      const [angle, pace] = [Math.random() * 2 * Math.PI, Math.random() * speed];
      const life = 0.4 + Math.random() * 0.5;
      this.#sparks.push({ x, y, dx: Math.cos(angle) * pace, dy: Math.sin(angle) * pace, hue, life });
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} seconds
   */
  draw(pen, seconds) {
    this.#sparks = this.#sparks.filter((spark) => (spark.life -= seconds) > 0);
    pen.globalCompositeOperation = "lighter";
    for (const spark of this.#sparks) {
      spark.x += spark.dx * spark.life * seconds;
      spark.y += spark.dy * spark.life * seconds;
      pen.fillStyle = colour(spark.hue, 62, spark.life);
      circle(pen, spark.x, spark.y, 1 + 5 * spark.life);
      pen.fill();
    }
    pen.globalCompositeOperation = "source-over";
  }
}
