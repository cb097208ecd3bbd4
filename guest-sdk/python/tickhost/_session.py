"""One client's stay in the room."""

import json
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any, TypeVar, get_args

from ._arguments import as_bytes, as_text, as_u32, as_vec3
from ._declare import Event, Lane
from ._errors import GameError
from ._ids import Handle, Id
from ._registry import EVENTS
from ._rows import checked
from ._vectors import Vec2, Vec3
from .raw import events, interest, rewind, sessions

T = TypeVar("T")


class CloseCode(IntEnum):
    """Why a session ended. `on_disconnect` gets an `int`, since `docs/protocol.md` has more."""

    LEFT = 1
    LOST = 2
    TIMED_OUT = 3
    KICKED = 5
    SHUTDOWN = 6
    REPLACED = 16
    ENDED = 17
    MOVED = 21


def lane_number(lane: Lane) -> int:
    lanes = get_args(Lane)
    if lane not in lanes:
        raise ValueError(f"there is no lane {lane!r}; use one of {', '.join(lanes)}")
    return lanes.index(lane)


def _unless_gone(call: Callable[..., T], *arguments: object) -> T | None:
    try:
        return call(*arguments)
    except GameError:
        return None


class Session(Handle):
    """A client, from `on_connect` until `on_disconnect` returns. After that its properties are empty."""

    __slots__ = ()

    @property
    def name(self) -> str:
        """From the client's hello, unchecked."""
        return _unless_gone(sessions.name, self) or ""

    @property
    def token(self) -> str:
        """From the client's hello, unchecked. It is empty if it proved a `user`."""
        return _unless_gone(sessions.token, self) or ""

    def parameter(self, key: str) -> str | None:
        """From the client's hello, unchecked."""
        return _unless_gone(sessions.parameter, self, as_text(key))

    @property
    def user(self) -> str | None:
        """The `sub` claim, if the token was a JWT that one of the game's keys signed."""
        return _unless_gone(sessions.user, self)

    @property
    def claims(self) -> dict[str, Any]:
        """All claims of that JWT."""
        text = _unless_gone(sessions.claims, self)
        return dict(json.loads(text)) if text else {}

    def claim(self, key: str) -> str | None:
        """A string as it is, and anything else as JSON."""
        return _unless_gone(sessions.claim, self, as_text(key))

    @property
    def is_away(self) -> bool:
        """Whether its client has lost its connection, and may yet come back."""
        return bool(_unless_gone(sessions.is_away, self))

    @property
    def seen_tick(self) -> float:
        """The tick that its player was looking at when it sent its last command."""
        return rewind.seen_tick(self)

    def set_budget(self, bytes_per_tick: int) -> None:
        """Limits the changes that it gets in one tick. With 0, only the server's limit holds."""
        sessions.set_budget(self, as_u32(bytes_per_tick))

    def admit(self) -> None:
        """Lets in a session that `on_connect` held."""
        sessions.admit(self)

    def kick(self, reason: str) -> None:
        """`on_disconnect` runs when the current hook has returned."""
        sessions.kick(self, as_text(reason))

    def send(self, event: Event) -> None:
        events.send(self, *EVENTS.pack(event))

    def send_bytes(self, data: bytes, lane: Lane | None = None) -> None:
        """Sends bytes that the schema says nothing about."""
        if lane is None:
            events.send_raw(self, as_bytes(data))
        else:
            events.send_raw_on(self, lane_number(lane), as_bytes(data))

    def watch(self, anchor: Id, radius: float, margin: float = 0.0) -> None:
        """Follows an entity. Others enter the view at `radius`, and leave beyond `radius + margin`."""
        interest.watch_entity(self, checked(anchor), float(radius), float(margin))

    def watch_point(self, point: Vec2 | Vec3, radius: float, margin: float = 0.0) -> None:
        interest.watch_point(self, as_vec3(point), float(radius), float(margin))

    def watch_everything(self) -> None:
        interest.watch_everything(self)

    def unwatch(self) -> None:
        """The session still sees what it owns, and global kinds."""
        interest.unwatch(self)

    @property
    def groups(self) -> list[int]:
        return interest.session_groups(self)

    def set_groups(self, groups: Iterable[int]) -> None:
        interest.set_session_groups(self, [as_u32(group) for group in groups])
