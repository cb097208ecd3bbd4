// What can go wrong, and the names of the protocol's codes.

const CLOSE_NAMES = [
  "left", "lost", "timed-out", "refused", "kicked", "shutdown", "malformed", "too-large", "flooding",
  "too-slow", "full", "game-failed", "version", "not-found", "denied", "replaced", "ended", "quota",
  "gone", "restarting", "moved", "elsewhere",
];

/** The close codes that the client gives or tells apart. */
export const CloseCode = Object.freeze({
  LEFT: 1, LOST: 2, TIMED_OUT: 3, MALFORMED: 7, TOO_SLOW: 10, RESTARTING: 20, MOVED: 21, ELSEWHERE: 22,
});

/** The error codes that the client gives by itself. */
export const ErrorCode = Object.freeze({ FAILED: 7 });

/**
 * Why a session ended.
 * @typedef {object} Close
 * @property {number} code A close code from `docs/protocol.md`.
 * @property {string} name The code's name, such as "shutdown".
 * @property {string} reason For people. It may hold text from the game or from players.
 */

/**
 * @param {number} code
 * @param {string} reason
 * @returns {Close}
 */
export function describeClose(code, reason) {
  return { code, name: CLOSE_NAMES[code - 1] ?? `code ${code}`, reason };
}

/**
 * Whether a session that can be resumed outlasts a close.
 * @param {number} code
 */
export function isPassing(code) {
  const { LOST, TIMED_OUT, TOO_SLOW, RESTARTING, ELSEWHERE } = CloseCode;
  return [LOST, TIMED_OUT, TOO_SLOW, RESTARTING, ELSEWHERE].some((it) => it === code);
}

/**
 * The reason for closing on a `ProtocolError`.
 * @param {string} fault
 */
export function describeFault(fault) {
  return `the server broke the protocol: ${fault}`;
}

/**
 * @param {string} what
 * @param {string} name
 * @param {string[]} names
 */
export function undeclared(what, name, names) {
  return new TypeError(`the game has no ${what} "${name}"; it has ${names.join(", ") || "none"}`);
}

/** The server sent something that breaks the protocol. */
export class ProtocolError extends Error {
  /** @override */
  name = "ProtocolError";
}

/** The session ended before what was awaited could happen. */
export class ClosedError extends Error {
  /** @override */
  name = "ClosedError";

  /** @param {Close} close */
  constructor(close) {
    super(`the connection closed (${close.name}): ${close.reason}`);
    this.close = close;
  }
}

/** The server or the game refused a command. */
export class CommandError extends Error {
  /** @override */
  name = "CommandError";

  /**
   * @param {string | undefined} command
   * @param {number} code
   * @param {string} message
   */
  constructor(command, code, message) {
    super(message);
    /** The command's name, unless it was unreliable, or sent too long ago to remember. */
    this.command = command;
    /** An error code from `wit/types.wit`. From 100 up it is the game's own. */
    this.code = code;
  }
}
