// What the SDK knows of each schema type, and the forms that a value takes on its way to the host.

import { ErrorCode, GameError } from "../errors";
import { show } from "../log";
import type * as raw from "../raw";
import { Quat, Vec2, Vec3 } from "../vectors";
import { malformed, Reader, written, type Writer } from "./bytes";

/** A schema type whose values are `T`. `t` has them all. Its members are for the SDK. */
export interface Type<T> {
  readonly schema: unknown;
  /** The case of the WIT's `cells` that a column of these has. */
  readonly cells: raw.Cells["tag"];
  /** For a vector: its class, and how many numbers it has. */
  readonly vector?: { readonly of: new (...numbers: number[]) => T; readonly width: number };
  zero(): T;
  /** Throws a `GameError` for a value that doesn't fit. */
  encode(out: Writer, value: T): void;
  decode(input: Reader): T;
  /** The value as a default in the schema. */
  json(value: T): unknown;
  /** For a type that is one number a row. It refuses what `encode` does. */
  toCell?(value: T): number | bigint;
  fromCell?(cell: number | bigint): T;
  /** For a type that can be a map's key: what keys are sorted by. */
  order?(value: T): number | bigint | string;
  /** For a type that a setting can have. It gives undefined if the text is no such value. */
  parse?(text: string): T | undefined;
}

/** The values of a type, as in `type Item = Infer<typeof Item>`. */
export type Infer<S> = S extends Type<infer T> ? T : never;

export function isType(type: unknown): type is Type<unknown> {
  return typeof type === "object" && type !== null && "cells" in type;
}

export function wrongType(value: unknown, wanted: string): GameError {
  const shown = typeof value === "string" ? JSON.stringify(value) : show(value);
  return new GameError(`${shown.slice(0, 80)} isn't ${wanted}`, ErrorCode.wrongType);
}

export function encode<T>(type: Type<T>, value: T): Uint8Array {
  return written((out) => type.encode(out, value));
}

export function decode<T>(type: Type<T>, bytes: Uint8Array): T {
  const input = new Reader(bytes);
  const value = type.decode(input);
  if (!input.isEmpty) throw malformed("has bytes left over");
  return value;
}

/** The value as the host would give it back: rounded, sorted, and sharing nothing that can change. */
export function settled<T>(type: Type<T>, value: T): T {
  return type.toCell ? type.fromCell!(type.toCell(value)) : decode(type, encode(type, value));
}

export function toRaw<T>(type: Type<T>, value: T): raw.Value {
  return { tag: "encoded", val: encode(type, value) };
}

export function fromRaw<T>(type: Type<T>, value: raw.Value): T {
  switch (value.tag) {
    case "encoded":
      return decode(type, value.val);
    case "signed":
    case "unsigned":
    case "entity":
      return type.fromCell!(value.val);
    case "vec2":
      return new Vec2(value.val.x, value.val.y) as T;
    case "vec3":
      return new Vec3(value.val.x, value.val.y, value.val.z) as T;
    case "quat":
      return new Quat(value.val.x, value.val.y, value.val.z, value.val.w) as T;
    default:
      return value.val as T;
  }
}

/** Zero, empty, none and the first case need no mention in the schema, and are all encoded as zeros. */
export function unlessZero<T>(type: Type<T>, value: T): unknown {
  return encode(type, value).some((byte) => byte !== 0) ? type.json(value) : undefined;
}
