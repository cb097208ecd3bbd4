// What the two transports have in common, and which of them a client may use.

import { socketUrl, webTransportUrls } from "./address.js";
import { NO_WEBSOCKET, openSocket } from "./socket.js";
import { openWebTransport } from "./webtransport.js";

/** @import { RoomRequest } from "./address.js" */
/** @import { Bytes } from "./outgoing.js" */
/** @import { Lane } from "./schema.js" */
/** @import { SocketConstructor } from "./socket.js" */
/** @import { Timers } from "./timers.js" */
/** @import { WebTransportConstructor } from "./webtransport.js" */

/** @typedef {"webtransport" | "websocket"} Transport */

/**
 * One connection, on either transport.
 * @typedef {object} Link
 * @property {(lane: Lane, message: Bytes) => void} send
 * @property {() => void} welcomed Until this, only the ordered lane is read.
 * @property {(leaves: boolean, hurries: boolean) => void} close Unless it leaves, the server keeps the session.
 *   Unless it hurries, what was sent gets a moment to arrive.
 */

/**
 * None is called before the link is returned. Any may still be called after it has closed.
 * @typedef {object} LinkListener
 * @property {() => void} open
 * @property {(message: Uint8Array) => void} message
 * @property {(code: number, reason: string) => void} close
 */

/** @typedef {{transport: Transport, url: string, open: (listener: LinkListener) => Link}} Route */

/**
 * @typedef {object} TransportOptions
 * @property {"auto" | Transport} [transport]
 * @property {SocketConstructor} [WebSocket]
 * @property {WebTransportConstructor} [WebTransport]
 */

const CHOICES = ["auto", "webtransport", "websocket"];

/**
 * The ways to a room, best first. It throws if there is none.
 * @param {string | URL | undefined} address
 * @param {RoomRequest} request
 * @param {TransportOptions} options
 * @param {Timers} timers
 */
export function routesTo(address, request, options, timers) {
  const { transport = "auto", WebSocket = globalThis.WebSocket, WebTransport = globalThis.WebTransport } = options;
  if (!CHOICES.includes(transport)) throw new TypeError(`transport must be one of ${CHOICES.join(", ")}`);
  const [url, urls] = [socketUrl(address, request), webTransportUrls(address, request)];
  /** @type {Route[]} */
  const routes = [];
  if (transport !== "websocket" && urls && WebTransport) {
    const open = (/** @type {LinkListener} */ listener) => openWebTransport(urls, WebTransport, timers, listener);
    routes.push({ transport: "webtransport", url: urls.session, open });
  }
  if (transport !== "webtransport" && WebSocket) {
    routes.push({ transport: "websocket", url, open: (listener) => openSocket(url, WebSocket, listener) });
  }
  if (routes.length > 0) return routes;
  if (transport !== "webtransport") throw new Error(NO_WEBSOCKET);
  if (!urls) throw new TypeError(`"${address}" is only for a WebSocket: give the game's HTTP url`);
  throw new Error('there is no global WebTransport: leave the transport at "auto", or pass the WebTransport option');
}
