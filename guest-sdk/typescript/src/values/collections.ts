// The types that hold other values.

import { ErrorCode, GameError, within } from "../errors";
import { checkName, checkUnique, type Names, wasOf } from "../names";
import { type Infer, isType, type Type, wrongType } from "./type";

/** `place` says where a type was wanted. */
export function checkType(place: string, type: unknown): void {
  if (!isType(type)) throw new Error(`${place} needs a type from \`t\`, such as \`t.u32\``);
}

export const bytes: Type<Uint8Array> = {
  schema: "bytes",
  cells: "encoded",
  zero: () => new Uint8Array(),
  encode(out, value) {
    if (!(value instanceof Uint8Array)) throw wrongType(value, "a Uint8Array");
    out.counted(value);
  },
  decode: (input) => input.counted(),
  json: (value) => [...value],
};

/** What a message with no `type` carries. */
export const nothing: Type<void> = {
  schema: { struct: [] },
  cells: "encoded",
  zero() {},
  encode() {},
  decode() {},
  json: () => ({}),
};

export function option<T>(type: Type<T>): Type<T | undefined> {
  checkType("t.option", type);
  if (Object.hasOwn(Object(type.schema), "option")) {
    throw new Error("t.option can't hold an option: put the inner one in a struct");
  }
  return {
    schema: { option: type.schema },
    cells: "encoded",
    zero: () => undefined,
    encode(out, value) {
      out.byte(value === undefined ? 0 : 1);
      if (value !== undefined) type.encode(out, value);
    },
    decode: (input) => (input.byte() === 0 ? undefined : type.decode(input)),
    json: (value) => (value === undefined ? null : type.json(value)),
    ...(type.parse && { parse: type.parse }),
  };
}

export function list<T>(type: Type<T>): Type<T[]> {
  checkType("t.list", type);
  return {
    schema: { list: type.schema },
    cells: "encoded",
    zero: () => [],
    encode(out, items) {
      if (!Array.isArray(items)) throw wrongType(items, "an array");
      out.varint(items.length);
      for (let index = 0; index < items.length; index++) type.encode(out, items[index]!);
    },
    decode(input) {
      const items = [];
      for (let count = input.varint(); count > 0; count--) items.push(type.decode(input));
      return items;
    },
    json: (items) => items.map((item) => type.json(item)),
  };
}

export function map<K, V>(keys: Type<K>, values: Type<V>): Type<Map<K, V>> {
  checkType("t.map", keys);
  checkType("t.map", values);
  if (!keys.order) {
    throw new Error("the keys of t.map must be integers, bools, strings, enums, ids or sessions");
  }
  // The order of insertion would be lost with the instance.
  const sorted = (entries: Map<K, V>) => {
    if (!(entries instanceof Map)) throw wrongType(entries, "a Map");
    return Array.from(entries, ([key, value]) => ({ key, value, order: keys.order!(key) })).sort((a, b) => {
      if (a.order === b.order) throw new GameError("a map has a key twice", ErrorCode.invalid);
      return a.order < b.order ? -1 : 1;
    });
  };
  return {
    schema: { map: [keys.schema, values.schema] },
    cells: "encoded",
    zero: () => new Map(),
    encode(out, entries) {
      const pairs = sorted(entries);
      out.varint(pairs.length);
      for (const { key, value } of pairs) {
        keys.encode(out, key);
        values.encode(out, value);
      }
    },
    decode(input) {
      const entries = new Map<K, V>();
      for (let count = input.varint(); count > 0; count--) {
        entries.set(keys.decode(input), values.decode(input));
      }
      return entries;
    },
    json: (entries) => sorted(entries).map(({ key, value }) => [keys.json(key), values.json(value)]),
  };
}

type Members = Record<string, Type<unknown> & { readonly names?: Names }>;
type Values<M extends Members> = { -readonly [Key in keyof M]: Infer<M[Key]> };

export function member<T>(type: Type<T>, names: Names): Type<T> & { readonly names: Names } {
  checkType("t.member", type);
  return { ...type, names };
}

export function struct<M extends Members>(members: M): Type<Values<M>>;
export function struct<M extends Members, C extends Values<M>>(members: M, of: new () => C): Type<C>;
export function struct(members: Members, of?: new () => object): Type<object> {
  const parts = Object.entries(members).map(([key, type]) => {
    checkType(`the member \`${key}\``, type);
    return { key, type, name: checkName(`the member \`${key}\``, type.names?.name ?? key) };
  });
  if (parts.length === 0) throw new Error("t.struct needs a member; a message with none needs no `type`");
  checkUnique("t.struct", parts);
  type Value = Record<string, unknown>;
  return {
    schema: { struct: parts.map(({ name, type }) => ({ name, was: wasOf(type.names), type: type.schema })) },
    cells: "encoded",
    zero: () => (of ? new of() : Object.fromEntries(parts.map(({ key, type }) => [key, type.zero()]))),
    encode(out, value: Value) {
      if (typeof value !== "object" || value === null) throw wrongType(value, "an object");
      for (const { key, type } of parts) {
        try {
          type.encode(out, value[key]);
        } catch (error) {
          throw within(key, error);
        }
      }
    },
    decode(input) {
      const value = (of ? new of() : {}) as Value;
      for (const { key, type } of parts) value[key] = type.decode(input);
      return value;
    },
    json: (value: Value) =>
      Object.fromEntries(parts.map(({ key, name, type }) => [name, type.json(value[key])])),
  };
}
