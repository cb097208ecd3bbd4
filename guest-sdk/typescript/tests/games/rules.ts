// Each mode tries rules that the conformance game doesn't reach. It is in 3D, which that game isn't.

import { assert, data, entity, field, game, GameError, Quat, Shape, t, Vec3, type World } from "tickhost";

class Rules {
  mode = field(t.string);
}

const shared: number[] = [];

class Cell extends entity() {
  small = field(t.u8);
  narrow = field(t.f32);
  marks = field(t.list(t.u8));
  at = field(t.vec3, { position: true });

  tick(world: World) {
    switch (world.settings(Rules).mode) {
      case "misfit":
        this.small += this.id === 2 ? 300 : 1;
        this.marks.push(this.id === 3 ? -1 : 1);
        break;
      case "share":
        shared.push(this.id);
        this.marks = shared;
        break;
      case "round":
        this.narrow += world.tick === 1 ? 1 : 4e-8;
        break;
      case "refuse":
        this.small += 1;
        this.marks.push(1);
        if (this.id === 2) throw new GameError("not this one");
        break;
      case "bug":
        this.small += 1;
        if (world.tick === 2) divide(this.small, 0);
        break;
      case "turnover":
        this.marks.push(this.id % 256);
        this.at = new Vec3(this.id, this.marks.length, 0);
        if (world.random.chance(0.1)) {
          world.delete(this.id);
          world.create(Cell);
        }
    }
  }
}

class Ball extends entity({ colliders: [{ shape: Shape.ball(1) }] }) {
  at = field(t.vec3, { position: true });
  turn = field(t.quat, { rotation: true });
}

class Page extends entity() {
  text = field(t.string);
  number = field(t.u32);
}

const Seen = data("Seen", { type: t.list(t.f64) });

function divide(one: number, other: number): number {
  assert(other !== 0, "it divides by zero");
  return one / other;
}

export default game({
  entities: [Cell, Ball, Page],
  data: [Seen],
  settings: Rules,
  collision: {},

  onStart(world) {
    const { mode } = world.settings(Rules);
    if (mode === "stop") world.create(Cell, { small: 256 });
    world.createMany(Cell, Array(mode === "turnover" ? 1200 : 3).fill({}));
  },

  onTick(world) {
    switch (world.settings(Rules).mode) {
      case "space": {
        const id = world.create(Ball, { at: new Vec3(0, 0, 5), turn: Quat.fromAxisAngle(Vec3.Y, 1) });
        const hit = world.castRay(Vec3.ZERO, new Vec3(0, 0, 8));
        return world.setData(Seen, [Number(hit?.entity === id), hit?.point.z ?? 0, hit?.normal.z ?? 0]);
      }
      case "unsigned": {
        const id = world.create(Page, { number: 4e9 });
        world.setGroup(id, 3e9);
        const ball = world.create(Ball);
        world.setCollider(ball, 0, { shape: Shape.ball(1), layer: 1 << 31 });
        const hits = world.overlaps(Shape.ball(1), Vec3.ZERO);
        return world.setData(Seen, [...world.column(Page, "number"), world.group(id), hits.length]);
      }
      case "chance":
        return world.setData(Seen, [Math.random(), Math.random(), Date.now() - world.utcMs]);
      case "large": {
        const text = "x".repeat(100_000);
        const ids = world.createMany(Page, Array(12).fill({ text }));
        world.setColumn(Page, "text", Array(12).fill(`${text}y`));
        return world.setData(Seen, [ids.length, world.getField(Page, ids[11], "text").length]);
      }
    }
  },
});
