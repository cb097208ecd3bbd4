"""What every schema type can do, and the byte encoding of `docs/protocol.md`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from .raw import columns, types


class Reader:
    """Bytes from the host, which has checked them against the schema."""

    __slots__ = ("at", "data")

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def take(self, count: int) -> bytes:
        start = self.at
        self.at = start + count
        return self.data[start : self.at]

    def byte(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def varint(self) -> int:
        data, at = self.data, self.at
        number = shift = 0
        while (byte := data[at]) >= 0x80:
            number |= (byte & 0x7F) << shift
            shift += 7
            at += 1
        self.at = at + 1
        return number | byte << shift


def put_varint(number: int, out: bytearray) -> None:
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)


def mismatch(value: object, expected: str) -> TypeError:
    return TypeError(f"expected {expected}, not the {type(value).__name__} {value!r:.60}")


class Codec(ABC):
    """One schema type, in each form that its values take on the way to the host.

    A value of another Python type is a bug, and a `TypeError`. One that doesn't fit is a `GameError`.
    """

    schema: object
    # Whether a value can change in place.
    is_mutable = False
    # Whether its column is a list of numbers.
    is_flat = False
    can_be_key = False

    @abstractmethod
    def zero(self) -> Any: ...

    @abstractmethod
    def encode(self, value: Any, out: bytearray) -> None: ...

    @abstractmethod
    def decode(self, reader: Reader) -> Any: ...

    def to_json(self, value: Any) -> object:
        return value

    def lift(self, value: Any) -> Any:
        """From the content of the type's own case of the WIT's `value`."""
        return value

    def to_bytes(self, value: Any) -> bytes:
        out = bytearray()
        self.encode(value, out)
        return bytes(out)

    def from_bytes(self, data: bytes) -> Any:
        return self.decode(Reader(data))

    def to_value(self, value: Any) -> types.Value:
        return types.Value_Encoded(self.to_bytes(value))

    def from_value(self, value: types.Value) -> Any:
        if isinstance(value, types.Value_Encoded):
            return self.from_bytes(value.value)
        return self.lift(value.value)

    def to_cells(self, values: Sequence[Any]) -> columns.Cells:
        out = bytearray()
        for value in values:
            self.encode(value, out)
        return columns.Cells_Encoded(bytes(out))

    def from_cells(self, cells: Any) -> list[Any]:
        """From the content of a case of the WIT's `cells`."""
        reader, values = Reader(cells), []
        while reader.at < len(cells):
            values.append(self.decode(reader))
        return values
