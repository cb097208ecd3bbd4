// What the collision step and the queries find.

import type { Id, Kind } from "../entity";
import type * as raw from "../raw";
import { kindOf, registry } from "../registry";
import { Vec2, Vec3, type Vector } from "../vectors";

const PHASES = ["enter", "stay", "exit"] as const;

/** The host's vector, with as many dimensions as the game has. */
export function toVector<V extends Vector>({ x, y, z }: raw.Xyz): V {
  return (registry.dimensions === 3 ? new Vec3(x, y, z) : new Vec2(x, y)) as V;
}

function vectorAt<V extends Vector>(numbers: number[], row: number): V {
  return toVector({ x: numbers[3 * row]!, y: numbers[3 * row + 1]!, z: numbers[3 * row + 2]! });
}

/** A contact as one of its two entities sees it. In 3D it is a `Contact<Vec3>`. */
export class Contact<V extends Vector = Vec2> {
  // Most hooks look at little of a contact, so each part is made when it is asked for.
  constructor(
    private readonly columns: raw.Contacts,
    private readonly row: number,
  ) {}

  /** An exit has the last normal and point, and no depth. */
  get phase(): (typeof PHASES)[number] {
    return PHASES[this.columns.phases[this.row]!]!;
  }

  get entity(): Id {
    return Number(this.columns.entities[2 * this.row]);
  }

  /** It may be gone: in an exit, or if an earlier hook of this tick deleted it. */
  get other(): Id {
    return Number(this.columns.entities[2 * this.row + 1]);
  }

  get collider(): number {
    return this.columns.colliders[2 * this.row]!;
  }

  get otherCollider(): number {
    return this.columns.colliders[2 * this.row + 1]!;
  }

  /** Whether either collider is a trigger. */
  get trigger(): boolean {
    return this.columns.triggers[this.row] !== 0;
  }

  /** It pushes `entity` away from `other`. */
  get normal(): V {
    return vectorAt(this.columns.normals, this.row);
  }

  get point(): V {
    return vectorAt(this.columns.points, this.row);
  }

  get depth(): number {
    return this.columns.depths[this.row]!;
  }

  /** How hard the solver pushed them apart in this tick, for damage or sound. It is 0 while they sleep. */
  get impulse(): number {
    return this.columns.impulses[this.row]!;
  }

  entityIs(kind: Kind): boolean {
    return this.columns.kinds[2 * this.row] === kindOf(kind).id;
  }

  /** Whether the other entity is or was of this kind. */
  otherIs(kind: Kind): boolean {
    return this.columns.kinds[2 * this.row + 1] === kindOf(kind).id;
  }

  toString(): string {
    return `${this.phase} of ${this.entity} and ${this.other} at ${this.point}`;
  }
}

export function contactsOf(columns: raw.Contacts): Contact<Vector>[] {
  return Array.from(columns.phases, (_, row) => new Contact(columns, row));
}

/** A collider that a query found. */
export class Hit<V extends Vector = Vec2> {
  readonly entity: Id;
  readonly collider: number;
  /** How much of its way a cast had gone, from 0 to 1. */
  readonly fraction: number;
  /** It pushes the ray or the shape away. It is zero for a ray that starts inside. */
  readonly normal: V;
  readonly point: V;
  /** How deep an overlap is. */
  readonly depth: number;
  private readonly kind: number;

  constructor(hit: raw.Hit) {
    this.entity = Number(hit.entity);
    this.collider = hit.collider;
    this.fraction = hit.fraction;
    this.normal = toVector(hit.normal);
    this.point = toVector(hit.point);
    this.depth = hit.depth;
    this.kind = hit.kind;
  }

  entityIs(kind: Kind): boolean {
    return this.kind === kindOf(kind).id;
  }
}
