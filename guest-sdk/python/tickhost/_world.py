"""The typed way to the host."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from ._arguments import as_bytes, as_text, as_u64
from ._context import context
from ._declare import Data, Event, Lane, Settings, Signal, Timer
from ._entities import Entities
from ._ids import Id, TimerHandle
from ._physics import Physics
from ._random import Random, room_random
from ._registry import DATA, EVENTS, SIGNALS, TIMERS
from ._rows import checked
from ._session import Session, lane_number
from ._settings import load_settings
from ._terrain import Ground
from ._types import record_of
from .raw import clock, events, lifecycle, room, sessions, settings, signals, timers, world_data

D = TypeVar("D", bound=Data)
S = TypeVar("S", bound=Settings)


class World(Entities, Physics, Ground):
    """The room: its entities, sessions, world data, timers, clock and settings. It works only in a hook."""

    __slots__ = ()

    @property
    def current(self) -> Id:
        """The entity that this hook is for, or 0."""
        return context.current

    def mark_teleport(self) -> None:
        """Makes the move of the entity that this hook has in hand a jump, which clients don't interpolate."""
        context.teleported = True

    def sync(self) -> None:
        """Within a `tick`, comes before calls to `tickhost.raw` that read or write entities."""
        context.before_write()

    @property
    def random(self) -> Random:
        """This hook's random numbers. They follow from the room's seed."""
        return room_random()

    @property
    def sessions(self) -> list[Session]:
        """Those that have joined, by rising id."""
        return list(map(Session, sessions.all()))

    def broadcast(self, event: Event) -> None:
        events.broadcast(*EVENTS.pack(event))

    def send_to_viewers(self, id: Id, event: Event) -> None:
        """To those who see the entity at the end of this tick, or saw it until it was deleted."""
        events.send_to_viewers(checked(id), *EVENTS.pack(event))

    def broadcast_bytes(self, data: bytes, lane: Lane | None = None) -> None:
        """Sends every client bytes that the schema says nothing about."""
        if lane is None:
            events.broadcast_raw(as_bytes(data))
        else:
            events.broadcast_raw_on(lane_number(lane), as_bytes(data))

    def signal(self, signal: Signal) -> None:
        """The other modules that hear it get it when this hook has returned."""
        signals.send(*SIGNALS.pack(signal))

    def data(self, cls: type[D]) -> D:
        """A copy."""
        value = world_data.get(DATA.id_of(cls))
        data: D = record_of(cls).from_value(value)
        return data

    def set_data(self, data: Data) -> None:
        world_data.set(*DATA.pack(data))

    @contextmanager
    def edit_data(self, cls: type[D]) -> Iterator[D]:
        """For a `with` block, which gets a copy. It is stored unless the block raises."""
        data = self.data(cls)
        yield data
        self.set_data(data)

    def start_timer(
        self, timer: Timer, *, after: float | None = None, every: float | None = None, on: Id | None = None
    ) -> TimerHandle:
        """Fires `after` some seconds, and then `every` so many. One that is `on` an entity ends with it."""
        delay = every if after is None else after
        if delay is None:
            raise TypeError("give the timer `after`, `every` or both")
        number, payload = TIMERS.pack(timer)
        return TimerHandle(timers.start(number, float(delay), float(every or 0), as_u64(on or 0), payload))

    @property
    def tick(self) -> int:
        """The first is 1, and `on_start` sees 0."""
        return clock.tick()

    @property
    def time(self) -> float:
        """Game time in seconds: the sum of every `dt` so far, this tick's included."""
        return clock.time()

    @property
    def dt(self) -> float:
        return clock.dt()

    @property
    def utc_ms(self) -> int:
        """Milliseconds since 1970 at the start of this tick."""
        return clock.utc_ms()

    def settings(self, cls: type[S]) -> S:
        """They are read once, so this costs no call to the host."""
        values: S = load_settings(cls)
        return values

    def setting(self, key: str) -> str | None:
        return settings.get(as_text(key))

    @property
    def handover(self) -> bytes | None:
        """In the tick of a swap, what the last module's `on_hand_over` returned."""
        return lifecycle.handover()

    def save(self) -> None:
        """Asks for the world to be saved when this tick commits."""
        lifecycle.save()

    @property
    def room_name(self) -> str:
        return room.name()

    @property
    def seats(self) -> int:
        return room.seats()

    def lock(self) -> None:
        """Refuses every join, from the next one on. The lock is saved with the world."""
        room.set_locked(True)

    def unlock(self) -> None:
        room.set_locked(False)

    @property
    def is_locked(self) -> bool:
        return room.locked()

    def set_label(self, key: str, value: str | None) -> None:
        """Clients list rooms with their labels, and match on them. None removes one."""
        room.set_label(as_text(key), None if value is None else as_text(value))

    def label(self, key: str) -> str | None:
        return room.label(as_text(key))

    def end(self, reason: str) -> None:
        """Ends every session. After this tick the room is deleted, and so are its saves."""
        room.end(as_text(reason))


world = World()


@dataclass(frozen=True, slots=True)
class When:
    """For the migration of a timer: how the old one stood."""

    after: float
    every: float
    on: Id

    def start(self, timer: Timer) -> TimerHandle:
        """Starts a timer in its place."""
        return world.start_timer(timer, after=self.after, every=self.every, on=self.on)
