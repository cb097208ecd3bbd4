// Finds a WebSocket and the server's address, in a browser or in Node.

/**
 * What the client needs of a WebSocket. The browser's, Node's and the `ws` package's all fit.
 * @typedef {object} Socket
 * @property {string} binaryType
 * @property {(type: any, listener: (event: any) => void) => void} addEventListener
 * @property {(bytes: Uint8Array<ArrayBuffer>) => void} send
 * @property {(code?: number) => void} close
 */

/** @typedef {new (url: string) => Socket} SocketConstructor */

/**
 * @param {string} url
 * @param {SocketConstructor | undefined} Socket
 */
export function openSocket(url, Socket = globalThis.WebSocket) {
  if (!Socket) {
    throw new Error(
      "there is no global WebSocket: use Node 22 or later, run Node 20 with --experimental-websocket, " +
        'or pass a constructor, such as the "ws" package\'s, as the WebSocket option',
    );
  }
  const socket = new Socket(url);
  socket.binaryType = "arraybuffer";
  return socket;
}

/**
 * Makes a WebSocket URL of an HTTP one, or of one relative to the page. With no path it is `/ws`.
 * @param {string | URL} address
 */
export function socketUrl(address = "/ws") {
  const fault = `"${address}" isn't a server's address: give a url such as ws://127.0.0.1:8080/ws`;
  let url;
  try {
    url = new URL(address, globalThis.location?.href);
  } catch (error) {
    throw new TypeError(fault, { cause: error });
  }
  if (!/^(ws|http)s?:$/.test(url.protocol)) throw new TypeError(fault);
  url.protocol = url.protocol.replace("http", "ws");
  url.hash = "";
  if (url.pathname === "/") url.pathname = "/ws";
  return url.href;
}
