// Which host of a fleet the next attempt goes to. "Home" is the address that the application gave.

import { absolute, atHost, otherGame, returnAddress } from "./address.js";

/** @import { RoomRequest } from "./address.js" */
/** @import { Move } from "./move.js" */

/** @typedef {string | undefined} Host The game's URL there, with no query, or undefined for home. */

export class Hosts {
  #given;
  #request;

  /**
   * That of the present attempt or link.
   * @type {Host}
   */
  #current;

  /** What an `elsewhere` added for the present attempt. */
  #query = "";

  /**
   * That of the last welcome.
   * @type {Host}
   */
  #last;

  /**
   * @param {string | URL | undefined} address
   * @param {RoomRequest} request
   */
  constructor(address, request) {
    this.#given = absolute(address);
    this.#request = request;
    /** Without what picks a room. */
    this.home = returnAddress(address, request);
  }

  get isHome() {
    return this.#current === undefined;
  }

  /** Where to make the application's own request. */
  get joinAddress() {
    return this.#address(this.#given);
  }

  /** Where to ask for a room by name. */
  get resumeAddress() {
    return this.#address(this.home);
  }

  /**
   * Turns to the host that an `elsewhere` names, and says whether it could.
   * @param {string} reason
   */
  follow(reason) {
    let url;
    try {
      url = new URL(reason);
    } catch {
      return false;
    }
    // The hello has the player's token and the session's key.
    const isSecure = /^(https|wss):/.test(this.#current ?? this.home);
    if (url.protocol !== "https:" && (isSecure || url.protocol !== "http:")) return false;
    this.#turnTo(url.origin + url.pathname, url.search);
    return true;
  }

  welcomed() {
    this.#last = this.#current;
    this.#query = "";
  }

  /** After an attempt that brought no welcome. The last host may be gone for good, and so may home. */
  failed() {
    this.#turnTo(this.#current === this.#last ? undefined : this.#last);
  }

  /** @param {Move} move As read from `home`. */
  moved({ game, url }) {
    const inGame = (/** @type {Host} */ host) => (host && game ? otherGame(host, game) : host);
    this.home = url;
    this.#last = inGame(this.#last);
    this.#turnTo(inGame(this.#current));
  }

  /** @param {Host} host */
  #turnTo(host, query = "") {
    [this.#current, this.#query] = [host, query];
  }

  /** @param {string} atHome */
  #address(atHome) {
    return this.#current ? atHost(atHome, this.#request, this.#current + this.#query) : atHome;
  }
}
