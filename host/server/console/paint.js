// Draws a scene. Points become pixels before they reach the canvas, whose own numbers are too coarse far from zero.

import { figure, roundUp } from "./format.js";
import { colourOf, INK } from "./palette.js";

/** @import { Camera } from "./camera.js" */
/** @import { Point } from "./outline.js" */
/** @import { Mark, Part, Watcher } from "./scene.js" */

const MIN_GRID_PX = 50;
const DOT_PX = 2.25;
const NAME_PX = 12;
/** With more sessions, their names and fields of interest would hide the world. */
const CROWD = 40;

export class Painter {
  #context;
  #camera;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   */
  constructor(context, camera) {
    this.#context = context;
    this.#camera = camera;
    context.lineJoin = "round";
  }

  /** Draws the grid, and the size of its cells. */
  grid() {
    const [context, camera] = [this.#context, this.#camera];
    const cell = roundUp(MIN_GRID_PX / camera.scale);
    const cellPx = cell * camera.scale;
    const [left, top] = camera.toScreen([0, 0]);
    context.fillStyle = INK.grid;
    for (let x = left % cellPx; x < camera.width; x += cellPx)
      context.fillRect(Math.round(x), 0, 1, camera.height);
    for (let y = top % cellPx; y < camera.height; y += cellPx)
      context.fillRect(0, Math.round(y), camera.width, 1);
    context.fillStyle = INK.dim;
    context.fillRect(12, camera.height - 10, cellPx, 1);
    context.fillText(figure(cell), 12, camera.height - 15);
  }

  /**
   * Draws fields of interest: a line at the radius, and a dotted one at the margin beyond it.
   * @param {Watcher[]} watchers
   * @param {number} chosen
   */
  sights(watchers, chosen) {
    const [context, { scale }] = [this.#context, this.#camera];
    context.fillStyle = context.strokeStyle = INK.sight;
    for (const { id, at, sight } of watchers) {
      if (!sight) continue;
      const [isChosen, isFaint] = [id === chosen, id !== chosen && watchers.length > CROWD];
      const circle = this.#circle(at, sight.radius * scale);
      this.#paint(circle, isChosen ? 0.07 : isFaint ? 0 : 0.025, isChosen ? 0.85 : isFaint ? 0.1 : 0.3);
      if (isFaint) continue;
      context.setLineDash([1.5, 4]);
      this.#paint(this.#circle(at, (sight.radius + sight.margin) * scale), 0, isChosen ? 0.85 : 0.3);
      context.setLineDash([]);
    }
  }

  /**
   * Draws solid colliders filled, and triggers as dashed lines.
   * @param {Mark[]} marks
   * @param {number} chosen
   */
  colliders(marks, chosen) {
    const context = this.#context;
    // Facets are ground to stand on, so they go under the rest.
    for (const isGround of [true, false]) {
      for (const { id, kind, parts } of marks) {
        for (const part of parts) {
          if ((part.form === "facets") !== isGround || !this.#isVisible(part)) continue;
          context.fillStyle = colourOf(kind);
          context.strokeStyle = id === chosen ? INK.text : colourOf(kind);
          context.setLineDash(part.isTrigger ? [3, 3] : []);
          if (isGround) this.#facets(part);
          else if (part.isTrigger) this.#paint(pathOf(part, this.#camera), 0, id === chosen ? 0.9 : 0.4);
          else this.#paint(pathOf(part, this.#camera), part.form === "line" ? 0 : 0.2, 0.85);
        }
      }
    }
    context.setLineDash([]);
  }

  /**
   * @param {Mark[]} marks
   * @param {number} chosen
   */
  dots(marks, chosen) {
    const context = this.#context;
    for (const { kind, at } of marks) {
      const [x, y] = this.#camera.toScreen(at);
      if (x < 0 || y < 0 || x > this.#camera.width || y > this.#camera.height) continue;
      context.fillStyle = colourOf(kind);
      context.beginPath();
      context.arc(x, y, DOT_PX, 0, 2 * Math.PI);
      context.fill();
    }
    const mark = marks.find(({ id }) => id === chosen);
    if (!mark) return;
    context.fillStyle = context.strokeStyle = INK.text;
    this.#paint(this.#circle(mark.at, 10), 0.08, 1);
  }

  /**
   * @param {Watcher[]} watchers
   * @param {number} chosen
   */
  names(watchers, chosen) {
    const context = this.#context;
    context.save();
    Object.assign(context, {
      textAlign: "center",
      lineWidth: 3,
      strokeStyle: INK.ground,
      fillStyle: INK.text,
    });
    // A name that would cover another is left out, and the chosen one comes first.
    /** @type {{x: number, y: number, reach: number}[]} */
    const written = [];
    const others = watchers.length > CROWD ? [] : watchers.filter(({ id }) => id !== chosen);
    for (const { name, at } of [...watchers.filter(({ id }) => id === chosen), ...others]) {
      const [[x, y], reach] = [this.#camera.toScreen(at), context.measureText(name).width / 2];
      if (written.some((it) => Math.abs(it.x - x) < it.reach + reach && Math.abs(it.y - y) < NAME_PX))
        continue;
      written.push({ x, y, reach });
      context.strokeText(name, x, y - 15);
      context.fillText(name, x, y - 15);
    }
    context.restore();
  }

  /** @param {Part} part */
  #isVisible({ bounds }) {
    const sizePx = Math.max(bounds.right - bounds.left, bounds.bottom - bounds.top) * this.#camera.scale;
    return sizePx > 2 * DOT_PX && this.#camera.sees(bounds);
  }

  /** @param {Part} part */
  #facets(part) {
    const { paths, shades, isTrigger } = part;
    if (!shades || isTrigger) return this.#paint(pathOf(part, this.#camera), isTrigger ? 0 : 0.1, 0.35);
    paths.forEach((path, index) => {
      this.#paint(pathOf({ ...part, paths: [path] }, this.#camera), 0.03 + 0.3 * (shades[index] ?? 0), 0);
    });
  }

  /**
   * @param {Point} centre
   * @param {number} radiusPx
   */
  #circle(centre, radiusPx) {
    const path = new Path2D();
    path.arc(...this.#camera.toScreen(centre), radiusPx, 0, 2 * Math.PI);
    return path;
  }

  /**
   * @param {Path2D} path
   * @param {number} fillAlpha
   * @param {number} strokeAlpha
   */
  #paint(path, fillAlpha, strokeAlpha) {
    const context = this.#context;
    context.globalAlpha = fillAlpha;
    if (fillAlpha > 0) context.fill(path);
    context.globalAlpha = strokeAlpha;
    if (strokeAlpha > 0) context.stroke(path);
    context.globalAlpha = 1;
  }
}

/**
 * A collider's path in pixels. A region's holes run the other way round, so the default fill rule leaves them open.
 * @param {Part} part
 * @param {Camera} camera
 */
export function pathOf({ form, paths, radius = 0 }, camera) {
  const path = new Path2D();
  for (const points of paths) {
    const pixels = points.map((point) => camera.toScreen(point));
    const [first, second = first] = pixels;
    if (!first || !second) continue;
    if (form === "round") {
      const across = Math.atan2(second[1] - first[1], second[0] - first[0]) + Math.PI / 2;
      path.arc(...first, radius * camera.scale, across, across + Math.PI);
      path.arc(...second, radius * camera.scale, across - Math.PI, across);
    } else {
      path.moveTo(...first);
      for (const pixel of pixels) path.lineTo(...pixel);
    }
    if (form === "round") path.closePath();
    else if (form !== "line") path.lineTo(...first);
  }
  return path;
}
