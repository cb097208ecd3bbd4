// Sword swings and rising gold. They exist only in this page.

/** @import { Point } from "./level.js" */

/** @typedef {(pen: CanvasRenderingContext2D, progress: number) => void} Painter */

export class Effects {
  /** @type {{at: Point, start: number, ms: number, paint: Painter}[]} */
  #effects = [];

  /**
   * @param {Point} at It may move meanwhile.
   * @param {number} reach
   */
  swing(at, reach) {
    this.#add(at, 260, (pen, progress) => {
      const tip = progress * 2.5 * Math.PI;
      pen.strokeStyle = "#fff6d8";
      for (const width of [1, 2, 4]) {
        pen.lineWidth = width;
        pen.beginPath();
        pen.arc(0, 0, reach - 6, tip - 3 / width, tip);
        pen.stroke();
      }
    });
  }

  /**
   * @param {Point} at
   * @param {number} gold
   */
  loot(at, gold) {
    this.#add(at, 1500, (pen, progress) => {
      pen.fillStyle = "#ffd257";
      pen.fillText(`+${gold} gold`, 0, -14 - 16 * progress);
    });
  }

  /** @param {CanvasRenderingContext2D} pen */
  draw(pen) {
    for (const { at, start, ms, paint } of this.#effects) {
      const progress = (performance.now() - start) / ms;
      if (progress >= 1) continue;
      pen.save();
      pen.translate(at.x, at.y);
      pen.globalAlpha = 1 - progress ** 3;
      paint(pen, progress);
      pen.restore();
    }
  }

  /**
   * @param {Point} at
   * @param {number} ms
   * @param {Painter} paint
   */
  #add(at, ms, paint) {
    const now = performance.now();
    this.#effects = this.#effects.filter((effect) => now < effect.start + effect.ms);
    this.#effects.push({ at, start: now, ms, paint });
  }
}
