// The engine takes and gives a `u32` as if it were an `s32`. These make up for that in the calls whose numbers
// can reach 2^31. A typed array crosses as it is.

import type { Cells, Filter, Staleness } from "./types";

type Call = (...parameters: unknown[]) => unknown;
export type Mend = (call: Call) => Call;

function gives<T>(convert: (result: T) => T): Mend {
  return (call) =>
    (...parameters) =>
      convert(call(...parameters) as T);
}

function takes<T>(place: number, convert: (parameter: T) => unknown): Mend {
  return (call) =>
    (...parameters) =>
      call(...parameters.with(place, convert(parameters[place] as T)));
}

function unsigned(numbers: number[]): number[] {
  for (let at = 0, count = numbers.length; at < count; at++) if (numbers[at]! < 0) numbers[at]! += 2 ** 32;
  return numbers;
}

export const givesNumber = gives((number: number) => number >>> 0);
export const givesNumbers = gives(unsigned);
export const givesStaleness = gives((stale: Staleness) => ({ ...stale, ranges: unsigned(stale.ranges) }));
export const givesCells = gives((cells: Cells) => {
  if (cells.tag === "u32s") unsigned(cells.val as number[]);
  return cells;
});

export const takesNumber = (place: number) => takes(place, (number: number) => number | 0);
export const takesNumbers = (place: number) => takes(place, (numbers: number[]) => new Uint32Array(numbers));
export const takesFilter = (place: number) =>
  takes(place, (filter: Filter) => ({ ...filter, mask: filter.mask | 0 }));
export const takesCells = (place: number) =>
  takes(place, (cells: Cells) => {
    return cells.tag === "u32s" && Array.isArray(cells.val)
      ? { ...cells, val: new Uint32Array(cells.val) }
      : cells;
  });
