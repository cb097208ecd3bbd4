// Requests to what is beyond the room. docs/outside.md is the manual.
//
// No call waits. Each takes a request last, whose handler gets the answer in a later tick. Without one, an
// error is only logged.

import type { GameError } from "./errors";
import type { Declaration, Message } from "./messages";
import * as raw from "./raw";
import { idOf } from "./registry";
import type { Session } from "./session";
import { bytesOf, decodeText } from "./text";
import { fromRaw } from "./values/type";

/** A request that was made. A `t.u64` field can keep it. */
export type RequestHandle = bigint;

/** What came of a request: an answer or an error. */
export type Outcome =
  | { readonly answer: Answer; readonly error: undefined }
  | { readonly answer: undefined; readonly error: GameError };

type Then = Message<"request">;

/** A key of the store. */
export class Entry {
  readonly key: string;
  /** It is another after each write, and 0n for a key that isn't there. */
  readonly version: bigint;
  readonly value: Uint8Array;

  constructor({ key, version, value }: raw.Entry) {
    this.key = key;
    this.version = version;
    this.value = value;
  }

  get exists(): boolean {
    return this.version !== 0n;
  }

  get text(): string {
    return decodeText(this.value);
  }
}

export class Answer {
  /** What `status`, `version` and `hasMore` read. Of a move, it is the session's id in the other room. */
  readonly number: bigint;
  /** A service's response, or a room's reply as JSON. */
  readonly body: Uint8Array;
  readonly entries: Entry[];

  constructor({ number, body, entries }: raw.Answer) {
    this.number = number;
    this.body = body;
    this.entries = entries.map((entry) => new Entry(entry));
  }

  /** Of a call to a service. */
  get status(): number {
    return Number(this.number);
  }

  /** Of a write: the version that its keys have now. */
  get version(): bigint {
    return this.number;
  }

  /** Of a scan. */
  get hasMore(): boolean {
    return this.number !== 0n;
  }

  get text(): string {
    return decodeText(this.body);
  }
}

/** With `ifVersion`, the write fails unless the key has that version, which is 0n if it isn't there. */
export type Change =
  | { key: string; put: Uint8Array | string; ifVersion?: bigint }
  | { key: string; delete: true; ifVersion?: bigint }
  | { key: string; ifVersion: bigint };

function followUp({ of, value }: Then): raw.FollowUp {
  return { request: idOf(of), context: value };
}

function rawChange(change: Change): raw.Change {
  const edit: raw.Edit =
    "put" in change
      ? { tag: "put", val: bytesOf(change.put) }
      : { tag: "delete" in change ? "delete" : "keep" };
  return { key: change.key.toWellFormed(), expect: change.ifVersion, edit };
}

/** Whether a request's answer is still to come. */
export function isPending(handle: RequestHandle): boolean {
  return raw.requests.isPending(handle);
}

/** Keys and values that all rooms of the game share, and that outlive them. */
export const store = {
  /** The answer's `entries` has one for each key. */
  get(keys: readonly string[], then: Then): RequestHandle {
    const texts = keys.map((key) => key.toWellFormed());
    return raw.store.get(texts, followUp(then));
  },

  /** Up to `limit` entries, at most 100, that start with `prefix` and come after `after`, in order. */
  scan(range: { prefix?: string; after?: string; limit?: number }, then: Then): RequestHandle {
    const { prefix = "", after = "", limit = 100 } = range;
    return raw.store.scan(prefix.toWellFormed(), after.toWellFormed(), limit, followUp(then));
  },

  /** Makes all of the changes or none, in one transaction with this tick's world. */
  write(changes: readonly Change[], then?: Then): RequestHandle {
    return raw.store.write(changes.map(rawChange), then && followUp(then));
  },
};

export interface ServiceCall {
  /** It starts with `/`, and may have a query. Put what a player wrote through `services.escape`. */
  path: string;
  /** The default is POST with a body, and GET without. */
  method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** A value to send as JSON, in place of `body`. */
  json?: unknown;
  body?: Uint8Array | string;
  contentType?: string;
  /** Holds it back until this tick's world is saved, so that no crash can forget it. */
  afterSave?: boolean;
}

/** HTTP, to the services that the operator names. */
export const services = {
  /** Any response is an answer, so look at its `status`. */
  call(service: string, call: ServiceCall, then?: Then): RequestHandle {
    const hasJson = call.json !== undefined;
    const body = hasJson ? JSON.stringify(call.json) : call.body;
    const http = {
      service: service.toWellFormed(),
      method: call.method ?? (body === undefined ? "GET" : "POST"),
      path: call.path.toWellFormed(),
      contentType: call.contentType ?? (hasJson ? "application/json" : undefined),
      body: bytesOf(body ?? ""),
      afterSave: call.afterSave ?? false,
    };
    return raw.services.call(http, then && followUp(then));
  },

  /** Percent-encodes all but letters, digits, `-` and `_`. */
  escape(text: string): string {
    const encode = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
    return encodeURIComponent(text.toWellFormed()).replace(/[.!~*'()]/g, encode);
  },
};

export interface NewRoom {
  /** It is never saved, and goes when it is empty. */
  temporary?: boolean;
  settings?: Record<string, string | number | boolean>;
}

/** Other rooms. An address is `ROOM`, or `GAME/ROOM` for another game of the same tenant. */
export const post = {
  /** The room takes it exactly once. After any error but `unknown` it hasn't, and never will. */
  send(address: string, letter: Message<"letter">, then?: Then): RequestHandle {
    return raw.post.send(address.toWellFormed(), idOf(letter.of), letter.value, then && followUp(then));
  },

  /** To every loaded room that subscribes, this one too, at most once. */
  publish(topic: string, letter: Message<"letter">): void {
    raw.post.publish(topic.toWellFormed(), idOf(letter.of), letter.value);
  },

  subscribe(topic: string): void {
    raw.post.subscribe(topic.toWellFormed(), true);
  },

  unsubscribe(topic: string): void {
    raw.post.subscribe(topic.toWellFormed(), false);
  },

  /** If that room's `onConnect` takes the session, it ends here after the answer, and its client follows. */
  moveSession(session: Session, address: string, letter: Message<"letter">, then?: Then): RequestHandle {
    const to = address.toWellFormed();
    return raw.post.moveSession(
      BigInt(session.id),
      to,
      idOf(letter.of),
      letter.value,
      then && followUp(then),
    );
  },

  /** In `onConnect`: what the session brings, if it comes from another room with this letter. */
  arrival<T>(letter: Declaration<"letter", T>): { payload: T } | undefined {
    const value = raw.post.arrival(idOf(letter));
    return value && { payload: fromRaw(letter.type, value) };
  },

  /** Creates a private room. The answer comes when it runs, or is a conflict if the name is taken. */
  createRoom(
    address: string,
    { temporary = false, settings = {} }: NewRoom = {},
    then?: Then,
  ): RequestHandle {
    const pairs = Object.entries(settings).map(([key, value]): [string, string] => {
      return [key.toWellFormed(), String(value).toWellFormed()];
    });
    return raw.post.createRoom(address.toWellFormed(), temporary, pairs, then && followUp(then));
  },
};
