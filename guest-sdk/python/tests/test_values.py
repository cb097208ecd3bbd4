"""Annotations as schema types, and values as the bytes of `docs/protocol.md`."""

import math
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, Literal, NewType

import pytest

from tickhost import (
    Data,
    Entity,
    ErrorCode,
    GameError,
    Id,
    Quat,
    Random,
    Session,
    Struct,
    Vec2,
    Vec3,
    f32,
    field,
    i8,
    i64,
    services,
    u8,
    u16,
    u64,
)
from tickhost._settings import parse
from tickhost._types import codec_of, record_of
from tickhost.raw import types


class Team(Enum):
    RED = "r"
    BLUE = "b"


@dataclass(frozen=True)
class Item:
    name: str
    count: u16


class Tower(Entity):
    guard: "Id[Tower]" = field()
    health: u8 = 100
    items: list[Item] = field([Item("rope", 1)])


Gold = NewType("Gold", u16)

CASES: list[tuple[Any, object, object, str]] = [
    (bool, "bool", True, "01"),
    (i8, "i8", -2, "fe"),
    (u8, "u8", 200, "c8"),
    (Gold, "u16", 300, "ac02"),
    (int, "i64", -65, "8101"),
    (i64, "i64", -(2**63), "ff" * 9 + "01"),
    (u64, "u64", 2**64 - 1, "ff" * 9 + "01"),
    (f32, "f32", 0.5, "0000003f"),
    (float, "f64", -2.0, "00000000000000c0"),
    (Vec2, "vec2", Vec2(1.0, 0.0), "0000803f00000000"),
    (Quat, "quat", Quat(), "00" * 12 + "0000803f"),
    (str, "string", "é", "02c3a9"),
    (bytes, "bytes", b"\xff", "01ff"),
    (Id, "entity", Id(7), "07"),
    (Session, "u64", Session(128), "8001"),
    (Team, {"enum": ["RED", "BLUE"]}, Team.BLUE, "01"),
    (Literal["a", "b"], {"enum": ["a", "b"]}, "b", "01"),
    (None | u8, {"option": "u8"}, 0, "0100"),
    (list[bool], {"list": "bool"}, [True, False], "020100"),
    (dict[str, u8], {"map": ["string", "u8"]}, {"b": 1, "a": 2}, "02016102016201"),
    (dict[Team, u8], {"map": [{"enum": ["RED", "BLUE"]}, "u8"]}, {Team.BLUE: 5, Team.RED: 6}, "0200060105"),
    (
        Item,
        {"struct": [{"name": "name", "type": "string"}, {"name": "count", "type": "u16"}]},
        Item("a", 2),
        "016102",
    ),
]


@pytest.mark.parametrize(("hint", "schema", "value", "encoded"), CASES)
def test_a_type_has_its_schema_its_bytes_and_its_column(
    hint: Any, schema: object, value: object, encoded: str
) -> None:
    codec = codec_of(hint)
    assert codec.schema == schema
    assert codec.to_bytes(value).hex() == encoded
    for back in (
        codec.from_bytes(bytes.fromhex(encoded)),
        codec.from_cells(codec.to_cells([value] * 2).value)[1],
    ):
        assert (back, type(back)) == (value, type(value))


@pytest.mark.parametrize(("hint", "value"), [(u8, 256), (u8, -1), (i8, 128), (u64, 2**64), (str, "\ud800")])
def test_a_value_that_does_not_fit_is_an_error_that_the_game_can_handle(hint: Any, value: object) -> None:
    codec = codec_of(hint)
    for convert in (codec.to_bytes, lambda it: codec.to_cells([it])):
        with pytest.raises(GameError) as raised:
            convert(value)
        assert raised.value.code == ErrorCode.INVALID


@pytest.mark.parametrize(
    ("hint", "value"),
    [(u8, 1.5), (f32, "1"), (Vec2, Vec3()), (Vec2, 1), (Team, "r"), (list[str], "ab"), (str, None)],
)
def test_a_value_of_another_type_is_a_bug(hint: Any, value: object) -> None:
    with pytest.raises(TypeError):
        codec_of(hint).to_bytes(value)
    with pytest.raises(TypeError):
        codec_of(hint).to_cells([value])


def test_a_float_too_large_for_f32_is_infinite() -> None:
    assert codec_of(f32).from_bytes(codec_of(f32).to_bytes(1e300)) == math.inf


def test_an_entity_starts_with_defaults_of_its_own_and_takes_no_other_field() -> None:
    one, other = Tower(), Tower(health=1)
    one.items.clear()
    assert (other.items, other.id, other.guard._kind) == ([Item("rope", 1)], 0, Tower)
    assert replace(other, health=100) == Tower()
    with pytest.raises(AttributeError, match="helth"):
        setattr(one, "helth", 1)  # noqa: B010


def test_a_struct_runs_its_post_init() -> None:
    class Span(Struct):
        low: int
        high: int

        def __post_init__(self) -> None:
            self.high = max(self.low, self.high)

    assert Span(3, 1).high == 3


def test_a_transparent_message_has_the_type_of_its_field() -> None:
    class Round(Data, transparent=True):
        title: str

    assert record_of(Round).schema == "string"
    assert record_of(Round).from_value(types.Value_Text("last")) == Round("last")


def test_settings_parse_or_name_their_key() -> None:
    assert [parse("k", text, codec_of(bool)) for text in ("0", "1", "false", "true")] == [False, True] * 2
    assert parse("k", "BLUE", codec_of(Team)) is Team.BLUE
    with pytest.raises(GameError, match="the setting `lives` can't be '300': it must be of the type u8"):
        parse("lives", "300", codec_of(u8))


def test_the_generator_is_splitmix64() -> None:
    random = Random(0)
    assert [random.u64(), random.u64()] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]
    assert (random.chance(0), random.chance(1), random.below(0)) == (False, True, 0)


def test_vectors_do_arithmetic_and_not_what_tuples_do() -> None:
    assert 2 * (Vec2(1, 2) + Vec2(2, 2)) == Vec2(6, 8)
    assert (Vec2(6, 8).clamp_length(5), Vec2().normalized()) == (Vec2(3, 4), Vec2())
    assert Vec3(9, -9, 1).clamp(Vec3(), Vec3(2, 2, 2)) == Vec3(2, 0, 1)
    about_z, about_x = (Quat.from_axis_angle(axis, math.pi / 2) for axis in (Vec3(z=1), Vec3(x=1)))
    assert (about_x * about_z).rotate(Vec3(x=1)) == pytest.approx(Vec3(z=1))


def test_an_escaped_part_cannot_leave_its_path() -> None:
    assert services.escape("../é_1") == "%2E%2E%2F%C3%A9_1"
