"""What the tests and the benchmarks ask of each language. The Rust drill says what each `mode` does."""

import random

from tickhost import Data, Entity, Game, GameError, Id, Settings, Timer, Vec2, field, u8, u32, world

SIDE = 1000.0


class Rules(Settings):
    mode: str
    movers: u32


class Moving(Entity):
    at: Vec2 = field(position=True)
    velocity: Vec2
    health: u8
    name: str


class Mover(Moving):
    def tick(self, dt: float) -> None:
        (x, y), (dx, dy) = self.at, self.velocity
        x += dx * dt
        y += dy * dt
        self.at = Vec2(x, y)
        if x < 0.0 or x > SIDE:
            self.velocity = Vec2(-dx, dy)
        if y < 0.0 or y > SIDE:
            self.velocity = Vec2(self.velocity.x, -dy)


class Drifter(Moving):
    pass


class Last(Data):
    text: str


class Dice(Data):
    own: float
    sdk: float


class Litter(Entity):
    text: str
    marks: list[u32]

    def tick(self, dt: float) -> None:
        self.text = f"litter of tick {world.tick}, which is too long to be kept inline"
        self.marks.append(world.tick)
        if world.tick == 3 and world.settings(Rules).mode == "fail":
            raise RuntimeError("the drill's own bug")

    def on_spawn(self) -> None:
        self.text = world.room_name

    def on_remove(self) -> None:
        world.set_data(Last(self.text))


class Sweep(Timer):
    text: str


game = Game(name="drill", tick_rate=16, entities=[Mover, Drifter, Litter], data=[Last, Dice], settings=Rules)


@game.on_start
def start() -> None:
    rules = world.settings(Rules)
    if rules.mode in ("tick", "columns"):
        kind = Mover if rules.mode == "tick" else Drifter
        # Eighths and sixteenths of these are exact, so every language gets the same places.
        world.create_many(
            kind(at=Vec2(n % 997, n % 991), velocity=Vec2(n % 61 - 30, n % 59 - 29), health=100, name="mover")
            for n in range(rules.movers)
        )
    elif rules.mode == "dice":
        world.set_data(Dice(own=random.random(), sdk=world.random.f64()))


def drift(dt: float) -> None:
    at, velocity = world.flat_column(Drifter.at), world.flat_column(Drifter.velocity)
    for n, speed in enumerate(velocity):
        at[n] = place = at[n] + speed * dt
        if place < 0.0 or place > SIDE:
            velocity[n] = -speed
    world.set_flat_column(Drifter.at, at)
    world.set_flat_column(Drifter.velocity, velocity)


def churn() -> None:
    litter = world.create(Litter(text="new", marks=[1, 2, 3]))
    text, everything = world.data(Last).text, world.all(Litter)
    try:
        world.get(Id(1 << 40).cast(Litter))
        is_gone = "false"
    except GameError:
        is_gone = "true"
    world.start_timer(Sweep(f"{text} {len(everything)} {is_gone}"), after=0.125, on=litter)


@game.on_tick
def on_tick(dt: float) -> None:
    mode = world.settings(Rules).mode
    if mode == "columns":
        drift(dt)
    elif mode in ("churn", "fail"):
        churn()


@game.timer
def sweep(litter: Id[Litter], _: Sweep) -> None:
    world.delete(litter)
