// The world's data: a line for each datum, which opens to show more of it.

import { element, List, make, setText } from "./dom.js";
import { shorten } from "./format.js";

/** @import { View } from "./types.js" */

const MAX_LINE_CHARS = 120;
const MAX_OPEN_CHARS = 20_000;

export class WorldData {
  #box = element("data", HTMLElement);
  /** @type {List<View["data"][number]>} */
  #list = new List(
    this.#box,
    ({ name }) => name,
    ({ name }) => {
      const [line, whole] = [make("code"), make("pre")];
      const details = make("details", "", make("summary", "clip", name, line), whole);
      /** @param {{value: unknown}} datum */
      const update = ({ value }) => {
        setText(line, shorten(JSON.stringify(value), MAX_LINE_CHARS));
        if (details.open) setText(whole, shorten(JSON.stringify(value, null, 2), MAX_OPEN_CHARS));
      };
      return { node: make("li", "", details), update };
    },
  );

  /** @param {View | undefined} view */
  show(view) {
    this.#box.hidden = !view;
    this.#list.show(view?.data ?? []);
  }
}
