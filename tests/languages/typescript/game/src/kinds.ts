// The kinds, and the hooks that they have of their own.

import { Agent, type Contact, entity, field, Quat, Shape, t, Vec2, Vec3, type World } from "tickhost";

import { code, note } from "./notes";

export const Item = t.struct({ name: t.string, count: t.u16 });

/** Has a field of every type, and its `tick` changes each. */
export class Sample extends entity({ global: true }) {
  flag = field(t.bool);
  tiny = field(t.i8);
  small = field(t.i16);
  medium = field(t.i32);
  large = field(t.i64);
  octet = field(t.u8);
  word = field(t.u16);
  count = field(t.u32);
  huge = field(t.u64);
  narrow = field(t.f32);
  wide = field(t.f64);
  flat = field(t.vec2);
  solid = field(t.vec3);
  turn = field(t.quat);
  text = field(t.string);
  blob = field(t.bytes);
  other = field(t.id);
  team = field(t.enum("Red", "Blue"));
  maybe = field(t.option(Item));
  items = field(t.list(Item));
  prices = field(t.map(t.string, t.i32));

  tick(world: World, dt: number) {
    this.flag = !this.flag;
    this.tiny -= 1;
    this.small -= 300;
    this.medium -= 70_000;
    this.large -= 5_000_000_000n;
    this.octet += 3;
    this.word += 300;
    this.count = world.random.below(4_000_000_000);
    this.huge += 5_000_000_000n;
    this.narrow = world.random.f32();
    this.wide = world.random.f64();
    this.flat = this.flat.addScaled(Vec2.Y, dt);
    this.solid = this.solid.sub(new Vec3(0, 0, dt));
    this.turn = new Quat(0.5, 0.5, 0.5, this.flag ? 0.5 : -0.5);
    this.other = this.id;
    this.team = world.random.chance(0.5) ? "Blue" : "Red";
    this.maybe = this.flag ? { name: "key", count: 1 } : undefined;
    if (this.items.length > 0) {
      this.items[0].count += 1;
    } else {
      this.text += "ø";
      this.blob = Uint8Array.of(...this.blob, 0, 255);
      this.items.push({ name: "rope", count: 0 });
      this.prices.set("pear", 1).set("fig", -2).set("banana", 3);
    }
  }
}

/** In tick 3 each role tries one rule of `tick`. Their ids are consecutive, and follow their roles. */
export class Runner extends entity() {
  role = field(t.u8);
  at = field(t.vec2, { position: true });
  value = field(t.i32);
  seen = field(t.list(t.i32));
  word = field(t.string);

  tick(world: World) {
    this.value += 1;
    // This drifts in an SDK that keeps more than an f32 between ticks.
    this.at = new Vec2(this.at.x * 1.0625, this.at.y);
    if (world.tick === 3) this.play(world);
  }

  private play(world: World) {
    const [before, after] = [this.id - 1, this.id + 1];
    switch (this.role) {
      case 1:
        this.seen.push(world.getField(Runner, this.id, "value"));
        this.seen.push(world.getField(Runner, before, "value"));
        this.seen.push(code(() => world.set(Runner, this.id, { value: 0 })));
        break;
      case 2:
        world.update(Runner, before, (runner) => (runner.value += 1000));
        world.set(Runner, after, { value: 500 });
        break;
      case 3:
        this.seen = world.column(Runner, "value");
        break;
      case 4:
        world.delete(this.id);
        world.delete(after);
        break;
      case 6:
        world.create(Runner);
        break;
      case 7:
        this.at = new Vec2(this.at.x, NaN);
        break;
      case 8:
        this.word += "é🙂";
        world.markTeleport();
    }
  }
}

export class Pawn extends entity({
  was: "Hero",
  leavesWithOwner: true,
  rewind: true,
  colliders: [{ shape: Shape.ball(2), layer: "pawn" }],
}) {
  at = field(t.vec2, { position: true, step: 0.25 });
  facing = field(t.f32, { rotation: true });
  name = field(t.string, { sync: "once", was: "title" });
  health = field(t.u8, { audience: "owner", default: 100 });
  stays = field(t.u32, { sync: "never" });

  onSpawn(world: World) {
    this.health -= 10 + world.random.below(10);
    note(world, "on-spawn", this.name, world.current);
  }

  onRemove(world: World) {
    note(world, "on-remove", this.name, world.current, this.health, this.stays);
  }

  onEnter(world: World, contact: Contact) {
    const { other, otherCollider, trigger, normal, point, depth } = contact;
    const isZone = contact.otherIs(Zone);
    note(world, "on-contact", "enter", other, otherCollider, trigger, isZone, normal.x, point.x, depth);
  }

  onStay() {
    this.stays += 1;
  }

  onExit(world: World, contact: Contact) {
    note(world, "on-contact", "exit", contact.entity, contact.other);
  }
}

export class Zone extends entity({
  persistent: false,
  body: { mode: "static" },
  colliders: [{ shape: Shape.box(new Vec2(8, 8)), trigger: true, layer: "zone" }],
}) {
  at = field(t.vec2, { position: true });
}

export class Barrel extends entity() {
  at = field(t.vec2, { position: true });
  angle = field(t.f32, { rotation: true });
  name = field(t.string);
  weight = field(t.u32);
}

/** The map has one. It goes only along the axes, where every language rounds alike. */
export class Walker extends entity() {
  at = field(t.vec2, { position: true });
  speed = field(t.f32);
  arrived = field(t.bool);
  agent = field(Agent.type, { sync: "never" });

  tick(world: World, dt: number) {
    if (world.tick >= 30) return;
    this.agent.speed = this.speed;
    this.agent.diagonals = false;
    this.agent.goTo(new Vec2(56, 8));
    const { at, travel } = this.agent.step(world, this.at, dt);
    this.at = at;
    this.arrived = travel === "arrived";
  }
}
