"""Single entities on their way to and from the host."""

from collections.abc import Callable
from functools import cache
from types import MemberDescriptorType
from typing import Any, TypeVar

from ._arguments import as_u64
from ._codec import Codec
from ._composites import Member
from ._context import context
from ._declare import Entity
from ._errors import ErrorCode, GameError
from ._ids import Id, Kind, id_class
from ._registry import KINDS
from ._types import name_of, record_of
from .raw import entities

R = TypeVar("R")

# The most bytes that one call carries, under the host's `max_call_bytes`.
CALL_BYTES = 1 << 20


def checked(entity: int, kind: type | None = None) -> int:
    """Refuses an id that names a living entity of another kind than its own."""
    kind = kind or getattr(entity, "_kind", None)
    as_u64(entity)
    if kind is not None and entities.kind_of(entity) not in (None, KINDS.id_of(kind)):
        raise GameError(f"entity {entity} is not a {name_of(kind)}", ErrorCode.WRONG_TYPE)
    return entity


def kind_of(entity: int) -> type[Any]:
    if (kind := getattr(entity, "_kind", None)) is not None:
        return kind  # type: ignore[no-any-return]
    if (number := entities.kind_of(as_u64(entity))) is None:
        raise GameError(f"there is no entity {entity}", ErrorCode.NOT_FOUND)
    return KINDS.classes[number]


def typed(entity: int, kind: int) -> Id[Any]:
    """A mod also meets kinds that it doesn't declare."""
    return id_class(KINDS.classes[kind])(entity) if kind < len(KINDS.classes) else Id(entity)


def narrowed(entity: Id[Any], kind: type[Kind]) -> Id[Kind] | None:
    return entity if entity._kind is kind else None


@cache
def _locate(slot: MemberDescriptorType) -> tuple[type[Entity], int, Codec]:
    members = record_of(slot.__objclass__).members
    place = [member.attribute for member in members].index(slot.__name__)
    return slot.__objclass__, place, members[place].codec


def locate(field: object) -> tuple[type[Entity], int, Codec]:
    """The kind, the id and the type of the likes of `Player.health`."""
    if not isinstance(field, MemberDescriptorType) or not issubclass(field.__objclass__, Entity):
        raise TypeError(f"expected a field of a kind, as in `Player.health`, not {field!r:.60}")
    return _locate(field)


def position_of(kind: type) -> Member | None:
    return next((member for member in record_of(kind).members if "position" in member.options), None)


def teleport_to_own_position(entity: Entity) -> None:
    if member := position_of(type(entity)):
        entities.teleport(entity.id, member.codec.to_value(getattr(entity, member.attribute)))


def load(kind: type[Kind], entity: int) -> tuple[Kind, bytes]:
    """An entity, and the bytes that it came as."""
    row = entities.get_all(entity, KINDS.id_of(kind))
    loaded = record_of(kind).from_bytes(row)
    loaded._id = id_class(kind)(entity)
    return loaded, row


def hold(kind: type[Kind], run: Callable[[Kind], R]) -> R:
    """Lends the current entity to `run`, and stores its changes if that succeeds."""
    entity, before = load(kind, context.current)
    context.current = entity.id
    context.is_held, context.wrote, context.teleported = True, False, False
    try:
        result = run(entity)
    finally:
        context.is_held = False
    if context.wrote and entities.kind_of(entity.id) is None:
        return result
    after = record_of(kind).to_bytes(entity)
    if after != before:
        entities.set_all(entity.id, KINDS.id_of(kind), after)
    if context.teleported:
        teleport_to_own_position(entity)
    return result
