"""The part of `world` that builds a map and finds paths on it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

from ._arguments import as_texts, as_u32, as_u64, as_vec2
from ._context import context
from ._declare import Data, Entity, field
from ._ids import Id, id_class
from ._maps import Map, vec2
from ._shapes import Layers, given, layers_json, to_text
from ._types import name_of
from ._vectors import Vec2
from .raw import maps, paths


class Terrain(Entity):
    """The one entity that has the map's walls. `Game(maps=True)` declares it."""

    at: Vec2 = field(position=True, sync="never")


class CurrentMap(Data):
    """Tells clients which map to draw. `Game(maps=True)` declares it, and the host sets it."""

    file: str
    version: str
    levels: list[str]


@dataclass(frozen=True, slots=True)
class Choice:
    """Some of a map's tiles, IntGrid values and objects. All that it says must hold."""

    layer: str | None = None
    _: KW_ONLY
    # IntGrid values, by number or name. With none, all count.
    values: Sequence[int | str] = ()
    class_: str | None = None
    # What has this property set to true, or is in a layer that has.
    property: str | None = None
    # Only tiles that have collision shapes.
    shaped: bool = False


# A string is a layer's name.
Choices: TypeAlias = str | Choice | Sequence[str | Choice]


@dataclass(frozen=True, slots=True)
class Walls:
    """One collider, merged from all that is chosen. The options are those of a `Collider`."""

    choices: Choices
    _: KW_ONLY
    trigger: bool = False
    layer: Layers | None = None
    mask: Layers | None = None
    friction: float | None = None
    restitution: float | None = None


@dataclass(frozen=True, slots=True)
class Path:
    outcome: Literal["found", "unreachable", "out of steps"]
    # The corners to walk to, after the start. The last is the goal, or as near to it as the search came.
    points: list[Vec2]
    length: float


def _choices_json(choices: Choices) -> list[object]:
    listed = [choices] if isinstance(choices, str | Choice) else choices
    return [
        given(
            layer=it.layer,
            values=[it.values] if isinstance(it.values, str) else list(it.values),
            property=it.property,
            shaped=it.shaped or None,
            **{"class": it.class_},
        )
        for it in (Choice(choice) if isinstance(choice, str) else choice for choice in listed)
    ]


def _walls_json(walls: str | Choice | Walls) -> object:
    it = walls if isinstance(walls, Walls) else Walls(walls)
    return given(
        trigger=it.trigger or None,
        layer=layers_json(it.layer),
        mask=layers_json(it.mask),
        friction=it.friction,
        restitution=it.restitution,
        **{"from": _choices_json(it.choices)},
    )


class Ground:
    __slots__ = ()

    def maps(self) -> list[str]:
        """Each map's path in the game's map folder."""
        return maps.all()

    def map(self, file: str) -> Map:
        """Reads a map without building it."""
        return Map(file)

    def build_map(
        self,
        file: str,
        *,
        levels: str | Sequence[str] = (),
        walls: str | Choice | Walls | Sequence[str | Choice | Walls] = (),
        blocked: Choices | None = None,
        cell_size: float | None = None,
        spawn: Sequence[type[Entity]] = (),
    ) -> Id[Terrain]:
        """Makes the walls, the grid and the objects of a map, in place of those of the last one.

        If the map is the same one, only what differs is made again. So this can be in `on_load`.
        """
        plan = given(
            map=file,
            cell_size=cell_size,
            levels=as_texts(levels),
            walls=[_walls_json(it) for it in ([walls] if isinstance(walls, str | Choice | Walls) else walls)],
            blocked=None if blocked is None else _choices_json(blocked),
            spawn=[name_of(kind) for kind in spawn],
        )
        context.before_write()
        return id_class(Terrain)(maps.build(to_text(plan)))

    def clear_map(self) -> None:
        context.before_write()
        maps.clear()

    def find_path(
        self,
        start: Vec2,
        goal: Vec2,
        *,
        diagonals: bool = True,
        smooth: float | None = None,
        max_steps: int = 0,
    ) -> Path:
        """The shortest way over open cells. It takes short cuts where a disc of the radius `smooth` fits."""
        search = paths.Search(bool(diagonals), smooth is not None, float(smooth or 0), as_u32(max_steps))
        path = paths.find(as_vec2(start), as_vec2(goal), search)
        points = [vec2(point) for point in path.points]
        if path.outcome == 0:
            return Path("found", points, path.length)
        return Path("unreachable" if path.outcome == 1 else "out of steps", points, path.length)

    def is_open(self, point: Vec2) -> bool:
        return paths.is_open(as_vec2(point))

    def is_clear(self, start: Vec2, end: Vec2, radius: float = 0.0) -> bool:
        """Whether a disc can go straight from one point to the other over open cells."""
        return paths.is_clear(as_vec2(start), as_vec2(end), float(radius))

    def close_cells(self, centre: Vec2, size: Vec2, entity: Id | None = None) -> None:
        """Closes the cells under a box, for as long as `entity` lives or for good. No collider changes."""
        paths.set_cells(as_vec2(centre), as_vec2(size), False, as_u64(entity or 0))

    def open_cells(self, centre: Vec2, size: Vec2, entity: Id | None = None) -> None:
        """Like `close_cells`, and also opens those that the map closes."""
        paths.set_cells(as_vec2(centre), as_vec2(size), True, as_u64(entity or 0))

    def reset_cells(self, centre: Vec2, size: Vec2) -> None:
        """Makes the cells under a box as the map has them."""
        paths.set_cells(as_vec2(centre), as_vec2(size), None, 0)

    @property
    def grid_version(self) -> int:
        """It differs whenever the grid does, and is 0 while there is none."""
        return paths.version()
