"""The `tick` pass, against a table that stands in for the host's."""

from collections.abc import Callable
from typing import Any, ClassVar

import pytest

from tickhost import Entity, Game, GameError, f32, field, raw, u8, world
from tickhost._context import context
from tickhost._schema import declare
from tickhost._table import IDS, Table, runs
from tickhost._types import record_of
from tickhost._vectors import to_f32

ROWS = 600


class Cell(Entity):
    rule: ClassVar[Callable[["Cell"], None]]
    level: u8 = 0
    heat: f32 = 0.0
    marks: list[f32] = field()

    def tick(self, dt: float) -> None:
        type(self).rule(self)


class Host:
    """Its table changes only by the pass's own writes."""

    def __init__(self) -> None:
        self.codecs = [member.codec for member in record_of(Cell).members]
        self.fields = [[codec.zero() for _ in range(ROWS)] for codec in self.codecs]
        self.writes: list[tuple[int, int, int]] = []
        self.log: list[str] = []
        self.table = Table(Cell)

    def stale(self, kind: int, since: int) -> raw.columns.Staleness:
        ranges = [] if since else [part for field in (IDS, 0, 1, 2) for part in (field, 0, ROWS)]
        return raw.columns.Staleness(1, ROWS, ranges)

    def ids(self, kind: int, start: int, count: int) -> list[int]:
        return list(range(start + 1, start + count + 1))

    def read(self, kind: int, field: int, start: int, count: int) -> raw.columns.Cells:
        return self.codecs[field].to_cells(self.fields[field][start : start + count])

    def write(self, kind: int, field: int, start: int, cells: raw.columns.Cells) -> int:
        values = self.codecs[field].from_cells(cells.value)
        self.fields[field][start : start + len(values)] = values
        self.writes.append((field, start, len(values)))
        return 1

    def tick(self, rule: Callable[[Any], None]) -> None:
        Cell.rule = rule
        context.enter()
        self.table.run(0.05)
        context.enter()


@pytest.fixture
def host(monkeypatch: pytest.MonkeyPatch) -> Host:
    declare(Game(entities=[Cell]), "test")
    host = Host()
    for name in ("stale", "ids", "read", "write"):
        monkeypatch.setattr(raw.columns, name, getattr(host, name))
    monkeypatch.setattr(raw.random, "next_u64", lambda: 0)
    monkeypatch.setattr(raw.log, "write", lambda _, message: host.log.append(message))
    return host


def test_runs_bridge_only_small_gaps() -> None:
    changed = bytes([0, 1, 0, 1, 0, 0, 1, 0])
    assert list(runs(changed, 0)) == [(1, 2), (3, 4), (6, 7)]
    assert list(runs(changed, 1)) == [(1, 4), (6, 7)]
    assert list(runs(bytes(3), 1)) == []


def test_only_what_changed_is_written(host: Host) -> None:
    def rule(cell: Cell) -> None:
        if cell.id in (3, 5, 400):
            cell.level = 1
        if cell.id == 9:
            cell.marks.append(1)

    host.tick(rule)
    assert host.writes == [(0, 2, 3), (2, 8, 1), (0, 399, 1)]


def test_kept_values_are_the_hosts_and_share_nothing(host: Host) -> None:
    shared = [0.1]

    def rule(cell: Cell) -> None:
        cell.heat, cell.marks = 0.1, shared

    # The second time, the bytes are the same.
    for _ in range(2):
        host.tick(rule)
        kept = host.table.rows[-1]
        assert (kept.heat, kept.marks) == (to_f32(0.1), [to_f32(0.1)])


def test_a_read_sees_the_rows_before_it_and_not_its_own(host: Host) -> None:
    seen = []

    def rule(cell: Cell) -> None:
        cell.level = 7
        if cell.id == 3:
            seen.extend(world.column(Cell.level, 0, 4))

    host.tick(rule)
    assert seen == [7, 7, 0, 0]


def test_a_value_out_of_range_costs_only_its_own_cell(host: Host) -> None:
    def rule(cell: Cell) -> None:
        cell.level, cell.heat = (-1 if cell.id in (2, 500) else 1), 2.0

    host.tick(rule)
    assert (host.fields[0][:3], host.fields[1][1], host.table.rows[1].level) == ([1, 0, 1], 2.0, 0)
    assert host.log == [
        "Cell.tick: `level` of entity 2 keeps its old value: -1 is outside the range of u8 (the first of 2)"
    ]


def test_a_game_error_drops_that_entitys_changes(host: Host) -> None:
    def rule(cell: Cell) -> None:
        cell.level = 1
        cell.marks.append(1)
        if cell.id == 2:
            raise GameError("no")

    host.tick(rule)
    assert (host.fields[0][:3], host.fields[2][:3]) == ([1, 0, 1], [[1], [], [1]])
    assert host.log == ["Cell.tick: entity 2 failed: no"]


def test_a_value_of_another_type_names_its_field_and_its_entity(host: Host) -> None:
    def rule(cell: Any) -> None:
        cell.level = 0.5 if cell.id == 4 else 1

    with pytest.raises(TypeError, match=r"Cell\.level of entity 4: expected an int, not the float 0\.5"):
        host.tick(rule)
