"""Checks what goes to the host. The bindings would stop the instance with no word of the game's line."""

from array import array
from collections.abc import Iterable
from operator import index

from ._errors import ErrorCode, GameError
from ._vectors import Vec2, Vec3
from .raw import types


def as_u32(number: int) -> int:
    if not 0 <= index(number) < 1 << 32:
        raise GameError(f"{number} is outside the range of u32", ErrorCode.INVALID)
    return number


def as_u64(number: int) -> int:
    if not 0 <= index(number) < 1 << 64:
        raise GameError(f"{number} is outside the range of u64", ErrorCode.INVALID)
    return number


def as_text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    if not text.isascii():
        utf8(text)
    return text


def as_texts(texts: Iterable[str]) -> list[str]:
    """One string counts as a list of one, and not of its letters."""
    return [as_text(text) for text in ([texts] if isinstance(texts, str) else texts)]


def utf8(text: str) -> bytes:
    try:
        return str.encode(text)
    except UnicodeEncodeError:
        raise GameError("a string has half of a surrogate pair", ErrorCode.INVALID) from None


def as_bytes(data: bytes | str) -> bytes:
    return utf8(data) if isinstance(data, str) else bytes(memoryview(data))


def as_floats(numbers: Iterable[float]) -> list[float]:
    return array("d", numbers).tolist()


def as_vec2(vector: Vec2) -> types.Vec2:
    x, y = vector
    return types.Vec2(float(x), float(y))


def as_vec3(vector: Vec2 | Vec3) -> types.Vec3:
    x, y, z = vector if len(vector) == 3 else (*vector, 0.0)
    return types.Vec3(float(x), float(y), float(z))
