// What the SDK knows of each kind, and whole rows of it as bytes.

import { bodyJson, colliderJson } from "./collision/declare";
import { Entity, type EntityOptions, type Id, type Kind, OPTIONS } from "./entity";
import { ErrorCode, GameError, within } from "./errors";
import { type Field, fieldsOf } from "./fields";
import { checkName, wasOf } from "./names";
import * as raw from "./raw";
import { Reader, type Writer, written } from "./values/bytes";
import { toRaw, unlessZero } from "./values/type";

const HOOKS = ["tick", "onSpawn", "onRemove", "onEnter", "onStay", "onExit"] as const;

/** An entity, with its fields by key. */
export type Row = Entity & { id: Id; [key: string]: unknown };

export class KindInfo {
  readonly name: string;
  readonly fields: Field[];
  readonly position: Field | undefined;
  private readonly rotation: Field | undefined;
  private readonly options: EntityOptions;
  private readonly byKey: Map<string, Field>;

  constructor(
    readonly of: Kind,
    readonly id: number,
  ) {
    if (!(of?.prototype instanceof Entity)) {
      throw new Error(
        `entities[${id}] isn't a kind: write \`class ${of?.name ?? "Player"} extends entity()\``,
      );
    }
    this.options = (of as Kind & { [OPTIONS]?: EntityOptions })[OPTIONS] ?? {};
    this.name = checkName(`the kind ${of.name}`, this.options.name ?? of.name);
    this.fields = fieldsOf(of);
    this.byKey = new Map(this.fields.map((field) => [field.key, field]));
    this.position = this.marked("position", ["vec2", "vec3"]);
    this.rotation = this.marked("rotation", ["f32", "quat"]);
    this.fields.forEach((field) => checkField(`${of.name}.${field.key}`, field));
    checkMethods(of);
  }

  private marked(option: "position" | "rotation", types: unknown[]): Field | undefined {
    const [found, second] = this.fields.filter(({ options }) => options[option]);
    if (second) throw new Error(`${this.of.name}.${second.key} is a second \`${option}\`: keep only one`);
    if (found && !types.includes(found.type.schema)) {
      throw new Error(`${this.of.name}.${found.key} can't be a ${option}: use t.${types.join(" or t.")}`);
    }
    return found;
  }

  get collides(): boolean {
    const { body, colliders = [] } = this.options;
    const { onEnter, onStay, onExit } = this.of.prototype as Entity;
    return colliders.length > 0 || (body ?? onEnter ?? onStay ?? onExit) !== undefined;
  }

  schema(): object {
    const { options } = this;
    const has = (hook: (typeof HOOKS)[number]) => hook in this.of.prototype || undefined;
    const contacts = [has("onEnter") && "enter", has("onStay") && "stay", has("onExit") && "exit"];
    return {
      name: this.name,
      was: wasOf(options),
      position: this.position?.name,
      rotation: this.rotation?.name,
      of: options.of,
      tick: has("tick"),
      on_spawn: has("onSpawn"),
      on_remove: has("onRemove"),
      global: options.global,
      leaves_with_owner: options.leavesWithOwner,
      persistent: options.persistent,
      rewind: options.rewind,
      body: options.body && bodyJson(options.body),
      colliders: options.colliders?.map(colliderJson),
      contacts: contacts.some(Boolean) ? contacts.filter(Boolean) : undefined,
      fields: this.fields.map(({ name, type, options, initial }) => {
        const { sync, audience, step } = options;
        const was = wasOf(options);
        return { name, was, type: type.schema, sync, audience, step, default: unlessZero(type, initial) };
      }),
    };
  }

  field(key: string): Field {
    const field = this.byKey.get(key);
    if (!field) throw new TypeError(`${this.name} has no field \`${key}\``);
    return field;
  }

  /** An entity with no fields yet. The constructor would only make defaults to be thrown away. */
  blank(id: Id): Row {
    const row = Object.create(this.of.prototype);
    row.id = id;
    return row;
  }

  decode(id: Id, bytes: Uint8Array): Row {
    const row = this.blank(id);
    const input = new Reader(bytes);
    for (const { key, type } of this.fields) row[key] = type.decode(input);
    return row;
  }

  load(id: Id): Row {
    return this.decode(id, raw.entities.getAll(BigInt(id), this.id));
  }

  /** With `orDefault`, a field that is left out takes its default. */
  write(out: Writer, values: Record<string, unknown>, orDefault: boolean): void {
    for (const { key, type, initial } of this.fields) {
      let value = values[key];
      // For an option, undefined is a value.
      if (orDefault && value === undefined && !(key in values && type.zero() === undefined)) value = initial;
      try {
        type.encode(out, value);
      } catch (error) {
        throw within(`${this.name}.${key}`, error);
      }
    }
  }

  encode(row: Row): Uint8Array {
    return written((out) => this.write(out, row, false));
  }

  /** Stores the entity's position as a jump. */
  teleport(row: Row): void {
    const { position } = this;
    if (position) raw.entities.teleport(BigInt(row.id), toRaw(position.type, row[position.key]));
  }

  /** Fails if the entity exists and is of another kind. */
  check(id: Id): void {
    if ((raw.entities.kindOf(BigInt(id)) ?? this.id) !== this.id) {
      throw new GameError(`entity ${id} is not a ${this.name}`, ErrorCode.wrongType);
    }
  }
}

function checkField(place: string, { key, type, options: { step } }: Field): void {
  if (key === "id" || HOOKS.some((hook) => hook === key)) {
    throw new Error(`${place} hides the entity's own \`${key}\`: rename it, and give it \`name: "${key}"\``);
  }
  if (step !== undefined && type.cells !== "f32s" && type.cells !== "f64s") {
    throw new Error(`${place} can't have a \`step\`: that is for floats, vectors and t.quat`);
  }
  if (step !== undefined && !(step > 0 && step < Infinity)) {
    throw new Error(`${place} needs a \`step\` above 0`);
  }
}

/** An async hook would return at its first `await`, and nothing would ever run the rest. */
export function checkHook(place: string, hook: unknown): void {
  if (typeof hook !== "function") throw new Error(`${place} must be a function`);
  if (hook.constructor !== Function) {
    throw new Error(`${place} can't be async or a generator: to wait, use a timer or a request`);
  }
}

function checkMethods(of: Kind): void {
  for (let layer = of; layer.prototype instanceof Entity; layer = Object.getPrototypeOf(layer)) {
    // The SDK makes entities without their constructor, which alone can add such members.
    if (/\bthis\.#/.test(String(layer))) {
      throw new Error(`${layer.name} can't have members that start with #: use \`private\``);
    }
    for (const name of Object.getOwnPropertyNames(layer.prototype)) {
      const plain = name.replaceAll("_", "").toLowerCase();
      const hook = plain === "ontick" ? "tick" : HOOKS.find((hook) => hook.toLowerCase() === plain);
      if (hook === name) checkHook(`${layer.name}.${name}`, layer.prototype[name]);
      else if (hook) throw new Error(`${layer.name}.${name} would never run: call it \`${hook}\``);
    }
  }
}
