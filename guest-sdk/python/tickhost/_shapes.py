"""What a game says of its collision, in its schema or while it runs. `docs/collision.md` is the manual."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain
from typing import Any, Literal, TypeAlias

from ._arguments import as_floats, as_texts
from ._errors import ErrorCode, GameError
from ._vectors import Quat, Vec2, Vec3

# A layer's name, several names, or 32 bits.
Layers: TypeAlias = str | Sequence[str] | int
Points: TypeAlias = Iterable[Vec2] | Iterable[Vec3]


def given(**keys: object) -> dict[str, Any]:
    """Leaves out what is None, so that the host alone defines the defaults."""
    return {key: value for key, value in keys.items() if value is not None}


def to_text(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, separators=(",", ":"))
    except ValueError:
        raise GameError("a number isn't finite", ErrorCode.INVALID) from None


def layers_json(layers: Layers | None) -> object:
    return layers if layers is None or isinstance(layers, int) else as_texts(layers)


def _flat(points: Points) -> list[float]:
    return as_floats(chain.from_iterable(points))


@dataclass(frozen=True, slots=True)
class Shape:
    """A shape around the origin, from one of the static methods. The host checks it when it is used."""

    form: str
    measures: Any
    rotation: float | Quat | None = None

    @staticmethod
    def ball(radius: float) -> "Shape":
        return Shape("ball", float(radius))

    @staticmethod
    def box(size: Vec2 | Vec3) -> "Shape":
        """By its whole size."""
        return Shape("box", as_floats(size))

    @staticmethod
    def capsule(radius: float, length: float) -> "Shape":
        """Along `y`. `length` is from the centre of one cap to that of the other."""
        return Shape("capsule", {"radius": float(radius), "length": float(length)})

    @staticmethod
    def hull(points: Points) -> "Shape":
        """The convex hull of up to 256 points."""
        return Shape("hull", _flat(points))

    @staticmethod
    def polyline(points: Points) -> "Shape":
        """For static bodies. To close it, end with the first point."""
        return Shape("polyline", _flat(points))

    @staticmethod
    def region(outlines: Iterable[Iterable[Vec2]]) -> "Shape":
        """For static bodies in 2D. An outline that runs from `x` towards `y` is solid, another a hole."""
        return Shape("region", [_flat(outline) for outline in outlines])

    @staticmethod
    def mesh(points: Points, triangles: Iterable[tuple[int, int, int]]) -> "Shape":
        """For static bodies."""
        return Shape("mesh", {"points": _flat(points), "triangles": list(chain.from_iterable(triangles))})

    @staticmethod
    def height_field(heights: Iterable[float], spacing: float, columns: int | None = None) -> "Shape":
        """For static bodies: heights in `y`, along `x` and then, in 3D, row by row along `z`."""
        return Shape("height_field", {"heights": as_floats(heights), "columns": columns, "spacing": spacing})

    def rotated(self, rotation: float | Quat) -> "Shape":
        return replace(self, rotation=rotation)


@dataclass(frozen=True, slots=True)
class Collider:
    """A shape on an entity. A plain `Shape` counts as a solid one."""

    shape: Shape
    _: KW_ONLY
    # A trigger reports contacts, and stops nothing.
    trigger: bool = False
    offset: Vec2 | Vec3 | None = None
    layer: Layers | None = None
    # The layers that it meets, in place of the game's pairs.
    mask: Layers | None = None
    friction: float | None = None
    restitution: float | None = None


def collider_json(collider: Collider | Shape) -> dict[str, Any]:
    it = Collider(collider) if isinstance(collider, Shape) else collider
    return given(
        shape={it.shape.form: it.shape.measures},
        rotation=it.shape.rotation,
        trigger=it.trigger or None,
        offset=it.offset,
        layer=layers_json(it.layer),
        mask=layers_json(it.mask),
        friction=it.friction,
        restitution=it.restitution,
    )


@dataclass(frozen=True, slots=True)
class Body:
    """The game moves a `driven` body, and the rigid backend a `dynamic` one. A `static` one is scenery."""

    mode: Literal["driven", "static", "dynamic"] = "driven"
    _: KW_ONLY
    mass: float | None = None
    # It meets what lies along its way.
    fast: bool = False
    gravity_scale: float | None = None
    linear_damping: float | None = None
    angular_damping: float | None = None


def body_json(body: Body) -> dict[str, Any]:
    return given(
        mode=None if body.mode == "driven" else body.mode,
        mass=body.mass,
        fast=body.fast or None,
        gravity_scale=body.gravity_scale,
        linear_damping=body.linear_damping,
        angular_damping=body.angular_damping,
    )


@dataclass(frozen=True, slots=True)
class Collision:
    """For `Game(collision=..)`. `detect` finds contacts, and `rigid` also moves dynamic bodies."""

    backend: Literal["detect", "rigid"] = "detect"
    _: KW_ONLY
    layers: Sequence[str] = ()
    # Once there is a pair, only the layers of a pair meet.
    pairs: Sequence[tuple[str, str]] = ()
    gravity: Vec2 | Vec3 | None = None
    # The size of a metre, which scales the tolerances.
    unit: float | None = None


def collision_json(it: Collision) -> dict[str, Any]:
    pairs = list(it.pairs) or None
    return given(
        backend=it.backend, layers=as_texts(it.layers), pairs=pairs, gravity=it.gravity, unit=it.unit
    )
