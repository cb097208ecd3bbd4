"""A mod for the conformance game."""

from tickhost import Entity, GameError, Mod, Sender, Settings, Signal, u8, u32, world


class Pawn(Entity, of="game"):
    health: u8

    def tick(self, dt: float) -> None:
        if world.tick == 12:
            self.health += world.random.below(5) + 1


class Badge(Entity):
    sender: str
    # The code of a call that this mod has no grant for.
    refusal: u32 = 0


class Ping(Signal, of="game"):
    number: u32


class Pong(Signal):
    number: u32


class Rules(Settings):
    extra: u32


mod = Mod(name="echo", entities=[Pawn, Badge], signals=[Pong], settings=Rules, asks=["write Pawn.health"])


@mod.signal
def ping(sender: Sender, ping: Ping) -> None:
    badge = Badge(sender=sender)
    try:
        world.lock()
    except GameError as error:
        badge.refusal = error.code
    world.create(badge)
    world.signal(Pong(ping.number + world.settings(Rules).extra))
