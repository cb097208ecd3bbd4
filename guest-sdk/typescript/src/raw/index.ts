// Every call of the WIT, by its name in camel case. A `u64` is a `bigint`, and an error is thrown as a
// `GameError`. In an entity's `tick`, put those that touch entities inside `world.withRaw`.

// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- A game's tsconfig doesn't list it.
/// <reference path="./modules.d.ts" />

import clockCalls from "tickhost:game/clock@0.1.0";
import collisionCalls from "tickhost:game/collision@0.1.0";
import columnsCalls from "tickhost:game/columns@0.1.0";
import entitiesCalls from "tickhost:game/entities@0.1.0";
import eventsCalls from "tickhost:game/events@0.1.0";
import interestCalls from "tickhost:game/interest@0.1.0";
import lifecycleCalls from "tickhost:game/lifecycle@0.1.0";
import logCalls from "tickhost:game/log@0.1.0";
import mapsCalls from "tickhost:game/maps@0.1.0";
import namesCalls from "tickhost:game/names@0.1.0";
import pathsCalls from "tickhost:game/paths@0.1.0";
import postCalls from "tickhost:game/post@0.1.0";
import randomCalls from "tickhost:game/random@0.1.0";
import requestsCalls from "tickhost:game/requests@0.1.0";
import rewindCalls from "tickhost:game/rewind@0.1.0";
import roomCalls from "tickhost:game/room@0.1.0";
import servicesCalls from "tickhost:game/services@0.1.0";
import sessionsCalls from "tickhost:game/sessions@0.1.0";
import settingsCalls from "tickhost:game/settings@0.1.0";
import signalsCalls from "tickhost:game/signals@0.1.0";
import storeCalls from "tickhost:game/store@0.1.0";
import timersCalls from "tickhost:game/timers@0.1.0";
import worldDataCalls from "tickhost:game/world-data@0.1.0";

import { GameError } from "../errors";
import { scope } from "../world/scope";
import type * as wit from "./types";
import type { Value, Xy, Xyz } from "./types";
import * as u32 from "./unsigned";

export type * from "./types";

type Then = wit.FollowUp | undefined;

/** The engine throws the WIT's error as the `payload` of a plain `Error`. */
function throwing<Calls>(calls: object, mends: Record<string, u32.Mend> = {}): Calls {
  const wrap = (call: (...parameters: unknown[]) => unknown) =>
    function (...parameters: unknown[]) {
      if (!scope.hasRoom)
        throw new Error("a file's top level runs at build time, with no room: call this in a hook");
      try {
        return Reflect.apply(call, undefined, parameters) ?? undefined;
      } catch (error) {
        const { payload } = error as { payload?: { code: number; message: string } };
        throw payload === undefined ? error : new GameError(payload.message, payload.code);
      }
    };
  return Object.fromEntries(
    Object.entries(calls).map(([name, call]) => [name, wrap(mends[name]?.(call) ?? call)]),
  ) as Calls;
}

export const names = throwing<{
  kind(name: string): number;
  field(kind: number, name: string): number;
  command(name: string): number;
  event(name: string): number;
  data(name: string): number;
  timer(name: string): number;
  signal(name: string): number;
  request(name: string): number;
  letter(name: string): number;
  layer(name: string): number;
}>(namesCalls, { layer: u32.givesNumber });

export const entities = throwing<{
  create(kind: number, owner: bigint, fields: [number, Value][]): bigint;
  createWithId(id: bigint, kind: number, owner: bigint, fields: [number, Value][]): void;
  createMany(kind: number, owner: bigint, count: number, rows: Uint8Array): bigint;
  reserveId(): bigint;
  raiseIdCounter(next: bigint): void;
  get(id: bigint, field: number): Value;
  set(id: bigint, field: number, value: Value): void;
  getAll(id: bigint, kind: number): Uint8Array;
  setAll(id: bigint, kind: number, row: Uint8Array): void;
  teleport(id: bigint, position: Value): void;
  delete(id: bigint): void;
  deleteMany(ids: bigint[]): number;
  kindOf(id: bigint): number | undefined;
  owner(id: bigint): bigint;
  setOwner(id: bigint, owner: bigint): void;
  ofKind(kind: number): bigint[];
  count(kind: number): number;
  ownedBy(session: bigint): bigint[];
}>(entitiesCalls);

export const columns = throwing<{
  rows(kind: number): number;
  ids(kind: number, start: number, count: number): bigint[];
  read(kind: number, field: number, start: number, count: number): wit.Cells;
  write(kind: number, field: number, start: number, cells: wit.Cells): bigint;
  stale(kind: number, since: bigint): wit.Staleness;
}>(columnsCalls, { read: u32.givesCells, write: u32.takesCells(3), stale: u32.givesStaleness });

export const sessions = throwing<{
  all(): bigint[];
  name(session: bigint): string;
  token(session: bigint): string;
  parameter(session: bigint, key: string): string | undefined;
  user(session: bigint): string | undefined;
  claims(session: bigint): string | undefined;
  claim(session: bigint, key: string): string | undefined;
  isAway(session: bigint): boolean;
  setBudget(session: bigint, bytesPerTick: number): void;
  admit(session: bigint): void;
  kick(session: bigint, reason: string): void;
}>(sessionsCalls);

export const interest = throwing<{
  watchEntity(session: bigint, anchor: bigint, radius: number, margin: number): void;
  watchPoint(session: bigint, point: Xyz, radius: number, margin: number): void;
  watchEverything(session: bigint): void;
  unwatch(session: bigint): void;
  setGroup(id: bigint, group: number): void;
  group(id: bigint): number;
  setSessionGroups(session: bigint, groups: readonly number[]): void;
  sessionGroups(session: bigint): number[];
  viewers(id: bigint): bigint[];
}>(interestCalls, {
  setGroup: u32.takesNumber(1),
  group: u32.givesNumber,
  setSessionGroups: u32.takesNumbers(1),
  sessionGroups: u32.givesNumbers,
});

export const collision = throwing<{
  setCollider(id: bigint, number: number, json: string): void;
  removeCollider(id: bigint, number: number): boolean;
  setBody(id: bigint, json: string): void;
  velocity(id: bigint): Xyz;
  setVelocity(id: bigint, velocity: Xyz): void;
  spin(id: bigint): Xyz;
  setSpin(id: bigint, spin: Xyz): void;
  applyImpulse(id: bigint, impulse: Xyz, point: Xyz | undefined): void;
  overlaps(outline: wit.Outline, filter: wit.Filter): wit.Hit[];
  cast(outline: wit.Outline, to: Xyz, filter: wit.Filter, all: boolean): wit.Hit[];
  slide(outline: wit.Outline, travel: Xyz, walk: wit.Walk, filter: wit.Filter): wit.Slid;
}>(collisionCalls, { overlaps: u32.takesFilter(1), cast: u32.takesFilter(2), slide: u32.takesFilter(3) });

export const rewind = throwing<{
  seenTick(session: bigint): number;
  position(session: bigint, id: bigint): Xyz;
  overlaps(session: bigint, outline: wit.Outline, filter: wit.Filter): wit.Hit[];
  cast(session: bigint, outline: wit.Outline, to: Xyz, filter: wit.Filter, all: boolean): wit.Hit[];
}>(rewindCalls, { overlaps: u32.takesFilter(2), cast: u32.takesFilter(3) });

export const maps = throwing<{
  all(): string[];
  info(file: string): wit.MapInfo;
  layers(file: string, level: number): wit.Layer[];
  tiles(file: string, level: number, layer: number, start: number, count: number): wit.Cell[];
  values(file: string, level: number, layer: number, start: number, count: number): wit.Cell[];
  objects(file: string, level: number, layer: number, start: number, count: number): wit.MapObject[];
  tile(file: string, number: number): wit.TileInfo;
  build(plan: string): bigint;
  clear(): void;
}>(mapsCalls);

export const paths = throwing<{
  find(start: Xy, goal: Xy, search: wit.Search): wit.Path;
  isOpen(point: Xy): boolean;
  isClear(start: Xy, end: Xy, radius: number): boolean;
  setCells(centre: Xy, size: Xy, open: boolean | undefined, entity: bigint): void;
  version(): bigint;
}>(pathsCalls);

export const events = throwing<{
  send(session: bigint, event: number, payload: Value): void;
  broadcast(event: number, payload: Value): void;
  sendToViewers(id: bigint, event: number, payload: Value): void;
  sendRaw(session: bigint, bytes: Uint8Array): void;
  broadcastRaw(bytes: Uint8Array): void;
  sendRawOn(session: bigint, lane: number, bytes: Uint8Array): void;
  broadcastRawOn(lane: number, bytes: Uint8Array): void;
}>(eventsCalls);

export const worldData = throwing<{
  get(data: number): Value;
  set(data: number, value: Value): void;
}>(worldDataCalls);

export const timers = throwing<{
  start(timer: number, delay: number, interval: number, entity: bigint, payload: Value): bigint;
  cancel(handle: bigint): boolean;
  remaining(handle: bigint): number | undefined;
}>(timersCalls);

export const signals = throwing<{
  send(signal: number, payload: Value): void;
}>(signalsCalls);

export const requests = throwing<{
  isPending(handle: bigint): boolean;
}>(requestsCalls);

export const store = throwing<{
  get(keys: string[], then: wit.FollowUp): bigint;
  scan(prefix: string, after: string, limit: number, then: wit.FollowUp): bigint;
  write(changes: wit.Change[], then: Then): bigint;
}>(storeCalls);

export const services = throwing<{
  call(call: wit.HttpCall, then: Then): bigint;
}>(servicesCalls);

export const post = throwing<{
  send(address: string, letter: number, payload: Value, then: Then): bigint;
  publish(topic: string, letter: number, payload: Value): void;
  subscribe(topic: string, wanted: boolean): void;
  moveSession(session: bigint, address: string, letter: number, payload: Value, then: Then): bigint;
  arrival(letter: number): Value | undefined;
  createRoom(address: string, temporary: boolean, settings: [string, string][], then: Then): bigint;
}>(postCalls);

export const clock = throwing<{
  tick(): bigint;
  time(): number;
  dt(): number;
  utcMs(): bigint;
}>(clockCalls);

export const random = throwing<{
  nextU64(): bigint;
  nextF64(): number;
}>(randomCalls);

export const settings = throwing<{
  get(key: string): string | undefined;
}>(settingsCalls);

export const room = throwing<{
  name(): string;
  seats(): number;
  setLocked(locked: boolean): void;
  locked(): boolean;
  setLabel(key: string, value: string | undefined): void;
  label(key: string): string | undefined;
  end(reason: string): void;
}>(roomCalls);

export const lifecycle = throwing<{
  handover(): Uint8Array | undefined;
  save(): void;
}>(lifecycleCalls);

export const log = throwing<{
  write(level: number, message: string): void;
}>(logCalls);
