"""`Game` and `Mod`, which gather all that a module declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, TypeAlias, TypeVar

from ._arguments import as_texts
from ._contacts import Contact
from ._declare import Command, Data, Entity, Event, Letter, Request, Settings, Signal, Timer
from ._errors import DeclarationError
from ._handlers import Handler, Migration, check_function
from ._session import Session
from ._shapes import Collision

F = TypeVar("F", bound=Callable[..., Any])

# Why there is a new instance. In all but a fresh room the world exists. `other` is a reason of a later host.
Load: TypeAlias = Literal["fresh", "recovered", "swapped", "restored", "other"]


class Admission(Enum):
    """What `on_connect` may return. With `HOLD` the client waits for `session.admit()`."""

    ADMIT = True
    HOLD = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Interest:
    """With it, a session sees only what it watches. `docs/interest.md` is the manual."""

    cell_size: float | None = None
    shape: Literal["sphere", "ground"] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Rooms:
    """With it, a game has as many rooms as its players need. `docs/rooms.md` has the defaults."""

    seats: int | None = None
    clients_create: bool | None = None
    client_settings: Sequence[str] | None = None
    temporary: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Players:
    """Who may play. `docs/rooms.md` has the defaults."""

    anonymous: bool | None = None
    second_login: Literal["replace", "refuse", "allow"] | None = None
    grace_seconds: int | None = None


def _listed(key: str, role: type, classes: Sequence[type]) -> list[Any]:
    if isinstance(classes, type):
        raise DeclarationError(f"`{key}` takes a list, as in `{key}=[{classes.__name__}]`")
    listed = list(classes)
    for cls in listed:
        if not isinstance(cls, type) or not issubclass(cls, role) or cls is role:
            raise DeclarationError(f"`{key}` has {cls!r}, which is not a subclass of {role.__name__}")
        if listed.count(cls) > 1:
            raise DeclarationError(f"`{key}` has {cls.__name__} twice; remove one")
    return listed


class Module:
    """Its methods are decorators. A `GameError` from a hook is logged, unless the method says otherwise."""

    def __init__(
        self,
        name: str | None,
        entities: Sequence[type[Entity]],
        events: Sequence[type[Event]],
        data: Sequence[type[Data]],
        signals: Sequence[type[Signal]],
        settings: type[Settings] | None,
        dimensions: Literal[2, 3] | None,
    ) -> None:
        self._name, self._dimensions = name, dimensions
        self._entities = _listed("entities", Entity, entities)
        self._events = _listed("events", Event, events)
        self._data = _listed("data", Data, data)
        self._signals = _listed("signals", Signal, signals)
        self._letters: list[type] = []
        self._settings = settings and _listed("settings", Settings, [settings])[0]
        self._hooks: dict[str, Callable[..., Any]] = {}
        self._handlers: dict[type, list[Handler]] = {
            it: [] for it in (Command, Timer, Signal, Request, Letter)
        }
        self._migrations: list[Migration] = []

    def _hook(self, name: str, function: F, *parameters: str) -> F:
        if name in self._hooks:
            raise DeclarationError(f"there is a function for `{name}` already; merge the two")
        check_function(function, f"the function for `{name}`", parameters)
        self._hooks[name] = function
        return function

    def _handler(self, role: type, function: F) -> F:
        handler = Handler(role, function)
        for other in self._handlers[role]:
            if other.payload is handler.payload:
                handler.refuse(f"{other.name} handles {other.payload.__name__} already; merge the two")
        self._handlers[role].append(handler)
        return function

    def on_load(self, function: Callable[[Load], None]) -> Callable[[Load], None]:
        """Runs first in every instance. An error stops the room from starting, or refuses a swap."""
        return self._hook("on_load", function, "reason")

    def on_start(self, function: Callable[[], None]) -> Callable[[], None]:
        """Runs once, in a new room. An error stops the room."""
        return self._hook("on_start", function)

    def on_frame(self, function: Callable[[float], None]) -> Callable[[float], None]:
        """Runs each time the loop wakes, with the real seconds since it last did."""
        return self._hook("on_frame", function, "elapsed")

    def on_tick_start(self, function: Callable[[float], None]) -> Callable[[float], None]:
        """Runs before the tick's input."""
        return self._hook("on_tick_start", function, "dt")

    def on_tick(self, function: Callable[[float], None]) -> Callable[[float], None]:
        """Runs after the entities' `tick`."""
        return self._hook("on_tick", function, "dt")

    def on_contacts(
        self, function: Callable[[list[Contact[Any]]], None]
    ) -> Callable[[list[Contact[Any]]], None]:
        """Runs after the collision step, if there are any."""
        return self._hook("on_contacts", function, "contacts")

    def on_tick_end(self, function: Callable[[float], None]) -> Callable[[float], None]:
        return self._hook("on_tick_end", function, "dt")

    def on_connect(
        self, function: Callable[[Session], Admission | None]
    ) -> Callable[[Session], Admission | None]:
        """An error refuses the client, and undoes what the function did."""
        return self._hook("on_connect", function, "session")

    def on_away(self, function: Callable[[Session], None]) -> Callable[[Session], None]:
        """Runs when a client loses its connection."""
        return self._hook("on_away", function, "session")

    def on_back(self, function: Callable[[Session], None]) -> Callable[[Session], None]:
        return self._hook("on_back", function, "session")

    def on_disconnect(self, function: Callable[[Session, int], None]) -> Callable[[Session, int], None]:
        """Runs while the session's entities still exist. See `CloseCode` for the reason."""
        return self._hook("on_disconnect", function, "session", "reason")

    def command(self, function: F) -> F:
        """It takes a `Command`, and may take the `Session` and its target, as an `Entity` or an `Id[Kind]`.

        What it returns is the reply. An error goes to the sender, and undoes all that the function did.
        """
        return self._handler(Command, function)

    def timer(self, function: F) -> F:
        """It takes a `Timer`, and may take the `TimerHandle` and the entity that the timer is on."""
        return self._handler(Timer, function)

    def signal(self, function: F) -> F:
        """It takes a `Signal`, and may take the `Sender`."""
        return self._handler(Signal, function)

    def migrate(
        self,
        *,
        field: str | None = None,
        kind: str | None = None,
        data: str | None = None,
        timer: str | None = None,
    ) -> Callable[[F], F]:
        """The function gets the old values of that name, ahead of `on_load`. An error refuses the swap."""
        named = {"field": field, "kind": kind, "data": data, "timer": timer}
        places = [(sort, place) for sort, place in named.items() if place is not None]
        if len(places) != 1:
            raise DeclarationError('name one field, kind, data or timer, as in `migrate(field="hp")`')

        def add(function: F) -> F:
            self._migrations.append(Migration(*places[0], function))
            return function

        return add


class Game(Module):
    """`game.py` makes one. The kinds' `tick` runs in the order of `entities`.

    By default it has the project's name, 20 ticks a second, and the dimensions of its positions.
    """

    def __init__(
        self,
        *,
        name: str | None = None,
        entities: Sequence[type[Entity]] = (),
        events: Sequence[type[Event]] = (),
        data: Sequence[type[Data]] = (),
        signals: Sequence[type[Signal]] = (),
        letters: Sequence[type[Letter]] = (),
        settings: type[Settings] | None = None,
        tick_rate: float | None = None,
        dimensions: Literal[2, 3] | None = None,
        interest: Interest | None = None,
        collision: Collision | None = None,
        maps: bool = False,
        rooms: Rooms | None = None,
        players: Players | None = None,
        grants: Sequence[str] = (),
    ) -> None:
        super().__init__(name, entities, events, data, signals, settings, dimensions)
        for value, cls in ((interest, Interest), (collision, Collision), (rooms, Rooms), (players, Players)):
            if value is not None and not isinstance(value, cls):
                raise DeclarationError(f"write `{cls.__name__.lower()}={cls.__name__}()`, or leave it out")
        self._letters = _listed("letters", Letter, letters)
        self._tick_rate, self._interest, self._collision, self._maps = tick_rate, interest, collision, maps
        self._rooms, self._players, self._grants = rooms, players, as_texts(grants)

    def on_message(self, function: Callable[[Session, bytes], None]) -> Callable[[Session, bytes], None]:
        """Runs for bytes that the schema says nothing about."""
        return self._hook("on_message", function, "session", "data")

    def on_datagram(self, function: Callable[[Session, bytes], None]) -> Callable[[Session, bytes], None]:
        """Like `on_message`, for the unreliable lane."""
        return self._hook("on_datagram", function, "session", "data")

    def on_hand_over(self, function: Callable[[], bytes]) -> Callable[[], bytes]:
        """Returns bytes for the next module's `world.handover`. What it changes in the world is undone."""
        return self._hook("on_hand_over", function)

    def answer(self, function: F) -> F:
        """It takes a `Request`, and may take an `Answer | GameError` and the `RequestHandle`."""
        return self._handler(Request, function)

    def letter(self, function: F) -> F:
        """It takes a `Letter`, and may take the `Sender`. It replies and refuses as for a command."""
        return self._handler(Letter, function)


class Mod(Module):
    """A mod's `game.py` makes one in place of a `Game`. `docs/mods.md` says what it can ask for."""

    def __init__(
        self,
        *,
        name: str | None = None,
        entities: Sequence[type[Entity]] = (),
        events: Sequence[type[Event]] = (),
        data: Sequence[type[Data]] = (),
        signals: Sequence[type[Signal]] = (),
        settings: type[Settings] | None = None,
        dimensions: Literal[2, 3] | None = None,
        asks: Sequence[str] = (),
    ) -> None:
        super().__init__(name, entities, events, data, signals, settings, dimensions)
        self._asks = as_texts(asks)
