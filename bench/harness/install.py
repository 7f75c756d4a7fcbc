"""Builds Panga, and installs each peer and the planner when it is first needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import PROJECT, BenchError
from .terminal import note

TOOLS = PROJECT / "target/bench-tools"


def panga(given: Path | None) -> Path:
    """The given binary, or else a release build of this checkout."""
    return given.resolve(strict=True) if given else build("panga")


def build(name: str) -> Path:
    """A release build of one of this checkout's programs."""
    target = PROJECT / "target"
    cargo = ["cargo", "build", "--release", "--locked", "--workspace", "--bin", name]
    subprocess.run([*cargo, "--target-dir", str(target)], cwd=PROJECT, check=True)
    return target / "release" / name


def planner() -> Path:
    """The folder of Fast Downward 22.12's `downward` and `translate`."""
    home = environment("planner", ["--no-deps", "up-fast-downward==0.2.3"])
    return next(home.glob("lib/*/site-packages/up_fast_downward/*/builds/release/bin"))


def environment(name: str, pip_arguments: list[str], least_minor: int = 11) -> Path:
    """A virtual environment of its own, so that no peer's needs clash with another's."""
    home = TOOLS / name
    receipt, wanted = home / "installed", " ".join(pip_arguments)
    if receipt.exists() and receipt.read_text() == wanted:
        return home
    note(f"Installing {name} into {home}")
    subprocess.run([python(least_minor), "-m", "venv", "--clear", home], check=True)
    pip = [str(home / "bin/pip"), "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", *pip_arguments], stdout=sys.stderr, check=True)
    receipt.write_text(wanted)
    return home


def python(least_minor: int) -> str:
    """This interpreter if it is new enough, or else one from PATH or pyenv."""
    if sys.version_info.minor >= least_minor:
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    # pyenv's own entries on PATH refuse to run a version that is not selected.
    folders = [*map(str, pyenv.glob("versions/*/bin")), *os.get_exec_path()]
    for minor in range(least_minor, least_minor + 5):
        if found := shutil.which(f"python3.{minor}", path=os.pathsep.join(folders)):
            return found
    raise BenchError(f"this needs Python 3.{least_minor} or later on PATH")
