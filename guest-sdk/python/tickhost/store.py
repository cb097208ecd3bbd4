"""Keys and values that all rooms of the game share, and that outlive them.

`then` comes back to its `@game.answer` function in a later tick. With none, an error is only logged.
"""

from collections.abc import Iterable

from ._arguments import as_bytes, as_text, as_texts, as_u32, as_u64
from ._declare import Request
from ._ids import RequestHandle
from ._requests import follow_up, optional_follow_up
from .raw import store as _store

Change = _store.Change


def get(keys: str | Iterable[str], *, then: Request) -> RequestHandle:
    """The answer's `entries` has one for each key."""
    return RequestHandle(_store.get(as_texts(keys), follow_up(then)))


def scan(prefix: str, *, after: str = "", limit: int = 100, then: Request) -> RequestHandle:
    """The entries that start with `prefix` and come after `after`, in order."""
    return RequestHandle(_store.scan(as_text(prefix), as_text(after), as_u32(limit), follow_up(then)))


def write(*changes: Change, then: Request | None = None) -> RequestHandle:
    """Makes all of the changes or none, in one transaction with this tick's world."""
    if not all(isinstance(change, Change) for change in changes):
        raise TypeError("expected changes from `store.put`, `store.delete` or `store.check`")
    return RequestHandle(_store.write(list(changes), optional_follow_up(then)))


def _change(key: str, version: int | None, edit: _store.Edit) -> Change:
    return Change(as_text(key), None if version is None else as_u64(version), edit)


def put(key: str, value: bytes | str, *, if_version: int | None = None) -> Change:
    """With `if_version`, the write is a conflict unless the key has that version. A missing key has 0."""
    return _change(key, if_version, _store.Edit_Put(as_bytes(value)))


def delete(key: str, *, if_version: int | None = None) -> Change:
    return _change(key, if_version, _store.Edit_Delete())


def check(key: str, version: int) -> Change:
    """Changes nothing, and fails the write unless the key has this version."""
    return _change(key, version, _store.Edit_Keep())
