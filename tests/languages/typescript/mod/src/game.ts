// A mod for the conformance game.

import { entity, field, GameError, mod, signal, t, type World } from "tickhost";

class Pawn extends entity({ of: "game" }) {
  health = field(t.u8);

  tick(world: World) {
    if (world.tick === 12) this.health += world.random.below(5) + 1;
  }
}

class Badge extends entity() {
  sender = field(t.string);
  /** The code of a call that this mod has no grant for. */
  refusal = field(t.u32);
}

class Rules {
  extra = field(t.u32);
}

const Numbered = t.struct({ number: t.u32 });

const Pong = signal("Pong", { type: Numbered });

const Ping = signal("Ping", { of: "game", type: Numbered }, ({ world, sender, payload }) => {
  let refusal = 0;
  try {
    world.lock();
  } catch (error) {
    if (!(error instanceof GameError)) throw error;
    refusal = error.code;
  }
  world.create(Badge, { sender, refusal });
  world.signal(Pong({ number: payload.number + world.settings(Rules).extra }));
});

export default mod({
  name: "echo",
  entities: [Pawn, Badge],
  signals: [Ping, Pong],
  settings: Rules,
  asks: ["write Pawn.health"],
});
