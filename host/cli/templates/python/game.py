"""Steer with the arrow keys, and collect gems."""

from tickhost import (
    Collider,
    Collision,
    Command,
    Contact,
    Entity,
    Game,
    Session,
    Shape,
    Vec2,
    field,
    u32,
    world,
)

# The field is a square with this side.
SIDE = 600.0
# Units a second.
SPEED = 240.0
GEMS = 12


class Gem(Entity, collider=Collider(Shape.ball(8), trigger=True)):
    at: Vec2 = field(position=True)


class Player(Entity, leaves_with_owner=True, collider=Shape.ball(16)):
    at: Vec2 = field(position=True, step=0.1)
    name: str = field(sync="once")
    score: u32 = 0
    heading: Vec2 = field(sync="never")

    def tick(self, dt: float) -> None:
        self.at = (self.at + self.heading * SPEED * dt).clamp(Vec2(0, 0), Vec2(SIDE, SIDE))

    def on_enter(self, contact: Contact) -> None:
        if gem := contact.other_as(Gem):
            self.score += 1
            world.teleport(gem, somewhere())


class Steer(Command):
    heading: Vec2


def somewhere() -> Vec2:
    return Vec2(world.random.uniform(0, SIDE), world.random.uniform(0, SIDE))


game = Game(name="my-game", entities=[Player, Gem], collision=Collision(unit=32))


@game.on_start
def scatter_gems() -> None:
    for _ in range(GEMS):
        world.create(Gem(at=somewhere()))


@game.on_connect
def join(session: Session) -> None:
    world.create(Player(at=somewhere(), name=session.name[:16]), owner=session)


@game.command
def steer(player: Player, steer: Steer) -> None:
    player.heading = steer.heading.clamp_length(1)
