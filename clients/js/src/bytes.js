// The protocol's primitives. Integers reach 2^53, so they use arithmetic: JavaScript's shifts stop at 32 bits.

import { ProtocolError } from "./errors.js";

// Without `ignoreBOM` the decoder drops a leading U+FEFF, which is part of the string.
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

/** @param {number} mapped */
export function unzigzag(mapped) {
  return mapped % 2 === 0 ? mapped / 2 : -(mapped + 1) / 2;
}

/** Reads from the front of some bytes. Every fault is a `ProtocolError`. */
export class Reader {
  #bytes;
  #view;
  #at = 0;
  #bitBuffer = 0;
  #bitsLeft = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get remaining() {
    return this.#bytes.length - this.#at;
  }

  /** @param {string} what Names the thing that should be over. */
  finish(what) {
    if (this.remaining > 0) throw new ProtocolError(`${what} has ${this.remaining} bytes too many`);
  }

  u8() {
    return this.#view.getUint8(this.#advance(1));
  }

  bool() {
    const byte = this.u8();
    if (byte > 1) throw new ProtocolError(`expected 0 or 1, not ${byte}`);
    return byte === 1;
  }

  u32() {
    return this.#view.getUint32(this.#advance(4), true);
  }

  f32() {
    return this.#view.getFloat32(this.#advance(4), true);
  }

  f64() {
    return this.#view.getFloat64(this.#advance(8), true);
  }

  /** A varint below 2^53. */
  varint() {
    let value = 0;
    for (let scale = 1; scale < 2 ** 53; scale *= 128) {
      const byte = this.#varintByte(scale === 1);
      value += (byte & 127) * scale;
      if (byte < 128 && Number.isSafeInteger(value)) return value;
    }
    throw new ProtocolError("a varint is too large");
  }

  /** A varint below 2^64. */
  bigVarint() {
    let value = 0n;
    for (let shift = 0n; shift < 64n; shift += 7n) {
      const byte = this.#varintByte(shift === 0n);
      value |= BigInt(byte & 127) << shift;
      if (byte < 128 && value < 2n ** 64n) return value;
    }
    throw new ProtocolError("a varint is too large");
  }

  zigzag() {
    return unzigzag(this.varint());
  }

  bigZigzag() {
    const mapped = this.bigVarint();
    return (mapped >> 1n) ^ -(mapped & 1n);
  }

  /** How many things follow. Each takes a byte or more, which bounds what a message can make us allocate. */
  count() {
    const count = this.varint();
    if (count > this.remaining) throw new ProtocolError(`a count of ${count} is beyond the message's end`);
    return count;
  }

  /**
   * A view of the next bytes, not a copy.
   * @param {number} length
   */
  take(length) {
    return this.#bytes.subarray(this.#advance(length), this.#at);
  }

  /** A view of bytes that follow their length. */
  bytes() {
    return this.take(this.varint());
  }

  string() {
    const bytes = this.bytes();
    try {
      return decoder.decode(bytes);
    } catch {
      throw new ProtocolError("a string isn't UTF-8");
    }
  }

  /**
   * A number of `width` bits, lowest first. Call `alignBits` after the last.
   * @param {number} width
   */
  bits(width) {
    let value = 0;
    let scale = 1;
    while (width > 0) {
      if (this.#bitsLeft === 0) {
        this.#bitBuffer = this.u8();
        this.#bitsLeft = 8;
      }
      const taken = Math.min(width, this.#bitsLeft);
      value += (this.#bitBuffer & ((1 << taken) - 1)) * scale;
      scale *= 1 << taken;
      this.#bitBuffer >>= taken;
      this.#bitsLeft -= taken;
      width -= taken;
    }
    return value;
  }

  alignBits() {
    if (this.#bitBuffer !== 0) throw new ProtocolError("the padding after packed bits isn't zero");
    this.#bitsLeft = 0;
  }

  /** @param {boolean} first */
  #varintByte(first) {
    const byte = this.u8();
    if (byte === 0 && !first) throw new ProtocolError("a varint isn't in its shortest form");
    return byte;
  }

  /**
   * Moves past `length` bytes, and returns where they start.
   * @param {number} length
   */
  #advance(length) {
    if (length > this.remaining) throw new ProtocolError("the message is cut short");
    this.#at += length;
    return this.#at - length;
  }
}

/** Appends to a buffer that grows. It checks nothing: `values.js` does. */
export class Writer {
  #bytes = new Uint8Array(64);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  /** What was written since the last call. The next write overwrites it. */
  take() {
    const written = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return written;
  }

  /** @param {number} value */
  u8(value) {
    const at = this.#extend(1);
    this.#bytes[at] = value;
  }

  /** @param {number} value */
  f32(value) {
    const at = this.#extend(4);
    // An engine may store any NaN, and checksums need the protocol's.
    if (Number.isNaN(value)) this.#view.setUint32(at, 0x7fc00000, true);
    else this.#view.setFloat32(at, value, true);
  }

  /** @param {number} value */
  f64(value) {
    const at = this.#extend(8);
    if (Number.isNaN(value)) this.#view.setBigUint64(at, 0x7ff8000000000000n, true);
    else this.#view.setFloat64(at, value, true);
  }

  /** @param {number} value */
  varint(value) {
    for (; value >= 128; value = Math.floor(value / 128)) this.u8((value % 128) | 128);
    this.u8(value);
  }

  /** @param {bigint} value */
  bigVarint(value) {
    for (; value >= 128n; value >>= 7n) this.u8(Number(value & 127n) | 128);
    this.u8(Number(value));
  }

  /** @param {number} value */
  zigzag(value) {
    this.varint(value >= 0 ? 2 * value : -2 * value - 1);
  }

  /** @param {bigint} value */
  bigZigzag(value) {
    this.bigVarint(value >= 0n ? 2n * value : -2n * value - 1n);
  }

  /** @param {Uint8Array} bytes */
  raw(bytes) {
    const at = this.#extend(bytes.length);
    this.#bytes.set(bytes, at);
  }

  /** @param {Uint8Array} bytes */
  bytes(bytes) {
    this.varint(bytes.length);
    this.raw(bytes);
  }

  /** @param {string} text */
  string(text) {
    this.bytes(encoder.encode(text));
  }

  /**
   * Makes room for `length` more bytes, and returns where they start. It may replace the buffer.
   * @param {number} length
   */
  #extend(length) {
    this.#length += length;
    if (this.#length > this.#bytes.length) {
      const larger = new Uint8Array(this.#length * 2);
      larger.set(this.#bytes);
      this.#bytes = larger;
      this.#view = new DataView(larger.buffer);
    }
    return this.#length - length;
  }
}
