// What belongs to the room as a whole: sessions, events, world data, timers, the clock, settings and labels.

import type { Id } from "../entity";
import { ErrorCode, GameError, within } from "../errors";
import type { Data, Message } from "../messages";
import { Random } from "../random";
import * as raw from "../raw";
import { idOf, kindOf } from "../registry";
import { type Lane, LANES, Session } from "../session";
import { loadSettings, readSetting, type Settings } from "../settings";
import { bytesOf } from "../text";
import { fromRaw, toRaw, type Type } from "../values/type";
import { Columns } from "./columns";
import { scope } from "./scope";

/** A timer that was started. A `t.u64` field can keep it. */
export type TimerHandle = bigint;

/** When a timer fires, in seconds of game time. With `every` alone, the first time is one interval from now. */
export type When = ({ after: number; every?: number } | { after?: number; every: number }) & {
  /** Ties the timer to an entity: it ends with it, and its handler gets it. */
  on?: Id;
};

/** Each hook seeds it anew, so that its numbers don't depend on how old the instance is. */
export class RoomRandom extends Random {
  seed(): void {
    scope.isSeeded = true;
    this.state = raw.random.nextU64() >> 11n;
  }

  override u64(): bigint {
    if (!scope.isSeeded) this.seed();
    return super.u64();
  }
}

export const roomRandom = new RoomRandom(0);

export class Room extends Columns {
  /** Numbers that follow from the room's seed, and are the same in every language's SDK. */
  readonly random: Random = roomRandom;

  /** The number of this tick. The first is 1, and `onStart` sees 0. */
  get tick(): number {
    return Number(raw.clock.tick());
  }

  /** Game time in seconds: the sum of every `dt` so far, this tick's included. */
  get time(): number {
    return raw.clock.time();
  }

  /** The length of this tick in seconds. */
  get dt(): number {
    return raw.clock.dt();
  }

  /** Milliseconds since 1970 at the start of this tick. */
  get utcMs(): number {
    return Number(raw.clock.utcMs());
  }

  /** The sessions that have joined, by rising id. */
  sessions(): Session[] {
    return raw.sessions.all().map(Session.of);
  }

  /** Sends an event to every client, with the state of this tick. */
  broadcast(event: Message<"event">): void {
    raw.events.broadcast(idOf(event.of), event.value);
  }

  /** Sends an event to those who see the entity at the end of this tick, or saw it until it was deleted. */
  sendToViewers(id: Id, event: Message<"event">): void {
    raw.events.sendToViewers(BigInt(id), idOf(event.of), event.value);
  }

  /** Sends every client bytes that the schema says nothing about, or a text as UTF-8. */
  broadcastBytes(bytes: Uint8Array | string, lane?: Lane): void {
    if (lane) raw.events.broadcastRawOn(LANES[lane], bytesOf(bytes));
    else raw.events.broadcastRaw(bytesOf(bytes));
  }

  /** The other modules that hear it get it when this hook has returned. */
  signal(signal: Message<"signal">): void {
    raw.signals.send(idOf(signal.of), signal.value);
  }

  /** A copy of a world datum. To change the datum, use `setData` or `updateData`. */
  data<T>(datum: Data<T>): T {
    return fromRaw(datum.type, raw.worldData.get(idOf(datum)));
  }

  setData<T>(datum: Data<T>, value: NoInfer<T>): void {
    const id = idOf(datum);
    try {
      raw.worldData.set(id, toRaw(datum.type, value));
    } catch (error) {
      throw within(datum.name, error);
    }
  }

  /** Stores what `change` does to a copy of a struct, a list or a map, and returns what it returns. */
  updateData<T extends object, R>(datum: Data<T>, change: (value: T) => R): R {
    const value = this.data(datum);
    const result = change(value);
    this.setData(datum, value);
    return result;
  }

  /** As in `world.startTimer(Respawn(), { after: 3, on: id })`. It fires at most once a tick. */
  startTimer({ of, value }: Message<"timer">, { every = 0, after = every, on = 0 }: When): TimerHandle {
    if (of.target) {
      if (on === 0)
        throw new GameError(`the timer \`${of.name}\` has a target: start it with \`on\``, ErrorCode.invalid);
      kindOf(of.target).check(on);
    }
    return raw.timers.start(idOf(of), after, every, BigInt(on), value);
  }

  /** Returns whether the timer was still running. */
  cancelTimer(handle: TimerHandle): boolean {
    return raw.timers.cancel(handle);
  }

  /** Seconds until it next fires, or undefined if it isn't running. */
  timerRemaining(handle: TimerHandle): number | undefined {
    return raw.timers.remaining(handle);
  }

  /** The room's settings. They are read once, so this costs no call to the host. */
  settings<S extends object>(of: Settings<S>): Readonly<S> {
    return loadSettings(of);
  }

  /** One setting, or undefined if it isn't given. */
  setting<T>(key: string, type: Type<T>): T | undefined {
    return readSetting(key, type);
  }

  /** In the tick of a swap, what the last module's `onHandOver` returned, if it has one and hadn't failed. */
  handover(): Uint8Array | undefined {
    return raw.lifecycle.handover();
  }

  /** Asks for a save when this tick commits. It does nothing on a server that keeps no saves. */
  save(): void {
    raw.lifecycle.save();
  }

  /** The name by which clients join this room. */
  get roomName(): string {
    return raw.room.name();
  }

  /** How many sessions the room takes. */
  get seats(): number {
    return raw.room.seats();
  }

  get isLocked(): boolean {
    return raw.room.locked();
  }

  /** Refuses every join, from the next one on. The lock is saved with the world. */
  lock(): void {
    raw.room.setLocked(true);
  }

  unlock(): void {
    raw.room.setLocked(false);
  }

  /** Clients list rooms with their labels, and match on them. Undefined removes one. */
  setLabel(key: string, value: string | undefined): void {
    raw.room.setLabel(key.toWellFormed(), value?.toWellFormed());
  }

  label(key: string): string | undefined {
    return raw.room.label(key.toWellFormed());
  }

  /** Ends every session with this reason. After this tick the room is deleted, and so are its saves. */
  end(reason: string): void {
    raw.room.end(reason.toWellFormed());
  }
}
