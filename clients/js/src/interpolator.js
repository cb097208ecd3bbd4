// Smooth motion from ticks: keeps each entity's last few poses, and shows the world slightly in the past.

import { blendPosition, blendRotation } from "./blend.js";
import { kindOf } from "./mirror.js";
import { Playhead } from "./playhead.js";

/** @import { Client } from "./client.js" */
/** @import { Entity, Update } from "./mirror.js" */
/** @import { Value } from "./values.js" */

/**
 * The world between two ticks.
 * @typedef {object} Moment
 * @property {number} tick The earlier of the two.
 * @property {number} alpha How far it is towards the next, from 0 up to 1.
 * @property {(entity: Entity) => Value} position `{x, y}` or `{x, y, z}`; undefined if the entity has none.
 * @property {(entity: Entity) => Value} rotation Radians or `{x, y, z, w}`; undefined if the entity has none.
 */

/**
 * @typedef {object} InterpolatorOptions
 * @property {number} [delayTicks] How far in the past to show the world, from 0 to 16. Frames can be late by
 *   this less one tick before motion stutters. The default is 1.5.
 * @property {() => number} [now] The clock, in milliseconds. The default is `performance.now`.
 */

/** @typedef {{tick: number, position: Value, rotation: Value, jumped: boolean}} Pose */

const MAX_DELAY_TICKS = 16;

/** Poses kept beyond the delay, for frames that come early. */
const SPARE_POSES = 6;

export class Interpolator {
  #client;
  #delayTicks;
  #now;
  #playhead = new Playhead();

  /**
   * Oldest first.
   * @type {WeakMap<Entity, Pose[]>}
   */
  #poses = new WeakMap();

  /**
   * @param {Client} client
   * @param {InterpolatorOptions} [options]
   */
  constructor(client, { delayTicks = 1.5, now = () => performance.now() } = {}) {
    if (!(delayTicks >= 0 && delayTicks <= MAX_DELAY_TICKS)) {
      throw new RangeError(`delayTicks must be from 0 to ${MAX_DELAY_TICKS}, not ${delayTicks}`);
    }
    this.#client = client;
    this.#delayTicks = delayTicks;
    this.#now = now;
    if (client.schema) this.#playhead.arrived(client.tick, client.tickSeconds * 1000, now());
    for (const entity of client.entities.values()) this.#remember(entity, false);

    /** Stops following the client. */
    this.stop = client.on("frame", (update) => this.#follow(update));
  }

  /**
   * The moment to draw now.
   * @returns {Moment}
   */
  sample() {
    const time = Math.max(0, this.#playhead.at(this.#now()) - this.#delayTicks);
    const tick = Math.floor(time);
    const alpha = time - tick;
    return {
      tick,
      alpha,
      position: (entity) => this.#between(entity, tick, alpha, "position", blendPosition),
      rotation: (entity) => this.#between(entity, tick, alpha, "rotation", blendRotation),
    };
  }

  /** @param {Update} update */
  #follow({ tick, spawned, changed, jumped }) {
    this.#playhead.arrived(tick, this.#client.tickSeconds * 1000, this.#now());
    for (const entity of [...spawned, ...changed.keys()]) this.#remember(entity, jumped.has(entity));
  }

  /**
   * @param {Entity} entity
   * @param {boolean} jumped
   */
  #remember(entity, jumped) {
    const kind = kindOf(entity);
    const position = kind?.position && entity.fields[kind.position];
    const rotation = kind?.rotation && entity.fields[kind.rotation];
    const poses = this.#poses.get(entity) ?? [];
    // A new schema may give a part another type, which can't be blended with the old one.
    const last = poses.at(-1);
    if (!alike(last?.position, position)) for (const pose of poses) pose.position = position;
    if (!alike(last?.rotation, rotation)) for (const pose of poses) pose.rotation = rotation;
    poses.push({ tick: this.#client.tick, position, rotation, jumped });
    if (poses.length > this.#delayTicks + SPARE_POSES) poses.shift();
    this.#poses.set(entity, poses);
  }

  /**
   * @param {Entity} entity
   * @param {number} tick
   * @param {number} alpha
   * @param {"position" | "rotation"} part
   * @param {(from: Value, to: Value, alpha: number) => Value} blend
   */
  #between(entity, tick, alpha, part, blend) {
    const poses = this.#poses.get(entity) ?? [];
    const index = Math.max(0, poses.findLastIndex((pose) => pose.tick <= tick));
    const from = poses[index]?.[part];
    const next = poses[index + 1];
    // A tick without a change isn't sent, so an entity rests until the tick before its next pose.
    if (next?.tick !== tick + 1 || next.jumped || from === undefined || next[part] === undefined) return from;
    return blend(from, next[part], alpha);
  }
}

/**
 * Whether two positions, or two rotations, have the same type.
 * @param {Value} a
 * @param {Value} b
 */
function alike(a, b) {
  return typeof a === typeof b && typeof a?.z === typeof b?.z;
}
