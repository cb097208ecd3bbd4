"""From annotations to schema types."""

import dataclasses
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

from ._codec import Codec
from ._composites import Bytes, Dict, List, Member, Option, Record, Text, Transparent
from ._errors import DeclarationError
from ._ids import Handle, Id, id_class
from ._scalars import Bool, Cases, Float, Floats, Integer, Number
from ._vectors import Quat, Vec2, Vec3

u8: TypeAlias = Annotated[int, Integer("u8")]
u16: TypeAlias = Annotated[int, Integer("u16")]
u32: TypeAlias = Annotated[int, Integer("u32")]
u64: TypeAlias = Annotated[int, Integer("u64")]
i8: TypeAlias = Annotated[int, Integer("i8")]
i16: TypeAlias = Annotated[int, Integer("i16")]
i32: TypeAlias = Annotated[int, Integer("i32")]
i64: TypeAlias = Annotated[int, Integer("i64")]
f32: TypeAlias = Annotated[float, Float("f32")]
f64: TypeAlias = Annotated[float, Float("f64")]

_PLAIN: dict[type, Codec] = {
    bool: Bool(),
    int: Integer("i64"),
    float: Float("f64"),
    str: Text(),
    bytes: Bytes(),
    Vec2: Floats(Vec2),
    Vec3: Floats(Vec3),
    Quat: Floats(Quat),
    Id: Number("entity", Id),
}

# The key of `field()`'s options in a dataclass field's metadata.
OPTIONS = "tickhost"

_records: dict[type, Record] = {}
_unfinished: set[type] = set()


def is_kind(cls: object) -> bool:
    return isinstance(cls, type) and getattr(cls, "_is_kind", False)


def options_of(cls: type) -> dict[str, Any]:
    """The keywords of its `class` statement, and of those of its bases."""
    return getattr(cls, "_options", {})


def name_of(cls: type) -> str:
    return str(options_of(cls).get("name", cls.__name__))


def hints_of(thing: Any) -> dict[str, Any]:
    try:
        return get_type_hints(thing, include_extras=True)
    except NameError as error:
        raise DeclarationError(f"an annotation of {thing.__name__} can't be read: {error}") from None


def codec_of(hint: Any) -> Codec:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return next((it for it in arguments if isinstance(it, Codec)), None) or codec_of(arguments[0])
    if origin is Id:
        if not is_kind(arguments[0]):
            raise DeclarationError("an `Id[..]` takes a subclass of Entity; write plain `Id` for any kind")
        return Number("entity", id_class(arguments[0]))
    if origin in (Union, UnionType):
        if len(arguments) != 2 or NoneType not in arguments:
            raise DeclarationError("the only union that can be stored is `T | None`")
        return Option(codec_of(arguments[arguments[0] is NoneType]))
    if origin is Literal and all(isinstance(case, str) for case in arguments):
        return Cases({case: case for case in arguments})
    if origin is list and arguments:
        return List(codec_of(arguments[0]))
    if origin is dict and len(arguments) == 2:
        key = codec_of(arguments[0])
        if not key.can_be_key:
            raise DeclarationError("the key of a dict is an integer, a bool, a str, an enum or an id")
        return Dict(key, codec_of(arguments[1]))
    # A `NewType`, or the name of a `type` statement.
    if alias := getattr(hint, "__supertype__", None) or getattr(hint, "__value__", None):
        return codec_of(alias)
    if isinstance(hint, type) and (codec := _codec_of_class(hint)):
        return codec
    raise DeclarationError(
        f"the host can't store a {getattr(hint, '__name__', hint)}; use bool, int, float, the likes of "
        "u8 and f32, str, bytes, Vec2, Vec3, Quat, Id, an Enum, a dataclass, list[T], dict[K, V] or T | None"
    )


def _codec_of_class(cls: type) -> Codec | None:
    if cls in _PLAIN:
        return _PLAIN[cls]
    if issubclass(cls, Handle):
        return Number("u64", cls)
    if issubclass(cls, Enum) and len(cls) > 0:
        return Cases({case.name: case for case in cls})
    if is_kind(cls):
        raise DeclarationError(f"an entity can't be part of a value; keep its `Id[{cls.__name__}]`")
    if not dataclasses.is_dataclass(cls):
        return None
    record = record_of(cls)
    if not record.members or isinstance(record, Transparent):
        raise DeclarationError(f"{cls.__name__} is empty or transparent, so it can only be a whole message")
    return record


def record_of(cls: type) -> Record:
    """It is made at first use, when the names in the class's annotations exist."""
    if cls not in _records:
        if cls in _unfinished:
            raise DeclarationError(f"{cls.__name__} contains itself; keep an id or an index in its place")
        _unfinished.add(cls)
        try:
            hints = hints_of(cls)
            members = [_member(cls, field, hints[field.name]) for field in dataclasses.fields(cls)]
        finally:
            _unfinished.remove(cls)
        if not options_of(cls).get("transparent"):
            _records[cls] = Record(cls, members)
        elif len(members) == 1:
            _records[cls] = Transparent(cls, members[0])
        else:
            raise DeclarationError(f"{cls.__name__} is transparent, so it must have exactly one field")
    return _records[cls]


def _member(cls: type, field: "dataclasses.Field[Any]", hint: object) -> Member:
    try:
        codec = codec_of(hint)
    except DeclarationError as error:
        raise DeclarationError(f"{cls.__name__}.{field.name}: {error}") from None
    options = field.metadata.get(OPTIONS, {})

    def default() -> Any:
        if field.default is not dataclasses.MISSING:
            return field.default
        if field.default_factory is dataclasses.MISSING or options.get("is_zero"):
            return codec.zero()
        return field.default_factory()

    return Member(field.name, options.get("name") or field.name, codec, default, options)
