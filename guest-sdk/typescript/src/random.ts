import { Vec2 } from "./vectors";

const { fround } = Math;
const ALL_BITS = 0xffff_ffff_ffff_ffffn;
const TAU = fround(2 * Math.PI);

/** A SplitMix64 generator, which gives the same numbers in every language's SDK. Not for secrets. */
export class Random {
  protected state: bigint;

  /** A generator of your own, such as for a level that must come out the same each time. */
  constructor(seed: number | bigint) {
    this.state = BigInt(seed) & ALL_BITS;
  }

  u64(): bigint {
    let bits = (this.state = (this.state + 0x9e37_79b9_7f4a_7c15n) & ALL_BITS);
    bits = ((bits ^ (bits >> 30n)) * 0xbf58_476d_1ce4_e5b9n) & ALL_BITS;
    bits = ((bits ^ (bits >> 27n)) * 0x94d0_49bb_1331_11ebn) & ALL_BITS;
    return bits ^ (bits >> 31n);
  }

  /** From 0 up to but not including 1, with 24 bits. */
  f32(): number {
    return Number(this.u64() >> 40n) / 2 ** 24;
  }

  /** From 0 up to but not including 1, with 53 bits. */
  f64(): number {
    return Number(this.u64() >> 11n) / 2 ** 53;
  }

  /** A 32-bit float between the two. Rounding can give `end`. */
  range(start: number, end: number): number {
    start = fround(start);
    return fround(start + fround(this.f32() * fround(fround(end) - start)));
  }

  /** An integer from 0 up to but not including `count`, or 0 if that is 0. */
  below(count: number): number {
    return Number(((this.u64() >> 32n) * BigInt(count)) >> 32n);
  }

  /** True with the given probability. */
  chance(probability: number): boolean {
    return Number(this.u64() >> 32n) < Math.floor(fround(probability) * 2 ** 32);
  }

  /** A vector of length 1. */
  direction(): Vec2 {
    return Vec2.fromAngle(fround(this.f32() * TAU));
  }

  /** One of the items, or undefined if there are none. */
  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }
}
