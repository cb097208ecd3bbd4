// One entity's last few poses, and the way between them.

import { blendPosition, blendRotation } from "./blend.js";

/** @import { Value } from "./values.js" */

/** @typedef {{position: Value, rotation: Value}} Pose */

/**
 * The entity had the pose at `tick`. It is shown moving there from the time `start` to the time `end`.
 * @typedef {Pose & {tick: number, start: number, end: number}} Leg
 */

const BLEND = { position: blendPosition, rotation: blendRotation };

export class Track {
  /**
   * Oldest first.
   * @type {Leg[]}
   */
  #legs = [];

  /**
   * Rests, and takes `ticks` to reach a pose at `tick`.
   * @param {Pose} pose
   * @param {number} tick
   * @param {number} ticks
   */
  move(pose, tick, ticks) {
    // A new schema may give a part another type, which can't be blended with the old one.
    for (const part of /** @type {const} */ (["position", "rotation"])) {
      if (!alike(this.#legs.at(-1)?.[part], pose[part])) for (const leg of this.#legs) leg[part] = pose[part];
    }
    this.#legs.push({ ...pose, tick, start: tick - ticks, end: tick });
  }

  /**
   * Moves to a pose over the time since the last one, in which others may have been lost or left out.
   * @param {Pose} pose
   * @param {number} tick
   * @param {number} maxTicks
   * @param {number} shown The time that was last drawn.
   */
  spread(pose, tick, maxTicks, shown) {
    const last = this.#legs.at(-1);
    if (!last) return this.move(pose, tick, 0);
    const ticks = Math.min(tick - last.tick, maxTicks);
    if (last.end === last.tick && shown <= tick - ticks) return this.move(pose, tick, ticks);
    // Some of that time has been drawn already, so the move starts from there and may end late.
    const here = { position: this.at(shown, "position"), rotation: this.at(shown, "rotation") };
    this.#legs = [
      { ...here, tick: shown, start: shown, end: shown },
      { ...pose, tick, start: shown, end: Math.max(tick, shown + ticks) },
    ];
  }

  /** @param {number} count How many poses to keep. */
  trim(count) {
    while (this.#legs.length > count) this.#legs.shift();
  }

  /**
   * @param {number} time In ticks.
   * @param {keyof Pose} part
   * @returns {Value}
   */
  at(time, part) {
    const index = Math.max(0, this.#legs.findLastIndex((leg) => leg.end <= time));
    const [from, next] = [this.#legs[index]?.[part], this.#legs[index + 1]];
    if (!next || time <= next.start || from === undefined || next[part] === undefined) return from;
    return BLEND[part](from, next[part], (time - next.start) / (next.end - next.start));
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
