// What the tests and the benchmarks ask of each language, by the setting `mode`. The Rust drill lists the modes.

import { data, entity, field, game, GameError, t, timer, Vec2, type World } from "tickhost";

const SIDE = 1000;

class Rules {
  mode = field(t.string);
  movers = field(t.u32);
}

class Drifter extends entity() {
  at = field(t.vec2, { position: true });
  velocity = field(t.vec2);
  health = field(t.u8);
  name = field(t.string);
}

class Mover extends Drifter {
  tick(world: World, dt: number) {
    const { at, velocity } = this;
    const x = at.x + velocity.x * dt;
    const y = at.y + velocity.y * dt;
    this.at = new Vec2(x, y);
    if (x < 0 || x > SIDE) this.velocity = new Vec2(-velocity.x, velocity.y);
    if (y < 0 || y > SIDE) this.velocity = new Vec2(this.velocity.x, -velocity.y);
  }
}

function drift(world: World, dt: number) {
  const at = world.floats(Drifter, "at");
  const velocity = world.floats(Drifter, "velocity");
  // The rule is the same for both axes.
  for (let index = 0, count = at.length; index < count; index++) {
    const place = (at[index] += velocity[index] * dt);
    if (place < 0 || place > SIDE) velocity[index] = -velocity[index];
  }
  world.setFloats(Drifter, "at", at);
  world.setFloats(Drifter, "velocity", velocity);
}

class Litter extends entity() {
  text = field(t.string);
  marks = field(t.list(t.u32));

  tick(world: World) {
    this.text = `litter of tick ${world.tick}, which is too long to be kept inline`;
    this.marks.push(world.tick);
    if (world.tick === 3 && world.settings(Rules).mode === "fail") {
      throw new Error("the drill's own bug");
    }
  }

  onSpawn(world: World) {
    this.text = world.roomName;
  }

  onRemove(world: World) {
    world.setData(Last, { text: this.text });
  }
}

const Text = t.struct({ text: t.string });
const Last = data("Last", { type: Text });
const Dice = data("Dice", { type: t.struct({ own: t.f64, sdk: t.f64 }) });
const Sweep = timer("Sweep", { target: Litter, type: Text }, ({ world, id }) => world.delete(id));

function churn(world: World) {
  const id = world.create(Litter, { text: "new", marks: [1, 2, 3] });
  const { text } = world.data(Last);
  const all = world.all(Litter);
  let isGone = false;
  try {
    world.get(Litter, 2 ** 40);
  } catch (error) {
    isGone = error instanceof GameError;
  }
  world.startTimer(Sweep({ text: `${text} ${all.length} ${isGone}` }), { after: 0.125, on: id });
}

export default game({
  name: "drill",
  tickRate: 16,
  entities: [Mover, Drifter, Litter],
  data: [Last, Dice],
  timers: [Sweep],
  settings: Rules,

  onStart(world) {
    const { mode, movers } = world.settings(Rules);
    if (mode === "dice") world.setData(Dice, { own: Math.random(), sdk: world.random.f64() });
    if (mode !== "tick" && mode !== "columns") return;
    // Eighths and sixteenths of these are exact, so every language gets the same places.
    const starts = Array.from({ length: movers }, (_, n) => ({
      at: new Vec2(n % 997, n % 991),
      velocity: new Vec2((n % 61) - 30, (n % 59) - 29),
      health: 100,
      name: "mover",
    }));
    world.createMany(mode === "tick" ? Mover : Drifter, starts);
  },

  onTick(world, dt) {
    const { mode } = world.settings(Rules);
    if (mode === "columns") drift(world, dt);
    if (mode === "churn" || mode === "fail") churn(world);
  },
});
