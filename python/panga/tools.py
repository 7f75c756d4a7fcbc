"""Helpers for search scripts and evaluators."""

from __future__ import annotations

import sys

from . import _state
from .evaluator import EXIT_CODE_CRITICAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from pathlib import Path
    from subprocess import CompletedProcess
    from typing import Any, TypeVar

    from ._types import State, StrPath

    T = TypeVar("T")

DEFAULT_ENCODING = "utf-8"

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}
_BYTES = {"k": 1 << 10, "": 1 << 20, "m": 1 << 20, "g": 1 << 30}
# A command that outlives the signal at its time limit is killed this much later.
_GRACE_SECONDS = 5
_INFO = 20


def read_state(file_path: StrPath) -> State:
    """Reads what `write_state` has written, or the state that an evaluator's argument names."""
    return _state.read(file_path)


def write_state(state: State, file_path: StrPath) -> None:
    """Pickles a state."""
    content = _state.pickled(state)
    with open(file_path, "wb") as file:
        file.write(content)


def get_script_path() -> Path:
    """The absolute path of the main script, or the working folder in an interactive session."""
    from pathlib import Path

    return Path(_script() or ".").absolute()


def get_script_dir() -> Path:
    """The folder of the main script, or the working folder in an interactive session."""
    return get_script_path().parent if _script() else get_script_path()


def _script() -> str | None:
    file: str = getattr(sys.modules["__main__"], "__file__", "<none>")
    return None if file.startswith("<") else file


def get_python_executable() -> str:
    """The path of the running Python."""
    return sys.executable


def parse(
    content: str, pattern: str | re.Pattern[str], type: Callable[[str], Any] = int
) -> Any:
    """The first group of the first match of `pattern`, converted by `type`, or else None."""
    import re

    found = re.search(pattern, content)
    if found and not found.re.groups:
        raise ValueError(
            f"the pattern {found.re.pattern!r} needs a group around the value"
        )
    return type(found[1]) if found else None


def batched(iterable: Iterable[T], n: int) -> Iterator[tuple[T, ...]]:
    """The items in tuples of `n`. The last may be shorter."""
    from itertools import islice

    if n < 1:
        raise ValueError("n must be at least 1")
    items = iter(iterable)
    return iter(lambda: tuple(islice(items, n)), ())


def run(
    command: Sequence[StrPath] | StrPath,
    *,
    cpu_time_limit: int | str | None = None,
    memory_limit: int | str | None = None,
    core_dump_limit: int | str = 0,
    input_filename: StrPath | None = None,
    stdout_filename: StrPath | None = None,
    stderr_filename: StrPath | None = None,
    **kwargs: Any,
) -> CompletedProcess[Any]:
    """Calls `subprocess.run` with limits, and always captures the output.

    `cpu_time_limit` is in seconds, or a text such as "5m". `memory_limit`, which limits the address
    space, and `core_dump_limit` are in MiB, or a text such as "2G". The command reads the file
    `input_filename`. Its output is also written to `stdout_filename` and `stderr_filename`.
    """
    import contextlib
    import resource
    import subprocess

    if taken := {"capture_output", "input", "stdout", "stderr"} & kwargs.keys():
        raise TypeError(
            f"tools.run does not take {min(taken)!r}. It always captures the output, and has "
            "input_filename, stdout_filename and stderr_filename."
        )
    limits = {resource.RLIMIT_CORE: (_amount(core_dump_limit, _BYTES), 0)}
    if cpu_time_limit is not None:
        limits[resource.RLIMIT_CPU] = (
            _amount(cpu_time_limit, _SECONDS),
            _GRACE_SECONDS,
        )
    if memory_limit is not None:
        limits[resource.RLIMIT_AS] = (_amount(memory_limit, _BYTES), 0)
    prepare_further = kwargs.pop("preexec_fn", None)

    def prepare() -> None:
        for kind, (soft, grace) in limits.items():
            highest = resource.getrlimit(kind)[1]
            hard = (
                soft + grace
                if highest == resource.RLIM_INFINITY
                else min(soft + grace, highest)
            )
            resource.setrlimit(kind, (min(soft, hard), hard))
        if prepare_further:
            prepare_further()

    with contextlib.ExitStack() as files:
        if input_filename is not None:
            kwargs["stdin"] = files.enter_context(open(input_filename, "rb"))
        check = kwargs.pop("check", False)
        ended = subprocess.run(
            command, capture_output=True, preexec_fn=prepare, check=False, **kwargs
        )
    for path, output in (
        (stdout_filename, ended.stdout),
        (stderr_filename, ended.stderr),
    ):
        if path is not None:
            with open(path, "wb") as file:
                file.write(output.encode() if isinstance(output, str) else output)
    if check:
        ended.check_returncode()
    return ended


def _amount(limit: int | str, units: dict[str, int]) -> int:
    text = str(limit).strip().lower()
    unit = text[-1:] if text[-1:].isalpha() else ""
    try:
        return round(float(text.removesuffix(unit)) * units[unit])
    except (KeyError, ValueError):
        known = ", ".join(filter(None, units))
        raise ValueError(
            f"the limit {limit!r} is not a number with a unit of {known}"
        ) from None


def configure_logging(level: int = _INFO) -> None:
    """Prints log messages of at least this level, with the time.

    Warnings and errors go to standard error, and a critical message ends the program.
    """
    import logging

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            stream = sys.stdout if record.levelno < logging.WARNING else sys.stderr
            print(self.format(record), file=stream, flush=True)
            if record.levelno >= logging.CRITICAL:
                sys.exit(EXIT_CODE_CRITICAL)

    layout = "%(asctime)s %(levelname)-8s %(message)s"
    logging.basicConfig(level=level, format=layout, handlers=[Handler()], force=True)
