"""The part of `world` that is about entities, one at a time or in columns."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from ._arguments import as_u32, as_u64
from ._codec import Codec
from ._context import context
from ._declare import Entity
from ._errors import GameError
from ._ids import Id, Kind, id_class
from ._registry import KINDS
from ._rows import CALL_BYTES, checked, kind_of, load, locate
from ._scalars import Float, Floats
from ._session import Session
from ._types import record_of
from ._vectors import Quat, Vec2, Vec3
from .raw import columns, entities, interest

V = TypeVar("V")

_POSITIONS = {2: Floats(Vec2), 3: Floats(Vec3)}


def _fits(entity: int, kind: type | None = None) -> bool:
    kind, found = kind or getattr(entity, "_kind", None), entities.kind_of(as_u64(entity))
    return found is not None and (kind is None or found == KINDS.id_of(kind))


def _read(field: object, start: int, count: int | None) -> Any:
    kind, place, _ = locate(field)
    number = KINDS.id_of(kind)
    context.before_read()
    count = max(columns.rows(number) - start, 0) if count is None else count
    return columns.read(number, place, as_u32(start), as_u32(count)).value


def _before_write(kind: type, start: int, count: int) -> int:
    number = KINDS.id_of(kind)
    holds_one = context.is_held and _fits(context.current, kind)
    if holds_one and context.current in columns.ids(number, as_u32(start), count):
        context.before_write_to(context.current)
    context.before_write()
    return number


def _write(kind: int, field: int, start: int, codec: Codec, values: Sequence[Any]) -> None:
    cells = codec.to_cells(values)
    if len(cells.value) * (8 if codec.is_flat else 1) <= CALL_BYTES or len(values) == 1:
        columns.write(kind, field, start, cells)
        return
    rows = max(len(values) * CALL_BYTES // (len(cells.value) * (8 if codec.is_flat else 2)), 1)
    for first in range(0, len(values), rows):
        _write(kind, field, start + first, codec, values[first : first + rows])


def _float_codec(field: object) -> Float:
    codec = locate(field)[2]
    if not isinstance(codec, Float):
        raise TypeError("only a float, a vector or a Quat has a flat column; use `column` for this field")
    return codec


class Entities:
    """A field is named through its class, as in `Player.health`."""

    __slots__ = ()

    def create(self, entity: Kind, owner: Session | None = None) -> Id[Kind]:
        """An owner always sees the entity, and can aim commands at it."""
        kind = KINDS.id_of(type(entity))
        row = record_of(type(entity)).to_bytes(entity)
        context.before_write()
        return id_class(type(entity))(entities.create_many(kind, as_u64(owner or 0), 1, row))

    def create_many(self, many: Iterable[Kind], owner: Session | None = None) -> list[Id[Kind]]:
        """Creates entities of one kind. If any is refused, those made so far are deleted again."""
        waiting = list(many)
        if not waiting:
            return []
        kind = type(waiting[0])
        number, record = KINDS.id_of(kind), record_of(kind)
        ids: list[Id[Kind]] = []
        rows = bytearray()
        context.before_write()
        try:
            for done, entity in enumerate(waiting, 1):
                if type(entity) is not kind:
                    raise TypeError(f"expected only {kind.__name__}, and got a {type(entity).__name__} too")
                record.encode(entity, rows)
                if len(rows) >= CALL_BYTES or done == len(waiting):
                    count = done - len(ids)
                    first = entities.create_many(number, as_u64(owner or 0), count, bytes(rows))
                    ids += map(id_class(kind), range(first, first + count))
                    rows.clear()
        except GameError:
            self.delete_many(ids)
            raise
        return ids

    def reserve_id(self, kind: type[Kind]) -> Id[Kind]:
        """Sets an id aside for `create_with_id`, so that entities can refer to one another."""
        return id_class(kind)(entities.reserve_id())

    def create_with_id(self, id: Id[Kind], entity: Kind, owner: Session | None = None) -> None:
        """The id was reserved, or is beyond the counter, which it then raises."""
        kind, members = KINDS.id_of(type(entity)), record_of(type(entity)).members
        fields = [(n, it.codec.to_value(getattr(entity, it.attribute))) for n, it in enumerate(members)]
        context.before_write()
        entities.create_with_id(as_u64(id), kind, as_u64(owner or 0), fields)

    def raise_id_counter(self, lowest: int) -> None:
        entities.raise_id_counter(as_u64(lowest))

    def get(self, id: Id[Kind]) -> Kind:
        """A copy of the whole entity."""
        context.before_read()
        kind: type[Kind] = kind_of(id)
        return load(kind, as_u64(id))[0]

    def set(self, id: Id[Kind], entity: Kind) -> None:
        """Only the fields that differ are sent to clients."""
        kind = KINDS.id_of(type(entity))
        context.before_write_to(id)
        entities.set_all(as_u64(id), kind, record_of(type(entity)).to_bytes(entity))

    @contextmanager
    def edit(self, id: Id[Kind]) -> Iterator[Kind]:
        """For a `with` block, which gets a copy. It is stored unless the block raises."""
        context.before_write_to(id)
        entity = self.get(id)
        yield entity
        self.set(id, entity)

    def get_field(self, id: Id, field: V) -> V:
        kind, place, codec = locate(field)
        context.before_read()
        value: V = codec.from_value(entities.get(checked(id, kind), place))
        return value

    def set_field(self, id: Id, field: V, value: V) -> None:
        kind, place, codec = locate(field)
        context.before_write_to(id)
        entities.set(checked(id, kind), place, codec.to_value(value))

    def teleport(self, id: Id, position: Vec2 | Vec3) -> None:
        """Sets the position as a jump, which clients don't interpolate."""
        context.before_write_to(id)
        entities.teleport(checked(id), _POSITIONS[3 if len(position) == 3 else 2].to_value(position))

    def delete(self, id: Id) -> None:
        context.before_write()
        entities.delete(checked(id))

    def delete_many(self, ids: Iterable[Id]) -> int:
        """Deletes those that exist, and returns how many."""
        living: list[int] = [id for id in ids if _fits(id)]
        context.before_write()
        step = CALL_BYTES // 8
        return sum(entities.delete_many(living[n : n + step]) for n in range(0, len(living), step))

    def exists(self, id: Id) -> bool:
        """Whether the entity is alive, and of the id's kind."""
        return _fits(id)

    def downcast(self, id: Id, kind: type[Kind]) -> Id[Kind] | None:
        """The id with its kind, if the entity is alive and of that kind."""
        return id_class(kind)(id) if _fits(id, kind) else None

    def ids(self, kind: type[Kind]) -> list[Id[Kind]]:
        """The living entities, in row order."""
        return list(map(id_class(kind), entities.of_kind(KINDS.id_of(kind))))

    def count(self, kind: type[Entity]) -> int:
        return entities.count(KINDS.id_of(kind))

    def owner(self, id: Id) -> Session | None:
        return Session(entities.owner(checked(id))) or None

    def set_owner(self, id: Id, owner: Session | None) -> None:
        entities.set_owner(checked(id), as_u64(owner or 0))

    def owned_by(self, session: Session, kind: type[Kind]) -> list[Id[Kind]]:
        """By rising id. With `Entity` it gives every kind."""
        owned = entities.owned_by(as_u64(session))
        if kind is Entity:
            return [Id(id) for id in owned]
        return [id_class(kind)(id) for id in owned if _fits(id, kind)]

    def set_group(self, id: Id, group: int) -> None:
        """Shows the entity only to its owner and to sessions in `group`. Everyone is in group 0."""
        interest.set_group(checked(id), as_u32(group))

    def group(self, id: Id) -> int:
        return interest.group(checked(id))

    def viewers(self, id: Id) -> list[Session]:
        """The sessions that saw the entity at the end of the last tick."""
        return list(map(Session, interest.viewers(checked(id))))

    def all(self, kind: type[Kind]) -> list[Kind]:
        """A copy of each living entity, with its `id`, in row order. It costs one call per field."""
        ids = self.row_ids(kind)
        rows: list[Any] = [object.__new__(kind) for _ in ids]
        for row, id in zip(rows, ids, strict=True):
            row._id = id
        for member in record_of(kind).members:
            slot = getattr(kind, member.attribute)
            deque(map(slot.__set__, rows, self.column(slot, 0, len(ids))), 0)
        return [row for row in rows if row._id]

    def values(self, field: V) -> dict[Id[Any], V]:
        """One field of each living entity, in row order."""
        pairs = zip(self.row_ids(locate(field)[0]), self.column(field), strict=True)
        return {id: value for id, value in pairs if id}

    def row_ids(self, kind: type[Kind]) -> list[Id[Kind]]:
        """The entity in each row. One that was deleted keeps its row, as 0, until the tick is over."""
        number = KINDS.id_of(kind)
        return list(map(id_class(kind), columns.ids(number, 0, columns.rows(number))))

    def column(self, field: V, start: int = 0, count: int | None = None) -> list[V]:
        """One field of each row, in the order of `row_ids`."""
        return locate(field)[2].from_cells(_read(field, start, count))

    def set_column(self, field: V, values: Sequence[V], start: int = 0) -> None:
        """Deleted rows are skipped. A large column goes in parts, and those before a refused one stay."""
        kind, place, codec = locate(field)
        _write(_before_write(kind, start, len(values)), place, as_u32(start), codec, values)

    def flat_column(
        self, field: float | Vec2 | Vec3 | Quat, start: int = 0, count: int | None = None
    ) -> list[float]:
        """Like `column`, with the parts of each vector end to end. It makes no object per row."""
        _float_codec(field)
        numbers: list[float] = _read(field, start, count)
        return numbers

    def set_flat_column(
        self, field: float | Vec2 | Vec3 | Quat, numbers: Sequence[float], start: int = 0
    ) -> None:
        (kind, place, _), codec = locate(field), _float_codec(field)
        if len(numbers) % codec.width:
            raise ValueError(f"a {codec.schema} has {codec.width} numbers, and there are {len(numbers)}")
        number = _before_write(kind, start, len(numbers) // codec.width)
        step = CALL_BYTES // (codec.size * codec.width) * codec.width
        for first in range(0, len(numbers), step):
            cells = codec.numbers_to_cells(numbers[first : first + step])
            columns.write(number, place, as_u32(start + first // codec.width), cells)
