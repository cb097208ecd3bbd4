// The types whose values never change in place.

import { ErrorCode, GameError } from "../errors";
import { Decimal, shortest } from "../json";
import { Session } from "../session";
import { decodeText, encodeText, toBinary } from "../text";
import { Quat, Vec2, Vec3 } from "../vectors";
import { malformed } from "./bytes";
import { type Type, wrongType } from "./type";

const INTEGER = /^[+-]?\d+$/;
const FLOAT = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const TRUTHS = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

function misfit(value: number | bigint, name: string, min: number | bigint, max: number | bigint) {
  return new GameError(`${value} doesn't fit ${name}, an integer from ${min} to ${max}`, ErrorCode.invalid);
}

export function integer(name: string, min: number, max: number): Type<number> {
  const toCell = (value: number) => {
    if (typeof value !== "number") throw wrongType(value, "a number");
    if (!(value >= min && value <= max && value % 1 === 0)) throw misfit(value, name, min, max);
    // This turns -0 into 0.
    return value + 0;
  };
  const type = {
    schema: name,
    cells: min < 0 ? "s32s" : "u32s",
    zero: () => 0,
    json: toCell,
    toCell,
    fromCell: Number,
    order: toCell,
    parse: (text: string) => (INTEGER.test(text) ? Number(text) : undefined),
  } as const;
  if (max <= 0xff) {
    return {
      ...type,
      encode: (out, value) => out.byte(toCell(value)),
      decode: (input) => (min < 0 ? (input.byte() << 24) >> 24 : input.byte()),
    };
  }
  if (min === 0) {
    return { ...type, encode: (out, value) => out.varint(toCell(value)), decode: (input) => input.varint() };
  }
  return {
    ...type,
    encode: (out, value) => out.varint(toCell(value) < 0 ? -2 * value - 1 : 2 * value),
    decode(input) {
      const zigzag = input.varint();
      return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    },
  };
}

export function bigInteger(name: string, min: bigint, max: bigint): Type<bigint> {
  const toCell = (value: bigint) => {
    if (typeof value !== "bigint") throw wrongType(value, "a bigint");
    if (value < min || value > max) throw misfit(value, name, min, max);
    return value;
  };
  const isSigned = min < 0n;
  return {
    schema: name,
    cells: isSigned ? "s64s" : "u64s",
    zero: () => 0n,
    encode(out, value) {
      toCell(value);
      out.bigVarint(!isSigned ? value : value < 0n ? -2n * value - 1n : 2n * value);
    },
    decode(input) {
      const bits = input.bigVarint();
      return !isSigned ? bits : bits % 2n === 0n ? bits / 2n : -(bits + 1n) / 2n;
    },
    json: toCell,
    toCell,
    fromCell: BigInt,
    order: toCell,
    parse: (text) => (INTEGER.test(text) ? BigInt(text) : undefined),
  };
}

export function float(name: "f32" | "f64"): Type<number> {
  const toCell = (value: number) => {
    if (typeof value !== "number") throw wrongType(value, "a number");
    return name === "f32" ? Math.fround(value) : value;
  };
  return {
    schema: name,
    cells: `${name}s`,
    zero: () => 0,
    encode: (out, value) => out[name](toCell(value)),
    decode: (input) => input[name](),
    json: (value) => new Decimal(name === "f32" ? shortest(value) : value),
    toCell,
    fromCell: Number,
    parse: (text) => (FLOAT.test(text) ? Number(text) : undefined),
  };
}

function boolCell(value: boolean): number {
  if (typeof value !== "boolean") throw wrongType(value, "a boolean");
  return value ? 1 : 0;
}

export const bool: Type<boolean> = {
  schema: "bool",
  cells: "u32s",
  zero: () => false,
  encode: (out, value) => out.byte(boolCell(value)),
  decode: (input) => input.byte() !== 0,
  json: (value) => value,
  toCell: boolCell,
  fromCell: Boolean,
  order: boolCell,
  parse: (text) => TRUTHS.get(text),
};

function checkedText(value: string): string {
  if (typeof value !== "string") throw wrongType(value, "a string");
  return value;
}

export const string: Type<string> = {
  schema: "string",
  cells: "encoded",
  zero: () => "",
  encode: (out, value) => out.counted(encodeText(checkedText(value))),
  decode: (input) => decodeText(input.counted()),
  json: (value) => value.toWellFormed(),
  order: (value) => toBinary(checkedText(value)),
  parse: (text) => text,
};

const safe = integer("an id", 0, Number.MAX_SAFE_INTEGER);

export const id: Type<number> = {
  ...safe,
  schema: "entity",
  cells: "u64s",
  toCell: (value) => BigInt(safe.toCell!(value)),
};

function sessionId(value: Session): number {
  if (!(value instanceof Session)) throw wrongType(value, "a Session");
  return value.id;
}

export const session: Type<Session> = {
  schema: "u64",
  cells: "u64s",
  zero: () => Session.NONE,
  encode: (out, value) => id.encode(out, sessionId(value)),
  decode: (input) => Session.of(input.varint()),
  json: sessionId,
  toCell: (value) => id.toCell!(sessionId(value)),
  fromCell: (cell) => Session.of(cell),
  order: sessionId,
};

export function enumeration<const Case extends string>(...cases: [Case, ...Case[]]): Type<Case> {
  const indices = new Map(cases.map((name, index) => [name, index]));
  if (indices.size < cases.length) throw new Error(`t.enum has a case twice: ${cases.join(", ")}`);
  const toCell = (value: Case) => {
    const index = indices.get(value);
    if (index === undefined) throw wrongType(value, `one of ${cases.join(", ")}`);
    return index;
  };
  const fromCell = (cell: number | bigint) => {
    const name = cases[Number(cell)];
    if (name === undefined) throw malformed(`has the unknown case ${cell}`);
    return name;
  };
  return {
    schema: { enum: cases },
    cells: "u32s",
    zero: () => cases[0],
    encode: (out, value) => out.varint(toCell(value)),
    decode: (input) => fromCell(input.varint()),
    json: (value) => value,
    toCell,
    fromCell,
    order: toCell,
    parse: (text) => cases.find((name) => name === text),
  };
}

function vector<V extends Vec2 | Vec3 | Quat>(
  of: new (...numbers: number[]) => V,
  zero: V,
  decode: Type<V>["decode"],
): Type<V> {
  const width = zero.toArray().length;
  return {
    schema: of.name.toLowerCase(),
    cells: "f32s",
    vector: { of, width },
    zero: () => zero,
    encode(out, value) {
      if (!(value instanceof of)) throw wrongType(value, `a ${of.name}`);
      const { x, y, z, w } = value as Quat;
      out.f32(x);
      out.f32(y);
      if (width > 2) out.f32(z);
      if (width > 3) out.f32(w);
    },
    decode,
    json: (value) => value.toArray().map((part) => new Decimal(shortest(part))),
  };
}

export const vec2 = vector(Vec2, Vec2.ZERO, (input) => new Vec2(input.f32(), input.f32()));
export const vec3 = vector(Vec3, Vec3.ZERO, (input) => new Vec3(input.f32(), input.f32(), input.f32()));
export const quat = vector(Quat, Quat.IDENTITY, (input) => {
  return new Quat(input.f32(), input.f32(), input.f32(), input.f32());
});
