import { bytes, list, map, member, option, struct } from "./collections";
import * as scalars from "./scalars";
import { bigInteger, float, integer } from "./scalars";

/** The types that a field, a message or world data can have. A value that doesn't fit its type is refused. */
export const t = {
  bool: scalars.bool,
  u8: integer("u8", 0, 2 ** 8 - 1),
  u16: integer("u16", 0, 2 ** 16 - 1),
  u32: integer("u32", 0, 2 ** 32 - 1),
  i8: integer("i8", -(2 ** 7), 2 ** 7 - 1),
  i16: integer("i16", -(2 ** 15), 2 ** 15 - 1),
  i32: integer("i32", -(2 ** 31), 2 ** 31 - 1),
  /** A `bigint`. It also holds the handle of a timer or of a request. */
  u64: bigInteger("u64", 0n, 2n ** 64n - 1n),
  /** A `bigint`. */
  i64: bigInteger("i64", -(2n ** 63n), 2n ** 63n - 1n),
  /** It is rounded to 32 bits when it is stored. */
  f32: float("f32"),
  f64: float("f64"),
  vec2: scalars.vec2,
  vec3: scalars.vec3,
  quat: scalars.quat,
  string: scalars.string,
  /** A `Uint8Array`. */
  bytes,
  /** An entity's id, or 0 for none. */
  id: scalars.id,
  /** A `Session`, or `Session.NONE`. Clients see a `u64`. */
  session: scalars.session,
  /** One of some strings, as in `t.enum("red", "blue")`. The first is the default. */
  enum: scalars.enumeration,
  /** A value, or `undefined`. */
  option,
  /** An array. */
  list,
  /** A `Map`. It comes back sorted by key. */
  map,
  /**
   * An object, as in `t.struct({ item: t.string, count: t.u8 })`. Given a class as well, its values are
   * instances of that class, and a new one is the default.
   */
  struct,
  /** A struct's member with another name in the schema, or with earlier names. */
  member,
};
