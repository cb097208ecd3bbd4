// The tickhost client for browsers and Node. `docs/clients.md` is its manual.

export { Client, connect } from "./client.js";
export { ClosedError, CommandError, ProtocolError } from "./errors.js";
export { Interpolator } from "./interpolator.js";
export { Predictor } from "./predictor.js";
export { renderLoop } from "./render.js";
export { listRooms } from "./rooms.js";

/** @typedef {import("./client.js").Options} Options */
/** @typedef {import("./errors.js").Close} Close */
/** @typedef {import("./incoming.js").Resumed} Resumed */
/** @typedef {import("./schema.js").Lane} Lane */
/** @typedef {import("./mirror.js").Entity} Entity */
/** @typedef {import("./mirror.js").Update} Update */
/** @typedef {import("./interpolator.js").Moment} Moment */
/** @typedef {import("./rooms.js").ListedRoom} ListedRoom */
