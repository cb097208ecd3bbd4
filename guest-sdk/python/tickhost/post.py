"""Other rooms. An address is `ROOM`, or `GAME/ROOM` for another game of the same tenant."""

from collections.abc import Mapping
from typing import TypeVar

from ._arguments import as_text, as_u64
from ._declare import Letter, Request
from ._ids import RequestHandle
from ._registry import LETTERS
from ._requests import optional_follow_up
from ._session import Session
from ._types import record_of
from .raw import post as _post

_L = TypeVar("_L", bound=Letter)


def send(address: str, letter: Letter, *, then: Request | None = None) -> RequestHandle:
    """The room takes it exactly once. After any error but `UNKNOWN` it hasn't, and never will."""
    return RequestHandle(_post.send(as_text(address), *LETTERS.pack(letter), optional_follow_up(then)))


def publish(topic: str, letter: Letter) -> None:
    """To every loaded room that subscribes, this one too, at most once."""
    _post.publish(as_text(topic), *LETTERS.pack(letter))


def subscribe(topic: str) -> None:
    _post.subscribe(as_text(topic), True)


def unsubscribe(topic: str) -> None:
    _post.subscribe(as_text(topic), False)


def move_session(
    session: Session, address: str, letter: Letter, *, then: Request | None = None
) -> RequestHandle:
    """If that room takes the session, it ends here after the answer. After an error it is still here."""
    follow_up = optional_follow_up(then)
    return RequestHandle(
        _post.move_session(as_u64(session), as_text(address), *LETTERS.pack(letter), follow_up)
    )


def arrival(cls: type[_L]) -> _L | None:
    """In `on_connect`: what the session brings, if it comes from another room with such a letter."""
    value = _post.arrival(LETTERS.id_of(cls))
    return None if value is None else record_of(cls).from_value(value)


def create_room(
    address: str,
    settings: Mapping[str, str] | None = None,
    *,
    temporary: bool = False,
    then: Request | None = None,
) -> RequestHandle:
    """Creates a private room. The answer comes when it runs, or is a conflict if the name is taken."""
    pairs = [(as_text(key), as_text(value)) for key, value in (settings or {}).items()]
    return RequestHandle(
        _post.create_room(as_text(address), bool(temporary), pairs, optional_follow_up(then))
    )
