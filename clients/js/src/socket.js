// A link over a WebSocket, in a browser or in Node. All three lanes share it.

import { CloseCode, describeFault } from "./errors.js";

/** @import { Link, LinkListener } from "./link.js" */

/**
 * What the client needs of a WebSocket. The browser's, Node's and the `ws` package's all fit.
 * @typedef {object} Socket
 * @property {string} binaryType
 * @property {(type: any, listener: (event: any) => void) => void} addEventListener
 * @property {(bytes: Uint8Array<ArrayBuffer>) => void} send
 * @property {(code?: number) => void} close
 */

/** @typedef {new (url: string) => Socket} SocketConstructor */

export const NO_WEBSOCKET =
  "there is no global WebSocket: use Node 22 or later, run Node 20 with --experimental-websocket, " +
  'or pass a constructor, such as the "ws" package\'s, as the WebSocket option';

const NORMAL_CLOSURE = 1000;
const STATUS_BASE = 4000;

/**
 * @param {string} url
 * @param {SocketConstructor} Socket
 * @param {LinkListener} listener
 * @returns {Link}
 */
export function openSocket(url, Socket, listener) {
  let loss = `couldn't connect to ${url}`;
  /** @type {Socket} */
  let socket;
  try {
    socket = new Socket(url);
  } catch (error) {
    // After a fallback or in a reconnect there is no caller to throw to.
    queueMicrotask(() => listener.close(CloseCode.LOST, `${loss}: ${error}`));
    return { send() {}, welcomed() {}, close() {} };
  }
  socket.binaryType = "arraybuffer";
  socket.addEventListener("open", () => {
    loss = "the connection broke";
    listener.open();
  });
  socket.addEventListener("message", ({ data }) => {
    if (typeof data === "string") listener.close(CloseCode.MALFORMED, describeFault("a message is text"));
    else listener.message(new Uint8Array(data));
  });
  // Node's WebSocket doesn't always follow an error with a close.
  socket.addEventListener("error", () => listener.close(CloseCode.LOST, loss));
  socket.addEventListener("close", ({ code, reason }) => {
    listener.close(code > STATUS_BASE ? code - STATUS_BASE : CloseCode.LOST, reason || loss);
  });
  return {
    send: (_, message) => socket.send(message),
    welcomed() {},
    close: (leaves) => socket.close(leaves ? NORMAL_CLOSURE : STATUS_BASE + CloseCode.LOST),
  };
}
