// Tenants, games and rooms. The chosen ones are in the address's hash, and the other panels follow them.

import { route } from "./api.js";
import { element, List, make, optionsOf, setTag, setText } from "./dom.js";
import { counted } from "./format.js";
import { Logs } from "./logs.js";
import { poll, Turns } from "./poll.js";
import { RoomPanel } from "./room.js";
import { Versions } from "./versions.js";

/** @import { Api } from "./api.js" */
/** @import { Game, Room, Self } from "./types.js" */

/** @typedef {{tenant: string, game: string, room: string}} Place A part that isn't chosen is empty. */

const POLL_MS = 1500;
const ROOMS_WITHOUT_FILTER = 6;
const MAX_ROOM_ROWS = 200;

export class Directory {
  #api;
  #logs;
  #roomPanel;
  #versions;
  #turns = new Turns();
  /** @type {Place} */
  #place = { tenant: "", game: "", room: "" };
  /** @type {{name: string, suspended?: boolean}[]} */
  #tenants = [];
  /** @type {Game[]} */
  #games = [];
  /** @type {Room[]} */
  #rooms = [];
  #showTenants;
  #showGames;
  #filter = element("room-filter", HTMLInputElement);
  /** @type {List<Room>} */
  #roomList = new List(
    element("rooms", HTMLElement),
    ({ name }) => name,
    ({ name }) => this.#roomRow(name),
  );

  /**
   * @param {Api} api
   * @param {Self} self
   */
  constructor(api, self) {
    this.#api = api;
    this.#logs = new Logs(api);
    this.#roomPanel = new RoomPanel(api, self);
    this.#versions = new Versions(api, self);

    const [tenants, games] = [element("tenant", HTMLSelectElement), element("game", HTMLSelectElement)];
    this.#showTenants = optionsOf(tenants);
    this.#showGames = optionsOf(games);
    tenants.addEventListener("change", () => this.#go({ tenant: tenants.value, game: "", room: "" }));
    games.addEventListener("change", () => this.#go({ ...this.#place, game: games.value, room: "" }));
    this.#filter.addEventListener("input", () => this.#show());
    addEventListener("hashchange", () => this.#go(placeInHash()));
    this.#go(placeInHash());
  }

  /** @param {Place} place */
  #go(place) {
    this.#settle(place);
    const signal = this.#turns.next();
    const failed = (/** @type {Error} */ error) => setText("directory-error", error.message);
    poll({ signal, everyMs: POLL_MS, ask: () => this.#refresh(signal), failed });
  }

  /** @param {AbortSignal} signal */
  async #refresh(signal) {
    /** @type {{tenants: {name: string}[]}} */
    const { tenants } = await this.#api.get("/tenants", signal);
    this.#tenants = tenants;
    const tenant = choose(tenants, this.#place.tenant);
    if (tenant !== this.#place.tenant) this.#settle({ tenant, game: "", room: "" });

    /** @type {{games: Game[]}} */
    const { games } = tenant ? await this.#api.get(route`/tenants/${tenant}/games`, signal) : { games: [] };
    this.#games = games;
    const game = choose(games, this.#place.game);
    if (game !== this.#place.game) this.#settle({ tenant, game, room: "" });

    /** @type {{rooms: Room[]}} */
    const { rooms } = game ? await this.#api.get(`${gamePath(this.#place)}/rooms`, signal) : { rooms: [] };
    this.#rooms = rooms;
    this.#settle({ tenant, game, room: choose(rooms, this.#place.room) || busiest(rooms) });
    setText("directory-error", "");
  }

  /** @param {Place} place */
  #settle(place) {
    if (place.tenant !== this.#place.tenant) this.#games = [];
    if (gamePath(place) !== gamePath(this.#place)) {
      this.#rooms = [];
      this.#filter.value = "";
      this.#logs.follow(place.tenant, place.game);
    }
    this.#place = place;
    const hash = String(new URLSearchParams(Object.entries(place).filter(([, name]) => name)));
    if (hash !== location.hash.slice(1))
      history.replaceState(null, "", hash ? `#${hash}` : location.pathname);
    document.title = [place.room, place.game, "tickhost console"].filter(Boolean).join(" · ");
    this.#show();
  }

  #show() {
    const [{ tenant, game, room }, rooms, path] = [this.#place, this.#rooms, gamePath(this.#place)];
    this.#showTenants(choices(this.#tenants, tenant), tenant);
    this.#showGames(choices(this.#games, game), game);

    this.#filter.hidden = rooms.length <= ROOMS_WITHOUT_FILTER && !this.#filter.value;
    const found = rooms.filter(({ name }) => name.toLowerCase().includes(this.#filter.value.toLowerCase()));
    const listed = found.slice(0, MAX_ROOM_ROWS);
    this.#roomList.show(listed);
    setText(
      "room-count",
      listed.length < rooms.length ? `${listed.length} of ${rooms.length}` : `${rooms.length || ""}`,
    );

    this.#versions.show(
      path,
      this.#games.find(({ name }) => name === game),
      rooms,
    );
    this.#logs.offerRooms([room, ...listed.map(({ name }) => name)]);
    const chosen = rooms.find(({ name }) => name === room);
    if (chosen) this.#roomPanel.open(path + route`/rooms/${room}`, chosen);
    else this.#roomPanel.close(this.#nextStep());
  }

  #nextStep() {
    if (!this.#place.tenant)
      return this.#tenants.length > 0 ? "Choose a tenant." : "There are no tenants yet.";
    if (!this.#place.game) return this.#games.length > 0 ? "Choose a game." : "This tenant has no games yet.";
    return "This game has no rooms yet. One opens when a player joins.";
  }

  /** @param {string} name */
  #roomRow(name) {
    const [title, tag, details] = [make("span", "clip"), make("span", "tag"), make("small", "clip")];
    const button = make("button", "row", title, tag, details);
    button.addEventListener("click", () => this.#go({ ...this.#place, room: name }));
    setText(title, name);
    /** @param {Room} room */
    const update = ({ state, players, version, host }) => {
      button.ariaCurrent = String(name === this.#place.room);
      setTag(tag, state);
      setText(details, [counted(players, "player"), `v${version}`, host].filter(Boolean).join(" · "));
    };
    return { node: make("li", "", button), update };
  }
}

/** @returns {Place} */
function placeInHash() {
  const hash = new URLSearchParams(location.hash.slice(1));
  return { tenant: hash.get("tenant") ?? "", game: hash.get("game") ?? "", room: hash.get("room") ?? "" };
}

/** @param {Place} place */
function gamePath({ tenant, game }) {
  return route`/tenants/${tenant}/games/${game}`;
}

/**
 * The wanted name if it is there. Otherwise the only one, or none.
 * @param {{name: string}[]} items
 * @param {string} wanted
 */
function choose(items, wanted) {
  const only = items.length === 1 ? items[0] : undefined;
  return (items.find(({ name }) => name === wanted) ?? only)?.name ?? "";
}

/**
 * The name of the room with the most players, or else of one that is loaded.
 * @param {Room[]} rooms
 */
function busiest(rooms) {
  const rank = (/** @type {Room} */ { state, players }) => (state === "unloaded" ? -1 : players);
  return rooms.toSorted((a, b) => rank(b) - rank(a))[0]?.name ?? "";
}

/**
 * @param {{name: string, suspended?: boolean}[]} items
 * @param {string} chosen
 */
function choices(items, chosen) {
  const named = items.map(({ name, suspended }) => ({
    value: name,
    label: suspended ? `${name} (suspended)` : name,
  }));
  return chosen ? named : [{ value: "", label: items.length > 0 ? "choose…" : "none" }, ...named];
}
