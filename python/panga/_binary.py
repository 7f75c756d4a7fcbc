"""Finds the `panga` binary, and runs those of its commands that end at once."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from ._types import StrPath
from .errors import PangaError


def path() -> str:
    """The binary that was installed with this package, or else the one on the PATH."""
    packages = Path(__file__).parent.parent
    folders = [
        packages / "bin",  # pip install --target
        packages.parent.parent.parent / "bin",  # PREFIX/lib/python3.X/site-packages
        sysconfig.get_path("scripts"),
        *os.get_exec_path(),
    ]
    found = shutil.which("panga", path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise PangaError(
            "the program `panga` is neither beside this package nor on the PATH"
        )
    return os.path.abspath(found)


def output(*arguments: StrPath, given: bytes = b"") -> bytes:
    """What a command prints, with `given` as its standard input."""
    ended = subprocess.run(
        [path(), *arguments], input=given, capture_output=True, check=False
    )
    if ended.returncode != 0:
        raise PangaError(
            ended.stderr.decode(errors="replace").removeprefix("panga: ").strip()
        )
    return ended.stdout


def write_inputs(folder: StrPath, files: Mapping[str, bytes]) -> list[Path]:
    """Writes files for a command to read, and returns their paths."""
    return [_write(Path(folder, name), content) for name, content in files.items()]


def _write(file: Path, content: bytes) -> Path:
    file.write_bytes(content)
    return file


def as_argument(file: StrPath) -> str:
    """A path in a form that is not taken for an option."""
    text = os.fspath(file)
    return os.path.join(".", text) if text.startswith("-") else text
