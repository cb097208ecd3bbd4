// Asks a game which rooms it has.

import { roomsUrl } from "./address.js";

/** @import { Pairs } from "./address.js" */

/**
 * Its strings may come from players.
 * @typedef {object} ListedRoom
 * @property {string} name What `connect` takes as `room`.
 * @property {number} players
 * @property {number} seats
 * @property {boolean} locked
 * @property {Record<string, string>} labels
 * @property {Record<string, string>} settings
 */

const MAX_QUOTED_CHARACTERS = 200;

/**
 * The game's rooms that have all of `labels` and aren't private, the fullest first.
 * @param {{url?: string | URL, labels?: Pairs, signal?: AbortSignal}} [options] `url` is as for `connect`.
 * @returns {Promise<ListedRoom[]>}
 */
export async function listRooms({ url, labels, signal } = {}) {
  const address = roomsUrl(url, labels);
  const failure = `couldn't list the rooms at ${address}`;
  let response, body;
  try {
    response = await fetch(address, { signal, cache: "no-store" });
    body = await response.text();
  } catch (error) {
    signal?.throwIfAborted();
    throw new Error(`${failure}: check that a server runs there`, { cause: error });
  }
  if (!response.ok) {
    const quoted = JSON.stringify(body.trim().slice(0, MAX_QUOTED_CHARACTERS));
    throw new Error(`${failure}: the server answered ${response.status} ${quoted}`);
  }
  const rooms = roomsIn(body);
  if (!Array.isArray(rooms)) throw new Error(`${failure}: the answer isn't a list of rooms; check the path`);
  return rooms;
}

/** @param {string} body */
function roomsIn(body) {
  try {
    return JSON.parse(body).rooms;
  } catch {
    return undefined;
  }
}
