// The byte encoding that docs/protocol.md gives under "Values".

import { ErrorCode, GameError } from "../errors";

/** Bytes that grow at their end. */
export class Writer {
  length = 0;
  private bytes = new Uint8Array(1024);
  private view = new DataView(this.bytes.buffer);

  /** Adds `count` bytes, and returns where they start. It may replace `bytes` and `view`. */
  private extend(count: number): number {
    const start = this.length;
    if ((this.length = start + count) > this.bytes.length) {
      const larger = new Uint8Array(2 * this.length);
      larger.set(this.bytes);
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    return start;
  }

  byte(value: number): void {
    const start = this.extend(1);
    this.bytes[start] = value;
  }

  /** For a safe integer that isn't negative. */
  varint(value: number): void {
    for (; value >= 0x80; value = Math.floor(value / 0x80)) this.byte((value % 0x80) + 0x80);
    this.byte(value);
  }

  bigVarint(value: bigint): void {
    for (; value >= 0x80n; value >>= 7n) this.byte(Number(value & 0x7fn) + 0x80);
    this.byte(Number(value));
  }

  f32(value: number): void {
    const start = this.extend(4);
    this.view.setFloat32(start, value, true);
  }

  f64(value: number): void {
    const start = this.extend(8);
    this.view.setFloat64(start, value, true);
  }

  /** The bytes, after their count. */
  counted(bytes: Uint8Array): void {
    this.varint(bytes.length);
    this.append(bytes);
  }

  append(bytes: Uint8Array): void {
    const start = this.extend(bytes.length);
    this.bytes.set(bytes, start);
  }

  since(start: number): Uint8Array {
    return this.bytes.slice(start, this.length);
  }
}

const shared = new Writer();

/** What `write` adds to a writer. */
export function written(write: (out: Writer) => void): Uint8Array {
  // A getter in the game's value may itself encode something, which then goes after this one's bytes.
  const start = shared.length;
  try {
    write(shared);
    return shared.since(start);
  } finally {
    shared.length = start;
  }
}

/** The bytes that are still to be decoded. */
export class Reader {
  private at = 0;
  private readonly bytes: Uint8Array;
  private readonly view: DataView;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get isEmpty(): boolean {
    return this.at === this.bytes.length;
  }

  private skip(count: number): number {
    const start = this.at;
    if ((this.at = start + count) > this.bytes.length) throw malformed("is cut short");
    return start;
  }

  byte(): number {
    return this.bytes[this.skip(1)]!;
  }

  /** It is exact below 2^53. */
  varint(): number {
    for (let value = 0, weight = 1; ; weight *= 0x80) {
      const byte = this.byte();
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) return value;
    }
  }

  bigVarint(): bigint {
    for (let value = 0n, shift = 0n; ; shift += 7n) {
      const byte = this.byte();
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  f32(): number {
    return this.view.getFloat32(this.skip(4), true);
  }

  f64(): number {
    return this.view.getFloat64(this.skip(8), true);
  }

  /** A copy of the bytes that `read` takes. */
  taken(read: (input: Reader) => unknown): Uint8Array {
    const start = this.at;
    read(this);
    return this.bytes.slice(start, this.at);
  }

  /** A copy of the bytes that follow their count. */
  counted(): Uint8Array {
    const start = this.skip(this.varint());
    return this.bytes.slice(start, this.at);
  }
}

export function malformed(how: string): GameError {
  return new GameError(`an encoded value ${how}`, ErrorCode.wrongType);
}

export function sameBytes(one: Uint8Array, other: Uint8Array): boolean {
  let at = one.length;
  if (at !== other.length) return false;
  while (at-- > 0) if (one[at] !== other[at]) return false;
  return true;
}
