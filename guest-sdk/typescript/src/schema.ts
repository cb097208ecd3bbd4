// Checks what a game lists, numbers it, and writes the JSON of docs/schema.md. It runs at build time.

import { collisionJson } from "./collision/declare";
import type { Kind } from "./entity";
import type { GameOptions } from "./game";
import { snakeKeys, toJson } from "./json";
import { checkHook, KindInfo } from "./kinds";
import { CurrentMap, Terrain } from "./maps/plan";
import type { Declaration, Role } from "./messages";
import type { Migration } from "./migration";
import { checkName, checkUnique } from "./names";
import { listOf, registry } from "./registry";
import { settingsOf } from "./settings";

const ROLES = ["command", "event", "data", "timer", "signal", "request", "letter"] as const;

/** Those that the host calls only if the schema asks. */
const HOOKS = [
  ...["onFrame", "onTickStart", "onTick", "onContacts", "onTickEnd", "onHandOver"],
  ...["onConnect", "onMessage", "onDatagram", "onAway", "onBack", "onDisconnect"],
];

type Lists = Record<Role, Declaration<Role, unknown>[]>;

/** What `game` and `mod` return. Its members are for the SDK. */
export class Module {
  constructor(
    readonly options: GameOptions,
    /** By id. */
    readonly lists: Lists,
    readonly schema: string,
  ) {}
}

function hooksOf(options: GameOptions): string[] {
  const known = ["onLoad", "onStart", ...HOOKS];
  const given = Object.entries(options).filter(([key, hook]) => key.startsWith("on") && hook !== undefined);
  for (const [key, hook] of given) {
    if (!known.includes(key)) throw new Error(`there is no hook \`${key}\`: use one of ${known.join(", ")}`);
    checkHook(`\`${key}\``, hook);
  }
  const asked = given.map(([key]) => key).filter((key) => HOOKS.includes(key));
  return asked.map((key) => key.replace(/[A-Z]/g, "-$&").toLowerCase());
}

function registerKinds({ entities = [], dimensions, maps, collision }: GameOptions): KindInfo[] {
  const kinds = entities.map((kind, id) => new KindInfo(kind, id));
  const placed = kinds.filter(({ position }) => position);
  registry.dimensions = dimensions ?? placed[0]?.position?.type.vector?.width ?? 2;
  const odd = placed.find(({ position }) => position?.type.vector?.width !== registry.dimensions);
  if (odd) {
    const count = registry.dimensions;
    throw new Error(
      `the game has ${count} dimensions: make ${odd.name}.${odd.position?.key} a t.vec${count}`,
    );
  }
  if (maps && collision && registry.dimensions === 2) kinds.push(new KindInfo(Terrain, kinds.length));
  checkUnique("`entities`", kinds);
  const colliding = kinds.find((kind) => kind.collides);
  if (colliding && !collision && !registry.isMod) {
    throw new Error(
      `${colliding.name} has a collider, a body or a contact hook: add \`collision: {}\` to the game`,
    );
  }
  registry.kinds = kinds;
  registry.byClass = new Map(kinds.map((kind) => [kind.of, kind]));
  return kinds;
}

function registerList(options: GameOptions, role: Role): Declaration<Role, unknown>[] {
  const key = listOf(role);
  const given = [...(options[key] ?? []), ...(role === "data" && options.maps ? [CurrentMap] : [])];
  const odd = given.findIndex((declared) => declared?.role !== role);
  if (odd >= 0) throw new Error(`${key}[${odd}] is no ${role}: make it with \`${role}(name, ..)\``);
  // As in other languages' SDKs, the signals and letters that it hears come first.
  const list = [...given.filter(({ run }) => run), ...given.filter(({ run }) => !run)];
  const names = list.map(({ name, keys }) => ({
    name: "of" in keys && keys.of ? `${keys.of}:${name}` : name,
  }));
  checkUnique(`\`${key}\``, names);
  list.forEach((declared, id) => registry.ids.set(declared, id));
  return list;
}

function targetName(place: string, target: Kind | undefined): string | undefined {
  const info = target && registry.byClass.get(target);
  if (target && !info) throw new Error(`${place} has the target ${target.name}: list that in \`entities\``);
  return info?.name;
}

function declarationJson({ role, name, type, reply, target, keys }: Declaration<Role, unknown>): object {
  const kind = targetName(`the ${role} \`${name}\``, target);
  return {
    name,
    target: role === "command" ? kind : undefined,
    type: type.schema,
    reply: reply?.schema,
    ...keys,
  };
}

function migrationJson({ sort, name, type, target }: Migration): object {
  const kind = targetName(`the migration of the ${sort} \`${name}\``, target);
  return { kind: sort === "field" ? kind : undefined, [sort]: name, type: type.schema };
}

/** `true` stands for the defaults. */
function section(options: boolean | object | undefined): object | undefined {
  return options ? snakeKeys(options === true ? {} : options) : undefined;
}

export function declareModule(options: GameOptions, mod: { asks: readonly string[] } | undefined): Module {
  registry.isMod = mod !== undefined;
  registry.ids.clear();
  const kinds = registerKinds(options);
  const lists = Object.fromEntries(ROLES.map((role) => [role, registerList(options, role)])) as Lists;
  const isPlaced =
    options.dimensions !== undefined || kinds.some((kind) => kind.position && kind.of !== Terrain);
  const schema = {
    name: checkName("the game", options.name ?? TICKHOST_PROJECT),
    tick_rate: options.tickRate,
    dimensions: isPlaced ? registry.dimensions : undefined,
    hooks: hooksOf(options),
    interest: section(options.interest),
    collision: options.collision && collisionJson(options.collision),
    map: options.maps ? { terrain: registry.byClass.get(Terrain)?.name, data: CurrentMap.name } : undefined,
    settings: options.settings && settingsOf(options.settings).map(({ name }) => name),
    rooms: section(options.rooms),
    players: section(options.players),
    kinds: kinds.map((kind) => kind.schema()),
    ...Object.fromEntries(ROLES.map((role) => [listOf(role), lists[role].map(declarationJson)])),
    migrations: options.migrations?.map(migrationJson),
    grants: options.grants,
    mod,
  };
  return new Module(options, lists, toJson(schema));
}
