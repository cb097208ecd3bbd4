// Reads the welcome's schema into what decoding needs.

import { ProtocolError } from "./errors.js";
import { AXES, codecOf, nameOf } from "./values.js";

/** @import { Codec } from "./values.js" */

/**
 * How a field with a `step` travels.
 * @typedef {object} Quantised
 * @property {number} step
 * @property {readonly string[] | undefined} axes None for a plain float.
 * @property {number} components
 * @property {boolean} f64
 */

/**
 * A field of a kind, or a world datum.
 * @typedef {object} Field
 * @property {string} name
 * @property {number} index
 * @property {Codec} codec
 * @property {boolean} ticks Whether its changes are sent.
 * @property {boolean} ownerOnly
 * @property {Quantised | undefined} quantised
 */

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {number} index
 * @property {string | undefined} position
 * @property {string | undefined} rotation
 * @property {Field[]} ownerRecord The fields of a full record for the owner.
 * @property {Field[]} publicRecord The fields of a full record for anyone else.
 * @property {Field[]} ownerChanges The fields of an owner's change record.
 * @property {Field[]} publicChanges The fields of a change record for everyone.
 */

/**
 * @typedef {object} Command
 * @property {string} name
 * @property {number} index
 * @property {Codec} codec
 * @property {Codec | undefined} reply
 * @property {string | undefined} target A kind's name.
 * @property {Lane} lane
 * @property {boolean} input
 */

/** @typedef {"ordered" | "unordered" | "unreliable"} Lane */

/**
 * @typedef {object} Schema
 * @property {string} name
 * @property {Kind[]} kinds
 * @property {Map<string, Command>} commands
 * @property {{name: string, codec: Codec}[]} events
 * @property {Field[]} data
 */

/** @type {readonly Lane[]} */
export const LANES = ["ordered", "unordered", "unreliable"];

const EMPTY = { struct: [] };

/**
 * @param {string} text
 * @returns {Schema}
 */
export function parseSchema(text) {
  let json;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new ProtocolError(`the schema isn't JSON: ${error}`, { cause: error });
  }
  return {
    name: nameOf(json),
    kinds: entries(json.kinds).map(parseKind),
    commands: new Map(entries(json.commands).map((command, index) => [command.name, parseCommand(command, index)])),
    events: entries(json.events).map((event) => ({ name: event.name, codec: codecOf(event.type ?? EMPTY) })),
    data: entries(json.data).map(parseField),
  };
}

/**
 * The entry at a place that the server named.
 * @template T
 * @param {readonly T[]} list
 * @param {number} index
 * @param {string} what
 * @returns {T}
 */
export function declared(list, index, what) {
  const entry = list[index];
  if (entry === undefined) throw new ProtocolError(`the schema has no ${what} ${index}`);
  return entry;
}

/**
 * A list of things with names, which may be left out.
 * @param {unknown} list
 * @returns {any[]}
 */
function entries(list = []) {
  if (!Array.isArray(list)) throw new ProtocolError("the schema has something else where a list belongs");
  list.forEach(nameOf);
  return list;
}

/**
 * @param {any} json
 * @param {number} index
 * @returns {Command}
 */
function parseCommand({ name, type, reply, target, lane, input }, index) {
  return {
    name,
    index,
    codec: codecOf(type ?? EMPTY),
    reply: reply ? codecOf(reply) : undefined,
    target: target ?? undefined,
    lane: input ? "unreliable" : (LANES.find((known) => known === lane) ?? "ordered"),
    input: Boolean(input),
  };
}

/**
 * @param {any} json
 * @param {number} index
 * @returns {Kind}
 */
function parseKind(json, index) {
  const fields = entries(json.fields).map(parseField);
  const everyone = fields.filter((field) => !field.ownerOnly);
  const owner = fields.filter((field) => field.ownerOnly);
  return {
    name: json.name,
    index,
    position: json.position ?? undefined,
    rotation: json.rotation ?? undefined,
    ownerRecord: [...everyone, ...owner],
    publicRecord: everyone,
    ownerChanges: owner.filter((field) => field.ticks),
    publicChanges: everyone.filter((field) => field.ticks),
  };
}

/**
 * @param {any} json
 * @param {number} index
 * @returns {Field}
 */
function parseField(json, index) {
  return {
    name: json.name,
    index,
    codec: codecOf(json.type ?? EMPTY),
    ticks: json.sync !== "once",
    ownerOnly: json.audience === "owner",
    quantised: parseStep(json),
  };
}

/**
 * @param {any} json
 * @returns {Quantised | undefined}
 */
function parseStep({ name, type, step }) {
  if (step === undefined || step === null) return undefined;
  const axes = AXES.get(type);
  if (typeof step !== "number" || step <= 0 || !(axes || type === "f32" || type === "f64")) {
    throw new ProtocolError(`the schema's field "${name}" can't have that step`);
  }
  return { step, axes, components: axes?.length ?? 1, f64: type === "f64" };
}
