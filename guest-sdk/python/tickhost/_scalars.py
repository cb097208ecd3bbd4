"""The types whose columns are lists of numbers. A column is converted without a loop in Python."""

import math
from array import array
from collections.abc import Callable, Sequence
from itertools import chain, repeat
from operator import index
from typing import Any

from ._codec import Codec, Reader, mismatch, put_varint
from ._errors import ErrorCode, GameError
from ._vectors import Quat, Vec2, Vec3
from .raw import columns


class Bool(Codec):
    schema = "bool"
    is_flat = can_be_key = True

    def zero(self) -> bool:
        return False

    def encode(self, value: object, out: bytearray) -> None:
        out.append(bool(value))

    def decode(self, reader: Reader) -> bool:
        return reader.byte() != 0

    def to_cells(self, values: Sequence[object]) -> columns.Cells:
        return columns.Cells_U32s(list(bytes(map(bool, values))))

    def from_cells(self, cells: list[int]) -> list[bool]:
        return list(map(bool, cells))


class Integer(Codec):
    is_flat = can_be_key = True

    def __init__(self, name: str) -> None:
        self.schema = name
        self.bits = int(name[1:])
        self.is_signed = name[0] == "i"
        self.low = -(1 << self.bits - 1) if self.is_signed else 0
        self.high = self.low + (1 << self.bits) - 1
        letter = {8: "B", 16: "H", 32: "I", 64: "Q"}[self.bits]
        self.letter = letter.lower() if self.is_signed else letter
        self.cells: Callable[[list[int]], columns.Cells]
        if self.bits == 64:
            self.cells = columns.Cells_S64s if self.is_signed else columns.Cells_U64s
        else:
            self.cells = columns.Cells_S32s if self.is_signed else columns.Cells_U32s

    def zero(self) -> int:
        return 0

    def check(self, value: Any) -> int:
        try:
            number = index(value)
        except TypeError:
            raise mismatch(value, "an int") from None
        if not self.low <= number <= self.high:
            raise GameError(f"{number} is outside the range of {self.schema}", ErrorCode.INVALID)
        return number

    def encode(self, value: int, out: bytearray) -> None:
        number = self.check(value)
        if self.bits == 8:
            out.append(number & 0xFF)
        else:
            put_varint((number << 1 ^ number >> 63) if self.is_signed else number, out)

    def decode(self, reader: Reader) -> int:
        if self.bits == 8:
            byte = reader.byte()
            return byte - 256 if byte > self.high else byte
        number = reader.varint()
        return (number >> 1 ^ -(number & 1)) if self.is_signed else number

    def to_cells(self, values: Sequence[int]) -> columns.Cells:
        try:
            return self.cells(array(self.letter, values).tolist())
        except (OverflowError, TypeError):
            # This finds the value, and says what is wrong with it.
            return self.cells(list(map(self.check, values)))

    def from_cells(self, cells: list[int]) -> list[int]:
        return cells


class Number(Integer):
    """An id or a handle."""

    def __init__(self, schema: str, cls: type[int]) -> None:
        super().__init__("u64")
        self.schema = schema
        self.cls = cls

    def zero(self) -> int:
        return self.cls()

    def decode(self, reader: Reader) -> int:
        return self.cls(reader.varint())

    def lift(self, value: int) -> int:
        return self.cls(value)

    def from_cells(self, cells: list[int]) -> list[int]:
        return list(map(self.cls, cells))


class Cases(Codec):
    """An `Enum`, or a `Literal` of strings."""

    is_flat = can_be_key = True

    def __init__(self, cases: dict[str, object]) -> None:
        self.names = list(cases)
        self.cases = list(cases.values())
        self.places = {case: place for place, case in enumerate(self.cases)}
        self.schema = {"enum": self.names}

    def place(self, value: object) -> int:
        try:
            return self.places[value]
        except (KeyError, TypeError):
            raise mismatch(value, "one of " + ", ".join(map(str, self.cases))) from None

    def zero(self) -> object:
        return self.cases[0]

    def encode(self, value: object, out: bytearray) -> None:
        put_varint(self.place(value), out)

    def decode(self, reader: Reader) -> object:
        return self.cases[reader.varint()]

    def to_json(self, value: object) -> str:
        return self.names[self.place(value)]

    def lift(self, value: int) -> object:
        return self.cases[value]

    def to_cells(self, values: Sequence[object]) -> columns.Cells:
        return columns.Cells_U32s(list(map(self.place, values)))

    def from_cells(self, cells: list[int]) -> list[object]:
        return list(map(self.cases.__getitem__, cells))


def float_json(number: float) -> float | str:
    if math.isfinite(number):
        return number
    return "NaN" if math.isnan(number) else str(number)


class Float(Codec):
    is_flat = True
    width = 1

    def __init__(self, name: str) -> None:
        self.schema = name
        self.letter, self.size = ("d", 8) if name == "f64" else ("f", 4)

    def zero(self) -> Any:
        return 0.0

    def encode(self, value: Any, out: bytearray) -> None:
        try:
            out += array(self.letter, (value,))
        except TypeError:
            raise mismatch(value, "a float") from None

    def decode(self, reader: Reader) -> Any:
        return array(self.letter, reader.take(self.size))[0]

    def to_json(self, value: Any) -> object:
        return float_json(self.from_bytes(self.to_bytes(value)))

    def numbers_to_cells(self, numbers: Sequence[float]) -> columns.Cells:
        rounded: list[Any] = array(self.letter, numbers).tolist()
        return columns.Cells_F64s(rounded) if self.size == 8 else columns.Cells_F32s(rounded)

    def to_cells(self, values: Sequence[Any]) -> columns.Cells:
        return self.numbers_to_cells(values)

    def from_cells(self, cells: list[float]) -> list[Any]:
        return cells


class Floats(Float):
    """A vector or a quaternion."""

    def __init__(self, cls: type[Vec2 | Vec3 | Quat]) -> None:
        super().__init__(cls.__name__.lower())
        self.cls = cls
        self.width = len(cls._fields)

    def zero(self) -> Any:
        return self.cls()

    def encode(self, value: Any, out: bytearray) -> None:
        if not isinstance(value, tuple) or len(value) != self.width:
            raise mismatch(value, f"a {self.cls.__name__}")
        out += array("f", value)

    def decode(self, reader: Reader) -> Any:
        return tuple.__new__(self.cls, array("f", reader.take(4 * self.width)))

    def to_json(self, value: Any) -> object:
        return [float_json(part) for part in self.from_bytes(self.to_bytes(value))]

    def lift(self, value: Any) -> Any:
        return self.cls(*[getattr(value, axis) for axis in self.cls._fields])

    def to_cells(self, values: Sequence[Any]) -> columns.Cells:
        try:
            numbers = list(chain.from_iterable(values))
        except TypeError:
            numbers = []
        if len(numbers) != self.width * len(values):
            # This finds the value, and says what is wrong with it.
            Codec.to_cells(self, values)
        return self.numbers_to_cells(numbers)

    def from_cells(self, cells: list[float]) -> list[Any]:
        return list(map(tuple.__new__, repeat(self.cls), zip(*[iter(cells)] * self.width, strict=False)))
