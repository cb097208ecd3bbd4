// Turns what the client sees into things to draw.

import { Chips } from "./chips.js";
import { capsule, CROWN, CUBE, DISC, SPHERE, terrain, TRUNK } from "./meshes.js";
import { Material } from "./shaders.js";

/** @import { Client, Entity, Moment } from "./tickhost/index.js" */
/** @import { Vec3 } from "./camera.js" */
/** @import { Mesh } from "./meshes.js" */
/** @import { Thing } from "./renderer.js" */

const WOOD = [0.93, 0.66, 0.36];
const PRIZE = [0.98, 0.33, 0.24];
const GRASS = [0.47, 0.73, 0.33];
const LEAVES = [0.2, 0.58, 0.36];
const BARK = [0.52, 0.36, 0.24];
const STONE = [0.8, 0.8, 0.82];
const WHITE = [1, 1, 1];
const BLACK = [0.08, 0.1, 0.16];

// The sizes of the game's colliders.
const BODY = capsule(0.45, 0.7);
const BALL = capsule(0.32, 0);

/** It lies just above the island's rim, and hides where the height field ends. */
const SEABED = { mesh: DISC, pose: new DOMMatrix().translate(0, -2.9, 0).scale3d(300), colour: GRASS, material: Material.LAND };

export class Scene {
  #client;
  #chips = new Chips();

  /** @type {Mesh | undefined} */
  #land;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    client.on("event", (name, { at }) => name === "Splash" && this.#chips.burst(at, WHITE, 12));
    client.on("change", ({ kind }) => {
      if (kind === "Island") this.#land = undefined;
    });
    client.on("remove", ({ kind, fields }) => {
      if (kind === "Crate") this.#chips.burst(fields.at, fields.points > 1 ? PRIZE : WOOD, 10);
      if (kind === "Ball") this.#chips.burst(fields.at, tint(fields.hue), 4);
    });
  }

  /**
   * @param {Moment} moment
   * @param {number} seconds
   * @returns {Thing[]}
   */
  things(moment, seconds) {
    const entities = [...this.#client.entities.values()].flatMap((entity) => {
      return this.#look(entity, place(moment.position(entity), moment.rotation(entity)));
    });
    return [...entities, ...this.#chips.things(seconds), SEABED];
  }

  /**
   * @param {Entity} entity
   * @param {DOMMatrix} pose
   * @returns {Thing[]}
   */
  #look({ id, kind, fields }, pose) {
    switch (kind) {
      case "Island":
        return [{ mesh: (this.#land ??= terrain(fields)), pose, colour: GRASS, material: Material.LAND }];
      case "Tree":
        pose.rotateSelf(0, id * 40, 0).scale3dSelf(0.95 + 0.2 * Math.sin(id * 2));
        return [{ mesh: TRUNK, pose, colour: BARK }, { mesh: CROWN, pose, colour: LEAVES }];
      case "Stand":
        pose.scaleSelf(fields.size.x, fields.size.y, fields.size.z);
        return [{ mesh: CUBE, pose, colour: STONE, material: Material.STONE }];
      case "Crate":
        return [{ mesh: CUBE, pose, colour: fields.points > 1 ? PRIZE : WOOD, material: Material.CRATE }];
      case "Ball":
        return [{ mesh: BALL, pose, colour: tint(fields.hue) }];
      case "Player":
        return [{ mesh: BODY, pose, colour: tint(fields.hue) }, ...[-1, 1].flatMap((side) => [
          { mesh: SPHERE, pose: pose.translate(side * 0.17, 0.42, -0.34).scale3d(0.15), colour: WHITE },
          { mesh: SPHERE, pose: pose.translate(side * 0.18, 0.43, -0.45).scale3d(0.07), colour: BLACK },
          { mesh: SPHERE, pose: pose.translate(side * 0.56, -0.1, -0.1).scale3d(0.15), colour: WHITE },
        ])];
      default:
        return [];
    }
  }
}

/**
 * @param {Vec3} at
 * @param {Vec3 & {w: number}} [turn]
 */
function place(at, { x, y, z, w } = { x: 0, y: 0, z: 0, w: 1 }) {
  const degrees = (Math.atan2(Math.hypot(x, y, z), w) * 360) / Math.PI;
  return new DOMMatrix().translateSelf(at.x, at.y, at.z).rotateAxisAngleSelf(x, y, z, degrees);
}

/**
 * A player's colour, as red, green and blue.
 * @param {number} hue
 */
function tint(hue) {
  return [0, 8, 4].map((offset) => {
    const turn = (offset + hue / 30) % 12;
    return 0.62 - 0.36 * Math.max(-1, Math.min(turn - 3, 9 - turn, 1));
  });
}
