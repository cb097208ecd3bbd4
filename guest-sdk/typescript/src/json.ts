// JSON as the host reads it.

/** The number with the fewest digits that is the same 32-bit float, as other languages print one. */
export function shortest(value: number): number {
  const exact = Math.fround(value);
  for (let digits = 1; digits < 9 && exact !== 0; digits++) {
    const short = Number(exact.toPrecision(digits));
    if (Math.fround(short) === exact) return short;
  }
  return exact;
}

/** A number to write with a fraction. The host keeps a default as it is written, and 1 differs from 1.0. */
export class Decimal {
  constructor(readonly value: number) {}
}

/** Unlike `JSON.stringify`, it keeps a `bigint`, a negative zero and what isn't finite. */
export function toJson(value: unknown): string {
  if (value instanceof Decimal) return toJson(value.value).replace(/^-?\d+$/, "$&.0");
  if (typeof value === "bigint") return String(value);
  if (typeof value === "string") return JSON.stringify(value.toWellFormed());
  if (typeof value === "number") {
    if (Number.isFinite(value)) return Object.is(value, -0) ? "-0.0" : String(value);
    return value > 0 ? '"inf"' : value < 0 ? '"-inf"' : '"NaN"';
  }
  if (Array.isArray(value)) return `[${value.map(toJson).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${toJson(key)}:${toJson(item)}`).join(",")}}`;
}

/** Options with their keys as the schema spells them. */
export function snakeKeys(options: object): object {
  const snake = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(options).map(([key, value]) => [snake(key), value]));
}
