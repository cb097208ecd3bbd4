"""Strings, bytes, options, lists, maps and structs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ._arguments import utf8
from ._codec import Codec, Reader, mismatch, put_varint
from ._errors import GameError
from ._scalars import Cases


class Text(Codec):
    schema = "string"
    can_be_key = True

    def zero(self) -> str:
        return ""

    def encode(self, value: object, out: bytearray) -> None:
        if not isinstance(value, str):
            raise mismatch(value, "a str")
        data = utf8(value)
        put_varint(len(data), out)
        out += data

    def decode(self, reader: Reader) -> str:
        return reader.take(reader.varint()).decode()


class Bytes(Codec):
    schema = "bytes"

    def zero(self) -> bytes:
        return b""

    def encode(self, value: object, out: bytearray) -> None:
        if not isinstance(value, bytes | bytearray):
            raise mismatch(value, "bytes")
        put_varint(len(value), out)
        out += value

    def decode(self, reader: Reader) -> bytes:
        return reader.take(reader.varint())

    def to_json(self, value: bytes) -> list[int]:
        return list(value)


class Option(Codec):
    def __init__(self, inner: Codec) -> None:
        self.inner = inner
        self.schema = {"option": inner.schema}
        self.is_mutable = inner.is_mutable

    def zero(self) -> None:
        return None

    def encode(self, value: object, out: bytearray) -> None:
        out.append(value is not None)
        if value is not None:
            self.inner.encode(value, out)

    def decode(self, reader: Reader) -> Any:
        return self.inner.decode(reader) if reader.byte() else None

    def to_json(self, value: object) -> object:
        return None if value is None else self.inner.to_json(value)


class List(Codec):
    is_mutable = True

    def __init__(self, item: Codec) -> None:
        self.item = item
        self.schema = {"list": item.schema}

    def zero(self) -> list[Any]:
        return []

    def encode(self, value: object, out: bytearray) -> None:
        if not isinstance(value, list | tuple):
            raise mismatch(value, "a list")
        put_varint(len(value), out)
        for item in value:
            self.item.encode(item, out)

    def decode(self, reader: Reader) -> list[Any]:
        return [self.item.decode(reader) for _ in range(reader.varint())]

    def to_json(self, value: list[Any]) -> list[object]:
        return [self.item.to_json(item) for item in value]


class Dict(Codec):
    """It is stored in the order of its keys, as in every SDK."""

    is_mutable = True

    def __init__(self, key: Codec, item: Codec) -> None:
        self.key, self.item = key, item
        self.order: Callable[[Any], Any] | None = key.place if isinstance(key, Cases) else None
        self.schema = {"map": [key.schema, item.schema]}

    def zero(self) -> dict[Any, Any]:
        return {}

    def encode(self, value: object, out: bytearray) -> None:
        if not isinstance(value, dict):
            raise mismatch(value, "a dict")
        put_varint(len(value), out)
        for key in sorted(value, key=self.order):
            self.key.encode(key, out)
            self.item.encode(value[key], out)

    def decode(self, reader: Reader) -> dict[Any, Any]:
        return {self.key.decode(reader): self.item.decode(reader) for _ in range(reader.varint())}

    def to_json(self, value: dict[Any, Any]) -> list[object]:
        keys = sorted(value, key=self.order)
        return [[self.key.to_json(key), self.item.to_json(value[key])] for key in keys]


@dataclass(frozen=True, slots=True)
class Member:
    attribute: str
    # In the schema.
    name: str
    codec: Codec
    default: Callable[[], Any]
    # What `field()` was given.
    options: Mapping[str, Any]

    def schema(self) -> dict[str, object]:
        was = {"was": self.options["was"]} if self.options.get("was") else {}
        return {"name": self.name, **was, "type": self.codec.schema}


class Record(Codec):
    """A dataclass. It is filled without its `__init__`."""

    is_mutable = True

    def __init__(self, cls: type, members: list[Member]) -> None:
        self.cls, self.members = cls, members
        self.schema = {"struct": [member.schema() for member in members]}

    def zero(self) -> Any:
        value: object = object.__new__(self.cls)
        for member in self.members:
            object.__setattr__(value, member.attribute, member.default())
        return value

    def encode(self, value: object, out: bytearray) -> None:
        if not isinstance(value, self.cls):
            raise mismatch(value, f"a {self.cls.__name__}")
        for member in self.members:
            try:
                member.codec.encode(getattr(value, member.attribute), out)
            except GameError as error:
                raise GameError(f"{self.cls.__name__}.{member.attribute}: {error}", error.code) from None
            except TypeError as error:
                raise TypeError(f"{self.cls.__name__}.{member.attribute}: {error}") from None

    def decode(self, reader: Reader) -> Any:
        value: object = object.__new__(self.cls)
        for member in self.members:
            object.__setattr__(value, member.attribute, member.codec.decode(reader))
        return value

    def to_json(self, value: object) -> object:
        return {it.name: it.codec.to_json(getattr(value, it.attribute)) for it in self.members}


class Transparent(Record):
    """A message that has the type of its one member. The bytes are the same as a struct's."""

    def __init__(self, cls: type, member: Member) -> None:
        super().__init__(cls, [member])
        self.member = member
        self.schema = member.codec.schema

    def to_json(self, value: object) -> object:
        return self.member.codec.to_json(getattr(value, self.member.attribute))

    def lift(self, value: object) -> Any:
        whole: object = object.__new__(self.cls)
        setattr(whole, self.member.attribute, self.member.codec.lift(value))
        return whole
