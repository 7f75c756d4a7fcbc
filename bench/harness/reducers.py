"""How each reducer is installed and started.

A reducer runs in a folder whose `in` holds the input, and leaves its result in `out`.
"""

import argparse
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from . import BENCH, install
from .cases import Case
from .meter import Meter
from .processes import Command


class Reducer(Protocol):
    @property
    def name(self) -> str: ...

    def command(self, case: Case, folder: Path, meter: Meter) -> Command: ...


class Peer(Reducer, Protocol):
    def suits(self, case: Case) -> bool: ...


def inputs(case: Case) -> list[str]:
    return [f"in/{name}" for name in case.files]


@dataclass(frozen=True)
class Panga:
    binary: Path
    jobs: int = 1
    options: Sequence[str] = ()
    name = "panga"

    def reduce(self, files: Command, evaluator: Command, *options: str) -> Command:
        settings = ["--out", "out", "--jobs", str(self.jobs), *self.options, *options]
        return [self.binary, "reduce", *files, *settings, "--", *evaluator]

    def command(self, case: Case, folder: Path, meter: Meter) -> Command:
        return self.reduce(inputs(case), [meter.script], "--writable", str(meter.inbox))


def add_panga_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--panga", type=Path, help="a binary to use in place of a release build")
    add("--panga-options", type=shlex.split, default=[], help="for `panga reduce`")


def chosen_panga(options: argparse.Namespace) -> Panga:
    return Panga(install.panga(options.panga), options=options.panga_options)


class Machetli:
    name = "machetli"

    def suits(self, case: Case) -> bool:
        return case.format != "text"

    def command(self, case: Case, folder: Path, meter: Meter) -> Command:
        home = install.environment(self.name, ["machetli==0.12"])
        # Machetli stores its evaluations beside the script that it is run from.
        script = shutil.copy(BENCH / "harness/machetli_experiment.py", folder)
        return [home / "bin/python", script, case.format, meter.script, *case.files]


class Picire:
    name = "picire"

    def suits(self, case: Case) -> bool:
        return case.format == "text" and len(case.files) == 1

    def command(self, case: Case, folder: Path, meter: Meter) -> Command:
        # It imports pkg_resources, which later setuptools lack.
        home = install.environment(self.name, ["picire==21.8", "setuptools<81"])
        files = ["--input", *inputs(case), "--out", "out", "--test", str(meter.script)]
        # Only removing chunks, from the end, spares the calls that keep a chunk alone.
        order = ["--subset-iterator=skip", "--complement-iterator=backward"]
        return [home / "bin/picire", *files, "--complement-first", *order]


class ShrinkRay:
    name = "shrinkray"

    def suits(self, case: Case) -> bool:
        return case.format == "text" and len(case.files) == 1

    def command(self, case: Case, folder: Path, meter: Meter) -> Command:
        home = install.environment(self.name, ["shrinkray==26.4.14.0"], least_minor=12)
        # It reduces in place.
        result = shutil.copytree(folder / "in", folder / "out") / case.files[0]
        options = ["--parallelism=1", "--input-type=arg", "--ui=basic", "--no-history"]
        return [home / "bin/shrinkray", *options, meter.script, result]


class DdSmt:
    name = "ddsmt"

    def suits(self, case: Case) -> bool:
        return len(case.files) == 1 and case.files[0].endswith(".smt2")

    def command(self, case: Case, folder: Path, meter: Meter) -> Command:
        home = install.environment(self.name, ["ddsmt==2.0.6"])
        result = shutil.copytree(folder / "in", folder / "out") / case.files[0]
        options = ["--jobs", "1", "--timeout", "10"]
        return [home / "bin/ddsmt", *options, *inputs(case), result, meter.script]


PEERS: list[Peer] = [Machetli(), Picire(), ShrinkRay(), DdSmt()]
