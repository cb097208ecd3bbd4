// Commands, events, world data, timers, signals, requests and letters: the named types of the schema.

import type { Entity, Id, Kind } from "./entity";
import { within } from "./errors";
import { checkDefault, type Sync } from "./fields";
import { checkHook } from "./kinds";
import { checkName, type Names, wasOf } from "./names";
import type { Outcome, RequestHandle } from "./outside";
import type * as raw from "./raw";
import type { Lane, Session } from "./session";
import { checkType, nothing } from "./values/collections";
import { toRaw, type Type, unlessZero } from "./values/type";
import type { World } from "./world";
import type { TimerHandle } from "./world/room";

export type Role = "command" | "event" | "data" | "timer" | "signal" | "request" | "letter";

/** Something to list in `game`. Its members are for the SDK. */
export interface Declaration<R extends Role, T> {
  readonly role: R;
  readonly name: string;
  readonly type: Type<T>;
  readonly reply: Type<unknown> | undefined;
  readonly target: Kind | undefined;
  readonly run: ((call: never) => unknown) | undefined;
  /** The rest of its entry in the schema. */
  readonly keys: object;
}

/** A declaration with a payload, ready to be sent. */
export interface Message<R extends Role> {
  readonly of: Declaration<R, unknown>;
  readonly value: raw.Value;
}

/** Call it with a payload to make a message, as in `world.broadcast(Scored({ points: 3 }))`. */
export interface Sendable<R extends Role, T> extends Declaration<R, T> {
  (payload: T): Message<R>;
}

export type Data<T> = Declaration<"data", T>;

/** What every handler gets. */
export interface Call<T> {
  readonly world: World;
  readonly payload: T;
}

/** What the handler of a command or a timer with a `target` also gets. */
export interface Aimed<E> {
  /** The target's id, or 0. */
  readonly id: Id;
  /**
   * The target. Once it is taken it follows the rules of `this` in `tick`, and is stored if the handler
   * succeeds. A handler that takes only `id` may write to it through `world`.
   */
  readonly entity: E;
}

export interface CommandCall<T, E> extends Call<T>, Aimed<E> {
  readonly session: Session;
}

export interface TimerCall<T, E> extends Call<T>, Aimed<E> {
  readonly handle: TimerHandle;
}

export interface SenderCall<T> extends Call<T> {
  /** Of a signal: `game`, or a mod's name. Of a letter: the room's address, or empty for the admin API. */
  readonly sender: string;
}

export type AnswerCall<T> = Call<T> & { readonly handle: RequestHandle } & Outcome;

interface Carrying<T> {
  /** What it carries. Without one, nothing. */
  type?: Type<T>;
}

type Renamed = Pick<Names, "was">;

export interface CommandOptions<T, E extends Entity, R> extends Carrying<T>, Renamed {
  /** The kind that it is aimed at. Only an entity's owner can aim at it. */
  target?: Kind<E>;
  /** What the handler returns to the sender. */
  reply?: Type<R>;
  lane?: Lane;
  /** Makes it an input, which clients number and repeat, for prediction. */
  input?: boolean;
}

export interface DataOptions<T> extends Renamed {
  type: Type<T>;
  default?: NoInfer<T>;
  sync?: Sync;
  /** In a mod: the datum is the game's. */
  of?: "game";
}

type Options<T> = Carrying<T> & Renamed & { reply?: Type<unknown>; target?: Kind };

function declare<R extends Role, T>(
  role: R,
  name: string,
  options: Options<T>,
  run: ((call: never) => unknown) | undefined,
  keys: object,
): Sendable<R, T> {
  const place = `the ${role} \`${checkName(`a ${role}`, name)}\``;
  const { type = nothing as Type<T>, reply, target } = options;
  checkType(place, type);
  if (reply) checkType(`the reply of ${place}`, reply);
  if (run) checkHook(`the handler of ${place}`, run);
  const make = (payload: T): Message<R> => {
    try {
      return { of: declared, value: toRaw(type, payload) };
    } catch (error) {
      throw within(name, error);
    }
  };
  Object.defineProperty(make, "name", { value: name });
  const declared = Object.assign(make, {
    role,
    type,
    reply,
    target,
    run,
    keys: { was: wasOf(options), ...keys },
  });
  return declared;
}

/** Something that clients send. A `GameError` from `run` undoes what it did, and goes to the sender. */
export function command<T = void, E extends Entity = never, R = void>(
  name: string,
  options: CommandOptions<T, E, R>,
  run: (call: CommandCall<T, E>) => NoInfer<R>,
): Declaration<"command", T> {
  return declare("command", name, options, run, { lane: options.lane, input: options.input });
}

/** Something that the game sends to clients. */
export function event<T = void>(
  name: string,
  options: Carrying<T> & Renamed & { lane?: Lane } = {},
): Sendable<"event", T> {
  return declare("event", name, options, undefined, { lane: options.lane });
}

/** A value of which the room has one. */
export function data<T>(name: string, options: DataOptions<T>): Data<T> {
  const { type, sync, of } = options;
  checkType(`the data \`${name}\``, type);
  const initial = checkDefault(`the data \`${name}\``, type, options.default);
  return declare("data", name, options, undefined, { sync, of, default: unlessZero(type, initial) });
}

/** A sort of timer, for `world.startTimer`. One with a `target` must be started `on` such an entity. */
export function timer<T = void, E extends Entity = never>(
  name: string,
  options: Carrying<T> & Renamed & { target?: Kind<E> },
  run: (call: TimerCall<T, E>) => void,
): Sendable<"timer", T> {
  return declare("timer", name, options, run, {});
}

/** A message between the game and its mods. With `run` this module hears it. `of` names another's. */
export function signal<T = void>(
  name: string,
  options: Carrying<T> & { of?: string } = {},
  run?: (call: SenderCall<T>) => void,
): Sendable<"signal", T> {
  return declare("signal", name, options, run, { of: options.of, hears: run !== undefined });
}

/** What a call beyond the room remembers. `run` gets it back in a later tick, with the answer. */
export function request<T = void>(
  name: string,
  options: Carrying<T> & Renamed,
  run: (call: AnswerCall<T>) => void,
): Sendable<"request", T> {
  return declare("request", name, options, run, {});
}

/** A message between rooms. With `run` this game takes it; a `GameError` undoes that and goes back. */
export function letter<T = void, R = void>(
  name: string,
  options: Carrying<T> & { reply?: Type<R> } = {},
  run?: (call: SenderCall<T>) => NoInfer<R>,
): Sendable<"letter", T> {
  return declare("letter", name, options, run, { hears: run !== undefined });
}
