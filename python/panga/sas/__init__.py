"""States that hold a SAS+ task, and their generators."""

from __future__ import annotations

from ..evaluator import _run_on_task
from . import constants, generators, sas_tasks
from .constants import KEY_IN_STATE
from .generators import (
    MergeOperators,
    RemoveGoals,
    RemoveOperators,
    RemovePrePosts,
    RemoveVariables,
    SetUnspecifiedPreconditions,
)
from .sas_tasks import SASTask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from .._types import State, StrPath

__all__ = [
    "GENERATORS",
    "KEY_IN_STATE",
    "MergeOperators",
    "RemoveGoals",
    "RemoveOperators",
    "RemovePrePosts",
    "RemoveVariables",
    "SASTask",
    "SetUnspecifiedPreconditions",
    "constants",
    "generate_initial_state",
    "generators",
    "run_evaluator",
    "sas_tasks",
    "write_file",
]

GENERATORS = {
    kind.__name__: kind
    for kind in (
        RemoveOperators,
        RemoveVariables,
        RemovePrePosts,
        SetUnspecifiedPreconditions,
        MergeOperators,
        RemoveGoals,
    )
}


def generate_initial_state(sas_file: StrPath) -> State:
    """A state with the task in this file."""
    return {KEY_IN_STATE: SASTask._read(sas_file)}


def write_file(state: State, path: StrPath) -> None:
    """Writes the state's task."""
    state[KEY_IN_STATE]._write(path)


def run_evaluator(evaluate: Callable[[str], object]) -> NoReturn:
    """Calls `evaluate("task.sas")` on the task that the script's argument names, and exits."""
    _run_on_task(SASTask, evaluate, "the path of a SAS+ task or of a state")
