"""What all requests to the outside have in common. `docs/outside.md` is the manual."""

import json
from dataclasses import dataclass
from typing import Any

from ._declare import Request
from ._registry import REQUESTS
from .raw import requests


@dataclass(frozen=True, slots=True)
class Entry:
    key: str
    # It is another after each write, and 0 for a key that isn't there.
    version: int
    value: bytes

    @property
    def exists(self) -> bool:
        return self.version != 0

    @property
    def text(self) -> str:
        return self.value.decode(errors="replace")


class Answer:
    def __init__(self, raw: requests.Answer) -> None:
        self._number = raw.number
        # A service's response, or a room's reply as JSON.
        self.body = raw.body
        self.entries = [Entry(it.key, it.version, it.value) for it in raw.entries]

    @property
    def status(self) -> int:
        """Of a call to a service."""
        return self._number

    @property
    def version(self) -> int:
        """Of a write: the version that its keys have now."""
        return self._number

    @property
    def has_more(self) -> bool:
        """Of a scan."""
        return self._number != 0

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        return json.loads(self.text)


def follow_up(request: Request) -> requests.FollowUp:
    return requests.FollowUp(*REQUESTS.pack(request))


def optional_follow_up(request: Request | None) -> requests.FollowUp | None:
    return None if request is None else follow_up(request)
