"""Says where in the game's own files an exception came from.

An instance has no files, so the sources are read at build time. `traceback` would look for them too late.
"""

import os
import sys
from pathlib import Path
from types import CodeType
from typing import NoReturn

from ._errors import DeclarationError, GameError

# The host keeps the last 8 KiB of what a hook prints.
_MOST_FRAMES = 12
_MOST_CAUSES = 3
_MOST_CHARACTERS = 600

# By the path that the interpreter knows: the one in the project, and the lines.
_sources: dict[str, tuple[str, list[str]]] = {}


def remember_sources(root: Path) -> None:
    for path in root.rglob("*.py"):
        lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
        _sources[str(path)] = (path.relative_to(root).as_posix(), lines)


def _frames(error: BaseException) -> list[tuple[str, int, str]]:
    """The innermost comes first."""
    frames, link = [], error.__traceback__
    while link is not None:
        code = link.tb_frame.f_code
        frames.append((code.co_filename, link.tb_lineno, code.co_qualname))
        link = link.tb_next
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append((error.filename, error.lineno, "<module>"))
    return frames[::-1]


def _frame_text(file: str, line: int, function: str) -> str:
    name, lines = _sources[file]
    source = lines[line - 1].strip()[:120] if 0 < line <= len(lines) else ""
    return f"  at {name}:{line} in {function}\n      {source}".rstrip()


def describe_error(error: GameError) -> str:
    """One line for the log."""
    for file, line, _ in _frames(error):
        if file in _sources:
            return f"{error.message} ({_sources[file][0]}:{line})"
    return error.message


def _headline(error: BaseException) -> str:
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)[:_MOST_CHARACTERS]
    except Exception:
        message = "(its `__str__` failed)"
    if isinstance(error, DeclarationError):
        return message
    return f"{type(error).__name__}: {message}".removesuffix(": ")


def describe_bug(error: BaseException, hook: CodeType | None = None) -> str:
    """`hook` stands in for the frames if the error came after the game's function had returned."""
    lines: list[str] = []
    cause: BaseException | None = error
    for _ in range(_MOST_CAUSES):
        if cause is None:
            break
        lines.append(("caused by " if lines else "") + _headline(cause))
        own = [frame for frame in _frames(cause) if frame[0] in _sources]
        if not own and hook is not None and hook.co_filename in _sources:
            own = [(hook.co_filename, hook.co_firstlineno, hook.co_qualname)]
        lines += [_frame_text(*frame) for frame in own[:_MOST_FRAMES]]
        if len(own) > _MOST_FRAMES:
            lines.append(f"  and {len(own) - _MOST_FRAMES} more")
        cause = cause.__cause__ or (None if cause.__suppress_context__ else cause.__context__)
    return "\n".join(lines)


def trap(error: BaseException, hook: CodeType | None) -> NoReturn:
    """Stops the instance. The form feed has the host log this text in place of the interpreter's frames."""
    try:
        text = describe_bug(error, hook)
        if isinstance(error, ModuleNotFoundError):
            text += "\nA running game has no files: import every module at the top of one of yours."
        sys.stderr.write(f"{text}\n\f")
        sys.stderr.flush()
    finally:
        os.abort()
