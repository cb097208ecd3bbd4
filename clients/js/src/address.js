// Makes the URLs of a game's endpoints and its list of rooms, in a browser or in Node.

/** @typedef {Record<string, string | number | boolean>} Pairs */

/**
 * Which room to join. `docs/rooms.md` has the rules, and the server applies them.
 * @typedef {object} RoomRequest
 * @property {string} [room] Its name. With none, the server chooses.
 * @property {"never" | "if-needed" | "always"} [create] By default "never" with a name, else "if-needed".
 * @property {Pairs} [labels] Only a room with these labels matches.
 * @property {Pairs} [settings] Only a room created with these matches, and a new one gets them.
 * @property {number} [seats] Likewise.
 * @property {boolean} [private] Whether only its name leads to a new room.
 */

/** @typedef {[key: string, value: string]} Parameter */

const CREATE = ["never", "if-needed", "always"];

/** The keys of a query that pick a room. */
const ROOM_KEY = /^(create|seats|private|(label|set)\.[^=]*)(=|$)/;

/** `URL` would take such a host for a scheme. */
const BARE_HOST = /^(\[[^\]]+\]|[^/?#:]+):\d+([/?#]|$)/;

/**
 * @param {string | URL | undefined} address
 * @param {RoomRequest} [request]
 */
export function socketUrl(address, request = {}) {
  const url = endpoint(address);
  if (request.room !== undefined) url.pathname = asFolder(url.pathname) + roomSegment(request.room);
  return withQuery(url, roomQuery(request));
}

/**
 * Where to ask about WebTransport, and where to open it. An address of the WebSocket itself leads to neither.
 * @param {string | URL | undefined} address
 * @param {RoomRequest} [request]
 */
export function webTransportUrls(address, request = {}) {
  const about = parse(address);
  if (!isHttp(about.href)) return undefined;
  about.pathname = `${asFolder(about.pathname)}wt`;
  about.hash = "";
  const session = new URL(about);
  // A new scheme would bring its own default port.
  const port = about.port || (about.protocol === "http:" ? "80" : "");
  Object.assign(session, { protocol: "https:", port });
  if (request.room !== undefined) session.pathname += `/${roomSegment(request.room)}`;
  return { about: about.href, session: withQuery(session, roomQuery(request)) };
}

/**
 * An address to keep for later, since a page may change its location meanwhile.
 * @param {string | URL | undefined} address
 */
export function absolute(address) {
  return parse(address).href;
}

/**
 * The absolute address without what picks a room, for a return to one by name.
 * @param {string | URL | undefined} address
 * @param {RoomRequest} request
 */
export function returnAddress(address, request) {
  const url = parse(address);
  url.pathname = url.pathname.slice(0, url.pathname.length - roomInPath(url, request).length);
  url.search = url.search.slice(1).split("&").filter((pair) => !ROOM_KEY.test(pair)).join("&");
  return url.href;
}

/**
 * What an absolute address asks for, at another host.
 * @param {string} address
 * @param {RoomRequest} request
 * @param {string} host The game's HTTP url there. Its query wins over the address's.
 */
export function atHost(address, request, host) {
  const from = new URL(address);
  const url = isHttp(address) ? new URL(host) : endpoint(host);
  const added = [...url.searchParams];
  url.pathname += roomInPath(from, request);
  url.search = from.search;
  return withQuery(url, added);
}

/**
 * A `returnAddress` with another game's name, or undefined if it has no place for one.
 * @param {string} address
 * @param {string} game
 */
export function otherGame(address, game) {
  const url = new URL(address);
  const name = isHttp(url.href) ? /[^/]+(?=\/?$)/ : /[^/]+(?=\/ws\/?$)/;
  if (!name.test(url.pathname)) return undefined;
  url.pathname = url.pathname.replace(name, game);
  return url.href;
}

/**
 * @param {string | URL | undefined} address
 * @param {Pairs} [labels]
 */
export function roomsUrl(address, labels) {
  const url = endpoint(address);
  const base = /^(.*\/)ws(\/[^/]*)?$/.exec(url.pathname)?.[1];
  if (!base) throw new TypeError(`"${address}" doesn't tell where the rooms are listed: give the game's HTTP url`);
  url.protocol = url.protocol.replace("ws", "http");
  url.pathname = `${base}rooms`;
  return withQuery(url, prefixed("label", labels, "labels"));
}

/**
 * The URL of the game that served this client, or else the page's folder. It has none of the page's query,
 * which may hold secrets.
 * @param {string} module The URL of one of the client's files.
 * @param {string | undefined} page
 */
export function defaultBase(module, page) {
  if (isHttp(module) && new URL(".", module).pathname.endsWith("/tickhost/")) return new URL("..", module).href;
  return folderOf(page);
}

/** @param {string | URL | undefined} address */
function endpoint(address) {
  const url = parse(address);
  if (isHttp(url.href) || url.pathname === "/") url.pathname = `${asFolder(url.pathname)}ws`;
  url.protocol = url.protocol.replace("http", "ws");
  url.hash = "";
  return url;
}

/** @param {string | URL | undefined} address */
function parse(address) {
  const page = globalThis.location?.href;
  const advice = "give a url such as http://127.0.0.1:8080";
  let text = address?.toString() ?? defaultBase(import.meta.url, page);
  if (text === undefined) throw new TypeError(`there is no page to find the game from: ${advice}`);
  // A secure page may open only secure connections.
  if (BARE_HOST.test(text)) text = `${page?.startsWith("https:") ? "https" : "http"}://${text}`;
  const fault = `"${address}" isn't a game's address: ${advice}`;
  let url;
  try {
    url = new URL(text, folderOf(page));
  } catch (error) {
    throw new TypeError(fault, { cause: error });
  }
  if (!/^(ws|http)s?:$/.test(url.protocol)) throw new TypeError(fault);
  return url;
}

/**
 * The last segment of a WebSocket's address, with its slash, if that names a room.
 * @param {URL} url
 * @param {RoomRequest} request
 */
function roomInPath(url, request) {
  if (isHttp(url.href) || request.room !== undefined) return "";
  return /\/ws(\/(?!ws$)[^/]+)$/.exec(url.pathname)?.[1] ?? "";
}

/** @param {string} room */
function roomSegment(room) {
  // These would lead to another path, however they were encoded. The server judges all other names.
  if (typeof room !== "string" || ["", ".", ".."].includes(room)) {
    throw new TypeError(`${JSON.stringify(room)} isn't a room's name`);
  }
  return encodeURIComponent(room);
}

/** @param {RoomRequest} request */
function roomQuery({ create, labels, settings, seats, private: isPrivate }) {
  /** @type {Parameter[]} */
  const query = [];
  if (create !== undefined) {
    if (!CREATE.includes(create)) throw new TypeError(`create must be one of ${CREATE.join(", ")}`);
    query.push(["create", create]);
  }
  query.push(...prefixed("label", labels, "labels"), ...prefixed("set", settings, "settings"));
  if (seats !== undefined) {
    if (!Number.isSafeInteger(seats) || seats < 1) throw new TypeError("seats must be a whole number from 1 up");
    query.push(["seats", String(seats)]);
  }
  if (isPrivate) query.push(["private", "true"]);
  return query;
}

/**
 * @param {string} prefix
 * @param {Pairs | undefined} pairs
 * @param {string} option
 * @returns {Parameter[]}
 */
function prefixed(prefix, pairs = {}, option) {
  // A `Map` would pass for an empty object, and so match every room.
  if (typeof pairs !== "object" || pairs === null || Symbol.iterator in pairs) {
    throw new TypeError(`${option} must be a plain object`);
  }
  return Object.entries(pairs).map(([key, value]) => {
    if (!["string", "number", "boolean"].includes(typeof value)) {
      throw new TypeError(`${option}.${key} must be a string, a number or a boolean`);
    }
    return [`${prefix}.${key}`, String(value)];
  });
}

/**
 * Keeps the URL's own query as it is spelled, except for the keys that `query` has too.
 * @param {URL} url
 * @param {Parameter[]} query
 */
function withQuery(url, query) {
  const isReplaced = (/** @type {string} */ pair) => query.some(([key]) => new URLSearchParams(pair).has(key));
  const kept = url.search.slice(1).split("&").filter((pair) => pair && !isReplaced(pair));
  url.search = [...kept, ...query.map((pair) => pair.map(encodeURIComponent).join("="))].join("&");
  return url.href;
}

/** @param {string | undefined} page */
function folderOf(page) {
  return page && isHttp(page) ? new URL(".", page).href : undefined;
}

/** @param {string} path */
function asFolder(path) {
  return path.endsWith("/") ? path : `${path}/`;
}

/** @param {string} url */
function isHttp(url) {
  return /^https?:/.test(url);
}
