// Which numbered things have arrived.

/** @import { Writer } from "./bytes.js" */

const SPAN = 256;

/** The highest number so far, and which of the 256 below it are missing. */
export class Window {
  /** Bit `i` is for the number that is `i + 1` lower. */
  #missing = 0n;

  /** @param {number} highest It starts with every number up to this one. */
  constructor(highest = 0) {
    this.highest = highest;
  }

  /**
   * Undefined if the number is too far back to tell.
   * @param {number} number
   */
  has(number) {
    const back = this.highest - number;
    if (back <= 0) return back === 0;
    return back > SPAN ? undefined : ((this.#missing >> BigInt(back - 1)) & 1n) === 0n;
  }

  /** @param {number} number */
  insert(number) {
    const back = this.highest - number;
    if (back < 0) {
      // A shift of more than the span leaves the same as one of just over it.
      const shift = BigInt(Math.min(-back, SPAN + 1));
      this.#missing = BigInt.asUintN(SPAN, (this.#missing << shift) | ((1n << (shift - 1n)) - 1n));
      this.highest = number;
    } else if (back > 0 && back <= SPAN) {
      this.#missing &= ~(1n << BigInt(back - 1));
    }
  }

  /** @param {Writer} writer */
  write(writer) {
    const bytes = [];
    for (let rest = this.#missing; rest > 0n; rest >>= 8n) bytes.push(Number(rest & 255n));
    writer.varint(this.highest);
    writer.bytes(Uint8Array.from(bytes));
  }
}

/** What a client has of all that the server sent it. */
export class Receipt {
  datagrams = new Window();

  /**
   * @param {number} frameTick Frames come in order, so this stands for all up to it.
   * @param {number} batches
   */
  constructor(frameTick = 0, batches = 0) {
    this.frameTick = frameTick;
    this.batches = new Window(batches);
  }

  /** @param {Writer} writer */
  write(writer) {
    writer.varint(this.frameTick);
    this.batches.write(writer);
    this.datagrams.write(writer);
  }
}
