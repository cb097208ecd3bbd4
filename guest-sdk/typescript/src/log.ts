import * as raw from "./raw";
import { scope } from "./world/scope";

function replacer(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  return value instanceof Map || value instanceof Set || value instanceof Uint8Array ? [...value] : value;
}

/** A value as the log and error messages show it. */
export function show(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  try {
    const isPlain = Array.isArray(value) || value instanceof Uint8Array;
    return isPlain || value.toString === Object.prototype.toString
      ? JSON.stringify(value, replacer)
      : String(value);
  } catch {
    // It contains itself.
    return Object.prototype.toString.call(value);
  }
}

function writer(level: number): (...parts: unknown[]) => void {
  return (...parts) => {
    if (scope.hasRoom) raw.log.write(level, parts.map(show).join(" ").toWellFormed());
  };
}

/** The server's log, which keeps what a failed tick wrote. `console` goes there too. */
export const log = { error: writer(1), warn: writer(2), info: writer(3), debug: writer(4) };
