// The fields of a class, for entities and for settings.

import { GameError } from "./errors";
import { checkName, checkUnique, type Names } from "./names";
import { checkType } from "./values/collections";
import { settled, type Type } from "./values/type";

export type Sync = "tick" | "once" | "never";

export interface FieldOptions<T> extends Names {
  /** Without it: zero, empty, undefined or the first case. */
  default?: T;
  /** This `t.vec2` or `t.vec3` says where the entity is. */
  position?: boolean;
  /** This says where it faces: `t.f32` radians in 2D, a `t.quat` in 3D. */
  rotation?: boolean;
  /** For floats and vectors: clients get the nearest multiple. The server keeps the exact value. */
  step?: number;
  /** `once` is sent only with the full state, and `never` stays on the server. */
  sync?: Sync;
  audience?: "everyone" | "owner";
}

/** The names of a class's fields. */
export type FieldName<C> = {
  [Key in keyof C]-?: NonNullable<C[Key]> extends CallableFunction ? never : Key;
}[Exclude<keyof C, "id">] &
  string;

/** Values for some of a class's fields. */
export type Fields<C> = { [Key in FieldName<C>]?: C[Key] };

export interface Field {
  index: number;
  /** Its name in the code. */
  key: string;
  name: string;
  type: Type<unknown>;
  options: FieldOptions<unknown>;
  /** The default. It is shared, so only the SDK may see it. */
  initial: unknown;
}

/** What `field` returns while `fieldsOf` looks at a class. */
class Declaration {
  constructor(
    readonly type: Type<unknown>,
    readonly options: FieldOptions<unknown>,
  ) {}
}

let isDeclaring = false;

/** Declares a field of an entity or of the settings, as in `health = field(t.u8, { default: 100 })`. */
export function field<T>(type: Type<T>, options: FieldOptions<NoInfer<T>> = {}): T {
  checkType("`field`", type);
  if (isDeclaring) return new Declaration(type, options) as T;
  return options.default === undefined ? type.zero() : settled(type, options.default);
}

/** The default as the host will hold it. */
export function checkDefault<T>(place: string, type: Type<T>, given: T | undefined): T {
  try {
    return settled(type, given ?? type.zero());
  } catch (error) {
    if (!(error instanceof GameError)) throw error;
    throw new Error(`${place} can't have that default: ${error.message}`, { cause: error });
  }
}

export function fieldsOf(of: new () => object): Field[] {
  let sample;
  isDeclaring = true;
  try {
    sample = new of();
  } finally {
    isDeclaring = false;
  }
  const fields = Object.entries(sample).map(([key, declared], index) => {
    const place = `${of.name}.${key}`;
    if (!(declared instanceof Declaration)) {
      const fix = `write the like of \`${key} = field(t.u32, { default: 1 })\`, or make it static or a method`;
      throw new Error(`${place} isn't a field, so the host wouldn't keep it: ${fix}`);
    }
    const { type, options } = declared;
    const name = checkName(place, options.name ?? key);
    return { index, key, name, type, options, initial: checkDefault(place, type, options.default) };
  });
  checkUnique(of.name, fields);
  return fields;
}
