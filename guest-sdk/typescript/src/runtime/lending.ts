// Lends an entity to a hook or a handler, and stores its changes if that succeeds.

import type { Entity, Id, Kind } from "../entity";
import { ErrorCode, GameError } from "../errors";
import type { KindInfo, Row } from "../kinds";
import type { Aimed } from "../messages";
import * as raw from "../raw";
import { kindOf } from "../registry";
import { sameBytes } from "../values/bytes";
import { world } from "../world";
import { scope, TELEPORTED, WROTE } from "../world/scope";

class Loan {
  readonly entity: Row;
  private readonly before: Uint8Array;

  constructor(
    private readonly kind: KindInfo,
    id: Id,
  ) {
    this.before = raw.entities.getAll(BigInt(id), kind.id);
    scope.held = this.entity = kind.decode(id, this.before);
    scope.effects = 0;
  }

  store(): void {
    const { kind, entity } = this;
    if (scope.effects & WROTE && !world.exists(entity.id)) return;
    const after = kind.encode(entity);
    if (!sameBytes(after, this.before)) raw.entities.setAll(BigInt(entity.id), kind.id, after);
    if (scope.effects & TELEPORTED) kind.teleport(entity);
  }
}

export function lend(kind: KindInfo, id: Id, run: (entity: Entity) => void): void {
  const loan = new Loan(kind, id);
  try {
    run(loan.entity);
  } finally {
    scope.held = undefined;
  }
  loan.store();
}

/** Calls a handler with `parts`, and with a target that is loaded only if the handler takes it. */
export function aim<R>(target: Kind | undefined, id: Id, parts: object, run: (call: never) => R): R {
  let loan: Loan | undefined;
  const call: Aimed<Entity> = {
    ...parts,
    id,
    get entity() {
      if (!target) throw new TypeError("this handler has no entity: give it a `target`");
      if (id === 0) throw new GameError("it needs an entity: start it with `on`", ErrorCode.notFound);
      return (loan ??= new Loan(kindOf(target), id)).entity;
    },
  };
  scope.id = id;
  let result;
  try {
    result = run(call as never);
  } finally {
    scope.held = undefined;
  }
  loan?.store();
  return result;
}
