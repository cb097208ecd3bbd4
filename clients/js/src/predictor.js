// Shows the player's own entity where its inputs will take it, before the server has answered.

import { schemaOf } from "./client.js";
import { undeclared } from "./errors.js";
import { kindOf } from "./mirror.js";

/** @import { Position } from "./blend.js" */
/** @import { Client } from "./client.js" */
/** @import { CommandName, Entity, GameTypes, Payload, TargetFields } from "./game.js" */
/** @import { Value } from "./values.js" */

/**
 * @template {GameTypes} G
 * @template {string} C
 * @typedef {object} PredictorOptions
 * @property {C} command The name of an input with a target kind.
 * @property {(consume: boolean) => Payload<G, C>} read Gives the input's payload as of now. With `consume` it is
 *   for sending, so taps may be forgotten; without, it is only a look.
 * @property {(state: TargetFields<G, C>, input: Payload<G, C>, dt: number) => void} step Does to a copy of the
 *   entity's fields what the game does for one input. `dt` is above 0, and at most a tick's length.
 */

/** A page that has stalled sends this many inputs at once, and the rest of the time is lost. */
const MAX_CATCH_UP = 4;
const MAX_PENDING_SECONDS = 2;

/** An error shrinks to a third in this time, so it is all but gone after 100 ms. */
const FADE_SECONDS = 0.035;

const AXES = /** @type {const} */ (["x", "y", "z"]);

/**
 * @template {GameTypes} [G=any]
 * @template {CommandName<G, "input" | "target">} [C=CommandName<G, "input" | "target">]
 */
export class Predictor {
  /** @type {Client} */
  #client;

  /** @type {PredictorOptions<any, string>} */
  #options;
  #hasMoved = false;

  /** @type {Entity | undefined} */
  #entity;

  /**
   * Sent and not acknowledged, oldest first.
   * @type {{number: number, input: Value}[]}
   */
  #pending = [];

  /** The part of a tick that no input has been sent for. */
  #partSeconds = 0;

  /** @type {Value} */
  #partInput;

  /**
   * Where the last update expected the entity to be after all that was sent.
   * @type {Position | undefined}
   */
  #expected;

  /** What is added to the position, so that a correction doesn't show as a jump. */
  #error = { x: 0, y: 0, z: 0 };

  /**
   * @param {Client<G>} client
   * @param {PredictorOptions<G, C>} options
   */
  constructor(client, options) {
    this.#client = client;
    this.#options = /** @type {Value} */ (options);
    const listeners = [
      this.#client.on("frame", ({ jumped }) => this.#entity && jumped.has(this.#entity) && this.#snap()),
      client.on("schema", () => this.#snap()),
      client.on("move", () => (this.#hasMoved = true)),
    ];

    /** Stops following the client. */
    this.stop = () => listeners.forEach((remove) => remove());
  }

  /**
   * Call this for each frame that is drawn. It sends the inputs that are due, and returns the fields to draw, or
   * undefined if the session has no such entity. It calls `step` once for each unacknowledged input.
   * @param {number} seconds Since the last call.
   * @returns {TargetFields<G, C> | undefined}
   */
  update(seconds) {
    const entity = this.#follow();
    if (!entity) return undefined;
    const { acknowledgedInput, tickSeconds, away, closed, status } = this.#client;
    const { read, step } = this.#options;
    const place = kindOf(entity)?.position;

    const state = structuredClone(entity.fields);
    const recent = this.#pending.slice(-Math.ceil(MAX_PENDING_SECONDS / tickSeconds));
    this.#pending = recent.filter(({ number }) => number > acknowledgedInput);
    for (const { input } of this.#pending) step(state, input, tickSeconds);
    if (place) this.#reconcile(state[place], seconds);

    if (!away && !closed && !status.paused) {
      this.#advance(state, seconds);
      this.#partInput = structuredClone(read(false));
    }
    this.#expected = place ? structuredClone(state[place]) : undefined;
    if (this.#partSeconds > 0) step(state, this.#partInput, Math.min(this.#partSeconds, tickSeconds));
    if (place && state[place]) state[place] = shifted(state[place], this.#error);
    return /** @type {Value} */ (state);
  }

  /** Returns the input's target, and starts afresh if that is another entity. */
  #follow() {
    const [commands, name] = [schemaOf(this.#client)?.commands, this.#options.command];
    if (!commands) return undefined;
    const command = commands.get(name);
    // A move may lead to a game that has no such input.
    if (!command && this.#hasMoved) return undefined;
    if (!command) throw undeclared("command", name, [...commands.keys()]);
    if (!command.input || !command.target) {
      throw new TypeError(`the command "${name}" can't be predicted: make it an input with a target`);
    }
    const entity = this.#client.mine(command.target);
    if (entity !== this.#entity) {
      [this.#entity, this.#pending, this.#partSeconds] = [entity, [], 0];
      this.#snap();
    }
    return entity;
  }

  /**
   * Sends an input for each whole tick that has passed, and applies it.
   * @param {Record<string, Value>} state
   * @param {number} seconds
   */
  #advance(state, seconds) {
    const { tickSeconds } = this.#client;
    const { command, read, step } = this.#options;
    const due = Math.floor((this.#partSeconds + seconds) / tickSeconds);
    this.#partSeconds += seconds - due * tickSeconds;
    for (let left = Math.min(due, MAX_CATCH_UP); left > 0; left--) {
      // The page may fill the same object again for its next input.
      const input = structuredClone(read(true));
      this.#pending.push({ number: this.#client.send(command, input), input });
      step(state, input, tickSeconds);
    }
  }

  /**
   * @param {Position | undefined} position After the same inputs as `#expected`, but from the server's latest state.
   * @param {number} seconds
   */
  #reconcile(position, seconds) {
    const fade = Math.exp(-seconds / FADE_SECONDS);
    for (const axis of AXES) {
      const correction = position && this.#expected ? (this.#expected[axis] ?? 0) - (position[axis] ?? 0) : 0;
      this.#error[axis] = (this.#error[axis] + correction) * fade;
    }
  }

  #snap() {
    this.#expected = undefined;
    this.#error = { x: 0, y: 0, z: 0 };
  }
}

/**
 * @param {Position} position
 * @param {Required<Position>} by
 * @returns {Position}
 */
function shifted({ x, y, z }, by) {
  return z === undefined ? { x: x + by.x, y: y + by.y } : { x: x + by.x, y: y + by.y, z: z + by.z };
}
