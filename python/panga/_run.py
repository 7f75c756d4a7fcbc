"""Puts a run together from its evaluator, generators, environment and options."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import cast

from ._binary import as_argument
from ._codec import Codec
from ._folder import Folder
from ._generators import Generators
from ._options import as_list, flags, words
from ._plugin import Plugin
from ._process import Process
from ._program import Function, Script
from ._result import Result
from ._types import Option, StrPath
from .environments import Environment, PoolEnvironment, SlurmEnvironment
from .errors import NoBehaviourError

# A generator in the user's own process can be watched and interrupted, so it needs no limit.
_GENERATOR_TIMEOUT = "1000h"
# The first needs files that are gone when the user sees the error. The second is for commands.
_USELESS_ADVICE = re.compile(
    r"\nTo repeat the run outside the sandbox:\n.*\n|\nWithout conditions, .*\n.*"
)


@dataclass(frozen=True)
class Run:
    inputs: Sequence[StrPath]
    evaluator: Script | Function | list[str]
    generators: Generators
    codec: Codec
    environment: Environment | None
    options: Mapping[str, Option]
    arguments: Sequence[str] = ()
    """What the evaluator gets instead of all files."""
    identity: bytes | None = None
    """If there is one, the run goes on where an unfinished one with the same identity stopped."""

    def start(self) -> Result:
        environment = self.environment or _environment_of(self.options)
        options = _merged(environment._options(), self.options)
        options["generators"] = self.generators.names
        is_plain = isinstance(self.evaluator, list) and not self.generators.own
        with ExitStack() as cleanup:
            plugin = None
            if self.generators.own:
                plugin = Plugin(self.generators.own, self.codec)
                cleanup.enter_context(plugin)
                others = as_list(options.get("generator_command"))
                options["generator_command"] = [*others, plugin.command]
                if not others:
                    options.setdefault("generator_timeout", _GENERATOR_TIMEOUT)
            process = Process(plugin)
            if (
                is_plain
                and not self.identity
                and not isinstance(environment, SlurmEnvironment)
            ):
                return self._run(process, cast(list[str], self.evaluator), options, "")

            out = cast(StrPath | None, options.get("out"))
            folder = Folder(out, self.identity)
            cleanup.enter_context(folder)
            options["out"] = folder.path
            if isinstance(self.evaluator, list):
                command = self.evaluator
            else:
                command = words(environment._command(self.evaluator, folder, options))
            environment._start(command, folder, options, process.stop, cleanup)
            try:
                result = self._run(process, command, options, self._to_go_on(folder))
            except NoBehaviourError as error:
                if isinstance(self.evaluator, list):
                    raise
                raise type(error)(_USELESS_ADVICE.sub("", str(error)).strip()) from None
            finally:
                folder.is_opened = process.folder is not None
            if result.complete:
                folder.finish()
            return result

    def _run(
        self,
        process: Process,
        command: list[str],
        options: dict[str, Option],
        to_go_on: str,
    ) -> Result:
        subcommand = ["reduce", *map(as_argument, self.inputs)]
        return invoke(
            process, subcommand, [*command, *self.arguments], options, to_go_on
        )

    def _to_go_on(self, folder: Folder) -> str:
        if self.identity:
            return "run the script again"
        return (
            f"make the same call with out={str(folder.path)!r}"
            if self.generators.own
            else ""
        )


def invoke(
    process: Process,
    subcommand: list[str],
    command: list[str],
    options: dict[str, Option],
    to_go_on: str = "",
) -> Result:
    later = [("--then", step) for step in as_list(options.pop("then", None))]
    if reference := options.pop("reference", None):
        later.append(("--reference", reference))
    for flag, step in later:
        command = [*command, flag, *words(step)]

    variables = dict(os.environ)
    broker = options.pop("broker", None)
    if broker is not None or options.get("broker_file"):
        variables.pop("PANGA_BROKER_FILE", None)
        # Other users of the machine can read a command line.
        variables["PANGA_BROKER"] = str(broker or "")
    arguments = [*subcommand, *flags(options), *(["--", *command] if command else [])]
    return process.run(arguments, variables, to_go_on)


def _environment_of(options: Mapping[str, Option]) -> Environment:
    """A pool where the command would use one."""
    broker = options.get("broker", os.environ.get("PANGA_BROKER"))
    file = options.get("broker_file", os.environ.get("PANGA_BROKER_FILE"))
    return PoolEnvironment() if broker or file else Environment()


def _merged(lower: dict[str, Option], upper: Mapping[str, Option]) -> dict[str, Option]:
    """An option of the call replaces that of the environment, but adds to its lists."""
    merged = lower | {name: value for name, value in upper.items() if value is not None}
    for name in "ship", "env":
        merged[name] = as_list(lower.get(name)) + as_list(upper.get(name))
    return merged
