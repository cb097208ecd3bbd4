// A stacked chart of the latest samples, with a legend of the current figures.

import { element, freshContext, List, make, setText } from "./dom.js";
import { roundUp } from "./format.js";
import { INK, swatch } from "./palette.js";

/** @typedef {{name: string, colour: string, value: number}} Part */

const MAX_SAMPLES = 100;
/** The figures are the mean of this many, so that they can be read. */
const CURRENT_SAMPLES = 3;
const TOP_PX = 15;

export class Chart {
  #canvas;
  #total;
  #legend;
  #format;
  #formatAxis;
  /** @type {Map<string, number>[]} */
  #samples = [];
  /** @type {Part[]} The latest sample, which decides what the layers are. */
  #parts = [];

  /**
   * @param {string} id Of its `figure`.
   * @param {(value: number) => string} format
   * @param {(value: number) => string} [formatAxis]
   */
  constructor(id, format, formatAxis = format) {
    this.#canvas = element(`${id}-chart`, HTMLCanvasElement);
    this.#total = element(`${id}-total`, HTMLElement);
    this.#format = format;
    this.#formatAxis = formatAxis;
    /** @type {List<Part>} */
    const legend = new List(
      element(`${id}-legend`, HTMLElement),
      ({ name, colour }) => colour + name,
      (part) => {
        const [name, figure] = [make("span", "clip grow"), make("b")];
        setText(name, part.name);
        const node = make("li", "", swatch(part.colour), name, figure);
        return { node, update: ({ value }) => setText(figure, format(value)) };
      },
    );
    this.#legend = legend;
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  clear() {
    [this.#samples, this.#parts] = [[], []];
    this.#legend.show([]);
    setText(this.#total, "");
    this.#draw();
  }

  /**
   * @param {Part[]} parts From the bottom up.
   * @param {string} [suffix] For the total.
   */
  add(parts, suffix = "") {
    this.#parts = parts;
    this.#samples = [...this.#samples, new Map(parts.map(({ name, value }) => [name, value]))].slice(
      -MAX_SAMPLES,
    );
    const recent = this.#samples.slice(-CURRENT_SAMPLES);
    const current = parts.map((part) => ({
      ...part,
      value: sum(recent.map((it) => it.get(part.name) ?? 0)) / recent.length,
    }));
    // Idle kinds would push the busy ones out of sight.
    const drawn = current.filter(({ name }) => this.#samples.some((sample) => sample.get(name)));
    this.#legend.show(drawn.toReversed());
    setText(this.#total, this.#format(sum(current.map(({ value }) => value))) + suffix);
    this.#draw();
  }

  #draw() {
    const { context, width, height } = freshContext(this.#canvas);
    const samples = this.#samples;
    if (samples.length === 0) return;
    const top = roundUp(Math.max(...samples.map((sample) => sum([...sample.values()]))) || 1);
    const y = (/** @type {number} */ value) => height - (value / top) * (height - TOP_PX);
    // Whole pixels leave no seams between the columns.
    const x = (/** @type {number} */ index) =>
      Math.round(width * (1 - (samples.length - index) / MAX_SAMPLES));

    context.fillStyle = INK.rule;
    for (const share of [0, 0.5, 1]) context.fillRect(0, Math.round(y(top * share)) - 1, width, 1);
    context.fillStyle = INK.dim;
    context.fillText(this.#formatAxis(top), 0, TOP_PX - 5);

    context.globalAlpha = 0.85;
    samples.forEach((sample, index) => {
      let base = 0;
      for (const { name, colour } of this.#parts) {
        const value = sample.get(name);
        if (!value) continue;
        context.fillStyle = colour;
        context.fillRect(x(index), y(base + value), x(index + 1) - x(index), y(base) - y(base + value));
        base += value;
      }
    });
  }
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
