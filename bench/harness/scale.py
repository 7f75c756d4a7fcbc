"""Panga on large inputs: how soon the first candidate runs, and what memory it takes."""

import os
import shlex
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import inputs
import programs

from . import BenchError
from .processes import has_ended, last_output, running, scratch
from .reducers import Panga
from .terminal import note, print_table

KINDS: dict[str, inputs.Kind] = {
    "sas": inputs.dials,
    "pddl": inputs.deliveries,
    "cpp": programs.pipeline,
    "json": programs.orders,
}
MEGABYTE = 1_000_000
SAMPLE_SECONDS = 0.1

# Keeps whatever has four fifths of the size, so that states stay large and commits happen.
# It sleeps so that the jobs pile up.
EVALUATOR = """#!/bin/sh
size=0
for file; do size=$((size + $(stat -L -c %s "$file"))); done
[ $size = {size} ] && exit 0
[ -e {marks}/first ] || : > {marks}/first
echo >> {marks}/started
sleep {sleep}
[ $((size * 5)) -ge $(({size} * 4)) ]
"""


class Footprint(NamedTuple):
    size: int
    first_candidate: float
    main_memory: int
    memory: int
    supervisors: int
    candidates: int
    cpu_seconds: float


def measure(
    panga: Panga, megabytes: dict[str, list[float]], window: float, sleep: float
) -> None:
    rows = []
    for format, sizes in megabytes.items():
        for size in sizes:
            note(f"{size:g} MB of {format}")
            found = footprint(panga, KINDS[format], int(size * MEGABYTE), window, sleep)
            rows.append([format, *cells(found)])
    print(f"The first {window:g} s with {panga.jobs} jobs:\n")
    head = ["Format", "Input, MB", "First candidate, s", "Peak memory, MB"]
    head += ["Over input", "Main process, MB", "Supervisors", "Candidates"]
    print_table([*head, "CPU a candidate, ms"], rows)


def cells(found: Footprint) -> list[str]:
    return [
        f"{found.size / MEGABYTE:.1f}",
        f"{found.first_candidate:.2f}",
        f"{found.memory / MEGABYTE:.0f}",
        f"{found.memory / found.size:.1f}",
        f"{found.main_memory / MEGABYTE:.0f}",
        str(found.supervisors),
        f"{found.candidates:,}",
        f"{found.cpu_seconds / found.candidates * 1000:.1f}",
    ]


def write_input(kind: inputs.Kind, size: int, folder: Path) -> tuple[list[Path], int]:
    """Files of about `size` bytes, and their true size."""
    elements = 1000
    # Names grow longer with their number, so the first estimate is a little off.
    for aim in (size / 10, size, size):
        files = inputs.write(kind, elements, folder)
        written = sum(file.stat().st_size for file in files)
        elements = max(2, round(elements * aim / written))
    return files, written


def footprint(
    panga: Panga, kind: inputs.Kind, size: int, window: float, sleep: float
) -> Footprint:
    with scratch() as folder:
        files, size = write_input(kind, size, folder)
        marks, script = folder / "marks", folder / "evaluate"
        marks.mkdir()
        quoted = shlex.quote(str(marks))
        script.write_text(EVALUATOR.format(size=size, marks=quoted, sleep=sleep))
        script.chmod(0o755)
        options = ["--exit-code=0", "--timeout=10m", f"--writable={marks}"]

        main = others = supervisors = 0
        cpu = 0.0
        started = time.time()
        with running(panga.reduce(files, [script], *options), folder) as child:
            while time.time() - started < window and not has_ended(
                child, SAMPLE_SECONDS
            ):
                main = max(main, memory(child.pid, "VmHWM"))
                each = supervisor_memories(child.pid)
                others = max(others, sum(each))
                supervisors = max(supervisors, len(each))
                cpu = cpu_seconds(child.pid)
            if child.returncode or not (marks / "started").exists():
                raise BenchError(
                    f"Panga failed or was too slow:\n{last_output(folder)}"
                )
            first = (marks / "first").stat().st_mtime - started
            count = (marks / "started").stat().st_size
        return Footprint(size, first, main, main + others, supervisors, count, cpu)


def memory(process: int, field: str) -> int:
    """A size from the process's status in bytes, which is 0 once it has ended."""
    for line in Path(f"/proc/{process}/status").read_text().splitlines():
        if line.startswith(f"{field}:"):
            return int(line.split()[1]) * 1024
    return 0


def statistics(process: int) -> list[str]:
    """The fields of /proc/PID/stat after the name: the third is at index 0."""
    return (
        Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].decode().split()
    )


def cpu_seconds(process: int) -> float:
    user, system = statistics(process)[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def supervisor_memories(main: int) -> list[int]:
    """The private memory of each child. Their code is the main process's, counted there."""

    def command(process: int) -> bytes:
        return Path(f"/proc/{process}/cmdline").read_bytes()

    found = []
    for process in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(FileNotFoundError, ProcessLookupError):
            # Until a child has started its program, the memory it shows is its parent's.
            if int(statistics(process)[1]) == main and command(process) != command(
                main
            ):
                found.append(memory(process, "RssAnon"))
    return found
