// What becomes of an exception that leaves a hook.

import wasiExit from "wasi:cli/exit@0.2.12";
import stderr from "wasi:cli/stderr@0.2.12";

import { GameError } from "../errors";
import { log, show } from "../log";
import { encodeText } from "../text";

/** WASI takes 4,096 bytes in one write, and the host keeps twice as many. */
const WRITE_BYTES = 4096;
const MAX_MESSAGE = 1500;
const MAX_FRAMES = 20;

/** The game's own frames, by its files and lines. */
function framesOf(error: unknown): string {
  const stack = error instanceof Error ? String(error.stack) : "";
  const frames = [...stack.matchAll(/at (.*?) ?\(?\S*user\.js:(\d+):(\d+)/g)].flatMap(
    ([, name, line, column]) => {
      const found = TICKHOST_PLACES[Number(line)];
      const place = (found?.findLast(([start]) => start <= Number(column)) ?? found?.[0])?.[1];
      if (place === undefined) return [];
      return name && name !== "<anonymous>" ? `\n    at ${name} (${place})` : `\n    at ${place}`;
    },
  );
  return frames.slice(0, MAX_FRAMES).join("");
}

/** For a refusal that goes to the operator, who wants its line as a player wouldn't. */
export function withFrames(error: GameError): GameError {
  return new GameError(`${error.message}${framesOf(error)}`, error.code);
}

/** For a hook whose refusal has nowhere else to go. Any other exception is thrown on. */
export function report(hook: string, error: unknown): void {
  if (!(error instanceof GameError)) throw error;
  log.error(`${hook} failed: ${error.message}${framesOf(error)}`);
}

/** Traps, so that the host undoes the tick. The form feed has it log this text in place of the engine's frames. */
export function crash(error: unknown): never {
  const what =
    error instanceof Error ? String(error) : `${show(error)} was thrown; an Error would name its line`;
  const cause = error instanceof Error ? error.cause : undefined;
  const because =
    cause === undefined ? "" : `\ncaused by ${show(cause).slice(0, MAX_MESSAGE)}${framesOf(cause)}`;
  const bytes = encodeText(`${what.slice(0, MAX_MESSAGE)}${framesOf(error)}${because}\f`);
  const stream = stderr.getStderr();
  for (let at = 0; at < bytes.length; at += WRITE_BYTES) {
    stream.blockingWriteAndFlush(bytes.slice(at, at + WRITE_BYTES));
  }
  return wasiExit.exit({ tag: "err" });
}
