/** The codes of a {@link GameError}. A game may use any number from 100 up. */
export const ErrorCode = {
  /** No such entity or session, or it is gone. */
  notFound: 1,
  /** A value doesn't have the declared type, or an entity is of another kind. */
  wrongType: 2,
  /** The type is right and the value isn't allowed. */
  invalid: 3,
  /** A limit is reached; the message names it. */
  quota: 4,
  /** The caller may not do that. */
  denied: 5,
  /** A name that the schema doesn't have. */
  undeclared: 6,
  /** The other room's game trapped or is paused. */
  failed: 7,
  /** A key has another version, a name is taken, or the session is moving already. */
  conflict: 8,
  /** A service, a room or the store can't be reached. */
  unavailable: 9,
  /** A service took too long. It may have done the work. */
  timedOut: 10,
  /** The world is from an older save, so what came of a request isn't known. */
  unknown: 11,
  /** The game's own refusal. */
  game: 100,
} as const;

/**
 * A refusal, by the host or by the game. One that leaves a hook is that hook's error: it goes to a command's
 * sender, turns a joining client away, or is logged. Any other exception is a bug, and undoes the tick.
 */
export class GameError extends Error {
  readonly code: number;

  constructor(message: string, code: number = ErrorCode.game) {
    super(message);
    this.code = code;
  }
}

GameError.prototype.name = "GameError";

/** Puts `place` before the message of a refusal, and passes any other exception on as it is. */
export function within(place: string, error: unknown): unknown {
  if (error instanceof GameError) error.message = `${place}: ${error.message}`;
  return error;
}

/** What `call` returns, or `fallback` if it is refused. */
export function orElse<T, F>(call: () => T, fallback: F): T | F {
  try {
    return call();
  } catch (error) {
    if (error instanceof GameError) return fallback;
    throw error;
  }
}

/** Throws unless `condition` holds. That is a bug: the tick is undone, and the log names the line. */
export function assert(condition: unknown, message = "an assertion failed"): asserts condition {
  if (!condition) throw new Error(message);
}
