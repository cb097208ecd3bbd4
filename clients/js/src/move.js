// Where a game has sent a session, and how the client asks for it there.

import { otherGame } from "./address.js";
import { ProtocolError } from "./errors.js";
import { Receipt } from "./receipt.js";

/** @import { Welcome } from "./incoming.js" */
/** @import { Resume } from "./outgoing.js" */

/**
 * @typedef {object} Move
 * @property {string | undefined} game Its name, if it is another.
 * @property {string} room
 * @property {number} session
 * @property {string} url The game's.
 */

const REASON = /^(?:([\w-]+)\/)?([\w-]+) (\d+)$/;

/**
 * Undefined unless the reason of a `moved` leads somewhere from the game at `from`.
 * @param {string} reason
 * @param {string} from
 * @returns {Move | undefined}
 */
export function readMove(reason, from) {
  const [, game, room, digits] = REASON.exec(reason) ?? [];
  const [session, url] = [Number(digits), game ? otherGame(from, game) : from];
  return room && url && Number.isSafeInteger(session) ? { game, room, session, url } : undefined;
}

/**
 * For the hello of the session's first connection.
 * @param {Move} move
 * @returns {Resume}
 */
export function firstResume({ session }) {
  return { session, life: 0, tick: 0, oldest: 1, receipt: new Receipt() };
}

/**
 * @param {Welcome} welcome
 * @param {Move} move
 */
export function checkArrival({ session, resumed }, move) {
  if (session === move.session && resumed) return;
  throw new ProtocolError(`the welcome after a move doesn't resume session ${move.session}`);
}
