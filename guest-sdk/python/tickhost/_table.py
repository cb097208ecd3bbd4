"""Runs `tick` over a kind at the speed of its columns.

A copy of the kind's table stays in guest memory from tick to tick. Three rules keep it true:

- Finished rows are saved before any call that could see or change them.
- After a row whose `tick` wrote through `world`, the copy catches up before anything else is saved. So when a
  save returns the table's version, the copy has every change up to that version.
- What is saved is put back as the host holds it: rounded, and shared with nothing.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter, is_not, ne
from typing import Any

from . import log
from ._composites import Member
from ._context import context
from ._declare import Entity
from ._errors import GameError
from ._ids import NO_ID, Id, id_class
from ._random import room_random
from ._registry import KINDS
from ._report import describe_error
from ._rows import CALL_BYTES, teleport_to_own_position
from ._types import record_of
from .raw import columns

# The field that stands for the ids in `columns.stale`.
IDS = 0xFFFF_FFFF
# Few enough that the objects of one batch don't wake the garbage collector.
BATCH_ROWS = 256
# Sending this many unchanged numbers costs about as much as one more call.
GAP_ROWS = 8


def runs(changed: bytes, gap: int) -> Iterator[tuple[int, int]]:
    """The ranges that cover the ones, and bridge up to `gap` zeros."""
    parting, end = bytes(gap + 1), changed.rfind(1) + 1
    start = changed.find(1)
    while start >= 0:
        stop = changed.find(parting, start, end)
        stop = end if stop < 0 else stop
        yield start, stop
        start = changed.find(1, stop)


class Column:
    def __init__(self, kind: type, field: int, member: Member) -> None:
        self.field, self.name, self.codec = field, member.attribute, member.codec
        self.get = attrgetter(member.attribute)
        self.put = getattr(kind, member.attribute).__set__
        # What the host has. A value that can change in place is kept as its bytes.
        self.kept: list[Any] = []

    def fill(self, rows: list[Any], start: int, cells: object) -> None:
        values = self.codec.from_cells(cells)
        stop = start + len(values)
        deque(map(self.put, rows[start:stop], values), 0)
        self.kept[start:stop] = map(self.codec.to_bytes, values) if self.codec.is_mutable else values

    def restore(self, rows: list[Any], row: int) -> None:
        kept = self.kept[row]
        self.put(rows[row], self.codec.from_bytes(kept) if self.codec.is_mutable else kept)

    def encode(self, entity: Entity) -> bytes | None:
        try:
            return self.codec.to_bytes(self.get(entity))
        except (GameError, TypeError):
            # It counts as changed, and writing it reports it.
            return None

    def changes(self, entities: list[Any], start: int) -> bytes:
        """One for each of these rows that may have changed."""
        kept = self.kept[start : start + len(entities)]
        if not self.codec.is_mutable:
            # Unlike equality, identity tells 0.0 from -0.0 and takes NaN for itself.
            return bytes(map(is_not, map(self.get, entities), kept))
        changed = bytes(map(ne, map(self.encode, entities), kept))
        for entity, has_changed, data in zip(entities, changed, kept, strict=True):
            # The same bytes may come from a float that isn't rounded, or from a list that is shared.
            if not has_changed:
                self.put(entity, self.codec.from_bytes(data))
        return changed


class Table:
    def __init__(self, kind: type[Entity]) -> None:
        self.cls, self.kind = kind, KINDS.id_of(kind)
        self.columns = [Column(kind, *it) for it in enumerate(record_of(kind).members)]
        self.rows: list[Any] = []
        # 0 where the entity was deleted in this tick.
        self.ids: list[Id[Any]] = []
        # The copy has every change up to this version, but for the fields and rows in `doubtful`.
        self.version = 0
        self.doubtful: list[tuple[int, int]] = []
        # The rows from `saved` up to `running` are finished, and the host hasn't seen them.
        self.saved = self.running = 0
        self.first_problem, self.problems = "", 0

    def run(self, dt: float) -> None:
        self.catch_up(None)
        room_random()
        hook, tick, rows, ids = context, self.cls.tick, self.rows, self.ids
        hook.is_held, hook.save = True, self.save
        self.saved, end = 0, len(rows)
        for start in range(0, end, BATCH_ROWS):
            stop = min(start + BATCH_ROWS, end)
            for row in range(start, stop):
                if entity := ids[row]:
                    hook.current = entity
                    self.running = row
                    try:
                        tick(rows[row], dt)
                    except GameError as error:
                        self.undo(row, error)
                    if hook.wrote or hook.teleported:
                        self.follow_up(row)
            self.running = stop
            self.save()
        self.finish()

    def undo(self, row: int, error: GameError) -> None:
        for column in self.columns:
            column.restore(self.rows, row)
        context.teleported = False
        self.complain(f"entity {self.ids[row]} failed: {describe_error(error)}")

    def follow_up(self, row: int) -> None:
        if context.wrote:
            self.catch_up(row)
        if context.teleported:
            # If the position is refused, saving the row reports it.
            with suppress(GameError, TypeError):
                teleport_to_own_position(self.rows[row])
        context.wrote = context.teleported = False

    def save(self) -> None:
        start = self.saved
        if start == self.running:
            return
        entities, self.saved = self.rows[start : self.running], self.running
        for column in self.columns:
            changed = column.changes(entities, start)
            if 1 in changed:
                # Only numbers are sent along to bridge a gap: an untouched string never crosses.
                for first, stop in runs(changed, GAP_ROWS if column.codec.is_flat else 0):
                    self.write(column, start + first, start + stop)

    def write(self, column: Column, start: int, stop: int) -> None:
        """A run that is too large or is refused is halved, so that one bad value costs only its own cell."""
        is_single = stop - start == 1
        try:
            cells = column.codec.to_cells(list(map(column.get, self.rows[start:stop])))
            if is_single or len(cells.value) <= CALL_BYTES:
                self.version = columns.write(self.kind, column.field, start, cells)
                column.fill(self.rows, start, cells.value)
                return
        except GameError as error:
            if is_single:
                column.restore(self.rows, start)
                if self.ids[start]:
                    self.complain(f"`{column.name}` of entity {self.ids[start]} keeps its old value: {error}")
                return
        except TypeError as error:
            if is_single:
                place = f"{self.cls.__name__}.{column.name} of entity {self.ids[start]}"
                raise TypeError(f"{place}: {error}") from None
        middle = (start + stop) // 2
        self.write(column, start, middle)
        self.write(column, middle, stop)

    def complain(self, problem: str) -> None:
        self.first_problem = self.first_problem or problem
        self.problems += 1

    def finish(self) -> None:
        for field, row in self.doubtful:
            self.read(field, row, row + 1)
        self.doubtful.clear()
        if self.problems:
            more = f" (the first of {self.problems})" if self.problems > 1 else ""
            log.error(f"{self.cls.__name__}.tick: {self.first_problem}{more}")
            self.first_problem, self.problems = "", 0

    def catch_up(self, unsaved: int | None) -> None:
        """Reads what changed on the host. `unsaved` is the one row whose changes the host lacks."""
        stale = columns.stale(self.kind, self.version)
        self.resize(stale.rows)
        for field, start, stop in self.bridged(stale.ranges):
            if unsaved is not None and field != IDS and start <= unsaved < stop:
                self.read(field, start, unsaved)
                self.read(field, unsaved + 1, stop)
                self.doubtful.append((field, unsaved))
            else:
                self.read(field, start, stop)
        self.version = stale.version

    def resize(self, count: int) -> None:
        """The stale ranges cover every field of a new row."""
        added = count - len(self.rows)
        if added:
            self.rows[count:] = [object.__new__(self.cls) for _ in range(added)]
            self.ids[count:] = [NO_ID] * added
            for column in self.columns:
                column.kept[count:] = [None] * added

    def bridged(self, ranges: list[int]) -> list[list[int]]:
        """Joins ranges that lie near one another, as those of a tick's commands do."""
        joined: list[list[int]] = []
        for field, start, count in sorted(zip(ranges[::3], ranges[1::3], ranges[2::3], strict=True)):
            gap = GAP_ROWS if field == IDS or self.columns[field].codec.is_flat else 0
            if joined and joined[-1][0] == field and start <= joined[-1][2] + gap:
                joined[-1][2] = max(joined[-1][2], start + count)
            else:
                joined.append([field, start, start + count])
        return joined

    def read(self, field: int, start: int, stop: int) -> None:
        if start == stop:
            return
        if field != IDS:
            self.columns[field].fill(
                self.rows, start, columns.read(self.kind, field, start, stop - start).value
            )
            return
        self.ids[start:stop] = map(id_class(self.cls), columns.ids(self.kind, start, stop - start))
        for row in range(start, stop):
            self.rows[row]._id = self.ids[row]
