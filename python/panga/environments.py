"""Where evaluations run: on this machine, on a pool, or on workers that Slurm starts."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from contextlib import ExitStack
    from typing import Any

    from ._folder import Folder
    from ._program import Function, Script
    from ._types import Option, StrPath

# The levels of `logging`, which is too slow to import for a script that is its own evaluator.
_DEBUG, _INFO = 10, 20
_WORKER_PATH = "/usr/local/bin:/usr/bin:/bin"


class Environment:
    """The base of all environments.

    `batch_size` is the most evaluations under way at once: by default, one for each core or the
    run's share of the pool. A `loglevel` above `logging.INFO` hides the progress, and
    `logging.DEBUG` shows each verdict.
    """

    def __init__(self, batch_size: int | None = None, loglevel: int = _INFO) -> None:
        self.batch_size = batch_size
        self.loglevel = loglevel

    def _options(self) -> dict[str, Option]:
        """The options of the command that it stands for."""
        return {
            "jobs": self.batch_size,
            "quiet": self.loglevel > _INFO,
            "verbose": self.loglevel <= _DEBUG,
        }

    def _command(
        self, program: Script | Function, folder: Folder, options: dict[str, Option]
    ) -> list[StrPath]:
        """The command that runs an evaluator written in Python. It may add to `options`."""
        return [_own_python(), *program.arguments(folder, is_shipped=False)]

    def _start(
        self,
        command: Sequence[str],
        folder: Folder,
        options: dict[str, Option],
        stop: Callable[[BaseException], None],
        cleanup: ExitStack,
    ) -> None:
        """Starts what the run needs, until `cleanup` is closed. It may add to `options`."""


class LocalEnvironment(Environment):
    """Evaluates on this machine, even if PANGA_BROKER is set."""

    def _options(self) -> dict[str, Option]:
        return super()._options() | {"broker": ""}


class PoolEnvironment(Environment):
    """Evaluates on the workers of a pool.

    `broker` is the broker's URL, and defaults to PANGA_BROKER or PANGA_BROKER_FILE. `ship` names
    the files and folders that the evaluator needs, besides its own modules. `python` is the
    interpreter on the workers. By default that is this one if they can read it, and otherwise their
    own of the same version. Further keywords are options of the command, such as `tls_ca`.
    """

    def __init__(
        self,
        broker: str | None = None,
        *,
        pool: str | None = None,
        ship: Sequence[StrPath] = (),
        python: StrPath | None = None,
        batch_size: int | None = None,
        loglevel: int = _INFO,
        **options: Option,
    ) -> None:
        super().__init__(batch_size, loglevel)
        self.python = python
        self._own: dict[str, Option] = {
            "broker": broker,
            "pool": pool,
            "ship": ship,
            **options,
        }

    def _options(self) -> dict[str, Option]:
        return super()._options() | self._own

    def _command(
        self, program: Script | Function, folder: Folder, options: dict[str, Option]
    ) -> list[StrPath]:
        from ._options import as_list

        arguments = program.arguments(folder, is_shipped=True)
        options["ship"] = [
            *as_list(options.get("ship")),
            *arguments,
            *program.modules(),
        ]
        if self.python is not None:
            return [self.python, *arguments]
        given = (text.partition("=") for text in as_list(options.get("env")))
        paths = [
            value or os.environ["PATH"] for name, _, value in given if name == "PATH"
        ]
        own = os.path.dirname(os.path.realpath(sys.executable))
        path = f"PATH={own}:{paths[-1] if paths else _WORKER_PATH}"
        return ["env", path, "python{}.{}".format(*sys.version_info), *arguments]


class SlurmEnvironment(PoolEnvironment):
    """Starts `batch_size` workers with `sbatch`, and cancels them when the run ends.

    The nodes must reach the broker and share this machine's file system. An evaluator can read the
    working folder, the folders of the scripts and of Python, what the variables in `export` point
    to, and the paths in `readable`. It gets the variables in `export`, and an evaluator written in
    Python also those that the bash script `setup` exports on the node.

    `extra_options` holds lines such as "#SBATCH --time=2:00:00". `worker_options` are those of
    `panga worker`, such as "--sandbox=none". The others are the options of `sbatch` by these names.
    A subclass can set their defaults for its grid.
    """

    DEFAULT_PARTITION: str | None = None
    DEFAULT_QOS: str | None = None
    DEFAULT_MEMORY_PER_CPU: str | None = None
    DEFAULT_EXPORT: Sequence[str] = ("PATH",)
    DEFAULT_SETUP = ""
    DEFAULT_NICE = 0

    def __init__(
        self,
        email: str | None = None,
        extra_options: str | None = None,
        partition: str | None = None,
        qos: str | None = None,
        memory_per_cpu: str | None = None,
        cpus_per_task: int = 1,
        nice: int | None = None,
        export: Sequence[str] | None = None,
        setup: str | None = None,
        batch_size: int = 200,
        *,
        readable: Sequence[StrPath] = (),
        worker_options: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_size=batch_size, **kwargs)
        self.email = email
        self.extra_options = extra_options or ""
        self.partition = partition or self.DEFAULT_PARTITION
        self.qos = qos or self.DEFAULT_QOS
        self.memory_per_cpu = memory_per_cpu or self.DEFAULT_MEMORY_PER_CPU
        self.cpus_per_task = cpus_per_task
        self.nice = self.DEFAULT_NICE if nice is None else nice
        self.export = self.DEFAULT_EXPORT if export is None else export
        self.setup = self.DEFAULT_SETUP if setup is None else setup
        self.readable = readable
        self.worker_options = worker_options

    def _command(
        self, program: Script | Function, folder: Folder, options: dict[str, Option]
    ) -> list[StrPath]:
        from ._slurm import after_setup

        prefix = after_setup(folder) if self.setup else []
        return [
            *prefix,
            self.python or _own_python(),
            *program.arguments(folder, False),
        ]

    def _start(
        self,
        command: Sequence[str],
        folder: Folder,
        options: dict[str, Option],
        stop: Callable[[BaseException], None],
        cleanup: ExitStack,
    ) -> None:
        from ._slurm import workers

        cleanup.enter_context(workers(self, command, folder, options, stop))


class BaselSlurmEnvironment(SlurmEnvironment):
    """With the defaults for the grid of the AI group in Basel."""

    DEFAULT_PARTITION = "infai_1"
    DEFAULT_QOS = "normal"
    DEFAULT_MEMORY_PER_CPU = "3872M"
    DEFAULT_NICE = 5000


def _own_python() -> str:
    """The same text however the script was started, or a resumed run would see another command."""
    return os.path.abspath(sys.executable)
