"""For evaluator scripts, which say by their exit code whether a candidate shows the behaviour."""

from __future__ import annotations

import os
import sys

from . import _state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from ._task import Task
    from ._types import State

EXIT_CODE_BEHAVIOR_PRESENT = 42
EXIT_CODE_BEHAVIOR_NOT_PRESENT = 33
EXIT_CODE_RESOURCE_LIMIT = 34
EXIT_CODE_CRITICAL = 35
# Machetli's manual also uses these names.
EXIT_CODE_IMPROVING = EXIT_CODE_BEHAVIOR_PRESENT
EXIT_CODE_NOT_IMPROVING = EXIT_CODE_BEHAVIOR_NOT_PRESENT

# Every pickle that Panga or Machetli writes starts with this byte, and no task does.
_PICKLE_START = b"\x80"


def run_evaluator(evaluate: Callable[[State], object]) -> NoReturn:
    """Calls `evaluate` on the state that the script's argument names, and exits with its verdict."""
    _exit_with_verdict(evaluate, _state.read(*_arguments(1, "the path of a state")))


def _run_on_task(
    kind: type[Task], evaluate: Callable[..., object], usage: str
) -> NoReturn:
    """Calls `evaluate` on the usual names of the task's files, which lie in the working folder."""
    paths = _arguments(len(kind.FILE_NAMES), usage)
    with open(paths[0], "rb") as file:
        is_pickle = file.read(1) == _PICKLE_START
    task = (
        _state.read(paths[0])[kind.KEY] if is_pickle else _state.read_task(kind, *paths)
    )
    files = task._files()
    missing = {name: files[name] for name in files if not os.path.lexists(name)}
    if any(_state.content_of(name) != files[name] for name in files.keys() - missing):
        # Someone is trying the script by hand, in a folder that has another task under these names.
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            _evaluate_files(evaluate, files, files)
    _evaluate_files(evaluate, files, missing)


def _evaluate_files(
    evaluate: Callable[..., object], files: dict[str, bytes], missing: dict[str, bytes]
) -> NoReturn:
    for name, content in missing.items():
        with open(name, "xb") as file:
            file.write(content)
    _exit_with_verdict(evaluate, *files)


def _arguments(most: int, usage: str) -> list[str]:
    if not 1 <= len(sys.argv) - 1 <= most:
        print(f"{sys.argv[0]} takes {usage}.", file=sys.stderr)
        sys.exit(EXIT_CODE_CRITICAL)
    return sys.argv[1:]


def _exit_with_verdict(evaluate: Callable[..., object], *arguments: object) -> NoReturn:
    try:
        is_present = evaluate(*arguments)
    except MemoryError:
        sys.exit(EXIT_CODE_RESOURCE_LIMIT)
    sys.exit(
        EXIT_CODE_BEHAVIOR_PRESENT if is_present else EXIT_CODE_BEHAVIOR_NOT_PRESENT
    )
