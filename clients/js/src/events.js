// What a client tells its listeners.

/** @import { Close, CommandError } from "./errors.js" */
/** @import { Either, Entity, GameTypes } from "./game.js" */
/** @import { Resumed } from "./incoming.js" */
/** @import { Value } from "./values.js" */

/** @typedef {{paused: boolean, reason: string}} Status */

/**
 * What one frame or state datagram did.
 * @template {GameTypes} [G=any]
 * @typedef {object} Frame
 * @property {number} tick
 * @property {Entity<G>[]} spawned
 * @property {Map<Entity<G>, string[]>} changed With the names of the fields.
 * @property {Map<Entity<G>, number>} reowned With the owner before.
 * @property {Set<Entity<G>>} jumped
 * @property {(keyof G["data"] & string)[]} data The names of the world data that it carried.
 * @property {Map<Entity<G>, "deleted" | "left">} removed
 * @property {boolean} synced Whether the view has just become whole.
 */

/**
 * A name, its value and `Rest`, for each entry of `Values`. So a listener that tests the name knows the value's type.
 * @template Values
 * @template {unknown[]} Rest
 * @typedef {Either<Values, [name: string, value: Value, ...Rest], {
 *   [Name in keyof Values]: [name: Name, value: Values[Name], ...Rest]
 * }[keyof Values]>} Named
 */

/**
 * @template {GameTypes} [G=any]
 * @typedef {{
 *   welcome: [],
 *   schema: [],
 *   spawn: [entity: Entity<G>],
 *   owner: [entity: Entity<G>, previous: number],
 *   change: [entity: Entity<G>, fields: string[]],
 *   data: Named<G["data"], []>,
 *   event: Named<G["events"], [entity: Entity<G> | undefined]>,
 *   raw: [bytes: Uint8Array],
 *   refusal: [error: CommandError],
 *   remove: [entity: Entity<G>, why: "deleted" | "left"],
 *   desync: [tick: number],
 *   frame: [frame: Frame<G>],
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
