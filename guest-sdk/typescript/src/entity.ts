// Kinds of entities, as a game declares them.

import type { Contact } from "./collision/contact";
import type { Body, Collider } from "./collision/declare";
import type { Names } from "./names";
import type { Vector } from "./vectors";
import type { World } from "./world";

/** An entity's id. Ids start at 1 and are never reused, and 0 stands for none. */
export type Id = number;

export interface EntityOptions extends Names {
  /** It is seen at any distance. */
  global?: boolean;
  /** It is deleted when its owner's session ends. */
  leavesWithOwner?: boolean;
  /** With false, it is left out of saves. */
  persistent?: boolean;
  /** Its last poses are kept, for queries with `asSeenBy`. */
  rewind?: boolean;
  /** In a mod: the kind is the game's, and the class has only the fields that the mod uses. */
  of?: "game";
  body?: Body;
  colliders?: readonly Collider[];
}

/**
 * What every entity has. A kind gets each hook that its class has a method for.
 *
 * A hook's changes to `this` are stored when it returns. Until then `world` shows this entity as it was, and
 * refuses writes to its fields. If it throws a `GameError`, that is logged and the changes are dropped.
 */
export abstract class Entity {
  declare readonly id: Id;

  /** Runs for each entity that is alive when its kind's turn starts and hasn't been deleted since. */
  tick?(world: World, dt: number): void;
  /** Runs when the hook that created the entity has returned. */
  onSpawn?(world: World): void;
  /** Runs when the hook that deleted the entity has returned, with its last values. */
  onRemove?(world: World): void;
  /** Runs in the first tick in which two colliders touch. */
  onEnter?(world: World, contact: Contact<Vector>): void;
  /** Runs in each later tick in which they touch. */
  onStay?(world: World, contact: Contact<Vector>): void;
  /** Runs once they have parted, or the other is gone. */
  onExit?(world: World, contact: Contact<Vector>): void;
}

/** A class of entities. */
export type Kind<E extends Entity = Entity> = new () => E;

export const OPTIONS = Symbol("the options of a kind");

/** The class that a kind extends, as in `class Player extends entity({ leavesWithOwner: true }) {}`. */
export function entity(options: EntityOptions = {}): new () => Entity {
  return class extends Entity {
    static readonly [OPTIONS] = options;
  };
}
