// The ids of what the game has listed. The host numbers them in the order of the schema.

import type { Kind } from "./entity";
import { ErrorCode, GameError } from "./errors";
import type { KindInfo } from "./kinds";
import type { Declaration, Role } from "./messages";

export const registry = {
  dimensions: 2,
  /** By id. */
  kinds: [] as KindInfo[],
  byClass: new Map<Kind, KindInfo>(),
  ids: new Map<object, number>(),
};

function unlisted(name: string, list: string): GameError {
  const message = `the schema has no \`${name}\`: list it in \`game({ ${list}: [..] })\``;
  return new GameError(message, ErrorCode.undeclared);
}

export function kindOf(kind: Kind): KindInfo {
  const info = registry.byClass.get(kind);
  if (!info) throw unlisted(kind.name, "entities");
  return info;
}

export function idOf(declared: Declaration<Role, unknown>): number {
  const id = registry.ids.get(declared);
  if (id === undefined) throw unlisted(declared.name, declared.role === "data" ? "data" : `${declared.role}s`);
  return id;
}
