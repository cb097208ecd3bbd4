"""What the SDK knows of the hook that is running."""

from collections.abc import Callable
from typing import Any

from ._errors import ErrorCode, GameError
from ._ids import NO_ID, Id


class Context:
    __slots__ = ("current", "is_held", "is_seeded", "save", "teleported", "wrote")

    def __init__(self) -> None:
        self.enter()

    def enter(self) -> None:
        self.current: Id[Any] = NO_ID
        # Whether the game has the current entity's fields in hand.
        self.is_held = False
        self.is_seeded = False
        # During a `tick`: stores the rows that are finished.
        self.save: Callable[[], None] | None = None
        self.wrote = False
        self.teleported = False

    def before_read(self) -> None:
        """Comes before each call whose answer depends on an entity's fields."""
        if self.save is not None:
            self.save()

    def before_write(self) -> None:
        """Comes before each call that changes a table."""
        self.before_read()
        self.wrote = True

    def before_write_to(self, entity: int) -> None:
        if self.is_held and entity == self.current:
            raise GameError(
                f"entity {entity} is in this hook's hands: change it through `self` or the parameter, "
                "not through `world`",
                ErrorCode.DENIED,
            )
        self.before_write()


context = Context()
