"""What the Python package adds to a search, and to each call of an evaluator."""

import compileall
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from . import PROJECT, BenchError, processes
from .cases import Case
from .terminal import print_table

PACKAGES = PROJECT / "python"
IMPORT_ROUNDS = 21
IMPORTS = """\
import time
started = time.process_time()
from panga import evaluator, pddl, sas, search, tools
print(time.process_time() - started)
"""
EVALUATOR = """\
import os
from panga import {format}
check = {check!r}
{format}.run_evaluator(lambda *files: os.spawnl(os.P_WAIT, check, check, *files) == 0)
"""
SEARCH = """\
import sys
from panga import {format}, search
state = {format}.generate_initial_state(*sys.argv[1:])
search(state, "default", "evaluator.py", jobs=1, timeout=60, out="out")
"""


def measure(binary: Path, chosen: list[Case], rounds: int) -> None:
    # pip does this when it installs the package.
    compileall.compile_dir(PACKAGES / "panga", quiet=1)
    variables = processes.own_variables() | {"PYTHONPATH": str(PACKAGES)}
    variables["PATH"] = f"{binary.parent}{os.pathsep}{variables['PATH']}"
    imports = statistics.median(
        float(subprocess.check_output([sys.executable, "-c", IMPORTS], env=variables))
        for _ in range(IMPORT_ROUNDS)
    )
    print(f"An evaluator's imports take {imports * 1000:.1f} ms of processor time.\n")

    rows = []
    for case in chosen:
        if case.format == "text":
            raise BenchError(f"{case.name} is no planning task")
        options = ["--jobs=1", "--timeout=60", "--out=out"]
        start: processes.Command = [binary, "reduce", *options]
        ways: dict[str, tuple[processes.Command, processes.Command]] = {
            "command": (start, ["--", sys.executable, "evaluator.py"]),
            "search": ([sys.executable, "search.py"], []),
        }
        runs = [
            [run(case, *way, variables | case.variables()) for way in ways.values()]
            for _ in range(rounds)
        ]
        for way, figures in zip(ways, zip(*runs)):
            calls, size, wall, processor = map(statistics.median, zip(*figures))
            row = [f"{calls:g}", f"{size:g}", f"{wall:.2f}", f"{processor:.2f}"]
            rows.append([case.name, way, *row])
    print_table(["Case", "Through", "Calls", "Size", "Seconds", "Processor"], rows)


def run(
    case: Case,
    before: processes.Command,
    after: processes.Command,
    variables: dict[str, str],
) -> tuple[float, float, float, float]:
    """The calls, the final size, and the seconds on the clock and of the processor."""
    with processes.scratch() as folder:
        inputs = case.write_input(folder / "in")
        for name, script in ("evaluator.py", EVALUATOR), ("search.py", SEARCH):
            text = script.format(format=case.format, check=str(case.folder / "check"))
            (folder / name).write_text(text)
        wall, processor = time.monotonic(), processor_seconds()
        subprocess.run(
            [*before, *inputs, *after],
            cwd=folder,
            env=variables,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        wall, processor = time.monotonic() - wall, processor_seconds() - processor
        report = json.loads((folder / "out/report.json").read_text())
    return report["evaluations"], report["size"], wall, processor


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
