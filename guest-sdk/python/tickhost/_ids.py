"""The numbers that the host hands out. Each is an `int`, and 0 is none."""

from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from .raw import requests, timers

# Only type checkers need the default, which `typing` lacks before Python 3.13.
if TYPE_CHECKING:
    import typing_extensions

    from ._declare import Entity

    Kind_co = typing_extensions.TypeVar("Kind_co", bound=Entity, covariant=True, default=Entity)
else:
    Kind_co = TypeVar("Kind_co", covariant=True)

Kind = TypeVar("Kind", bound="Entity")


class Id(int, Generic[Kind_co]):
    """An entity's id. The world refuses an `Id[Player]` that names an entity of another kind."""

    __slots__ = ()
    _kind: ClassVar[Any] = None

    def cast(self, kind: type[Kind]) -> "Id[Kind]":
        """The same number, as the id of a `kind`. It is checked when it is used."""
        return id_class(kind)(self)


_subclasses: dict[type, type[Id[Any]]] = {}


def id_class(kind: type[Kind]) -> type[Id[Kind]]:
    if kind not in _subclasses:
        _subclasses[kind] = type(f"Id[{kind.__name__}]", (Id,), {"__slots__": (), "_kind": kind})
    return _subclasses[kind]


NO_ID: Id[Any] = Id()


class Handle(int):
    """A field keeps one as a `u64`."""

    __slots__ = ()


class TimerHandle(Handle):
    __slots__ = ()

    def cancel(self) -> bool:
        """Returns whether the timer was still running."""
        return timers.cancel(self)

    @property
    def remaining(self) -> float | None:
        """Seconds until it next fires, or None if it isn't running."""
        return timers.remaining(self)


class RequestHandle(Handle):
    __slots__ = ()

    @property
    def is_pending(self) -> bool:
        return requests.is_pending(self)
