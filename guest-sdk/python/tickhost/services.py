"""HTTP calls to the services that the operator names. Any response is an answer, so look at its `status`."""

from typing import Literal
from urllib.parse import quote

from ._arguments import as_bytes, as_text
from ._declare import Request
from ._ids import RequestHandle
from ._requests import optional_follow_up
from ._shapes import to_text
from .raw import services as _services


def call(
    service: str,
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"],
    path: str,
    *,
    json: object = None,
    body: bytes | str = b"",
    content_type: str | None = None,
    after_save: bool = False,
    then: Request | None = None,
) -> RequestHandle:
    """`path` starts with `/`, and may have a query. `json` is any value that the `json` module can write.

    `after_save` holds the call back until this tick's world is saved, so that no crash can forget it.
    """
    if json is not None:
        if body:
            raise TypeError("give `json` or `body`, not both")
        body, content_type = to_text(json), content_type or "application/json"
    sort = None if content_type is None else as_text(content_type)
    http = _services.HttpCall(
        as_text(service), as_text(method), as_text(path), sort, as_bytes(body), bool(after_save)
    )
    return RequestHandle(_services.call(http, optional_follow_up(then)))


def escape(text: str) -> str:
    """For a part of a path that comes from a player. It leaves only letters, digits, `-` and `_`."""
    return quote(text, safe="").replace(".", "%2E").replace("~", "%7E")
