"""Builds a Python project into `.tickhost/game.wasm`. `tickhost build` unpacks the SDK and then runs this.

Each step leaves a stamp of its inputs, and is skipped while they stay the same.
"""

import hashlib
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

# `mend_runtime.py` is written for this version.
COMPONENTIZE_PY = "componentize-py==0.25.1"
MAIN = "game.py"
# The guest prints this around a report that is meant for the user.
FENCE = "--- tickhost ---"
ENTRY = """\
import sys
sys.dont_write_bytecode = True
from tickhost._boot import boot
boot({name!r}, {fence!r})
from tickhost._exports import Hooks
Setup = TickHooks = SessionHooks = ConnectionHooks = EntityHooks = TimerHooks = Hooks
SignalHooks = OutsideHooks = ContactHooks = SwapHooks = Hooks
"""

Files = dict[str, bytes]


class BuildError(Exception):
    """Its message is all that the user needs."""


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.work = self.folder / ".tickhost"
        self.venv = self.folder / ".venv"
        self.python = self.venv / "bin" / "python"
        manifest = self.folder / "pyproject.toml"
        try:
            settings = tomllib.loads(manifest.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise BuildError(f"can't read {manifest}: {error}") from None
        project = settings.get("project", {})
        self.name = re.sub(r"[^A-Za-z0-9_-]", "-", str(project.get("name", self.folder.name)))
        self.dependencies = strings(project.get("dependencies", []), "dependencies")
        self.include = strings(settings.get("tool", {}).get("tickhost", {}).get("include", []), "include")

    def sources(self) -> Files:
        """All that the game can see while it is imported."""
        paths = set(python_files(self.folder))
        if self.folder / MAIN not in paths:
            raise BuildError(f"{self.folder} has no {MAIN}: that is the file that makes the `Game`")
        for path in sorted(paths):
            top = path.relative_to(self.folder).parts[0]
            is_module = top == path.name or (self.folder / top / "__init__.py") in paths
            if is_module and top.removesuffix(".py") in {*sys.stdlib_module_names, "tickhost", "wit_world"}:
                raise BuildError(f"{self.folder / top} has the name of a module that is built in: rename it")
        for pattern in self.include:
            if Path(pattern).is_absolute() or ".." in Path(pattern).parts:
                raise BuildError(f"pyproject.toml: `include` has {pattern!r}, which is outside the project")
            found = [path for path in self.folder.glob(pattern) if path.is_file()]
            if not found:
                raise BuildError(f"pyproject.toml: `include` has {pattern!r}, which matches no file")
            paths.update(found)
        return read(self.folder, paths)

    def componentize_py(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        # Its own script would stop working once the project is moved.
        start = ["-I", "-c", "import componentize_py; componentize_py.script()"]
        environment = {**os.environ, "VIRTUAL_ENV": str(self.venv), "RUST_BACKTRACE": "0"}
        return run(
            self.python, *start, "-q", "-d", self.work / "wit", "-w", "game", *arguments, env=environment
        )


def strings(value: object, key: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise BuildError(f"pyproject.toml: `{key}` must be a list of strings")
    return value


def python_files(root: Path) -> Iterator[Path]:
    """Leaves out what is hidden, virtual environments, and other projects such as a game's mods."""
    for folder, folders, files in os.walk(root, followlinks=True):
        if Path(folder) != root and {"pyvenv.cfg", "pyproject.toml"} & set(files):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name.isidentifier() and name != "node_modules"]
        yield from (Path(folder, name) for name in files if name.endswith(".py") and name[0] != ".")


def read(root: Path, paths: Iterable[Path]) -> Files:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(paths)}


def write(root: Path, files: Files) -> Path:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def run(*command: str | Path, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )


def require(result: subprocess.CompletedProcess[str], problem: str) -> None:
    if result.returncode != 0:
        raise BuildError(f"{result.stdout.strip()}\n{problem}")


class Stamp:
    def __init__(self, path: Path, *inputs: object) -> None:
        self.path = path
        self.digest = hashlib.sha256(repr(inputs).encode()).hexdigest()

    def is_current(self) -> bool:
        return self.path.is_file() and self.path.read_text() == self.digest

    def write(self) -> None:
        self.path.write_text(self.digest)


def link_wheel(folder: Path) -> Path:
    """A package named `tickhost` that only points at the unpacked SDK.

    With it, editors find the SDK, and pip never looks for that name, even if a dependency asks for it.
    """
    wheel, info = folder / "tickhost-0.1.0-py3-none-any.whl", "tickhost-0.1.0.dist-info"
    files = {
        # From `.venv/lib/pythonX.Y/site-packages`.
        "tickhost.pth": "../../../../.tickhost/python\n../../../../.tickhost/bindings\n",
        f"{info}/METADATA": "Metadata-Version: 2.1\nName: tickhost\nVersion: 0.1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return wheel


def install(project: Project, scratch: Path) -> None:
    stamp = Stamp(project.venv / "tickhost.stamp", COMPONENTIZE_PY, project.dependencies)
    if project.python.exists() and stamp.is_current():
        return
    print("installing", COMPONENTIZE_PY, *project.dependencies, "into", project.venv, file=sys.stderr)
    fix = "On Debian and Ubuntu, install python3-venv."
    if not project.python.exists():
        # One whose interpreter is gone is of no use, and has links that `venv` wouldn't replace.
        clear = ["--clear"] if (project.venv / "pyvenv.cfg").exists() else []
        require(run(sys.executable, "-m", "venv", *clear, project.venv), f"can't make {project.venv}. {fix}")
    if not any(project.venv.glob("lib/*/site-packages/pip")):
        require(run(project.python, "-I", "-m", "ensurepip"), f"{project.venv} has no pip. {fix}")
    pip = ["-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input", "--"]
    result = run(project.python, *pip, link_wheel(scratch), COMPONENTIZE_PY, *project.dependencies)
    require(result, f"pip can't install {COMPONENTIZE_PY} and the `dependencies` in pyproject.toml")
    stamp.write()


def generate_bindings(project: Project, wit: Files, scratch: Path) -> None:
    """These are for editors, type checkers and unit tests. The component gets its own."""
    folder, made = project.work / "bindings", scratch / "bindings"
    stamp = Stamp(folder / "stamp", COMPONENTIZE_PY, wit)
    if stamp.is_current():
        return
    require(project.componentize_py("bindings", made), "componentize-py can't read the WIT")
    files = read(made, {*made.glob("wit_world/**/*.py"), made / "componentize_py_types.py"})
    shutil.rmtree(folder, ignore_errors=True)
    write(folder, {name: b"# mypy: ignore-errors\n" + text for name, text in files.items()})
    (folder / "wit_world" / "py.typed").touch()
    stamp.write()


def componentize(project: Project, sources: Files, wit: Files, scratch: Path) -> None:
    here, built, output = Path(__file__).parent, scratch / "game.wasm", project.work / "game.wasm"
    sdk = read(here, here.glob("tickhost/**/*.py"))
    sdk["_tickhost_entry.py"] = ENTRY.format(name=project.name, fence=FENCE).encode()
    packages = read(project.venv, project.venv.glob("lib/*/site-packages/*.dist-info/RECORD"))
    stamp = Stamp(project.work / "game.stamp", sources, sdk, wit, packages, read(here, here.glob("*.py")))
    if output.exists() and stamp.is_current():
        return
    print("compiling", project.name, file=sys.stderr)
    # From copies, so that the stamp is true of what was built, and nothing is left among the sources.
    paths: list[str | Path] = ["-p", write(scratch / "game", sources), "-p", write(scratch / "sdk", sdk)]
    result = project.componentize_py("componentize", *paths, "_tickhost_entry", "-o", built)
    if result.returncode != 0 and result.stdout.count(FENCE) >= 2:
        raise BuildError(result.stdout.split(FENCE)[1].strip("\n"))
    require(result, "componentize-py failed")
    # With `-I`, this script's folder isn't searched for modules.
    mend = runpy.run_path(str(here / "mend_runtime.py"))["mend"]
    built.write_bytes(mend(built.read_bytes()))
    stamp.path.unlink(missing_ok=True)
    built.replace(output)
    stamp.write()


def build(folder: Path, *, only_prepare: bool = False) -> None:
    project = Project(folder)
    sources, wit = project.sources(), read(project.work, project.work.glob("wit/*.wit"))
    with tempfile.TemporaryDirectory(dir=project.work, prefix="scratch-") as scratch:
        install(project, Path(scratch))
        generate_bindings(project, wit, Path(scratch))
        if not only_prepare:
            componentize(project, sources, wit, Path(scratch))


def main(arguments: list[str]) -> None:
    if not arguments or arguments[1:] not in ([], ["--prepare"]):
        sys.exit("usage: build_game.py PROJECT [--prepare]\n--prepare does only what an editor needs.")
    try:
        build(Path(arguments[0]), only_prepare=len(arguments) == 2)
    except (BuildError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main(sys.argv[1:])
