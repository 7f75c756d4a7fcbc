"""The classes that stand for generators of the binary."""

from __future__ import annotations

from . import _state
from .successors import Successor, SuccessorGenerator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ._task import Task
    from ._types import State

# There may be very many successors, so they are asked for in batches that grow by this factor.
_BATCH_FACTOR = 16


class BuiltinGenerator(SuccessorGenerator):
    """A search leaves its work to the binary, unless a subclass overrides `get_successors`."""

    names: tuple[str, ...]
    """What `--generators` calls it."""

    def get_successors(self, state: State) -> Iterator[Successor]:
        """Yields what each edit gives on its own."""
        from copy import deepcopy

        task = _state.task_of(state)
        if task is None:
            raise TypeError(f"{type(self).__name__} needs a state with a planning task")
        for name in self.names:
            for successor, message in _successors(task, name):
                others = deepcopy({key: state[key] for key in state if key != task.KEY})
                yield Successor({task.KEY: successor} | others, message)


def _successors(task: Task, generator: str) -> Iterator[tuple[Task, str]]:
    import tempfile
    from pathlib import Path

    from ._binary import output, write_inputs

    files, given, limit = task._files(), 0, _BATCH_FACTOR
    while True:
        with tempfile.TemporaryDirectory() as folder:
            options = [
                f"--generator={generator}",
                f"--limit={limit}",
                f"--out={folder}",
            ]
            printed = output(
                "successors", *options, *write_inputs(folder, files)
            ).decode()
            # Each line but the last is a successor's folder, a colon and its message.
            lines = printed.removesuffix("\n").split("\n")[:-1]
            for number, line in enumerate(lines[given:], given + 1):
                place = Path(folder, str(number))
                successor = task._of_files(
                    [(place / name).read_bytes() for name in files]
                )
                yield successor, line.removeprefix(f"{place}: ")
        if len(lines) < limit:
            return
        given, limit = limit, limit * _BATCH_FACTOR
