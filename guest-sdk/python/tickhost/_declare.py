"""The base classes that a game's schema is made of."""

from collections.abc import Sequence
from dataclasses import MISSING
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, TypedDict, Unpack, dataclass_transform

from ._arguments import as_texts
from ._ids import NO_ID, Id
from ._metaclass import FieldSpec, StructType, check_choices
from ._shapes import Body, Collider, Shape

if TYPE_CHECKING:
    from ._contacts import Contact

    # With a metaclass in sight, type checkers wouldn't check the keywords of a `class` statement.
    class _Base:
        __slots__ = ()
else:

    class _Base(metaclass=StructType):
        __slots__ = ()


Sync: TypeAlias = Literal["tick", "once", "never"]
Lane: TypeAlias = Literal["ordered", "unordered", "unreliable"]


def field(
    default: object = MISSING,
    *,
    position: bool = False,
    rotation: bool = False,
    step: float | None = None,
    sync: Sync | None = None,
    audience: Literal["everyone", "owner"] | None = None,
    name: str | None = None,
    was: str | Sequence[str] = (),
) -> Any:
    """A field's options, and its default if that isn't zero or empty. Each instance gets a copy of it.

    Outside an entity, a field takes only `name`, for one that Python can't spell, and `was`.
    """
    given = {"position": position, "rotation": rotation, "step": step, "sync": sync, "audience": audience}
    options = {key: value for key, value in given.items() if value is not None and value is not False}
    check_choices(options)
    return FieldSpec(default, {**options, "name": name, "was": as_texts(was)})


@dataclass_transform()
class Struct(_Base):
    """A value with named parts. A plain dataclass does as well, unless a part needs `field()`."""

    __slots__ = ()


class EntityOptions(TypedDict, total=False):
    name: str
    was: str | Sequence[str]
    of: Literal["game"]
    global_: bool
    leaves_with_owner: bool
    persistent: bool
    rewind: bool
    body: Body
    collider: Collider | Shape
    colliders: Sequence[Collider | Shape]


@dataclass_transform(kw_only_default=True)
class Entity(_Base):
    """A kind of entity. List it in `Game(entities=[..])`. The host calls the hooks that a subclass defines.

    Changes to `self` are stored when a hook returns. Until then the world shows this entity as it was, and
    refuses writes to its fields. A `GameError` from a hook is logged, and drops the changes to `self`.
    """

    __slots__ = ("_id",)
    _is_kind = True
    _keywords = EntityOptions.__optional_keys__

    if TYPE_CHECKING:

        def __init_subclass__(cls, **options: Unpack[EntityOptions]) -> None: ...

    @property
    def id(self) -> Id[Self]:
        """It is 0 unless this object came from the world."""
        return getattr(self, "_id", NO_ID)

    def tick(self, dt: float, /) -> None:
        """Runs in each tick, for the entities that are alive when their kind's turn starts."""

    def on_spawn(self) -> None:
        """Runs when the hook that created the entity has returned."""

    def on_remove(self) -> None:
        """Runs when the hook that deleted the entity has returned, with its last values."""

    def on_enter(self, contact: "Contact[Any]", /) -> None:
        """Runs in the first tick in which two colliders touch."""

    def on_stay(self, contact: "Contact[Any]", /) -> None:
        """Runs in each later tick in which they touch."""

    def on_exit(self, contact: "Contact[Any]", /) -> None:
        """Runs once they have parted, or the other is gone."""


class MessageOptions(TypedDict, total=False):
    name: str
    # The schema has the type of its one field, in place of a struct.
    transparent: bool


class RenamedOptions(MessageOptions, total=False):
    was: str | Sequence[str]


class EventOptions(RenamedOptions, total=False):
    lane: Lane


class CommandOptions(EventOptions, total=False):
    input: bool


class DataOptions(RenamedOptions, total=False):
    sync: Sync
    of: Literal["game"]


class SignalOptions(MessageOptions, total=False):
    of: str


class Command(Struct):
    """Something that clients send. A `@game.command` function handles it."""

    __slots__ = ()
    _keywords = CommandOptions.__optional_keys__

    if TYPE_CHECKING:

        def __init_subclass__(cls, **options: Unpack[CommandOptions]) -> None: ...


class Event(Struct):
    """Something that the game sends to clients. List it in `Game(events=[..])`."""

    __slots__ = ()
    _keywords = EventOptions.__optional_keys__

    if TYPE_CHECKING:

        def __init_subclass__(cls, **options: Unpack[EventOptions]) -> None: ...


class Data(Struct):
    """A value of which the room has one. List it in `Game(data=[..])`."""

    __slots__ = ()
    _keywords = DataOptions.__optional_keys__

    if TYPE_CHECKING:

        def __init_subclass__(cls, **options: Unpack[DataOptions]) -> None: ...


class Timer(Struct):
    """What a timer carries. A `@game.timer` function handles it."""

    __slots__ = ()
    _keywords = RenamedOptions.__optional_keys__

    if TYPE_CHECKING:

        def __init_subclass__(cls, **options: Unpack[RenamedOptions]) -> None: ...


class Signal(Struct):
    """A message between modules. A `@game.signal` function hears it, and `signals=[..]` lets one send it."""

    __slots__ = ()
    _keywords = SignalOptions.__optional_keys__

    if TYPE_CHECKING:

        def __init_subclass__(cls, **options: Unpack[SignalOptions]) -> None: ...


class Request(Struct):
    """What a request to the outside remembers. A `@game.answer` function gets it back."""

    __slots__ = ()
    _keywords = RenamedOptions.__optional_keys__

    if TYPE_CHECKING:

        def __init_subclass__(cls, **options: Unpack[RenamedOptions]) -> None: ...


class Letter(Struct):
    """A message between rooms. A `@game.letter` function takes it, and `letters=[..]` lets one send it."""

    __slots__ = ()
    _keywords = MessageOptions.__optional_keys__

    if TYPE_CHECKING:

        def __init_subclass__(cls, **options: Unpack[MessageOptions]) -> None: ...


class Settings(Struct):
    """One field for each `--set KEY=VALUE`. Name it in `Game(settings=..)`."""

    __slots__ = ()
