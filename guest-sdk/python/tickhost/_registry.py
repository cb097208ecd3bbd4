"""The ids of what the game declares. The host numbers each list in the order of the schema."""

from typing import Any, Generic, TypeVar

from ._declare import Data, Entity, Event, Letter, Request, Signal, Timer
from ._errors import ErrorCode, GameError
from ._types import record_of
from .raw import types

T = TypeVar("T")


class Registry(Generic[T]):
    def __init__(self, role: type[T], fix: str) -> None:
        self.role, self.fix = role, fix
        self.classes: list[type[T]] = []
        self.ids: dict[type, int] = {}

    def fill(self, classes: list[Any]) -> None:
        self.classes = classes
        self.ids = {cls: place for place, cls in enumerate(classes)}

    def id_of(self, cls: type) -> int:
        if (found := self.ids.get(cls)) is not None:
            return found
        if not isinstance(cls, type) or not issubclass(cls, self.role):
            raise TypeError(f"expected a subclass of {self.role.__name__}, not {cls!r:.60}")
        raise GameError(f"the game doesn't declare {cls.__name__}: {self.fix}", ErrorCode.UNDECLARED)

    def pack(self, message: T) -> tuple[int, types.Value]:
        if isinstance(message, type):
            raise TypeError(f"expected an object, as in `{message.__name__}()`, not the class")
        return self.id_of(type(message)), record_of(type(message)).to_value(message)


KINDS = Registry(Entity, "list it in `entities=[..]`")
EVENTS = Registry(Event, "list it in `events=[..]`")
DATA = Registry(Data, "list it in `data=[..]`")
TIMERS = Registry(Timer, "give it a `@game.timer` function")
SIGNALS = Registry(Signal, "list it in `signals=[..]`")
REQUESTS = Registry(Request, "give it a `@game.answer` function")
LETTERS = Registry(Letter, "list it in `letters=[..]`")
