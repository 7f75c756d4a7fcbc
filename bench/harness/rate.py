"""What an evaluation costs when the command itself does next to nothing.

The command is `cmp` against the original, so no candidate passes and nearly all of them
are nearly as large as the input.
"""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

import inputs

from . import BenchError
from .pool import Pool
from .processes import last_output, running, scratch
from .reducers import Panga
from .terminal import print_table

LINE_BYTES = 50
BARE_SPAWNS = 1000


class Trial(NamedTuple):
    original: Path
    command: list[str]

    def reduce(self, panga: Panga) -> tuple[int, float]:
        """The evaluations that ran to their end, and the seconds of the whole run."""
        options = ["--generators=remove-lines", "--exit-code=0"]
        with scratch() as folder:
            command = panga.reduce([self.original], self.command, *options)
            with running(command, folder) as child:
                if child.wait():
                    raise BenchError(f"Panga failed:\n{last_output(folder)}")
            report = json.loads((folder / "out/report.json").read_bytes())
        return report["evaluations"], report["seconds"]

    def bare_seconds(self) -> float:
        """The time to spawn the command on a shorter file and wait for it."""
        candidate = self.original.with_name("candidate")
        candidate.write_bytes(self.original.read_bytes()[:-LINE_BYTES])
        command, variables = [*self.command, str(candidate)], dict(os.environb)
        started = time.perf_counter()
        for _ in range(BARE_SPAWNS):
            os.waitpid(os.posix_spawn(command[0], command, variables), 0)
        return (time.perf_counter() - started) / BARE_SPAWNS


@contextmanager
def prepared(kilobytes: int, parent: Path | None = None) -> Iterator[Trial]:
    program = shutil.which("cmp")
    if not program:
        raise BenchError("this needs cmp on PATH")
    with scratch(parent) as folder:
        [original] = inputs.write(
            inputs.needles, kilobytes * 1000 // LINE_BYTES, folder
        )
        # Panga would put the candidate in the place of an argument that names the input.
        copy = shutil.copy(original, folder / "copy")
        yield Trial(original, [program, "-s", str(copy)])


def overhead(panga: Panga, kilobytes: int, rounds: int) -> None:
    counts, times = [], []
    with prepared(kilobytes) as trial:
        for _ in range(rounds):
            bare = trial.bare_seconds()
            evaluations, seconds = trial.reduce(panga)
            counts.append(evaluations)
            times.append((bare, seconds / evaluations, seconds / evaluations - bare))
    print(f"One job on {kilobytes} KB, in ms an evaluation (median of {rounds}):\n")
    medians = [f"{median(column) * 1000:.2f}" for column in zip(*times, strict=True)]
    print_table(
        ["Evaluations", "Bare command", "Under Panga", "Panga's own cost"],
        [[f"{median(counts):,.0f}", *medians]],
    )


def throughput(panga: Panga, pool: Pool, kilobytes: int, rounds: int) -> None:
    panga = replace(panga, options=[*panga.options, *pool.options])
    with prepared(kilobytes, pool.shared) as trial:
        results = [trial.reduce(panga) for _ in range(rounds)]
    print(f"{panga.jobs} jobs through RabbitMQ on {kilobytes} KB:\n")
    print_table(
        ["Round", "Evaluations", "Seconds", "Evaluations a second"],
        [
            [str(number), f"{count:,}", f"{seconds:.2f}", f"{count / seconds:.0f}"]
            for number, (count, seconds) in enumerate(results, 1)
        ],
    )
