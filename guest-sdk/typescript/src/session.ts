// One client's stay in the room. None of these calls touches an entity's fields.

import type { Id } from "./entity";
import { orElse } from "./errors";
import type { Message } from "./messages";
import * as raw from "./raw";
import { idOf } from "./registry";
import { bytesOf } from "./text";
import { toVec3, type Vector } from "./vectors";

/** How a message travels. An unreliable one arrives at once or never, and has at most 1,000 bytes. */
export type Lane = "ordered" | "unordered" | "unreliable";

export const LANES = { ordered: 0, unordered: 1, unreliable: 2 };

/** Why a session ended. docs/protocol.md lists all the codes. */
export const CloseCode = {
  left: 1,
  lost: 2,
  timedOut: 3,
  kicked: 5,
  shutdown: 6,
  /** The same user has joined again. */
  replaced: 16,
  /** The room has ended, or was deleted. */
  ended: 17,
  /** It has gone on to another room. */
  moved: 21,
} as const;

const known = new Map<number, WeakRef<Session>>();
let sweepAt = 64;

/** A client, from `onConnect` until `onDisconnect` returns. Sessions can be compared with `===`. */
export class Session {
  /** No session. */
  static readonly NONE: Session = Session.of(0);

  /** The number that clients know it by. */
  readonly id: number;

  private constructor(id: number) {
    this.id = id;
  }

  static of(number: number | bigint): Session {
    const id = Number(number);
    let session = known.get(id)?.deref();
    if (!session) {
      if (known.size >= sweepAt) {
        for (const [old, reference] of known) if (!reference.deref()) known.delete(old);
        sweepAt = 64 + 2 * known.size;
      }
      known.set(id, new WeakRef((session = new Session(id))));
    }
    return session;
  }

  /** The name in the client's hello, unchecked. It is empty once the session is gone. */
  get name(): string {
    return orElse(() => raw.sessions.name(BigInt(this.id)), "");
  }

  /** The token in the client's hello, unchecked. It is empty if it proved a `user`. */
  get token(): string {
    return orElse(() => raw.sessions.token(BigInt(this.id)), "");
  }

  /** The `sub` claim of its JWT, if one of the game's keys signed that. */
  get user(): string | undefined {
    return orElse(() => raw.sessions.user(BigInt(this.id)), undefined);
  }

  /** All claims of that JWT. */
  get claims(): Record<string, unknown> | undefined {
    const json = orElse(() => raw.sessions.claims(BigInt(this.id)), undefined);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** One claim: a string as it is, and anything else as JSON. */
  claim(key: string): string | undefined {
    return orElse(() => raw.sessions.claim(BigInt(this.id), key.toWellFormed()), undefined);
  }

  /** A parameter of the client's hello, unchecked. */
  parameter(key: string): string | undefined {
    return orElse(() => raw.sessions.parameter(BigInt(this.id), key.toWellFormed()), undefined);
  }

  /** Whether its client has lost its connection, and may yet come back. */
  get isAway(): boolean {
    return orElse(() => raw.sessions.isAway(BigInt(this.id)), false);
  }

  /** The tick that its player was looking at when it sent its last command. */
  seenTick(): number {
    return raw.rewind.seenTick(BigInt(this.id));
  }

  /** Limits the changes that it gets in one tick. With 0, only the server's limit holds. */
  setBudget(bytesPerTick: number): void {
    raw.sessions.setBudget(BigInt(this.id), bytesPerTick);
  }

  /** Lets in a session that `onConnect` held. */
  admit(): void {
    raw.sessions.admit(BigInt(this.id));
  }

  /** Ends the session. `onDisconnect` runs when the current hook has returned. */
  kick(reason: string): void {
    raw.sessions.kick(BigInt(this.id), reason.toWellFormed());
  }

  /** Sends an event to this client, with the state of this tick. */
  send(event: Message<"event">): void {
    raw.events.send(BigInt(this.id), idOf(event.of), event.value);
  }

  /** Sends bytes that the schema says nothing about, or a text as UTF-8. */
  sendBytes(bytes: Uint8Array | string, lane?: Lane): void {
    if (lane) raw.events.sendRawOn(BigInt(this.id), LANES[lane], bytesOf(bytes));
    else raw.events.sendRaw(BigInt(this.id), bytesOf(bytes));
  }

  /**
   * Centres the view on an entity, and follows it. Entities enter at `radius` or less, and leave beyond
   * `radius + margin`. Views need `game({ interest })`.
   */
  watch(anchor: Id, radius: number, margin = 0): void {
    raw.interest.watchEntity(BigInt(this.id), BigInt(anchor), radius, margin);
  }

  watchPoint(point: Vector, radius: number, margin = 0): void {
    raw.interest.watchPoint(BigInt(this.id), toVec3(point), radius, margin);
  }

  /** Lets it see at any distance, and also kinds that have no position. */
  watchEverything(): void {
    raw.interest.watchEverything(BigInt(this.id));
  }

  /** Removes the view. It still sees what it owns, and global kinds. */
  unwatch(): void {
    raw.interest.unwatch(BigInt(this.id));
  }

  /** Replaces the groups that it is in. See `world.setGroup`. */
  setGroups(groups: readonly number[]): void {
    raw.interest.setSessionGroups(BigInt(this.id), groups);
  }

  groups(): number[] {
    return raw.interest.sessionGroups(BigInt(this.id));
  }

  toString(): string {
    return String(this.id);
  }
}

/** Undefined for the host's 0. */
export function optionalSession(id: bigint): Session | undefined {
  return id === 0n ? undefined : Session.of(id);
}
