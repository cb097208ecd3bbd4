// Smooth motion from ticks: keeps each entity's last few poses, and shows the world slightly in the past.

import { schemaOf } from "./client.js";
import { kindOf } from "./mirror.js";
import { MAX_DELAY_TICKS, Playhead } from "./playhead.js";
import { Track } from "./track.js";

/** @import { Client } from "./client.js" */
/** @import { Entity, EntityOf, GameTypes, KindName, Pose } from "./game.js" */
/** @import { Update } from "./mirror.js" */

/**
 * The world between two ticks.
 * @template {GameTypes} [G=any]
 * @typedef {object} Moment
 * @property {number} tick The earlier of the two.
 * @property {number} alpha How far it is towards the next, from 0 up to 1.
 * @property {<K extends KindName<G>>(entity: EntityOf<K, object>) => Pose<G, K, "position">} position
 *   `{x, y}` or `{x, y, z}`; undefined if the entity has none.
 * @property {<K extends KindName<G>>(entity: EntityOf<K, object>) => Pose<G, K, "rotation">} rotation
 *   Radians or `{x, y, z, w}`; undefined if the entity has none.
 */

/**
 * @typedef {object} InterpolatorOptions
 * @property {number} [delayTicks] How far in the past to show the world, from 0 to 16. Frames can be late by
 *   this less one tick before motion stutters. By default it follows how late they are.
 * @property {() => number} [now] The clock, in milliseconds. The default is `performance.now`.
 */

/** Poses kept beyond the delay, for frames that come early. */
const SPARE_POSES = 6;

/** A longer gap between an entity's states is taken for a rest. */
const MAX_GAP_SECONDS = 0.25;

/** @template {GameTypes} [G=any] */
export class Interpolator {
  /** @type {Client} */
  #client;
  #now;
  #playhead;

  /** The time of the last sample, in ticks. */
  #shown = -Infinity;

  /** @type {WeakMap<object, Track>} */
  #tracks = new WeakMap();

  /**
   * @param {Client<G>} client
   * @param {InterpolatorOptions} [options]
   */
  constructor(client, { delayTicks, now = () => performance.now() } = {}) {
    if (delayTicks !== undefined && !(delayTicks >= 0 && delayTicks <= MAX_DELAY_TICKS)) {
      throw new RangeError(`delayTicks must be from 0 to ${MAX_DELAY_TICKS}, not ${delayTicks}`);
    }
    this.#client = client;
    this.#now = now;
    this.#playhead = new Playhead(delayTicks);
    if (schemaOf(client)) this.#restart();
    const listeners = [
      this.#client.on("frame", (frame) => this.#follow(/** @type {Update} */ (frame))),
      client.on("resume", () => this.#restart()),
      client.on("move", () => this.#restart()),
    ];

    /** Stops following the client. */
    this.stop = () => listeners.forEach((remove) => remove());
  }

  /** How far behind the server's frames it aims to be. */
  get delayTicks() {
    return this.#playhead.delayTicks;
  }

  /**
   * The moment to draw now. Later commands tell the game that the player saw it.
   * @returns {Moment<G>}
   */
  sample() {
    const time = Math.max(0, this.#playhead.at(this.#now()));
    this.#shown = this.#client.seen = time;
    const tick = Math.floor(time);
    return {
      tick,
      alpha: time - tick,
      position: (entity) => this.#tracks.get(entity)?.at(time, "position"),
      rotation: (entity) => this.#tracks.get(entity)?.at(time, "rotation"),
    };
  }

  /** Starts from what the client holds now. After a resume or a move, earlier ticks may come again. */
  #restart() {
    const { tick, tickSeconds, entities } = this.#client;
    this.#playhead.restart();
    this.#playhead.arrived(tick, tickSeconds * 1000, this.#now());
    this.#shown = -Infinity;
    this.#tracks = new WeakMap();
    for (const entity of entities.values()) this.#track(entity).move(poseOf(entity), tick, 0);
  }

  /** @param {Update} update */
  #follow({ tick, spawned, changed, jumped, stated }) {
    const { tickSeconds } = this.#client;
    this.#playhead.arrived(tick, tickSeconds * 1000, this.#now());
    const maxGapTicks = Math.max(1, MAX_GAP_SECONDS / tickSeconds);
    const poses = this.delayTicks + SPARE_POSES;
    for (const entity of new Set([...spawned, ...changed.keys(), ...stated])) {
      const [track, pose] = [this.#track(entity), poseOf(entity)];
      if (jumped.has(entity)) track.move(pose, tick, 0);
      else if (stated.has(entity)) track.spread(pose, tick, maxGapTicks, this.#shown);
      // Every change has a change record, so the entity rested until the tick before.
      else track.move(pose, tick, 1);
      track.trim(poses);
    }
  }

  /** @param {Entity} entity */
  #track(entity) {
    const track = this.#tracks.get(entity) ?? new Track();
    this.#tracks.set(entity, track);
    return track;
  }
}

/** @param {Entity} entity */
function poseOf(entity) {
  const kind = kindOf(entity);
  return {
    position: kind?.position && entity.fields[kind.position],
    rotation: kind?.rotation && entity.fields[kind.rotation],
  };
}
