"""Vectors and rotations. They are immutable, so two fields can share one.

They hold doubles while a hook computes, and are rounded to 32 bits when they are stored.
"""

import math
from array import array
from typing import TYPE_CHECKING, NamedTuple

# Twice as fast as the constructor of a named tuple.
_new = tuple.__new__


def to_f32(number: float) -> float:
    """The nearest number that an `f32` field can hold."""
    return array("f", (number,))[0]


class Vec2(NamedTuple):
    x: float = 0.0
    y: float = 0.0

    @staticmethod
    def from_angle(radians: float) -> "Vec2":
        return Vec2(math.cos(radians), math.sin(radians))

    def __add__(self, other: "Vec2") -> "Vec2":  # type: ignore[override]
        return _new(Vec2, (self.x + other.x, self.y + other.y))

    def __sub__(self, other: "Vec2") -> "Vec2":
        return _new(Vec2, (self.x - other.x, self.y - other.y))

    def __mul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return _new(Vec2, (self.x * factor, self.y * factor))

    def __rmul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec2":
        return _new(Vec2, (self.x / divisor, self.y / divisor))

    def __neg__(self) -> "Vec2":
        return _new(Vec2, (-self.x, -self.y))

    def dot(self, other: "Vec2") -> float:
        return self.x * other.x + self.y * other.y

    def cross(self, other: "Vec2") -> float:
        return self.x * other.y - self.y * other.x

    def length(self) -> float:
        return math.hypot(self.x, self.y)

    def distance(self, other: "Vec2") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)

    def angle(self) -> float:
        """In radians from `x` towards `y`."""
        return math.atan2(self.y, self.x)

    def rotated(self, radians: float) -> "Vec2":
        cos, sin = math.cos(radians), math.sin(radians)
        return Vec2(self.x * cos - self.y * sin, self.x * sin + self.y * cos)

    def normalized(self) -> "Vec2":
        """Of length 1. Zero stays zero."""
        return self / (self.length() or 1.0)

    def clamp(self, low: "Vec2", high: "Vec2") -> "Vec2":
        return Vec2(min(max(self.x, low.x), high.x), min(max(self.y, low.y), high.y))

    def clamp_length(self, most: float) -> "Vec2":
        length = self.length()
        return self / length * most if length > most else self

    def lerp(self, other: "Vec2", part: float) -> "Vec2":
        return self + (other - self) * part

    def move_towards(self, goal: "Vec2", step: float) -> "Vec2":
        """It stops at the goal."""
        return goal if self.distance(goal) <= step else self + (goal - self).normalized() * step


class Vec3(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    def __add__(self, other: "Vec3") -> "Vec3":  # type: ignore[override]
        return _new(Vec3, (self.x + other.x, self.y + other.y, self.z + other.z))

    def __sub__(self, other: "Vec3") -> "Vec3":
        return _new(Vec3, (self.x - other.x, self.y - other.y, self.z - other.z))

    def __mul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return _new(Vec3, (self.x * factor, self.y * factor, self.z * factor))

    def __rmul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec3":
        return _new(Vec3, (self.x / divisor, self.y / divisor, self.z / divisor))

    def __neg__(self) -> "Vec3":
        return _new(Vec3, (-self.x, -self.y, -self.z))

    def dot(self, other: "Vec3") -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: "Vec3") -> "Vec3":
        x, y, z = other
        return Vec3(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)

    def length(self) -> float:
        return math.hypot(*self)

    def distance(self, other: "Vec3") -> float:
        return math.dist(self, other)

    def normalized(self) -> "Vec3":
        """Of length 1. Zero stays zero."""
        return self / (self.length() or 1.0)

    def clamp(self, low: "Vec3", high: "Vec3") -> "Vec3":
        return Vec3(*map(min, map(max, self, low), high))

    def clamp_length(self, most: float) -> "Vec3":
        length = self.length()
        return self / length * most if length > most else self

    def lerp(self, other: "Vec3", part: float) -> "Vec3":
        return self + (other - self) * part

    def move_towards(self, goal: "Vec3", step: float) -> "Vec3":
        """It stops at the goal."""
        return goal if self.distance(goal) <= step else self + (goal - self).normalized() * step


class Quat(NamedTuple):
    """A rotation in 3D. The default is none."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    w: float = 1.0

    @staticmethod
    def from_axis_angle(axis: Vec3, radians: float) -> "Quat":
        return Quat(*(axis.normalized() * math.sin(radians / 2)), math.cos(radians / 2))

    def __mul__(self, other: "Quat") -> "Quat":  # type: ignore[override]
        """Turns by `other` first."""
        own, its = Vec3(*self[:3]), Vec3(*other[:3])
        return Quat(*(its * self.w + own * other.w + own.cross(its)), self.w * other.w - own.dot(its))

    def inverse(self) -> "Quat":
        return Quat(-self.x, -self.y, -self.z, self.w)

    def rotate(self, vector: Vec3) -> Vec3:
        axis = Vec3(*self[:3])
        twice = axis.cross(vector) * 2.0
        return vector + twice * self.w + axis.cross(twice)


# Only type checkers need the default, which `typing` lacks before Python 3.13.
if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Vector = TypeVar("Vector", Vec2, Vec3, default=Vec2)
else:
    from typing import TypeVar

    Vector = TypeVar("Vector", Vec2, Vec3)
