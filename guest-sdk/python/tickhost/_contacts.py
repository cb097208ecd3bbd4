"""Contacts, as the hooks get them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeAlias, get_args

from ._ids import Id, Kind
from ._rows import narrowed, typed
from ._vectors import Vec2, Vec3, Vector
from .raw import collision

Phase: TypeAlias = Literal["enter", "stay", "exit"]
PHASES: tuple[Phase, ...] = get_args(Phase)


@dataclass(slots=True)
class Contact(Generic[Vector]):
    """A contact as one of its two entities sees it. In 3D it is a `Contact[Vec3]`."""

    phase: Phase
    entity: Id
    collider: int
    # It may be gone: in an exit, or if an earlier hook of this tick deleted it.
    other: Id
    other_collider: int
    # Whether either collider is a trigger.
    trigger: bool
    # It pushes `entity` away from `other`.
    normal: Vector
    point: Vector
    depth: float
    # How hard the solver pushed them apart in this tick.
    impulse: float

    def other_as(self, kind: type[Kind]) -> Id[Kind] | None:
        """The other entity, if it is or was of this kind."""
        return narrowed(self.other, kind)

    def entity_as(self, kind: type[Kind]) -> Id[Kind] | None:
        return narrowed(self.entity, kind)


def contacts_of(columns: collision.Contacts, dimensions: int) -> Iterator[Contact[Any]]:
    vector: Any = Vec3 if dimensions == 3 else Vec2
    for row, phase in enumerate(columns.phases):
        own, other, axes = 2 * row, 2 * row + 1, slice(3 * row, 3 * row + dimensions)
        yield Contact(
            PHASES[phase],
            typed(columns.entities[own], columns.kinds[own]),
            columns.colliders[own],
            typed(columns.entities[other], columns.kinds[other]),
            columns.colliders[other],
            columns.triggers[row] != 0,
            vector(*columns.normals[axes]),
            vector(*columns.points[axes]),
            columns.depths[row],
            columns.impulses[row],
        )
