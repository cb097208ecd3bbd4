// How the game keeps what it sees.

import { entity, field, GameError, Session, t, type World } from "tickhost";

/** One observation. Its label names the imports and the hooks that it stands for. */
export class Note extends entity() {
  label = field(t.string);
  text = field(t.string);
  numbers = field(t.list(t.f64));
}

/** Notes anything that counts: numbers, truths, ids and sessions. */
export function note(
  world: World,
  label: string,
  text = "",
  ...parts: (number | bigint | boolean | Session)[]
) {
  const numbers = parts.map((part) => (part instanceof Session ? part.id : Number(part)));
  world.create(Note, { label, text, numbers });
}

/** The code of the error that a call throws, or 0. */
export function code(call: () => unknown): number {
  try {
    call();
    return 0;
  } catch (error) {
    if (error instanceof GameError) return error.code;
    throw error;
  }
}
