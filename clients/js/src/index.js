// The tickhost client for browsers and Node. `docs/clients.md` is its manual.

export { Client, connect } from "./client.js";
export { ClosedError, CommandError } from "./errors.js";
export { Interpolator } from "./interpolator.js";
export { Predictor } from "./predictor.js";
export { renderLoop } from "./render.js";
export { listRooms } from "./rooms.js";

/** @typedef {import("./client.js").Options} Options */
/** @typedef {import("./errors.js").Close} Close */
/** @typedef {import("./events.js").Status} Status */
/** @typedef {import("./game.js").GameTypes} GameTypes */
/** @typedef {import("./incoming.js").Resumed} Resumed */
/** @typedef {import("./rooms.js").ListedRoom} ListedRoom */
/** @typedef {import("./schema.js").Lane} Lane */

/**
 * @template {GameTypes} [G=any]
 * @template {keyof G["kinds"] & string} [K=keyof G["kinds"] & string]
 * @typedef {import("./game.js").Entity<G, K>} Entity
 */

/**
 * @template {GameTypes} [G=any]
 * @typedef {import("./events.js").Frame<G>} Frame
 */

/**
 * @template {GameTypes} [G=any]
 * @typedef {import("./interpolator.js").Moment<G>} Moment
 */
