// Colliders, bodies and queries. docs/collision.md is the manual.

import { Hit, toVector } from "../collision/contact";
import { type Body, bodyJson, type Collider, colliderJson, type Layers } from "../collision/declare";
import type { Shape } from "../collision/shape";
import type { Id } from "../entity";
import { toJson } from "../json";
import * as raw from "../raw";
import type { Session } from "../session";
import { toVec3, type Vec2, Vec3, type Vector } from "../vectors";
import { Room } from "./room";
import { beforeRead, currentId } from "./scope";

/** What a query can find. The default is every solid collider but those of `world.current`. */
export interface Filter {
  layers?: Layers;
  triggers?: boolean;
  /** Leaves out this entity in place of the current one. 0 leaves out none. */
  ignore?: Id;
  /** Finds the entities of `rewind` kinds where this player saw them when it sent its last command. */
  asSeenBy?: Session;
}

/** How `slide` treats the ground. Without `up` there is none, as in a game that is seen from above. */
export interface Walk {
  up?: Vector;
  /** The steepest ground, as rise over run. What is steeper is a wall. With `up`, the default is 1. */
  maxSlope?: number;
  /** It steps up and down ledges of this height. */
  stepHeight?: number;
}

export interface Slid<V extends Vector = Vec2> {
  readonly position: V;
  /** What it stands on. */
  readonly ground: Id | undefined;
  /** What it ran into, in order. */
  readonly hits: Hit<V>[];
}

function beginQuery({ layers = -1, triggers = false, ignore = currentId() }: Filter): raw.Filter {
  beforeRead();
  const bits =
    typeof layers === "number"
      ? layers
      : [layers].flat().reduce((mask, name) => mask | raw.names.layer(name.toWellFormed()), 0);
  return { mask: bits >>> 0, triggers, ignore: BigInt(ignore) };
}

function typed<V extends Vector>(hits: raw.Hit[]): Hit<V>[] {
  return hits.map((hit) => new Hit(hit));
}

function point(at: Vector): raw.Outline {
  return { shape: 0, numbers: [], position: toVec3(at), rotation: [] };
}

function cast<V extends Vector>(outline: raw.Outline, to: V, filter: Filter, all: boolean): Hit<V>[] {
  const query = [outline, toVec3(to), beginQuery(filter), all] as const;
  const viewer = filter.asSeenBy;
  return typed(viewer ? raw.rewind.cast(BigInt(viewer.id), ...query) : raw.collision.cast(...query));
}

export class Colliding extends Room {
  /** Adds a collider, or replaces the one with this number, below 64. Those of the kind count from 0. */
  setCollider(id: Id, number: number, collider: Collider): void {
    raw.collision.setCollider(BigInt(id), number, toJson(colliderJson(collider)));
  }

  /** Returns whether it had one with this number. */
  removeCollider(id: Id, number: number): boolean {
    return raw.collision.removeCollider(BigInt(id), number);
  }

  /** Replaces how the entity's colliders move. */
  setBody(id: Id, body: Body): void {
    beforeRead();
    raw.collision.setBody(BigInt(id), toJson(bodyJson(body)));
  }

  /** Only a dynamic body moves by its velocity. In 3D, call `velocity<Vec3>`. */
  velocity<V extends Vector = Vec2>(id: Id): V {
    return toVector(raw.collision.velocity(BigInt(id)));
  }

  setVelocity(id: Id, velocity: Vector): void {
    raw.collision.setVelocity(BigInt(id), toVec3(velocity));
  }

  /** Radians a second around each axis. In 2D only `z` counts. */
  spin(id: Id): Vec3 {
    const { x, y, z } = raw.collision.spin(BigInt(id));
    return new Vec3(x, y, z);
  }

  /** A number is the spin around `z`. */
  setSpin(id: Id, spin: Vec3 | number): void {
    raw.collision.setSpin(BigInt(id), typeof spin === "number" ? new Vec3(0, 0, spin) : spin);
  }

  /** Changes the velocity by `impulse` over the mass. At a point of the world, it changes the spin too. */
  applyImpulse<V extends Vector>(id: Id, impulse: V, at?: V): void {
    if (at) beforeRead();
    raw.collision.applyImpulse(BigInt(id), toVec3(impulse), at && toVec3(at));
  }

  /** What a shape overlaps, by rising entity. */
  overlaps<V extends Vector>(shape: Shape, at: V, filter: Filter = {}): Hit<V>[] {
    const query = [shape.outline(at), beginQuery(filter)] as const;
    const viewer = filter.asSeenBy;
    return typed(
      viewer ? raw.rewind.overlaps(BigInt(viewer.id), ...query) : raw.collision.overlaps(...query),
    );
  }

  /** The nearest collider on a line. */
  castRay<V extends Vector>(from: V, to: V, filter: Filter = {}): Hit<V> | undefined {
    return cast(point(from), to, filter, false)[0];
  }

  /** Every collider on a line, nearest first. */
  castRayAll<V extends Vector>(from: V, to: V, filter: Filter = {}): Hit<V>[] {
    return cast(point(from), to, filter, true);
  }

  /** The first collider that a moving shape meets. It doesn't meet what it starts in and moves out of. */
  castShape<V extends Vector>(shape: Shape, from: V, to: V, filter: Filter = {}): Hit<V> | undefined {
    return cast(shape.outline(from), to, filter, false)[0];
  }

  /** All that a moving shape meets, nearest first. */
  castShapeAll<V extends Vector>(shape: Shape, from: V, to: V, filter: Filter = {}): Hit<V>[] {
    return cast(shape.outline(from), to, filter, true);
  }

  /** Where a shape ends up if it tries to move by `travel`, and slides along what is in its way. */
  slide<V extends Vector>(
    shape: Shape,
    from: V,
    travel: V,
    options: Walk & Omit<Filter, "asSeenBy"> = {},
  ): Slid<V> {
    const { up, maxSlope = up ? 1 : 0, stepHeight = 0 } = options;
    const walk = { up: toVec3(up ?? Vec3.ZERO), maxSlope, stepHeight };
    const slid = raw.collision.slide(shape.outline(from), toVec3(travel), walk, beginQuery(options));
    return {
      position: toVector(slid.position),
      ground: Number(slid.ground) || undefined,
      hits: typed(slid.hits),
    };
  }

  /** Where a player saw an entity of a `rewind` kind. This needs no `collision`. */
  positionAsSeen<V extends Vector = Vec2>(session: Session, id: Id): V {
    beforeRead();
    return toVector(raw.rewind.position(BigInt(session.id), BigInt(id)));
  }
}
