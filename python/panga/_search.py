"""Machetli's `search`. A script that is its own evaluator imports this for each candidate."""

from __future__ import annotations

import os
import sys

from . import _state
from .environments import LocalEnvironment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ._generators import Choice, Generators
    from ._program import Function, Script
    from ._run import Run
    from ._types import Option, State, StrPath
    from .environments import Environment


def search(
    initial_state: State,
    successor_generator: Choice,
    evaluator_path: StrPath | Callable[[State], object],
    environment: Environment | None = None,
    deterministic: bool = False,
    **options: Option,
) -> State:
    """Returns a state that shows the behaviour, and none of whose successors does.

    `successor_generator` is one generator or a list. The list may also hold the names of Panga's
    own, such as "default" for all that are usual for the task.

    `evaluator_path` is a script that calls a `run_evaluator`, or a function that takes a state.

    The result never depends on timing. Where generators of your own stand beside Panga's,
    `deterministic` also makes the search keep to their order, and try one edit at a time.

    Further keywords are options of the command, as for `reduce`. A search that was stopped goes on
    when it is made again in the same working folder.

    Raises `PangaError`, or the exception of a generator. At Ctrl-C the best state is saved, and is
    the attribute `state` of the `KeyboardInterrupt`.
    """
    import tempfile

    from ._binary import write_inputs
    from ._codec import PickleCodec
    from ._generators import Generators
    from ._run import Run

    if not isinstance(initial_state, dict):
        raise TypeError(
            f"a state is a dictionary, not a {type(initial_state).__name__}"
        )
    generators = Generators(successor_generator)
    if not generators.names:
        return initial_state
    files = _state.to_files(initial_state, may_gain_entries=bool(generators.own))
    main_file = _state.main_file(initial_state)
    if main_file == _state.PICKLE:
        options["format"] = "opaque"
    if not options.get("width"):
        options.setdefault("strategy", _strategy(generators, deterministic))
    if environment is None and not options.keys() & {"broker", "broker_file"}:
        environment = LocalEnvironment()
    evaluator, name = _evaluator(evaluator_path, files)
    identity = repr([name, generators.names]).encode() + b"".join(files.values())

    with tempfile.TemporaryDirectory() as folder:
        inputs = write_inputs(folder, files)
        codec, arguments = PickleCodec(), [main_file]
        run = Run(
            inputs,
            evaluator,
            generators,
            codec,
            environment,
            options,
            arguments,
            identity,
        )
        return _best_state(run, initial_state, main_file)


def _strategy(generators: Generators, deterministic: bool) -> str | None:
    """Machetli's own where it is asked for, or where no edits could be combined anyway."""
    iterators = generators.iterators()
    keeps_order = iterators and (deterministic or iterators == generators.names)
    return "first-choice" if keeps_order else None


def _evaluator(
    given: StrPath | Callable[[State], object], files: dict[str, bytes]
) -> tuple[Script | Function | list[str], str]:
    """With a name that is the same when the script is run again."""
    from pathlib import Path

    from ._program import Function, Script

    if callable(given):
        return Function(given, list(files.values())[-1]), getattr(
            given, "__qualname__", ""
        )
    path = Path(given).resolve(strict=True)
    if path.suffix != ".py" and os.access(path, os.X_OK):
        # A relative path has it shipped to a pool.
        return [os.path.join(".", os.path.relpath(path))], str(path)
    return Script(path), str(path)


def _best_state(run: Run, initial_state: State, main_file: str) -> State:
    from dataclasses import replace

    from ._process import AbsentError, NeverShownError

    try:
        try:
            result = run.start()
        except AbsentError:
            # Machetli does not check the initial state, and so finds a successor that has it.
            _warn(
                "The initial state does not show the behaviour. Trying its successors."
            )
            result = replace(
                run, options={**run.options, "no_initial_check": True}
            ).start()
    except NeverShownError as error:
        _warn(f"The result is the initial state, as {error}")
        return initial_state
    except KeyboardInterrupt as stop:
        best = vars(stop).get("result")
        vars(stop)["state"] = best and _state.read(best.folder / main_file)
        raise
    return _state.read(result.folder / main_file)


def _warn(text: str) -> None:
    print(text, file=sys.stderr)
