// Spray and splinters. They exist only in this page.

import { CUBE } from "./meshes.js";

/** @import { Vec3 } from "./camera.js" */

/** A hidden tab gets events and draws nothing, so without a limit chips would pile up. */
const MAX_CHIPS = 200;
const LIFE_SECONDS = 0.8;

export class Chips {
  /** @type {{from: Vec3, velocity: Vec3, colour: number[], age: number}[]} */
  #chips = [];

  /**
   * @param {Vec3} from
   * @param {number[]} colour
   * @param {number} count
   */
  burst(from, colour, count) {
    const spread = () => 5 * (Math.random() - 0.5);
    for (; count > 0 && this.#chips.length < MAX_CHIPS; count--) {
      this.#chips.push({ from, velocity: { x: spread(), y: 5 + spread(), z: spread() }, colour, age: 0 });
    }
  }

  /** @param {number} seconds */
  things(seconds) {
    this.#chips = this.#chips.filter((chip) => (chip.age += seconds) < LIFE_SECONDS);
    return this.#chips.map(({ from, velocity: { x, y, z }, colour, age }) => {
      const pose = new DOMMatrix()
        .translateSelf(from.x + x * age, from.y + (y - 7 * age) * age, from.z + z * age)
        .rotateAxisAngleSelf(z, y, x, 500 * age)
        .scale3dSelf(0.35 * (1 - age / LIFE_SECONDS));
      return { mesh: CUBE, pose, colour };
    });
  }
}
