// The state of the hook that is running.

import type { Entity, Id } from "../entity";
import { ErrorCode, GameError } from "../errors";

// What the code that lent out an entity must follow up on, as bits.
export const WROTE = 1;
export const TELEPORTED = 2;
/** The hook looked at a field that a table keeps encoded. */
export const OPENED = 4;

export const scope = {
  /** False while the build runs the game's top level. */
  hasRoom: false,
  isSeeded: false,
  /** The entity that the hook is for, unless it is `held`. */
  id: 0 as Id,
  /** The entity whose fields the game has in hand. */
  held: undefined as Entity | undefined,
  effects: 0,
  /** In a pass: stores the rows that have finished. */
  saveFinished: undefined as (() => void) | undefined,
};

export function currentId(): Id {
  return scope.held?.id ?? scope.id;
}

/** Comes before each call whose answer depends on an entity's fields. */
export function beforeRead(): void {
  scope.saveFinished?.();
}

/** Comes before each call that changes a table. */
export function beforeWrite(): void {
  scope.saveFinished?.();
  scope.effects |= WROTE;
}

export function beforeWriteTo(id: Id): void {
  if (scope.held?.id === id) {
    const fix = "change it through `this` or the handler's `entity`, not through `world`";
    throw new GameError(`entity ${id} is in this hook's hands: ${fix}`, ErrorCode.denied);
  }
  beforeWrite();
}
