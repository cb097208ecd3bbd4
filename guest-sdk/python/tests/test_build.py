"""What a build takes from a project, and what it does to the component."""

from pathlib import Path

import pytest

from build_game import BuildError, Project, write
from mend_runtime import (
    CODE,
    DEALLOC_BYTES,
    EXPORTS,
    FUNCTIONS,
    IMPORTS,
    MODULE,
    POP_LIST,
    join,
    mend,
    read_exports,
    sized,
    split,
    wrapper,
)


def sources(folder: Path, *names: str, settings: str = "") -> list[str]:
    write(folder, dict.fromkeys(names, b"") | {"pyproject.toml": settings.encode()})
    return sorted(Project(folder).sources())


def test_a_build_takes_modules_and_included_files_but_no_other_project(tmp_path: Path) -> None:
    wanted = ["game.py", "items.json", "rules/hit.py"]
    others = [".venv/a.py", "mods/hill/game.py", "mods/hill/pyproject.toml", "notes.txt"]
    assert sources(tmp_path, *wanted, *others, settings='tool.tickhost.include = ["*.json"]') == wanted


@pytest.mark.parametrize(
    ("names", "settings", "message"),
    [
        (["main.py"], "", "has no game.py"),
        (["game.py", "random.py"], "", "a module that is built in"),
        (["game.py"], 'tool.tickhost.include = ["../a"]', "outside the project"),
        (["game.py"], 'tool.tickhost.include = ["a"]', "matches no file"),
        (["game.py"], "[", "can't read"),
    ],
)
def test_a_wrong_project_is_refused(tmp_path: Path, names: list[str], settings: str, message: str) -> None:
    with pytest.raises(BuildError, match=message):
        sources(tmp_path, *names, settings=settings)


def test_mending_adds_one_function_and_points_the_export_at_it() -> None:
    header, body = bytes(8), sized(b"\0\x0b")
    # A memory with both limits, a table, a global and a function.
    imports = b"\x04" + b"".join(b"\0\0" + it for it in (b"\2\1\1\2", b"\1\x70\0\0", b"\3\x7f\1", b"\0\0"))
    exports = b"\2" + sized(DEALLOC_BYTES) + b"\0\1" + sized(POP_LIST) + b"\0\2"
    runtime = join(
        header, [(IMPORTS, imports), (FUNCTIONS, b"\2\5\7"), (EXPORTS, exports), (CODE, b"\2" + body * 2)]
    )

    other, mended = split(mend(join(header, [(MODULE, header), (MODULE, runtime)])))
    sections = dict(split(mended[1]))
    assert other == (MODULE, header)
    assert read_exports(sections[EXPORTS]) == {DEALLOC_BYTES: (0, 1), POP_LIST: (0, 3)}
    assert (sections[FUNCTIONS], sections[CODE]) == (b"\3\5\7\7", b"\3" + body * 2 + wrapper(2, 1))
    with pytest.raises(ValueError, match="one runtime"):
        mend(join(header, [(MODULE, header)]))
