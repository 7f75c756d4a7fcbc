"""A state of `search` as the files of a candidate.

A state with a planning task is that task's files, and a pickle of its other entries beside them.
Any other state is one pickle.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._task import Task
    from ._types import State, StrPath

PICKLE = "state.pickle"
# The binary recognises this extension, and leaves the file's content to generators.
OTHER_ENTRIES = "state.opaque"
# Fixed, so that another version of Python can read the state and resume the run.
PICKLE_PROTOCOL = 5


def task_types() -> dict[str, type[Task]]:
    """By the name of their format, which is their files' extension too."""
    from .pddl import PDDLTask
    from .sas.sas_tasks import SASTask

    return {kind.FORMAT: kind for kind in (SASTask, PDDLTask)}


def task_of(state: State) -> Task | None:
    for kind in task_types().values():
        if isinstance(task := state.get(kind.KEY), kind):
            return task
    return None


def pickled(state: State, without: Task | None = None) -> bytes:
    import pickle

    if without is not None:
        state = {key: value for key, value in state.items() if key != without.KEY}
    return pickle.dumps(state, PICKLE_PROTOCOL)


def to_files(state: State, may_gain_entries: bool) -> dict[str, bytes]:
    task = task_of(state)
    if task is None:
        return {PICKLE: pickled(state)}
    if len(state) == 1 and not may_gain_entries:
        return task._files()
    return task._files() | {OTHER_ENTRIES: pickled(state, without=task)}


def main_file(state: State) -> str:
    """The name of the file that `read` takes, and that an evaluator gets as its argument."""
    task = task_of(state)
    return PICKLE if task is None else task.FILE_NAMES[-1]


def read(path: StrPath) -> State:
    folder, name = os.path.split(path)
    kind = task_types().get(name.rpartition(".")[2])
    if kind is None:
        return _unpickle(path)
    others = os.path.join(folder, OTHER_ENTRIES)
    return {kind.KEY: read_task(kind, path)} | (
        _unpickle(others) if os.path.exists(others) else {}
    )


def read_task(kind: type[Task], *paths: StrPath) -> Task:
    """Takes files with the usual names as they are, which spares an evaluator the binary."""
    folder = os.path.dirname(paths[-1])
    usual = [os.path.join(folder, name) for name in kind.FILE_NAMES]
    if usual[-len(paths) :] == list(map(str, paths)) and all(
        map(os.path.isfile, usual)
    ):
        return kind._of_files([content_of(path) for path in usual])
    return kind._read(*paths)


def content_of(path: StrPath) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _unpickle(path: StrPath) -> State:
    import pickle

    state: State = pickle.loads(content_of(path))
    return state
