"""The room's settings, such as those from `--set KEY=VALUE`."""

from typing import Any

from ._codec import Codec
from ._composites import Text
from ._errors import ErrorCode, GameError
from ._scalars import Bool, Cases, Float, Floats, Integer
from ._types import record_of
from .raw import settings

_loaded: dict[type, Any] = {}


def can_parse(codec: Codec) -> bool:
    return isinstance(codec, Bool | Integer | Float | Text | Cases) and not isinstance(codec, Floats)


def parse(key: str, text: str, codec: Codec) -> object:
    value: object = text
    expected = f"of the type {codec.schema}"
    try:
        if isinstance(codec, Bool):
            expected = "true, false, 1 or 0"
            value = {"true": True, "1": True, "false": False, "0": False}[text]
        elif isinstance(codec, Cases):
            expected = "one of " + ", ".join(codec.names)
            value = codec.cases[codec.names.index(text)]
        elif isinstance(codec, Integer):
            value = int(text)
        elif isinstance(codec, Float):
            value = float(text)
        return codec.from_bytes(codec.to_bytes(value))
    except (KeyError, ValueError, GameError):
        raise GameError(
            f"the setting `{key}` can't be {text!r}: it must be {expected}", ErrorCode.INVALID
        ) from None


def load_settings(cls: type) -> Any:
    if cls not in _loaded:
        record = record_of(cls)
        values = record.from_bytes(record.to_bytes(record.zero()))
        for member in record.members:
            if (text := settings.get(member.name)) is not None:
                setattr(values, member.attribute, parse(member.name, text, member.codec))
        _loaded[cls] = values
    return _loaded[cls]
