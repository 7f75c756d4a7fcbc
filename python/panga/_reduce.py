"""`panga reduce` and `panga resume` as functions."""

import os
from collections.abc import Callable, Sequence

from ._binary import as_argument
from ._codec import TextCodec
from ._generators import Choice, Generators
from ._options import words
from ._process import Process
from ._program import Function
from ._result import Result
from ._run import Run, invoke
from ._types import Option, StrPath
from .environments import Environment


def reduce(
    inputs: StrPath | Sequence[StrPath] = (),
    command: StrPath | Sequence[StrPath] | Callable[..., object] = (),
    *,
    generators: Choice = (),
    environment: Environment | None = None,
    **options: Option,
) -> Result:
    """Finds a small input that still shows the behaviour, as `panga reduce` does.

    `command` is a list of words, or a text that is split at spaces and quotes. It can also be a
    function, which gets a `Path` for each of the candidate's files and returns whether the
    behaviour is present. It runs in the sandbox, in a fresh process for each candidate.

    `generators` holds names, such as "default", and generator objects.

    Every other option of the command is a keyword, as in `cpu_time="10s"`. A switch takes True, a
    repeated option takes a list, and `env` and `value` also take a dictionary. `reference` is a
    command, and `then` a list of them. If `out` holds a run on the same input, that is resumed.

    Raises `PangaError`, or the exception of a generator. At Ctrl-C the best result is saved, and is
    the attribute `result` of the `KeyboardInterrupt`.
    """
    return Run(
        [inputs] if isinstance(inputs, str | os.PathLike) else inputs,
        Function(command) if callable(command) else words(command),
        Generators(generators),
        TextCodec(),
        environment,
        options,
    ).start()


def resume(folder: StrPath, **options: Option) -> Result:
    """Goes on with the run in an output folder, as `panga resume` does. `--from` is `from_`.

    A run with generators written in Python needs its call of `reduce` or `search` instead.
    """
    return invoke(Process(), ["resume", as_argument(folder)], [], options)
