// What stands between the hooks of wit/hooks.wit and the game's functions.

import { contactsOf } from "../collision/contact";
import type { Id } from "../entity";
import { GameError, within } from "../errors";
import type { KindInfo } from "../kinds";
import type { Declaration, Role } from "../messages";
import type { Migration } from "../migration";
import { Answer } from "../outside";
import { Pass } from "../pass";
import { Table } from "../pass/table";
import type * as raw from "../raw";
import { registry } from "../registry";
import type { Module } from "../schema";
import { optionalSession, Session } from "../session";
import { bytesOf } from "../text";
import { fromRaw, toRaw } from "../values/type";
import { world } from "../world";
import { scope } from "../world/scope";
import { crash, report, withFrames } from "./failures";
import { aim, lend } from "./lending";

const LOADS = ["fresh", "recovered", "swapped", "restored"] as const;
const CONTACT_HOOKS = { enter: "onEnter", stay: "onStay", exit: "onExit" } as const;

type Hook<P extends unknown[], R> = (...parameters: P) => R;

/** An export, whose refusal goes to `refused`. */
function exported<P extends unknown[], R>(run: Hook<P, R>, refused: (error: GameError) => R): Hook<P, R> {
  return (...parameters) => {
    scope.hasRoom = true;
    scope.isSeeded = false;
    scope.id = scope.effects = 0;
    scope.held = scope.saveFinished = undefined;
    try {
      return run(...parameters);
    } catch (error) {
      return error instanceof GameError ? refused(error) : crash(error);
    }
  };
}

function refuse({ code, message }: GameError): never {
  // The engine returns the `payload` of what is thrown as the WIT's error.
  throw { payload: { code: code | 0, message: String(message).toWellFormed() } };
}

/** An export whose refusal goes to a client or to another room. */
function refusing<P extends unknown[], R>(run: Hook<P, R>): Hook<P, R> {
  return exported(run, refuse);
}

/** An export whose refusal stops the room or the swap. */
function loading<P extends unknown[]>(run: Hook<P, void>): Hook<P, void> {
  return exported(run, (error) => refuse(withFrames(error)));
}

function logging<P extends unknown[]>(name: string, run: Hook<P, void>): Hook<P, void> {
  return exported(run, (error) => report(name, error));
}

function forEntity(kind: KindInfo, hook: string, id: Id, run: () => void): void {
  scope.id = id;
  try {
    run();
  } catch (error) {
    report(`${kind.name}.${hook} of entity ${id}`, error);
  }
}

/** Runs the handler of a declaration, and returns its reply. */
function handle(declared: Declaration<Role, unknown>, payload: raw.Value, id: bigint, parts: object) {
  const { type, reply, target, run } = declared;
  const result = aim(target, Number(id), { world, payload: fromRaw(type, payload), ...parts }, run!);
  try {
    return reply && toRaw(reply, result);
  } catch (error) {
    throw within(`the reply of \`${declared.name}\``, error);
  }
}

function handleOrLog(declared: Declaration<Role, unknown>, payload: raw.Value, id: bigint, parts: object) {
  try {
    handle(declared, payload, id, parts);
  } catch (error) {
    report(`the ${declared.role} \`${declared.name}\``, error);
  }
}

function migrate({ sort, name, type, target, run }: Migration, leftover: raw.Leftover): void {
  const id = Number(leftover.entity);
  // An earlier call may have deleted the entity, and its fields and timers went with it.
  if (target && id !== 0 && !world.exists(id)) return;
  const when = { after: leftover.remaining, every: leftover.interval, on: id };
  try {
    const old = fromRaw(type, leftover.value);
    aim(target, id, { world, old, owner: optionalSession(leftover.owner), when }, run);
  } catch (error) {
    throw within(
      `the migration of the ${sort} \`${name}\` failed${id === 0 ? "" : ` for entity ${id}`}`,
      error,
    );
  }
}

/** The exported interfaces, by their names in camel case. */
export function exportsOf({ options: game, lists, schema }: Module) {
  const { kinds } = registry;
  const passes = kinds.map((kind) => new Pass(new Table(kind)));
  const timed = (name: "onFrame" | "onTickStart" | "onTick" | "onTickEnd") =>
    logging(name, (seconds: number) => game[name]?.(world, seconds));
  const withBytes = (name: "onMessage" | "onDatagram") =>
    logging(name, (session: bigint, bytes: Uint8Array) => game[name]?.(world, Session.of(session), bytes));
  const withSession = (name: "onAway" | "onBack") =>
    logging(name, (session: bigint) => game[name]?.(world, Session.of(session)));

  return {
    setup: {
      describe: () => schema,
      onLoad: loading((reason: number) => {
        if (game.settings) world.settings(game.settings);
        game.onLoad?.(world, LOADS[reason] ?? "other");
        if (reason === 0) game.onStart?.(world);
      }),
    },

    tickHooks: {
      onFrame: timed("onFrame"),
      onTickStart: timed("onTickStart"),
      // With part of a table unread, no result could be right. The trap undoes the tick and drops the copy.
      tick: exported((kind: number, dt: number) => passes[kind]!.run(dt), crash),
      onTick: timed("onTick"),
      onTickEnd: timed("onTickEnd"),
    },

    sessionHooks: {
      onConnect: refusing((session: bigint) => game.onConnect?.(world, Session.of(session)) !== "hold"),
      onDisconnect: logging("onDisconnect", (session: bigint, reason: number) => {
        game.onDisconnect?.(world, Session.of(session), reason);
      }),
      onCommand: refusing((session: bigint, command: number, target: bigint, payload: raw.Value) => {
        return handle(lists.command[command]!, payload, target, { session: Session.of(session) });
      }),
      onMessage: withBytes("onMessage"),
    },

    connectionHooks: {
      onDatagram: withBytes("onDatagram"),
      onAway: withSession("onAway"),
      onBack: withSession("onBack"),
    },

    entityHooks: {
      onSpawn: logging("onSpawn", (number: number, ids: bigint[]) => {
        const kind = kinds[number]!;
        for (const id of ids.map(Number)) {
          // An earlier entity's hook may have deleted this one.
          if (!world.exists(id)) continue;
          forEntity(kind, "onSpawn", id, () => lend(kind, id, (entity) => entity.onSpawn!(world)));
        }
      }),
      onRemove: logging("onRemove", (number: number, ids: bigint[]) => {
        const kind = kinds[number]!;
        for (const id of ids.map(Number))
          forEntity(kind, "onRemove", id, () => kind.load(id).onRemove!(world));
      }),
    },

    timerHooks: {
      onTimer: logging("a timer", (timer: number, handle: bigint, entity: bigint, payload: raw.Value) => {
        handleOrLog(lists.timer[timer]!, payload, entity, { handle });
      }),
    },

    signalHooks: {
      onSignal: logging("a signal", (signal: number, sender: string, payload: raw.Value) => {
        handleOrLog(lists.signal[signal]!, payload, 0n, { sender });
      }),
    },

    outsideHooks: {
      onAnswer: logging(
        "an answer",
        (request: number, handle: bigint, context: raw.Value, outcome: raw.Outcome) => {
          const answer = outcome.tag === "ok" ? new Answer(outcome.val) : undefined;
          const error =
            outcome.tag === "err" ? new GameError(outcome.val.message, outcome.val.code >>> 0) : undefined;
          handleOrLog(lists.request[request]!, context, 0n, { handle, answer, error });
        },
      ),
      onLetter: refusing((letter: number, sender: string, payload: raw.Value) => {
        return handle(lists.letter[letter]!, payload, 0n, { sender });
      }),
    },

    contactHooks: {
      onContact: logging("a contact", (number: number, contacts: raw.Contacts) => {
        const kind = kinds[number]!;
        for (const contact of contactsOf(contacts)) {
          const { entity: id, phase } = contact;
          // An earlier contact may have deleted it.
          if (!world.exists(id)) continue;
          const hook = CONTACT_HOOKS[phase];
          forEntity(kind, hook, id, () => lend(kind, id, (entity) => entity[hook]?.(world, contact)));
        }
      }),
      onContacts: logging("onContacts", (contacts: raw.Contacts) =>
        game.onContacts?.(world, contactsOf(contacts)),
      ),
    },

    swapHooks: {
      onMigrate: loading((migration: number, leftovers: raw.Leftover[]) => {
        for (const leftover of leftovers) migrate(game.migrations![migration]!, leftover);
      }),
      onHandOver: exported(() => bytesOf(game.onHandOver?.(world) ?? ""), crash),
    },
  };
}
