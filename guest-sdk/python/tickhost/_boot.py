"""Imports the game while it is built. componentize-py then keeps the interpreter as it stands."""

import gc
import importlib
import importlib.util
import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from ._errors import DeclarationError
from ._exports import start
from ._game import Module
from ._report import describe_bug, remember_sources


@contextmanager
def _replaced(owner: object, name: str, replacement: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        setattr(owner, name, original)


def _no_room(*_: object) -> NoReturn:
    raise DeclarationError("there is no room while the game is imported; move this call into a hook")


def _load(name: str) -> None:
    spec = importlib.util.find_spec("game")
    if spec is None or spec.origin is None:
        raise DeclarationError("there is no game.py")
    remember_sources(Path(spec.origin).parent)

    # A generator that is made now would start the same in every room.
    unseeded: dict[random.Random, None] = {}
    seed = random.Random.seed

    def noting_seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        unseeded.pop(generator, None)
        if a is None:
            unseeded[generator] = None
        seed(generator, a, version)

    runtime = importlib.import_module("componentize_py_runtime")
    with _replaced(runtime, "call_import", _no_room), _replaced(random.Random, "seed", noting_seed):
        main = importlib.import_module("game")
    modules = {value for value in vars(main).values() if isinstance(value, Module)}
    if len(modules) != 1:
        raise DeclarationError(
            f"game.py must have one `game = Game(..)` or `Mod(..)`, and has {len(modules)}"
        )
    start(modules.pop(), name).preparations += [generator.seed for generator in unseeded]


def boot(name: str, fence: str) -> None:
    """`fence` goes around a report for the user, so that the build can pick it out."""
    try:
        _load(name)
    except BaseException as error:
        sys.stderr.write(f"{fence}\n{describe_bug(error)}\n{fence}\n")
        sys.stderr.flush()
        os._exit(1)
    # No later collection walks these objects, so instances go on sharing their pages.
    gc.collect()
    gc.freeze()
