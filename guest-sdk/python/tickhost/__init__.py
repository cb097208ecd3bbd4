"""Write a tickhost game or mod in Python. `docs/python.md` is the manual."""

from . import log, post, raw, services, store
from ._agent import Agent, Travel
from ._contacts import Contact, Phase
from ._declare import (
    Command,
    Data,
    Entity,
    Event,
    Lane,
    Letter,
    Request,
    Settings,
    Signal,
    Struct,
    Timer,
    field,
)
from ._errors import DeclarationError, ErrorCode, GameError
from ._game import Admission, Game, Interest, Load, Mod, Players, Rooms
from ._handlers import Sender
from ._ids import Id, RequestHandle, TimerHandle
from ._maps import Cell, Layer, Level, Map, MapObject, Outline, Properties, Tile
from ._physics import Hit, Slid, Walk
from ._random import Random
from ._requests import Answer, Entry
from ._session import CloseCode, Session
from ._shapes import Body, Collider, Collision, Shape
from ._terrain import Choice, CurrentMap, Path, Terrain, Walls
from ._types import f32, f64, i8, i16, i32, i64, u8, u16, u32, u64
from ._vectors import Quat, Vec2, Vec3
from ._world import When, World, world

__all__ = [
    "Admission",
    "Agent",
    "Answer",
    "Body",
    "Cell",
    "Choice",
    "CloseCode",
    "Collider",
    "Collision",
    "Command",
    "Contact",
    "CurrentMap",
    "Data",
    "DeclarationError",
    "Entity",
    "Entry",
    "ErrorCode",
    "Event",
    "Game",
    "GameError",
    "Hit",
    "Id",
    "Interest",
    "Lane",
    "Layer",
    "Letter",
    "Level",
    "Load",
    "Map",
    "MapObject",
    "Mod",
    "Outline",
    "Path",
    "Phase",
    "Players",
    "Properties",
    "Quat",
    "Random",
    "Request",
    "RequestHandle",
    "Rooms",
    "Sender",
    "Session",
    "Settings",
    "Shape",
    "Signal",
    "Slid",
    "Struct",
    "Terrain",
    "Tile",
    "Timer",
    "TimerHandle",
    "Travel",
    "Vec2",
    "Vec3",
    "Walk",
    "Walls",
    "When",
    "World",
    "f32",
    "f64",
    "field",
    "i8",
    "i16",
    "i32",
    "i64",
    "log",
    "post",
    "raw",
    "services",
    "store",
    "u8",
    "u16",
    "u32",
    "u64",
    "world",
]
