"""The commands, events, world data, timers, signals, requests, letters and settings."""

from dataclasses import dataclass

from kinds import Item
from tickhost import (
    Command,
    Data,
    Event,
    Letter,
    Request,
    Session,
    Settings,
    Signal,
    Timer,
    Vec2,
    f32,
    u8,
    u32,
)


class Step(Command, input=True):
    to: Vec2


class Buy(Command):
    item: Item


class Inspect(Command):
    other: Session


class Stop(Command):
    pass


class News(Event):
    text: str


class Flash(Event, lane="unordered"):
    pass


class Counts(Data):
    frames: u32
    ticks: u32
    contacts: u32


class Bell(Timer):
    pitch: u8


class Mend(Timer):
    pass


class Ping(Signal):
    number: u32


class Pong(Signal, of="echo"):
    number: u32


class Asked(Request):
    what: str


class Gift(Letter):
    coins: u32


class Rules(Settings):
    motto: str
    lives: u32 = 3
    scale: f32 = 1.0
    hard: bool = False


@dataclass
class OldGhost:
    coins: u32
