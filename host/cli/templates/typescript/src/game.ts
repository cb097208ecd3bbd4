// Steer with the arrow keys, and collect gems.

import { command, type Contact, entity, field, game, Shape, t, Vec2, type World } from "tickhost";

/** The field is a square with this side. */
const SIDE = 600;
const CORNER = new Vec2(SIDE, SIDE);
/** Units a second. */
const SPEED = 240;
const GEMS = 12;

class Player extends entity({ leavesWithOwner: true, colliders: [{ shape: Shape.ball(16) }] }) {
  at = field(t.vec2, { position: true, step: 0.1 });
  name = field(t.string, { sync: "once" });
  score = field(t.u32);
  heading = field(t.vec2, { sync: "never" });

  tick(world: World, dt: number) {
    this.at = this.at.addScaled(this.heading.scale(SPEED), dt).clamp(Vec2.ZERO, CORNER);
  }

  onEnter(world: World, contact: Contact) {
    if (contact.otherIs(Gem)) {
      this.score += 1;
      world.teleport(contact.other, somewhere(world));
    }
  }
}

class Gem extends entity({ colliders: [{ shape: Shape.ball(8), trigger: true }] }) {
  at = field(t.vec2, { position: true });
}

const Steer = command("Steer", { target: Player, type: t.struct({ heading: t.vec2 }) }, (call) => {
  call.entity.heading = call.payload.heading.clampLength(1);
});

function somewhere(world: World): Vec2 {
  return new Vec2(world.random.range(0, SIDE), world.random.range(0, SIDE));
}

export default game({
  name: "my-game",
  entities: [Player, Gem],
  commands: [Steer],
  collision: { unit: 32 },

  onStart(world) {
    for (let count = 0; count < GEMS; count++) world.create(Gem, { at: somewhere(world) });
  },

  onConnect(world, session) {
    const name = [...session.name].slice(0, 16).join("");
    world.create(Player, { at: somewhere(world), name }, { owner: session });
  },
});
