// Finds a WebSocket, in a browser or in Node.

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
