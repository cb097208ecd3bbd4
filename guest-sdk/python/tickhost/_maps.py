"""A map as the host has read it. Lengths are in pixels, and `y` points down. `docs/maps.md` is the manual."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any, TypeVar

from ._arguments import as_text, as_u32
from ._errors import ErrorCode, GameError
from ._vectors import Vec2
from .raw import maps, types

T = TypeVar("T")

_CELLS_PER_CALL = 65_536
_OBJECTS_PER_CALL = 256


def vec2(raw: types.Vec2) -> Vec2:
    return Vec2(raw.x, raw.y)


class Properties(Mapping[str, Any]):
    """Each is a bool, an int, a float, a str or a `Vec2`. A list's parts are named like `loot.0.item`."""

    def __init__(self, properties: list[maps.Property]) -> None:
        values = ((it.name, it.value.value) for it in properties)
        self._values = {name: vec2(it) if isinstance(it, types.Vec2) else it for name, it in values}

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)

    def list(self, name: str) -> list[Any]:
        return [self[key] for key in takewhile(self.__contains__, (f"{name}.{n}" for n in count()))]


@dataclass(frozen=True, slots=True)
class Cell:
    column: int
    row: int
    centre: Vec2
    # An IntGrid value, or a number for `Map.tile`.
    number: int
    # Bits: 1 horizontal, 2 vertical, 4 diagonal, which comes first.
    flips: int


@dataclass(frozen=True, slots=True)
class Outline:
    # `rectangle`, `point`, `ellipse`, `capsule`, `polygon` or `polyline`.
    sort: str
    centre: Vec2
    # Before the rotation, which is in radians from `x` towards `y`.
    size: Vec2
    rotation: float
    points: list[Vec2]


def _outline(raw: maps.Shape) -> Outline:
    return Outline(raw.sort, vec2(raw.centre), vec2(raw.size), raw.rotation, list(map(vec2, raw.points)))


@dataclass(frozen=True, slots=True)
class MapObject:
    """An object of Tiled, or an entity of LDtk."""

    id: str
    name: str
    class_: str
    visible: bool
    shape: Outline
    # For a tile object: a number for `Map.tile`, and its flips.
    tile: tuple[int, int] | None
    properties: Properties


@dataclass(frozen=True, slots=True)
class Tile:
    tileset: str
    id: int
    class_: str
    size: Vec2
    # Its collision shapes, from its top left corner.
    shapes: list[Outline]
    properties: Properties


class Layer:
    """Its cells and objects are read when they are asked for."""

    def __init__(self, place: tuple[str, int, int], raw: maps.Layer) -> None:
        self._place, self._raw = place, raw
        # With the names of its groups before it, as in `Castle/Walls`.
        self.name = raw.name
        self.class_ = raw.class_
        # `tiles`, `int-grid`, `objects` or `image`.
        self.sort = raw.sort
        self.visible = raw.visible
        # The top left corner of cell (0, 0).
        self.origin = vec2(raw.origin)
        self.cell_size = vec2(raw.cell_size)
        self.properties = Properties(raw.properties)
        self.value_names = dict(raw.value_names)

    def tiles(self) -> list[Cell]:
        """By row and then column."""
        return list(map(self._cell, self._read(maps.tiles, self._raw.tiles, _CELLS_PER_CALL)))

    def values(self) -> list[Cell]:
        """The IntGrid cells that aren't zero."""
        return list(map(self._cell, self._read(maps.values, self._raw.values, _CELLS_PER_CALL)))

    def objects(self) -> list[MapObject]:
        return [
            MapObject(
                it.id, it.name, it.class_, it.visible, _outline(it.shape), it.tile, Properties(it.properties)
            )
            for it in self._read(maps.objects, self._raw.objects, _OBJECTS_PER_CALL)
        ]

    def _read(
        self, fetch: Callable[[str, int, int, int, int], list[T]], total: int, step: int
    ) -> Iterator[T]:
        for start in range(0, total, step):
            yield from fetch(*self._place, start, step)

    def _cell(self, raw: maps.Cell) -> Cell:
        offset = Vec2((raw.column + 0.5) * self.cell_size.x, (raw.row + 0.5) * self.cell_size.y)
        return Cell(raw.column, raw.row, self.origin + offset, raw.number, raw.flips)


class Level:
    def __init__(self, file: str, number: int, raw: maps.Level) -> None:
        self.name = raw.name
        # Its top left corner.
        self.position = vec2(raw.position)
        self.size = vec2(raw.size)
        self.cell_size = vec2(raw.cell_size)
        self.properties = Properties(raw.properties)
        # From the bottom up.
        self.layers = [Layer((file, number, n), it) for n, it in enumerate(maps.layers(file, number))]

    def layer(self, name: str) -> Layer:
        """By its name, with or without those of its groups."""
        for layer in self.layers:
            if layer.name == name or layer.name.endswith(f"/{name}"):
                return layer
        raise GameError(f"{self.name} has no layer {name!r}", ErrorCode.NOT_FOUND)

    def objects(self, class_: str) -> list[MapObject]:
        return [it for layer in self.layers for it in layer.objects() if it.class_ == class_]


class Map:
    def __init__(self, file: str) -> None:
        raw = maps.info(as_text(file))
        self.file = file
        # It changes whenever one of the map's files does.
        self.version = raw.version
        self.orientation = raw.orientation
        # A Tiled map has one, which has the map's properties.
        self.levels = [Level(file, *it) for it in enumerate(raw.levels)]

    def level(self, name: str) -> Level:
        for level in self.levels:
            if level.name == name:
                return level
        raise GameError(f"{self.file} has no level {name!r}", ErrorCode.NOT_FOUND)

    def objects(self, class_: str) -> list[MapObject]:
        return [it for level in self.levels for it in level.objects(class_)]

    def tile(self, number: int) -> Tile:
        raw = maps.tile(self.file, as_u32(number))
        shapes = list(map(_outline, raw.shapes))
        return Tile(raw.tileset, raw.id, raw.class_, vec2(raw.size), shapes, Properties(raw.properties))
