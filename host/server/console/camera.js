// Which part of the world the map shows. Its second axis points down, as on a canvas.

/** @import { Point } from "./outline.js" */
/** @import { Bounds } from "./scene.js" */

const [MIN_SCALE, MAX_SCALE] = [1e-7, 1e5];
const FIT_PADDING_PX = 24;
/** How much of the world to show around a single point. */
const DEFAULT_SPAN = 100;

export class Camera {
  /** The centre, in the world. */
  x = 0;
  y = 0;
  /** Pixels for one unit of the world. */
  scale = 1;
  width = 0;
  height = 0;

  /**
   * @param {Point} point
   * @returns {Point}
   */
  toScreen([x, y]) {
    return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  toWorld([x, y]) {
    return [(x - this.width / 2) / this.scale + this.x, (y - this.height / 2) / this.scale + this.y];
  }

  /** @param {Bounds} bounds */
  sees({ left, top, right, bottom }) {
    const [across, down] = [this.width / 2 / this.scale, this.height / 2 / this.scale];
    return (
      right >= this.x - across && left <= this.x + across && bottom >= this.y - down && top <= this.y + down
    );
  }

  /**
   * Moves the world by this many pixels.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.x -= right / this.scale;
    this.y -= down / this.scale;
  }

  /**
   * @param {number} factor
   * @param {Point} [pixel] The one that stays where it is.
   */
  zoom(factor, pixel = [this.width / 2, this.height / 2]) {
    const point = this.toWorld(pixel);
    this.scale = clamp(this.scale * factor);
    const [x, y] = this.toScreen(point);
    this.pan(pixel[0] - x, pixel[1] - y);
  }

  /** @param {Bounds} bounds */
  fit({ left, top, right, bottom }) {
    if (left > right) return;
    const [across, down] =
      right > left || bottom > top ? [right - left, bottom - top] : [DEFAULT_SPAN, DEFAULT_SPAN];
    [this.x, this.y] = [(left + right) / 2, (top + bottom) / 2];
    this.scale = clamp(
      Math.min((this.width - 2 * FIT_PADDING_PX) / across, (this.height - 2 * FIT_PADDING_PX) / down),
    );
  }
}

/** @param {number} scale */
function clamp(scale) {
  return Math.min(Math.max(scale, MIN_SCALE), MAX_SCALE);
}
