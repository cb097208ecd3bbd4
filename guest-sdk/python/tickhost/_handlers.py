"""Functions whose parameters are known by their annotations: handlers and migrations."""

import inspect
from collections.abc import Callable
from types import NoneType
from typing import Any, NoReturn, get_args, get_origin

from ._codec import Codec
from ._composites import Record
from ._context import context
from ._declare import Command, Entity, Letter, Request, Signal, Timer
from ._errors import DeclarationError, ErrorCode, GameError
from ._ids import Id, RequestHandle, TimerHandle
from ._requests import Answer
from ._rows import checked, hold
from ._session import Session
from ._types import codec_of, hints_of, is_kind, record_of
from ._world import When
from .raw import entities, types


class Sender(str):
    """Of a signal: `game`, or a mod's name. Of a letter: the room's address, or empty for the admin API."""

    __slots__ = ()


def check_function(function: Callable[..., object], name: str, parameters: tuple[str, ...]) -> None:
    _check_runs_at_once(function)
    try:
        inspect.signature(function).bind(*parameters)
    except NameError as error:
        raise DeclarationError(f"an annotation of {name} can't be read: {error}") from None
    except TypeError:
        raise DeclarationError(f"{name} must take ({', '.join(parameters)})") from None


def _check_runs_at_once(function: Callable[..., object]) -> None:
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise DeclarationError(f"{function.__name__} can't be async or yield; to wait, start a timer")


class Injected:
    """A function, and what each of its parameters gets."""

    def __init__(self, function: Callable[..., Any]) -> None:
        _check_runs_at_once(function)
        self.function, self.name = function, function.__name__
        self.hints = hints_of(function)
        # One key of `call`'s values for each parameter.
        self.keys: list[str] = []
        # The kind of the entity that it takes, whole or by its id.
        self.target: type[Entity] | None = None

    def parameters(self) -> list[tuple[str, Any]]:
        parameters = inspect.signature(self.function).parameters
        for name, parameter in parameters.items():
            if name not in self.hints or parameter.kind > parameter.POSITIONAL_OR_KEYWORD:
                self.refuse(f"`{name}` must be a plain parameter with a type, which says what it gets")
        return [(name, self.hints[name]) for name in parameters]

    def refuse(self, problem: str) -> NoReturn:
        raise DeclarationError(f"{self.name}: {problem}")

    def add(self, name: str, key: str) -> None:
        if key in self.keys:
            self.refuse(f"`{name}` is a second {key}; remove one")
        self.keys.append(key)

    def aim_at(self, kind: type[Entity]) -> None:
        if self.target not in (None, kind):
            self.refuse("it has one target, so its entity and its id must be of one kind")
        self.target = kind

    def call(self, values: dict[str, object]) -> Any:
        if "entity" not in self.keys or self.target is None:
            return self.function(*[values[key] for key in self.keys])

        def run(entity: Entity) -> Any:
            return self.function(*[entity if key == "entity" else values[key] for key in self.keys])

        return hold(self.target, run)


# What each role's function may take besides its payload, and how to say so.
_EXTRAS: dict[type, tuple[dict[object, str], str]] = {
    Command: ({Session: "session"}, "a Session, and its target as an Entity or an Id[Kind]"),
    Timer: ({TimerHandle: "handle"}, "a TimerHandle, and its entity as an Entity or an Id"),
    Signal: ({Sender: "sender"}, "a Sender"),
    Request: (
        {RequestHandle: "handle", Answer | GameError: "outcome"},
        "`Answer | GameError` and a RequestHandle",
    ),
    Letter: ({Sender: "sender"}, "a Sender"),
}


class Handler(Injected):
    def __init__(self, role: type, function: Callable[..., Any]) -> None:
        super().__init__(function)
        extras, usage = _EXTRAS[role]
        has_entity = role in (Command, Timer)
        payload = None
        for name, hint in self.parameters():
            if isinstance(hint, type) and issubclass(hint, role):
                self.add(name, "payload")
                payload = hint
            elif hint in extras:
                self.add(name, extras[hint])
            elif has_entity and is_kind(hint):
                self.add(name, "entity")
                self.aim_at(hint)
            elif has_entity and get_origin(hint) is Id and is_kind(get_args(hint)[0]):
                self.add(name, "id")
                self.aim_at(get_args(hint)[0])
            elif role is Timer and hint is Id:
                self.add(name, "id")
            else:
                self.refuse(
                    f"`{name}` has a type that it can't get; it takes a subclass of {role.__name__}, {usage}"
                )
        if payload is None:
            self.refuse(f"add a parameter whose type is a subclass of {role.__name__}")
        self.payload: type = payload
        self.reply: Codec | None = None
        if (returned := self.hints.get("return", NoneType)) is not NoneType:
            if role not in (Command, Letter):
                self.refuse("only a command or a letter has a reply, so it must return None")
            try:
                self.reply = codec_of(returned)
            except DeclarationError as error:
                self.refuse(f"its reply: {error}")

    def handle(self, payload: types.Value, entity: int = 0, **values: object) -> types.Value | None:
        context.current = Id(entity)
        if not entity and ("entity" in self.keys or "id" in self.keys):
            raise GameError("it needs an entity: start it with `on=..`", ErrorCode.NOT_FOUND)
        if "id" in self.keys:
            current = context.current
            values["id"] = checked(current.cast(self.target)) if self.target else current
        values["payload"] = record_of(self.payload).from_value(payload)
        result = self.call(values)
        if self.reply is not None:
            return self.reply.to_value(result)
        if result is not None:
            raise TypeError(f"{self.name} returned a value; to reply with one, give it a return type")
        return None


class Migration(Injected):
    def __init__(self, sort: str, place: str, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.sort, self.place = sort, place
        # Only a kind's old value is sure to be a struct. Any other may itself be an id or a session.
        extras: dict[object, str] = {Id: "id", Session | None: "owner"} if sort == "kind" else {}
        self.old: Codec = Record(object, [])
        for name, hint in self.parameters():
            if hint is When and sort == "timer":
                self.add(name, "when")
            elif hint in extras:
                self.add(name, extras[hint])
            elif is_kind(hint) and sort in ("field", "timer"):
                self.add(name, "entity")
                self.aim_at(hint)
            elif hint is When or (hint is Session and sort == "kind"):
                self.refuse("only a timer's migration has a When, and a kind's owner is a `Session | None`")
            else:
                self.add(name, "old value")
                try:
                    self.old = codec_of(hint)
                except DeclarationError as error:
                    self.refuse(f"`{name}`: {error}")
        if sort == "field" and self.target is None:
            self.refuse("add a parameter for the entity that had the field, as in `player: Player`")
        if sort in ("field", "data") and "old value" not in self.keys:
            self.refuse("add a parameter that takes the old value, with the type that it had")

    def migrate(self, entity: int, owner: int, remaining: float, interval: float, value: types.Value) -> None:
        # An earlier call may have deleted the entity, and its fields and timers went with it.
        if self.target is not None and entity and entities.kind_of(entity) is None:
            return
        context.current = Id(entity)
        values = {
            "id": context.current,
            "owner": Session(owner) or None,
            "when": When(remaining, interval, context.current),
            "old value": self.old.from_value(value),
        }
        try:
            self.call(values)
        except GameError as error:
            which = f" for entity {entity}" if entity else ""
            raise GameError(f"the migration `{self.name}` failed{which}: {error}", error.code) from None
