// Figures and names, for people.

/** @import { Session } from "./types.js" */

const FIGURE = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} number */
export function figure(number) {
  return FIGURE.format(number);
}

/**
 * Cuts the fractions in JSON to two places, or below 1 to three digits.
 * @param {string} json
 */
export function rounded(json) {
  return json.replace(/"(?:[^"\\]|\\.)*"|\d+\.\d+(?:e[+-]?\d+)?/g, (token) => {
    if (token.startsWith('"')) return token;
    const number = Number(token);
    return String(Number(number < 1 ? number.toPrecision(3) : number.toFixed(2)));
  });
}

/** @param {number} count */
export function bytes(count) {
  if (count < 999.5) return `${Math.round(count)} B`;
  return count < 999_500 ? `${figure(count / 1e3)} kB` : `${figure(count / 1e6)} MB`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  const two = (/** @type {number} */ number) => String(Math.floor(number)).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
}

/** @param {number} utcMs */
export function timeOfDay(utcMs) {
  return new Date(utcMs).toTimeString().slice(0, 8);
}

/**
 * @param {string} text
 * @param {number} length
 */
export function shorten(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** @param {Session} session */
export function nameOf({ id, name }) {
  return name.trim() || `session ${id}`;
}

/**
 * The least of 1, 2 and 5 times a power of ten that is at least `number`.
 * @param {number} number
 */
export function roundUp(number) {
  const power = 10 ** Math.floor(Math.log10(number));
  return power * ([1, 2, 5].find((factor) => factor * power >= number) ?? 10);
}
