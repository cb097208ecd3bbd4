"""The WIT's hooks. componentize-py looks for one class for each interface, and `Hooks` is them all."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, get_args

from componentize_py_types import Err, Ok

from . import log
from ._arguments import as_bytes
from ._contacts import contacts_of
from ._context import context
from ._declare import Command, Letter, Request, Signal, Timer
from ._errors import ErrorCode, GameError
from ._game import Admission, Load, Module
from ._handlers import Handler, Sender
from ._ids import RequestHandle, TimerHandle, id_class
from ._registry import KINDS
from ._report import describe_error, trap
from ._requests import Answer
from ._rows import hold, load
from ._schema import declare
from ._session import Session
from ._settings import load_settings
from ._shapes import to_text
from ._table import Table
from .raw import collision, entities, requests, types

if TYPE_CHECKING:
    from wit_world.exports.swap_hooks import Leftover

P = ParamSpec("P")
R = TypeVar("R")


class Running:
    """The module that this component was built from."""

    def __init__(self, module: Module, default_name: str) -> None:
        schema = declare(module, default_name)
        self.module, self.schema = module, to_text(schema)
        self.dimensions: int = schema.get("dimensions", 2)
        self.tables = [Table(kind) for kind in KINDS.classes]
        # What a new instance does before any of the game's functions.
        self.preparations: list[Callable[[], object]] = []
        if settings := module._settings:
            self.preparations.append(lambda: load_settings(settings))
        # The game's function that was last called, to blame for a value that it left.
        self.function: Callable[..., Any] | None = None

    def prepare(self) -> None:
        while self.preparations:
            self.preparations.pop()()

    def call(self, name: str, *arguments: object) -> Any:
        self.function = self.module._hooks.get(name)
        return self.function and self.function(*arguments)

    def call_and_log(self, name: str, *arguments: object) -> None:
        try:
            self.call(name, *arguments)
        except GameError as error:
            log.error(f"{name} failed: {describe_error(error)}")

    def handler(self, role: type, number: int) -> Handler:
        handlers = self.module._handlers[role]
        if number >= len(handlers):
            raise GameError(f"the game has no function for {role.__name__} {number}", ErrorCode.UNDECLARED)
        self.function = handlers[number].function
        return handlers[number]

    def handle_and_log(
        self, role: type, number: int, payload: types.Value, entity: int, **values: object
    ) -> None:
        handler = self.handler(role, number)
        try:
            handler.handle(payload, entity, **values)
        except GameError as error:
            log.error(f"{handler.name} failed: {describe_error(error)}")

    def entity_hook(self, kind: int, name: str, entity: int, *arguments: object) -> None:
        cls = KINDS.classes[kind]
        function = self.function = getattr(cls, name)
        context.current = id_class(cls)(entity)
        try:
            if name == "on_remove":
                function(load(cls, entity)[0])
            # An earlier call may have deleted it.
            elif entities.kind_of(entity) is not None:
                hold(cls, lambda held: function(held, *arguments))
        except GameError as error:
            log.error(f"{cls.__name__}.{name} of entity {entity} failed: {describe_error(error)}")


running: Running


def start(module: Module, default_name: str) -> Running:
    global running
    running = Running(module, default_name)
    return running


def _hook(can_refuse: bool = False) -> Callable[[Callable[P, R]], Callable[P, R]]:
    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def guarded(*arguments: P.args, **named: P.kwargs) -> R:
            context.enter()
            try:
                return function(*arguments, **named)
            except BaseException as error:
                if not (can_refuse and isinstance(error, GameError)):
                    blamed = running.function and inspect.unwrap(running.function)
                    trap(error, getattr(blamed, "__code__", None))
                code = (
                    error.code if isinstance(error.code, int) and 0 < error.code < 1 << 32 else ErrorCode.GAME
                )
                refusal = types.Error(code, error.message.encode(errors="replace").decode())
            raise Err(refusal)

        return guarded

    return decorate


class Hooks:
    def describe(self) -> str:
        return running.schema

    @_hook(can_refuse=True)
    def on_load(self, reason: int) -> None:
        running.prepare()
        reasons = get_args(Load)
        running.call("on_load", reasons[min(reason, len(reasons) - 1)])
        if reason == 0:
            running.call("on_start")

    @_hook()
    def on_frame(self, elapsed: float) -> None:
        running.call_and_log("on_frame", elapsed)

    @_hook()
    def on_tick_start(self, dt: float) -> None:
        running.call_and_log("on_tick_start", dt)

    @_hook()
    def tick(self, kind: int, dt: float) -> None:
        table = running.tables[kind]
        running.function = table.cls.tick
        table.run(dt)

    @_hook()
    def on_tick(self, dt: float) -> None:
        running.call_and_log("on_tick", dt)

    @_hook()
    def on_tick_end(self, dt: float) -> None:
        running.call_and_log("on_tick_end", dt)

    @_hook(can_refuse=True)
    def on_connect(self, session: int) -> bool:
        verdict = running.call("on_connect", Session(session))
        if verdict is not None and not isinstance(verdict, Admission):
            raise TypeError("on_connect returns None or an Admission; to refuse a client, raise a GameError")
        return verdict is not Admission.HOLD

    @_hook()
    def on_disconnect(self, session: int, reason: int) -> None:
        running.call_and_log("on_disconnect", Session(session), reason)

    @_hook(can_refuse=True)
    def on_command(self, session: int, command: int, target: int, payload: types.Value) -> types.Value | None:
        return running.handler(Command, command).handle(payload, target, session=Session(session))

    @_hook()
    def on_message(self, session: int, data: bytes) -> None:
        running.call_and_log("on_message", Session(session), data)

    @_hook()
    def on_datagram(self, session: int, data: bytes) -> None:
        running.call_and_log("on_datagram", Session(session), data)

    @_hook()
    def on_away(self, session: int) -> None:
        running.call_and_log("on_away", Session(session))

    @_hook()
    def on_back(self, session: int) -> None:
        running.call_and_log("on_back", Session(session))

    @_hook()
    def on_spawn(self, kind: int, ids: list[int]) -> None:
        for entity in ids:
            running.entity_hook(kind, "on_spawn", entity)

    @_hook()
    def on_remove(self, kind: int, ids: list[int]) -> None:
        for entity in ids:
            running.entity_hook(kind, "on_remove", entity)

    @_hook()
    def on_timer(self, timer: int, handle: int, entity: int, payload: types.Value) -> None:
        running.handle_and_log(Timer, timer, payload, entity, handle=TimerHandle(handle))

    @_hook()
    def on_signal(self, signal: int, sender: str, payload: types.Value) -> None:
        running.handle_and_log(Signal, signal, payload, 0, sender=Sender(sender))

    @_hook()
    def on_answer(
        self, request: int, handle: int, payload: types.Value, result: Ok[requests.Answer] | Err[types.Error]
    ) -> None:
        outcome = (
            Answer(result.value)
            if isinstance(result, Ok)
            else GameError(result.value.message, result.value.code)
        )
        running.handle_and_log(Request, request, payload, 0, handle=RequestHandle(handle), outcome=outcome)

    @_hook(can_refuse=True)
    def on_letter(self, letter: int, sender: str, payload: types.Value) -> types.Value | None:
        return running.handler(Letter, letter).handle(payload, sender=Sender(sender))

    @_hook()
    def on_contact(self, kind: int, contacts: collision.Contacts) -> None:
        for contact in contacts_of(contacts, running.dimensions):
            running.entity_hook(kind, f"on_{contact.phase}", contact.entity, contact)

    @_hook()
    def on_contacts(self, contacts: collision.Contacts) -> None:
        running.call_and_log("on_contacts", list(contacts_of(contacts, running.dimensions)))

    @_hook(can_refuse=True)
    def on_migrate(self, number: int, leftovers: "list[Leftover]") -> None:
        running.prepare()
        migration = running.module._migrations[number]
        running.function = migration.function
        for it in leftovers:
            migration.migrate(it.entity, it.owner, it.remaining, it.interval, it.value)

    @_hook()
    def on_hand_over(self) -> bytes:
        return as_bytes(running.call("on_hand_over"))
