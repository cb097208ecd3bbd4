"""Every call of the WIT, by name and id. An error is raised as a `GameError`.

Within a `tick`, call `world.sync()` ahead of those that read or write entities.
"""

from collections.abc import Callable
from functools import wraps
from types import FunctionType, ModuleType

from componentize_py_types import Err
from wit_world.imports import (
    clock,
    collision,
    columns,
    entities,
    events,
    interest,
    lifecycle,
    log,
    maps,
    names,
    paths,
    post,
    random,
    requests,
    rewind,
    room,
    services,
    sessions,
    settings,
    signals,
    store,
    timers,
    types,
    world_data,
)

from ._errors import GameError

__all__ = [
    "clock",
    "collision",
    "columns",
    "entities",
    "events",
    "interest",
    "lifecycle",
    "log",
    "maps",
    "names",
    "paths",
    "post",
    "random",
    "requests",
    "rewind",
    "room",
    "services",
    "sessions",
    "settings",
    "signals",
    "store",
    "timers",
    "types",
    "world_data",
]


def _raising(function: Callable[..., object]) -> Callable[..., object]:
    @wraps(function)
    def call(*arguments: object, **named: object) -> object:
        try:
            return function(*arguments, **named)
        except Err as refusal:
            # The binding's frame holds the exception, which would make a cycle for the collector to find.
            BaseException.with_traceback(refusal, None)
            error = refusal.value
        raise GameError(error.message, error.code)

    return call


def _adapt(interface: ModuleType) -> None:
    for name, function in list(vars(interface).items()):
        if isinstance(function, FunctionType) and function.__module__ == interface.__name__:
            setattr(interface, name, _raising(function))


for _name in __all__:
    _adapt(globals()[_name])
