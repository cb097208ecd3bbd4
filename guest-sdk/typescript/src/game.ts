// A game or a mod, as its main file declares it.

import type { Contact } from "./collision/contact";
import type { Collision } from "./collision/declare";
import type { Kind } from "./entity";
import type { Declaration, Role } from "./messages";
import type { Migration } from "./migration";
import { declareModule, type Module } from "./schema";
import type { Session } from "./session";
import type { Settings } from "./settings";
import type { Vector } from "./vectors";
import type { World } from "./world";

/**
 * Why there is a new instance: the room is new, a tick failed, this code takes over from other code, or the
 * world comes from a save. In all but `fresh` the world exists.
 */
export type Load = "fresh" | "recovered" | "swapped" | "restored" | "other";

/** A `GameError` that leaves one of these is logged, unless the hook says otherwise. */
export interface Hooks {
  /** First in every instance, after any migrations. An error stops the room, or refuses the swap. */
  onLoad?(world: World, reason: Load): void;
  /** Once, in a new room. An error stops the room. */
  onStart?(world: World): void;
  /** Each time the loop wakes, with the real seconds since it last did. */
  onFrame?(world: World, elapsed: number): void;
  /** Before the tick's input. */
  onTickStart?(world: World, dt: number): void;
  /** After the entities' `tick`. */
  onTick?(world: World, dt: number): void;
  /** After the collision step, if there are any. */
  onContacts?(world: World, contacts: Contact<Vector>[]): void;
  onTickEnd?(world: World, dt: number): void;
  /** `"hold"` keeps the client waiting for `session.admit()`. An error refuses it, and undoes the hook. */
  onConnect?(world: World, session: Session): void | "hold";
  /** Its client has lost its connection, and may yet come back. */
  onAway?(world: World, session: Session): void;
  onBack?(world: World, session: Session): void;
  /** While its entities still exist. `reason` is a `CloseCode`. */
  onDisconnect?(world: World, session: Session, reason: number): void;
}

type Listed<R extends Role> = readonly Declaration<R, unknown>[];

interface ModuleOptions extends Hooks {
  /** The default is the name in package.json. */
  name?: string;
  /** The default is what the positions have. */
  dimensions?: 2 | 3;
  /** The kinds, in the order in which their `tick` runs. */
  entities?: readonly Kind[];
  commands?: Listed<"command">;
  events?: Listed<"event">;
  data?: Listed<"data">;
  timers?: Listed<"timer">;
  signals?: Listed<"signal">;
  migrations?: readonly Migration[];
  /** A key that it doesn't have, or a value that doesn't parse, stops the room from starting. */
  settings?: Settings;
}

export interface RoomOptions {
  /** The most sessions in a room. */
  seats?: number;
  /** With false, rooms come only from the admin API. */
  clientsCreate?: boolean;
  /** The settings that a client may choose for a room that it creates. */
  clientSettings?: readonly string[];
  /** With false, a room that a client created is saved once it is empty, rather than deleted. */
  temporary?: boolean;
}

export interface PlayerOptions {
  /** With false, a client needs a token that proves a user. */
  anonymous?: boolean;
  /** What happens when a user who is in one of the game's rooms joins again. */
  secondLogin?: "replace" | "refuse" | "allow";
  /** How long a session outlasts its connection. */
  graceSeconds?: number;
}

export interface GameOptions extends ModuleOptions {
  /** Ticks a second. The default is 20. */
  tickRate?: number;
  /** With it, a session sees only what it watches. */
  interest?: boolean | { cellSize?: number; shape?: "sphere" | "ground" };
  collision?: Collision;
  /** Declares `Terrain` and `CurrentMap`, for `world.buildMap`. */
  maps?: boolean;
  /** With it, there are as many rooms as the players need. */
  rooms?: boolean | RoomOptions;
  players?: PlayerOptions;
  requests?: Listed<"request">;
  letters?: Listed<"letter">;
  /** What every mod may have. */
  grants?: readonly string[];
  /** On bytes that the schema says nothing about. */
  onMessage?(world: World, session: Session, bytes: Uint8Array): void;
  /** The same, from the unreliable lane. */
  onDatagram?(world: World, session: Session, bytes: Uint8Array): void;
  /** Returns what the next module gets from `world.handover()`. What it changes in the world is undone. */
  onHandOver?(world: World): Uint8Array | string;
}

export interface ModOptions extends ModuleOptions {
  /** The grants that it needs, beyond reading what it declares with `of: "game"`. */
  asks?: readonly string[];
}

/** The main file ends with `export default game({ .. })`. */
export function game(options: GameOptions): Module {
  return declareModule(options, undefined);
}

/** A mod's main file ends with `export default mod({ .. })`. docs/mods.md says what one can do. */
export function mod({ asks = [], ...options }: ModOptions): Module {
  return declareModule(options, { asks });
}
