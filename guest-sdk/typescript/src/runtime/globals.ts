// Sets up the engine's globals, before any of the game's code can keep a reference to them.

import insecure from "wasi:random/insecure@0.2.12";

import { log } from "../log";
import { scope } from "../world/scope";

// The SDK's own frames would fill the default of 10.
Object.assign(Error, { stackTraceLimit: 50 });

Object.assign(globalThis, { console: { ...log, log: log.info } });

// The engine's generator is seeded before the snapshot, so it would give every room the same numbers. This one
// is the "small fast counting" generator, and takes WASI's seed, which follows from the room's.
let [a, b, c, counter] = [0, 0, 0, 0];
let isSeeded = false;

function next(): number {
  const result = (a + b + counter) | 0;
  counter = (counter + 1) | 0;
  a = b ^ (b >>> 9);
  b = (c + (c << 3)) | 0;
  c = (((c << 21) | (c >>> 11)) + result) | 0;
  return result;
}

function seed(bits: bigint): void {
  [a, b, c, counter] = [0, Number(bits & 0xffff_ffffn) | 0, Number(bits >> 32n) | 0, 1];
  for (let round = 0; round < 12; round++) next();
}

seed(0n);

Math.random = () => {
  if (!isSeeded && scope.hasRoom) {
    isSeeded = true;
    seed(insecure.getInsecureRandomU64());
  }
  return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
};
