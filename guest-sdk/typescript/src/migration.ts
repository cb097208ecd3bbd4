// Functions that carry old values over to a new schema. docs/swapping.md says when they run.

import type { Entity, Id, Kind } from "./entity";
import { checkHook } from "./kinds";
import type { Aimed } from "./messages";
import { checkName } from "./names";
import type { Session } from "./session";
import { checkType, nothing } from "./values/collections";
import type { Type } from "./values/type";
import type { World } from "./world";
import type { When } from "./world/room";

/** Something to list in `game({ migrations })`. Its members are for the SDK. */
export interface Migration {
  readonly sort: "field" | "kind" | "data" | "timer";
  readonly name: string;
  readonly type: Type<unknown>;
  readonly target: Kind | undefined;
  readonly run: (call: never) => void;
}

export interface MigrationCall<T> {
  readonly world: World;
  readonly old: T;
}

function declare(
  sort: Migration["sort"],
  name: string,
  { type = nothing, target }: { type?: Type<unknown>; target?: Kind },
  run: Migration["run"],
): Migration {
  const place = `the migration of the ${sort} \`${checkName(`an old ${sort}`, name)}\``;
  checkType(place, type);
  checkHook(place, run);
  return { sort, name, type, target, run };
}

/**
 * Each takes the old name and the old `type`. They run in their order, before `onLoad`, in a world that has
 * the new schema. A `GameError` refuses the swap. One that doesn't fit the old schema is skipped.
 */
export const migrate = {
  /** Runs for each entity of `target` that had the field. */
  field<T, E extends Entity>(
    name: string,
    options: { target: Kind<E>; type: Type<T> },
    run: (call: MigrationCall<T> & Aimed<E>) => void,
  ): Migration {
    return declare("field", name, options, run);
  },

  /** Runs for each entity of a kind that is gone. `type` is a struct of the fields that you want. */
  kind<T = void>(
    name: string,
    options: { type?: Type<T> },
    run: (call: MigrationCall<T> & { readonly id: Id; readonly owner: Session | undefined }) => void,
  ): Migration {
    return declare("kind", name, options, run);
  },

  data<T>(name: string, options: { type: Type<T> }, run: (call: MigrationCall<T>) => void): Migration {
    return declare("data", name, options, run);
  },

  /** Runs for each running timer, which is then cancelled. `when` starts another in its place. */
  timer<T = void, E extends Entity = never>(
    name: string,
    options: { target?: Kind<E>; type?: Type<T> },
    run: (call: MigrationCall<T> & Aimed<E> & { readonly when: When }) => void,
  ): Migration {
    return declare("timer", name, options, run);
  },
};
