"""The SDK's two exceptions."""

from enum import IntEnum


class ErrorCode(IntEnum):
    """The host's error codes. A game may use any number from 100 up."""

    NOT_FOUND = 1
    WRONG_TYPE = 2
    INVALID = 3
    QUOTA = 4
    DENIED = 5
    UNDECLARED = 6
    FAILED = 7
    CONFLICT = 8
    UNAVAILABLE = 9
    TIMED_OUT = 10
    UNKNOWN = 11
    GAME = 100


class GameError(Exception):
    """A mistake that the game can handle, or its own refusal.

    From a command's function or `on_connect` it goes to the client. Any other exception undoes the tick.
    """

    def __init__(self, message: str, code: int = ErrorCode.GAME) -> None:
        super().__init__(message)
        self.message = str(message)
        self.code = code


class DeclarationError(Exception):
    """The game's classes or functions make no schema. It stops the build."""
