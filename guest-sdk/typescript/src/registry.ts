// The ids of what the game has listed. The host numbers them in the order of the schema.

import type { Kind } from "./entity";
import { ErrorCode, GameError } from "./errors";
import type { KindInfo } from "./kinds";
import type { Declaration, Role } from "./messages";

export const registry = {
  isMod: false,
  dimensions: 2,
  /** By id. */
  kinds: [] as KindInfo[],
  byClass: new Map<Kind, KindInfo>(),
  ids: new Map<object, number>(),
};

/** The option of `game` that lists declarations of a role. */
export function listOf(role: Role): "data" | `${Exclude<Role, "data">}s` {
  return role === "data" ? role : `${role}s`;
}

function unlisted(name: string, list: string): GameError {
  const message = `the schema has no \`${name}\`: list it in \`${registry.isMod ? "mod" : "game"}({ ${list}: [..] })\``;
  return new GameError(message, ErrorCode.undeclared);
}

export function kindOf(kind: Kind): KindInfo {
  const info = registry.byClass.get(kind);
  if (!info) throw unlisted(kind.name, "entities");
  return info;
}

export function idOf(declared: Declaration<Role, unknown>): number {
  const id = registry.ids.get(declared);
  if (id === undefined) throw unlisted(declared.name, listOf(declared.role));
  return id;
}
