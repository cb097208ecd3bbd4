"""The part of `world` that is about colliders, bodies and queries."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypedDict, Unpack

from ._arguments import as_floats, as_texts, as_u32, as_u64, as_vec3
from ._context import context
from ._errors import ErrorCode, GameError
from ._ids import Id, Kind
from ._rows import checked, narrowed, typed
from ._session import Session
from ._shapes import Body, Collider, Layers, Shape, body_json, collider_json, to_text
from ._vectors import Vec2, Vec3, Vector
from .raw import collision, names, rewind, types

_UP = Vec3(0.0, 1.0, 0.0)


class Filter(TypedDict, total=False):
    """What a query can find. The default is every solid collider but those of `world.current`."""

    layers: Layers
    triggers: bool
    # In place of the current entity. None leaves out none.
    ignore: Id | None


class PastFilter(Filter, total=False):
    # Entities of `rewind` kinds are where this player saw them when it sent its last command.
    seen_by: Session


@dataclass(slots=True)
class Hit(Generic[Vector]):
    """A collider that a query found."""

    entity: Id
    collider: int
    # How much of its way a cast had gone, from 0 to 1.
    fraction: float
    # It pushes the ray or the shape away. It is zero for a ray that starts inside.
    normal: Vector
    point: Vector
    depth: float

    def entity_as(self, kind: type[Kind]) -> Id[Kind] | None:
        return narrowed(self.entity, kind)


@dataclass(frozen=True, slots=True)
class Walk:
    """How `slide` treats the ground."""

    step_height: float = 0.0
    # The steepest ground, as rise over run. What is steeper is a wall.
    max_slope: float = 1.0
    up: Vec2 | Vec3 = _UP


@dataclass(slots=True)
class Slid(Generic[Vector]):
    position: Vector
    # What it stands on.
    ground: Id | None
    # What it ran into, in order.
    hits: list[Hit[Vector]]


_NO_GROUND = Walk(0.0, 0.0, Vec3())


def _vector(raw: types.Vec3, dimensions: int) -> Any:
    return Vec3(raw.x, raw.y, raw.z) if dimensions == 3 else Vec2(raw.x, raw.y)


def _hits(hits: list[collision.Hit], dimensions: int) -> list[Hit[Any]]:
    return [
        Hit(
            typed(hit.entity, hit.kind),
            hit.collider,
            hit.fraction,
            _vector(hit.normal, dimensions),
            _vector(hit.point, dimensions),
            hit.depth,
        )
        for hit in hits
    ]


def _outline(shape: Shape | None, at: Vec2 | Vec3) -> collision.Outline:
    if shape is None:
        return collision.Outline(0, [], as_vec3(at), [])
    match shape.form:
        case "ball":
            number, measures = 1, [shape.measures]
        case "box":
            number, measures = 2, shape.measures
        case "capsule":
            number, measures = 3, [shape.measures["radius"], shape.measures["length"]]
        case "hull":
            number, measures = 4, shape.measures
        case _:
            raise GameError("a query's shape is a ball, a box, a capsule or a hull", ErrorCode.INVALID)
    turn = shape.rotation
    rotation = [] if turn is None else as_floats(turn if isinstance(turn, tuple) else [turn])
    return collision.Outline(number, measures, as_vec3(at), rotation)


@cache
def _layer_bit(name: str) -> int:
    return names.layer(name)


def _begin_query(options: Filter, known: frozenset[str] = PastFilter.__optional_keys__) -> collision.Filter:
    for key in options.keys() - known:
        raise TypeError(f"this query has no option `{key}`; it takes {', '.join(sorted(known))}")
    context.before_read()
    layers = options.get("layers", 0xFFFF_FFFF)
    mask = as_u32(layers) if isinstance(layers, int) else sum(set(map(_layer_bit, as_texts(layers))))
    ignore = as_u64(options.get("ignore", context.current) or 0)
    return collision.Filter(mask, bool(options.get("triggers")), ignore)


def _cast(
    shape: Shape | None, start: Vector, end: Vector, options: PastFilter, every: bool
) -> list[Hit[Vector]]:
    query = (_outline(shape, start), as_vec3(end), _begin_query(options), every)
    viewer = options.get("seen_by")
    return _hits(
        collision.cast(*query) if viewer is None else rewind.cast(as_u64(viewer), *query), len(start)
    )


class Physics:
    __slots__ = ()

    def set_collider(self, id: Id, number: int, collider: Collider | Shape) -> None:
        """Adds one, or replaces the one with this number. Those of the entity's kind count from 0."""
        collision.set_collider(checked(id), as_u32(number), to_text(collider_json(collider)))

    def remove_collider(self, id: Id, number: int) -> bool:
        """Returns whether it had one with this number."""
        return collision.remove_collider(checked(id), as_u32(number))

    def set_body(self, id: Id, body: Body) -> None:
        context.before_read()
        collision.set_body(checked(id), to_text(body_json(body)))

    def velocity(self, id: Id, vector: type[Vector]) -> Vector:
        """As a `Vec2` or a `Vec3`. Only a dynamic body moves by it."""
        velocity: Vector = _vector(collision.velocity(checked(id)), len(vector._fields))
        return velocity

    def set_velocity(self, id: Id, velocity: Vec2 | Vec3) -> None:
        collision.set_velocity(checked(id), as_vec3(velocity))

    def spin(self, id: Id) -> Vec3:
        """Radians a second around each axis. In 2D only `z` counts."""
        spin = collision.spin(checked(id))
        return Vec3(spin.x, spin.y, spin.z)

    def set_spin(self, id: Id, spin: Vec3) -> None:
        collision.set_spin(checked(id), as_vec3(spin))

    def apply_impulse(self, id: Id, impulse: Vector, at: Vector | None = None) -> None:
        """Changes the velocity by `impulse` over the mass. `at` a point of the world, it also spins."""
        if at is not None:
            context.before_read()
        collision.apply_impulse(checked(id), as_vec3(impulse), None if at is None else as_vec3(at))

    def position_as_seen(self, session: Session, id: Id, vector: type[Vector]) -> Vector:
        """Where a player saw an entity of a `rewind` kind. This needs no `collision`."""
        context.before_read()
        position: Vector = _vector(rewind.position(as_u64(session), checked(id)), len(vector._fields))
        return position

    def overlaps(self, shape: Shape, at: Vector, **options: Unpack[PastFilter]) -> list[Hit[Vector]]:
        """By rising entity."""
        query, viewer = (_outline(shape, at), _begin_query(options)), options.get("seen_by")
        hits = collision.overlaps(*query) if viewer is None else rewind.overlaps(as_u64(viewer), *query)
        return _hits(hits, len(at))

    def cast_ray(self, start: Vector, end: Vector, **options: Unpack[PastFilter]) -> Hit[Vector] | None:
        """The nearest collider on a line."""
        return next(iter(_cast(None, start, end, options, every=False)), None)

    def cast_ray_all(self, start: Vector, end: Vector, **options: Unpack[PastFilter]) -> list[Hit[Vector]]:
        """Nearest first."""
        return _cast(None, start, end, options, every=True)

    def cast_shape(
        self, shape: Shape, start: Vector, end: Vector, **options: Unpack[PastFilter]
    ) -> Hit[Vector] | None:
        """The first collider that a moving shape meets, but for those that it starts in and leaves."""
        return next(iter(_cast(shape, start, end, options, every=False)), None)

    def cast_shape_all(
        self, shape: Shape, start: Vector, end: Vector, **options: Unpack[PastFilter]
    ) -> list[Hit[Vector]]:
        """Nearest first."""
        return _cast(shape, start, end, options, every=True)

    def slide(
        self, shape: Shape, start: Vector, travel: Vector, walk: Walk = _NO_GROUND, **options: Unpack[Filter]
    ) -> Slid[Vector]:
        """Where a shape ends up if it slides along what is in its way. With no `walk` there is no ground."""
        ground = collision.Walk(as_vec3(walk.up), float(walk.max_slope), float(walk.step_height))
        query = _begin_query(options, Filter.__optional_keys__)
        slid = collision.slide(_outline(shape, start), as_vec3(travel), ground, query)
        return Slid(_vector(slid.position, len(start)), Id(slid.ground) or None, _hits(slid.hits, len(start)))
