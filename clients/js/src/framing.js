// Messages on a stream of bytes, each after its length.

import { ProtocolError } from "./errors.js";

export const MAX_MESSAGE_BYTES = 64 << 20;

const LENGTH_BYTES = 4;

/** @param {Uint8Array} message */
export function frame(message) {
  const framed = join([new Uint8Array(LENGTH_BYTES), message]);
  new DataView(framed.buffer).setUint32(0, message.length, true);
  return framed;
}

/** @param {Uint8Array[]} chunks */
export function join(chunks) {
  const whole = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}

/** Takes chunks that are cut anywhere, and gives whole messages. */
export class Deframer {
  #deliver;
  #length = new Uint8Array(LENGTH_BYTES);

  /** The length or the message that is being filled. */
  #part = this.#length;
  #filled = 0;

  /** @param {(message: Uint8Array) => void} deliver */
  constructor(deliver) {
    this.#deliver = deliver;
  }

  /** @param {Uint8Array} chunk */
  push(chunk) {
    for (;;) {
      const part = this.#part;
      const taken = chunk.subarray(0, part.length - this.#filled);
      part.set(taken, this.#filled);
      this.#filled += taken.length;
      if (this.#filled < part.length) return;
      chunk = chunk.subarray(taken.length);
      this.#filled = 0;
      this.#part = part === this.#length ? this.#allocate() : this.#length;
      if (part !== this.#length) this.#deliver(part);
    }
  }

  #allocate() {
    const length = new DataView(this.#length.buffer).getUint32(0, true);
    if (length > MAX_MESSAGE_BYTES) {
      throw new ProtocolError(`a message has ${length} bytes, and the limit is ${MAX_MESSAGE_BYTES}`);
    }
    return new Uint8Array(length);
  }
}
