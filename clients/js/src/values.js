// Turns a type of the schema into a codec between JavaScript values and their bytes.

import { ProtocolError } from "./errors.js";

/** @import { Reader, Writer } from "./bytes.js" */

/**
 * A value of a type that only the schema knows.
 * @typedef {any} Value
 */

/**
 * @typedef {object} Codec
 * @property {(reader: Reader) => Value} read
 * @property {(writer: Writer, value: Value, path: string) => void} write Throws a `TypeError` that names
 *   `path` if the value doesn't fit.
 */

const MAX_DEPTH = 16;

/** @type {ReadonlyMap<unknown, readonly string[]>} */
export const AXES = new Map([
  ["vec2", ["x", "y"]],
  ["vec3", ["x", "y", "z"]],
  ["quat", ["x", "y", "z", "w"]],
]);

/**
 * An object with no prototype, so that names from the schema, such as `__proto__`, are plain keys.
 * @returns {Record<string, Value>}
 */
export function record() {
  return Object.create(null);
}

/**
 * @param {any} type A type as the schema's JSON gives it.
 * @returns {Codec}
 */
export function codecOf(type, depth = 0) {
  if (depth > MAX_DEPTH) throw new ProtocolError(`the schema's types nest more than ${MAX_DEPTH} deep`);
  /** @param {unknown} inner */
  const nested = (inner) => codecOf(inner, depth + 1);
  const simple = SIMPLE.get(type);
  if (simple) return simple;
  if (Array.isArray(type?.enum)) return enumeration(type.enum);
  if (type?.option) return option(nested(type.option));
  if (type?.list) return list(nested(type.list));
  if (Array.isArray(type?.map)) return map(nested(type.map[0]), nested(type.map[1]));
  // A nested empty struct would take no bytes, and so defeat `Reader.count`.
  if (Array.isArray(type?.struct) && (depth === 0 || type.struct.length > 0)) {
    return struct(type.struct.map((/** @type {any} */ field) => [nameOf(field), nested(field.type)]));
  }
  throw new ProtocolError(`the schema has a type that this client doesn't know: ${JSON.stringify(type)}`);
}

/**
 * @param {any} entry
 * @returns {string}
 */
export function nameOf(entry) {
  if (typeof entry?.name !== "string") throw new ProtocolError("the schema has an entry with no name");
  return entry.name;
}

/**
 * @param {string} path
 * @param {string} expected
 * @param {unknown} value
 */
function mismatch(path, expected, value) {
  let found = typeof value === "string" ? JSON.stringify(value) : "an object";
  if (typeof value !== "string" && (typeof value !== "object" || value === null)) found = String(value);
  return new TypeError(`${path} must be ${expected}, not ${found}`);
}

/**
 * @param {number} min
 * @param {number} max
 * @param {(reader: Reader) => number} read
 * @param {(writer: Writer, value: number) => void} write
 * @returns {Codec}
 */
function integer(min, max, read, write) {
  return {
    read(reader) {
      const value = read(reader);
      if (value < min || value > max) throw new ProtocolError(`${value} isn't from ${min} to ${max}`);
      return value;
    },
    write(writer, value, path) {
      if (!Number.isInteger(value) || value < min || value > max) {
        throw mismatch(path, `an integer from ${min} to ${max}`, value);
      }
      write(writer, value);
    },
  };
}

/** @param {number} bits */
function unsigned(bits) {
  return integer(0, 2 ** bits - 1, (reader) => reader.varint(), (writer, value) => writer.varint(value));
}

/** @param {number} bits */
function signed(bits) {
  const limit = 2 ** (bits - 1);
  return integer(-limit, limit - 1, (reader) => reader.zigzag(), (writer, value) => writer.zigzag(value));
}

/**
 * @param {bigint} min
 * @param {"bigVarint" | "bigZigzag"} method
 * @returns {Codec}
 */
function integer64(min, method) {
  const max = min + 2n ** 64n - 1n;
  return {
    read: (reader) => reader[method](),
    write(writer, value, path) {
      if (!(typeof value === "bigint" || Number.isSafeInteger(value)) || value < min || value > max) {
        throw mismatch(path, `a bigint or a safe integer from ${min} to ${max}`, value);
      }
      writer[method](BigInt(value));
    },
  };
}

/**
 * @param {"boolean" | "number" | "string"} type
 * @param {"bool" | "f32" | "f64" | "string"} method
 * @param {(writer: Writer, value: Value) => void} write
 * @returns {Codec}
 */
function primitive(type, method, write) {
  return {
    read: (reader) => reader[method](),
    write(writer, value, path) {
      if (typeof value !== type) throw mismatch(path, `a ${type}`, value);
      write(writer, value);
    },
  };
}

const F32 = primitive("number", "f32", (writer, value) => writer.f32(value));

/**
 * @param {readonly string[]} axes
 * @returns {Codec}
 */
function vector(axes) {
  const expected = `an object {${axes.join(", ")}}`;
  return {
    read(reader) {
      /** @type {Record<string, number>} */
      const value = {};
      for (const axis of axes) value[axis] = reader.f32();
      return value;
    },
    write(writer, value, path) {
      if (typeof value !== "object" || value === null) throw mismatch(path, expected, value);
      for (const axis of axes) F32.write(writer, value[axis], `${path}.${axis}`);
    },
  };
}

/** @type {Codec} */
const BYTES = {
  read: (reader) => new Uint8Array(reader.bytes()),
  write(writer, value, path) {
    if (!(value instanceof Uint8Array)) throw mismatch(path, "a Uint8Array", value);
    writer.bytes(value);
  },
};

/** @type {Map<unknown, Codec>} */
const SIMPLE = new Map([
  ["bool", primitive("boolean", "bool", (writer, value) => writer.u8(Number(value)))],
  ["u8", integer(0, 255, (reader) => reader.u8(), (writer, value) => writer.u8(value))],
  ["i8", integer(-128, 127, (reader) => (reader.u8() << 24) >> 24, (writer, value) => writer.u8(value))],
  ["u16", unsigned(16)],
  ["u32", unsigned(32)],
  ["entity", unsigned(53)],
  ["i16", signed(16)],
  ["i32", signed(32)],
  ["u64", integer64(0n, "bigVarint")],
  ["i64", integer64(-(2n ** 63n), "bigZigzag")],
  ["f32", F32],
  ["f64", primitive("number", "f64", (writer, value) => writer.f64(value))],
  ["string", primitive("string", "string", (writer, value) => writer.string(value))],
  ["bytes", BYTES],
]);
for (const [name, axes] of AXES) SIMPLE.set(name, vector(axes));

/**
 * @param {string[]} cases
 * @returns {Codec}
 */
function enumeration(cases) {
  return {
    read(reader) {
      const index = reader.varint();
      if (index >= cases.length) throw new ProtocolError(`an enum has no case ${index}`);
      return cases[index];
    },
    write(writer, value, path) {
      const index = cases.indexOf(value);
      if (index < 0) throw mismatch(path, `one of ${cases.join(", ")}`, value);
      writer.varint(index);
    },
  };
}

/**
 * @param {Codec} inner
 * @returns {Codec}
 */
function option(inner) {
  return {
    read: (reader) => (reader.bool() ? inner.read(reader) : null),
    write(writer, value, path) {
      const present = value !== null && value !== undefined;
      writer.u8(Number(present));
      if (present) inner.write(writer, value, path);
    },
  };
}

/**
 * @param {Codec} item
 * @returns {Codec}
 */
function list(item) {
  return {
    read: (reader) => Array.from({ length: reader.count() }, () => item.read(reader)),
    write(writer, value, path) {
      if (!Array.isArray(value)) throw mismatch(path, "an array", value);
      writer.varint(value.length);
      for (const [index, each] of value.entries()) item.write(writer, each, `${path}[${index}]`);
    },
  };
}

/**
 * @param {Codec} key
 * @param {Codec} item
 * @returns {Codec}
 */
function map(key, item) {
  return {
    read(reader) {
      const count = reader.count();
      const value = new Map(Array.from({ length: count }, () => [key.read(reader), item.read(reader)]));
      if (value.size < count) throw new ProtocolError("a map has a key twice");
      return value;
    },
    write(writer, value, path) {
      if (!(value instanceof Map)) throw mismatch(path, "a Map", value);
      writer.varint(value.size);
      for (const [name, each] of value) {
        key.write(writer, name, `a key of ${path}`);
        item.write(writer, each, `${path}[${name}]`);
      }
    },
  };
}

/**
 * @param {[string, Codec][]} fields
 * @returns {Codec}
 */
function struct(fields) {
  const names = new Set(fields.map(([name]) => name));
  return {
    read(reader) {
      const value = record();
      for (const [name, codec] of fields) value[name] = codec.read(reader);
      return value;
    },
    write(writer, value, path) {
      if (typeof value !== "object" || value === null) throw mismatch(path, "an object", value);
      const stray = Object.keys(value).find((name) => !names.has(name));
      if (stray !== undefined) throw new TypeError(`${path} has no field "${stray}"`);
      for (const [name, codec] of fields) {
        codec.write(writer, Object.hasOwn(value, name) ? value[name] : undefined, `${path}.${name}`);
      }
    },
  };
}
