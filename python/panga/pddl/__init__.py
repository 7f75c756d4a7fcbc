"""States that hold a PDDL task, and their generators."""

from __future__ import annotations

from ..evaluator import _run_on_task
from . import constants, generators
from .constants import KEY_IN_STATE
from .generators import RemoveActions, RemoveObjects, RemovePredicates
from .task import PDDLTask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from .._types import State, StrPath

__all__ = [
    "GENERATORS",
    "KEY_IN_STATE",
    "PDDLTask",
    "RemoveActions",
    "RemoveObjects",
    "RemovePredicates",
    "constants",
    "generate_initial_state",
    "generators",
    "run_evaluator",
    "write_files",
]

GENERATORS = {
    kind.__name__: kind for kind in (RemoveActions, RemovePredicates, RemoveObjects)
}


def generate_initial_state(domain_path: StrPath, task_path: StrPath) -> State:
    """A state with the task in these files."""
    return {KEY_IN_STATE: PDDLTask._read(domain_path, task_path)}


def write_files(state: State, domain_path: StrPath, problem_path: StrPath) -> None:
    """Writes the state's task."""
    state[KEY_IN_STATE]._write(domain_path, problem_path)


def run_evaluator(evaluate: Callable[[str, str], object]) -> NoReturn:
    """Calls `evaluate("domain.pddl", "problem.pddl")` on the script's arguments' task, and exits."""
    _run_on_task(
        PDDLTask, evaluate, "the paths of a domain and a problem, a problem or a state"
    )
