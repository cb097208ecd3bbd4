// What a client tells its listeners.

/** @import { Close, CommandError } from "./errors.js" */
/** @import { Resumed } from "./incoming.js" */
/** @import { Entity, Update } from "./mirror.js" */
/** @import { Value } from "./values.js" */

/** @typedef {{paused: boolean, reason: string}} Status */

/**
 * @typedef {{
 *   welcome: [],
 *   schema: [],
 *   spawn: [entity: Entity],
 *   owner: [entity: Entity, previous: number],
 *   change: [entity: Entity, fields: string[]],
 *   data: [name: string, value: Value],
 *   event: [name: string, payload: Value, entity: Entity | undefined],
 *   raw: [bytes: Uint8Array],
 *   refusal: [error: CommandError],
 *   remove: [entity: Entity, why: "deleted" | "left"],
 *   desync: [tick: number],
 *   frame: [update: Update],
 *   status: [status: Status],
 *   away: [close: Close],
 *   resume: [resumed: Resumed],
 *   move: [to: {room: string, game: string | undefined}],
 *   close: [close: Close],
 * }} Events
 */

/** @type {readonly (keyof Events)[]} */
export const EVENT_NAMES = [
  "welcome", "spawn", "owner", "change", "data", "event", "raw", "refusal", "remove", "desync", "frame",
  "schema", "status", "away", "resume", "move", "close",
];
