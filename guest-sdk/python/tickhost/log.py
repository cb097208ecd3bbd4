"""The server's log. What `print` writes goes there too."""

from .raw import log as _log


def _write(level: int, message: object) -> None:
    _log.write(level, str(message).encode(errors="replace").decode())


def error(message: object) -> None:
    _write(1, message)


def warning(message: object) -> None:
    _write(2, message)


def info(message: object) -> None:
    _write(3, message)


def debug(message: object) -> None:
    _write(4, message)
