// Values as a range of a column.

import type * as raw from "../raw";
import type { Quat } from "../vectors";
import { Reader, written } from "./bytes";
import { type Type, wrongType } from "./type";

/** The most bytes that one call carries, well under the host's `max_call_bytes`. */
export const CALL_BYTES = 1 << 20;

const ARRAYS = {
  f32s: Float32Array,
  f64s: Float64Array,
  u32s: Uint32Array,
  s32s: Int32Array,
  u64s: BigUint64Array,
  s64s: BigInt64Array,
};

/** Cells that are ready to be written. */
export type Packed = raw.Cells & { val: { byteLength: number } };

/** The engine copies a typed array whole, and a plain one number by number. */
export function packNumbers(type: Type<unknown>, numbers: ArrayLike<number | bigint>): Packed {
  const array = ARRAYS[type.cells as keyof typeof ARRAYS] as new (numbers: unknown) => unknown;
  return { tag: type.cells, val: new array(numbers) } as Packed;
}

export function pack<T>(type: Type<T>, values: readonly T[]): Packed {
  if (type.toCell) return packNumbers(type, values.map(type.toCell));
  if (!type.vector) {
    return { tag: "encoded", val: written((out) => values.forEach((value) => type.encode(out, value))) };
  }
  const { of, width } = type.vector;
  const numbers = new Float32Array(values.length * width);
  for (let row = 0, at = 0, rows = values.length; row < rows; row++, at += width) {
    const value = values[row] as Quat;
    if (!(value instanceof of)) throw wrongType(value, `a ${of.name}`);
    numbers[at] = value.x;
    numbers[at + 1] = value.y;
    if (width === 2) continue;
    numbers[at + 2] = value.z;
    if (width === 4) numbers[at + 3] = value.w;
  }
  return { tag: "f32s", val: numbers };
}

export function unpack<T>(type: Type<T>, cells: raw.Cells): T[] {
  const values: T[] = [];
  if (cells.tag === "encoded") {
    for (const input = new Reader(cells.val); !input.isEmpty;) values.push(type.decode(input));
    return values;
  }
  const numbers = cells.val as number[];
  if (!type.vector) {
    const isReady = (type.fromCell as unknown) === Number && cells.tag !== "u64s";
    return isReady ? (numbers as T[]) : numbers.map((cell) => type.fromCell!(cell));
  }
  const { of, width } = type.vector;
  for (let at = 0, row = 0; at < numbers.length; at += width) {
    values[row++] =
      width === 2
        ? new of(numbers[at]!, numbers[at + 1]!)
        : new of(numbers[at]!, numbers[at + 1]!, numbers[at + 2]!, numbers[at + 3]!);
  }
  return values;
}
