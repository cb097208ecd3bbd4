// The colours of what is drawn on canvases, and of their legends.

import { make } from "./dom.js";

export const INK = {
  ground: "#0b0e13",
  grid: "#ffffff0a",
  rule: "#242c38",
  dim: "#8793a4",
  text: "#d5dce6",
  sight: "#b9c9e2",
};
export const NEUTRAL = "#5d6a7d";

const SERIES = ["#6cb6ff", "#f2a166", "#6fd39a", "#b79df5", "#ef8bb0", "#e3d26f", "#5fd0d6", "#f07f78"];
/** Hues this far apart never repeat. */
const GOLDEN_DEGREES = 137.508;

/** @param {number} index Of a kind or a phase. */
export function colourOf(index) {
  return SERIES[index] ?? `hsl(${(index * GOLDEN_DEGREES) % 360} 55% 68%)`;
}

/** @param {string} colour */
export function swatch(colour) {
  const node = make("span", "swatch");
  node.style.setProperty("--colour", colour);
  return node;
}
