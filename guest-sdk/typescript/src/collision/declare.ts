// What a game says of its collision, in its schema or while it runs. The host has the defaults.

import { snakeKeys } from "../json";
import type { Vector } from "../vectors";
import type { Shape } from "./shape";

/** For `game({ collision })`. */
export interface Collision {
  /** `detect`, the default, only finds contacts. `rigid` also moves dynamic bodies. */
  backend?: "detect" | "rigid";
  /** Up to 32 names. A collider that names none is in the first. */
  layers?: readonly string[];
  /** The layers that meet. Without it, all do. */
  pairs?: readonly (readonly [string, string])[];
  gravity?: Vector;
  /** The size of a metre, such as 50 for a game in pixels. It scales the tolerances. */
  unit?: number;
}

/** A layer's name, several names, or 32 bits. */
export type Layers = string | readonly string[] | number;

/** How a collider meets others. */
export interface Surface {
  /** It only reports contacts, and stops nothing. */
  trigger?: boolean;
  layer?: Layers;
  /** The layers that it meets, in place of the game's pairs. The other collider must agree. */
  mask?: Layers;
  /** The default is 0.5. Two colliders use the mean of theirs. */
  friction?: number;
  /** How much it bounces, from 0, the default, to 1. Two colliders use the higher of theirs. */
  restitution?: number;
}

/** A shape on an entity. */
export interface Collider extends Surface {
  shape: Shape;
  /** From the entity's position, and turning with it. */
  offset?: Vector;
}

/** How an entity's colliders move. */
export interface Body {
  /** The game moves a `driven` one, the default. A `static` one is scenery. The `rigid` backend moves the rest. */
  mode?: "driven" | "static" | "dynamic";
  /** It meets what lies along its way. A solid one stops there. */
  fast?: boolean;
  mass?: number;
  gravityScale?: number;
  /** How quickly it loses velocity, per second. */
  linearDamping?: number;
  angularDamping?: number;
}

export function collisionJson({ backend = "detect", layers = [], gravity, ...rest }: Collision): object {
  return { backend, layers, gravity: gravity?.toArray(), ...rest };
}

export function surfaceJson({ layer, mask, ...rest }: Surface): object {
  // JavaScript's bit operators give signed numbers.
  const listed = (layers?: Layers) => (typeof layers === "number" ? layers >>> 0 : layers && [layers].flat());
  return { layer: listed(layer), mask: listed(mask), ...rest };
}

export function colliderJson({ shape, offset, ...surface }: Collider): object {
  return { shape: shape.json, rotation: shape.rotation, offset: offset?.toArray(), ...surfaceJson(surface) };
}

export function bodyJson(body: Body): object {
  return snakeKeys(body);
}
