"""The generator that every SDK has, so that one seed gives one game in any language."""

import math
from collections.abc import Sequence
from typing import TypeVar

from ._context import context
from ._vectors import Vec2, to_f32
from .raw import random

T = TypeVar("T")

_MASK = (1 << 64) - 1


class Random:
    """SplitMix64. It is not for secrets."""

    __slots__ = ("_state",)

    def __init__(self, seed: int) -> None:
        self._state = seed & _MASK

    def u64(self) -> int:
        self._state = bits = (self._state + 0x9E37_79B9_7F4A_7C15) & _MASK
        bits = (bits ^ bits >> 30) * 0xBF58_476D_1CE4_E5B9 & _MASK
        bits = (bits ^ bits >> 27) * 0x94D0_49BB_1331_11EB & _MASK
        return bits ^ bits >> 31

    def f32(self) -> float:
        """From 0 up to but not including 1, also once it is in an `f32` field."""
        return (self.u64() >> 40) / (1 << 24)

    def f64(self) -> float:
        """From 0 up to but not including 1."""
        return (self.u64() >> 11) / (1 << 53)

    def uniform(self, low: float, high: float) -> float:
        return low + self.f32() * (high - low)

    def below(self, count: int) -> int:
        """From 0 up to but not including `count`, which is at most 2**32."""
        return (self.u64() >> 32) * count >> 32

    def chance(self, probability: float) -> bool:
        return (self.u64() >> 32) + 1 <= to_f32(probability) * (1 << 32)

    def direction(self) -> Vec2:
        return Vec2.from_angle(self.f32() * math.tau)

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]


_room = Random(0)


def room_random() -> Random:
    """Each hook seeds it anew, so its numbers don't depend on how old the instance is."""
    if not context.is_seeded:
        _room._state = random.next_u64() >> 11
        context.is_seeded = True
    return _room
