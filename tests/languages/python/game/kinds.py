"""The kinds, and the hooks that they have of their own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from tickhost import (
    Agent,
    Body,
    Collider,
    Contact,
    Entity,
    GameError,
    Id,
    Quat,
    Shape,
    Vec2,
    Vec3,
    f32,
    field,
    i8,
    i16,
    i32,
    i64,
    u8,
    u16,
    u32,
    u64,
    world,
)


class Note(Entity):
    """One observation. Its label names the imports and the hooks that it stands for."""

    label: str
    text: str
    numbers: list[float]


def note(label: str, text: str = "", *numbers: float) -> None:
    world.create(Note(label=label, text=text, numbers=list(numbers)))


def code(call: Callable[[], object]) -> int:
    """Its error's code, or 0."""
    try:
        call()
    except GameError as error:
        return error.code
    return 0


class Team(Enum):
    Red = auto()
    Blue = auto()


@dataclass
class Item:
    name: str
    count: u16


class Sample(Entity, global_=True):
    """Has a field of every type, and its `tick` changes each."""

    flag: bool = False
    tiny: i8 = 0
    small: i16 = 0
    medium: i32 = 0
    large: i64 = 0
    octet: u8 = 0
    word: u16 = 0
    count: u32 = 0
    huge: u64 = 0
    narrow: f32 = 0.0
    wide: float = 0.0
    flat: Vec2 = field()
    solid: Vec3 = field()
    turn: Quat = field()
    text: str = ""
    blob: bytes = b""
    other: Id = field()
    team: Team = Team.Red
    maybe: Item | None = None
    items: list[Item] = field()
    prices: dict[str, i32] = field()

    def tick(self, dt: float) -> None:
        self.flag = not self.flag
        self.tiny -= 1
        self.small -= 300
        self.medium -= 70_000
        self.large -= 5_000_000_000
        self.octet += 3
        self.word += 300
        self.count = world.random.below(4_000_000_000)
        self.huge += 5_000_000_000
        self.narrow = world.random.f32()
        self.wide = world.random.f64()
        self.flat += Vec2(0, dt)
        self.solid -= Vec3(0, 0, dt)
        self.turn = Quat(0.5, 0.5, 0.5, 0.5 if self.flag else -0.5)
        self.other = self.id
        self.team = Team.Blue if world.random.chance(0.5) else Team.Red
        self.maybe = Item("key", 1) if self.flag else None
        if self.items:
            self.items[0].count += 1
        else:
            self.text += "ø"
            self.blob += b"\x00\xff"
            self.items.append(Item("rope", 0))
            self.prices.update(pear=1, fig=-2, banana=3)


class Runner(Entity):
    """In tick 3 each role tries one rule of `tick`. Their ids are consecutive, and follow their roles."""

    role: u8 = 0
    at: Vec2 = field(position=True)
    value: i32 = 0
    seen: list[i32] = field()
    word: str = ""

    def tick(self, dt: float) -> None:
        self.value += 1
        # This drifts in an SDK that keeps more than an f32 between ticks.
        self.at = Vec2(self.at.x * 1.0625, self.at.y)
        if world.tick == 3:
            self.play()

    def play(self) -> None:
        before, after = Id(self.id - 1).cast(Runner), Id(self.id + 1).cast(Runner)
        match self.role:
            case 1:
                self.seen.append(world.get_field(self.id, Runner.value))
                self.seen.append(world.get_field(before, Runner.value))
                self.seen.append(code(lambda: world.set_field(self.id, Runner.value, 0)))
            case 2:
                with world.edit(before) as runner:
                    runner.value += 1000
                world.set_field(after, Runner.value, 500)
            case 3:
                self.seen = world.column(Runner.value)
            case 4:
                world.delete(self.id)
                world.delete(after)
            case 6:
                world.create(Runner())
            case 7:
                self.at = Vec2(self.at.x, math.nan)
            case 8:
                self.word += "é🙂"
                world.mark_teleport()


class Pawn(
    Entity, was="Hero", leaves_with_owner=True, rewind=True, collider=Collider(Shape.ball(2), layer="pawn")
):
    at: Vec2 = field(position=True, step=0.25)
    facing: f32 = field(rotation=True)
    name: str = field(sync="once", was="title")
    health: u8 = field(100, audience="owner")
    stays: u32 = field(sync="never")

    def on_spawn(self) -> None:
        self.health -= 10 + world.random.below(10)
        note("on-spawn", self.name, self.id)

    def on_remove(self) -> None:
        note("on-remove", self.name, self.id, self.health, self.stays)

    def on_enter(self, contact: Contact) -> None:
        sides = contact.other, contact.other_collider, contact.trigger, contact.other_as(Zone) is not None
        note("on-contact", "enter", *sides, contact.normal.x, contact.point.x, contact.depth)

    def on_stay(self, contact: Contact) -> None:
        self.stays += 1

    def on_exit(self, contact: Contact) -> None:
        note("on-contact", "exit", contact.entity, contact.other)


class Zone(
    Entity,
    persistent=False,
    body=Body("static"),
    collider=Collider(Shape.box(Vec2(8, 8)), trigger=True, layer="zone"),
):
    at: Vec2 = field(position=True)


class Barrel(Entity):
    at: Vec2 = field(position=True)
    angle: f32 = field(rotation=True)
    name: str
    weight: u32 = 0


class Walker(Entity):
    """The map has one. It goes only along the axes, where every language rounds alike."""

    at: Vec2 = field(position=True)
    speed: f32
    arrived: bool
    agent: Agent = field(sync="never")

    def tick(self, dt: float) -> None:
        if world.tick < 30:
            self.agent.speed, self.agent.diagonals = self.speed, False
            self.agent.go_to(Vec2(56, 8))
            self.at, travel = self.agent.step(self.at, dt)
            self.arrived = travel == "arrived"
