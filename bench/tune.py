#!/usr/bin/env python3
"""Runs the search on simulated workers and many small cases, to compare versions of it."""

import argparse
import json
import math
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import geometric_mean

from harness import PROJECT, cases, install
from tuning_tasks import KINDS

HOME = PROJECT / "target/bench-tuning"
SIZES = {"dominance": 10, "suboptimal": 6, "incomplete": 8, "repeats": 8}
VARIANTS = 3
Figures = dict[str, float]


@dataclass(frozen=True)
class Tuned:
    name: str
    arguments: list[str]
    variables: dict[str, str]


def generate(kind: str, bug: str, form: str, variant: int, program: Path) -> list[str]:
    """The files of the first task of a kind that shows the bug, if one of the first 12 does."""
    folder = HOME / f"{kind}-{bug}-{form}{variant or ''}"
    names = ["domain.pddl", "problem.pddl"] if form == "pddl" else ["task.sas"]
    files = [str(folder / name) for name in names]

    def passes(*names: str) -> bool:
        check = [str(program.resolve()), "--dry-run", "--bug", bug, *names]
        return (
            subprocess.run(
                check, cwd=folder, capture_output=True, check=False
            ).returncode
            == 0
        )

    if not (folder / "shows").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(12 * variant, 12 * variant + 12):
            dice = random.Random(f"{bug} {form} {seed}")
            for name, text in KINDS[kind](SIZES[bug], dice).items():
                (folder / name).write_text(text)
            shows = passes("domain.pddl", "problem.pddl")
            if shows and form == "sas":
                translate = [
                    sys.executable,
                    str(install.planner() / "translate/translate.py"),
                ]
                translate += ["domain.pddl", "problem.pddl", "--sas-file", "task.sas"]
                subprocess.run(translate, cwd=folder, capture_output=True, check=True)
                shows = passes("task.sas")
            if shows:
                break
        (folder / "shows").write_text(json.dumps(shows))
    return files if json.loads((folder / "shows").read_text()) else []


def generated(program: Path) -> Iterator[Tuned]:
    for form, kind, bug, variant in product(
        ("sas", "pddl"), KINDS, SIZES, range(VARIANTS)
    ):
        if files := generate(kind, bug, form, variant, program):
            yield Tuned(Path(files[0]).parent.name, ["--bug", bug, *files], {})


def real(word: str) -> Iterator[Tuned]:
    for case in cases.find(word):
        folder = HOME / case.name
        if not folder.exists():
            HOME.mkdir(parents=True, exist_ok=True)
            case.write_input(folder)
        check = [
            "--check",
            str(case.folder / "check"),
            "--memo",
            str(folder / "verdicts"),
        ]
        files = [str(folder / name) for name in case.files]
        yield Tuned(case.name, check + files, case.variables())


def run(program: Path, case: Tuned, options: list[str]) -> str:
    command = [str(program), *options, *case.arguments]
    return subprocess.check_output(command, env=os.environ | case.variables, text=True)


def figures(output: str, final: int) -> Figures:
    """Most is done once the size has come nine tenths of the way to `final`, in logarithms."""
    result = json.loads(output)
    spent, curve = result["spent"], result["curve"]
    mark = max(final * math.pow(curve[0][0] / final, 0.1), curve[-1][0])
    most = next(point for size, point in curve if size <= mark)
    return {
        "size": curve[-1][0],
        "calls": spent["calls"],
        "rounds": spent["rounds"],
        "cost": spent["cost"],
        "calls to most": max(most["calls"], 1),
        "cost to most": max(most["cost"], 1),
        "runaway %": max(100 * spent["runaway_cost"] / spent["cost"], 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", help="real cases, in place of the generated ones"
    )
    parser.add_argument("--only", default="", help="those whose name has this in it")
    parser.add_argument("--options", default="", help="such as '--jobs 64 --width 64'")
    parser.add_argument(
        "--save", default="latest", help="the name to store the runs under"
    )
    parser.add_argument(
        "--against", help="stored runs that say what the final sizes should be"
    )
    parser.add_argument("--program", type=Path, help="a build of panga-tuning")
    given = parser.parse_args()
    program = given.program or install.build("panga-tuning")
    chosen = [case for word in given.cases for case in real(word)] or list(
        generated(program)
    )
    stored = (
        json.loads((HOME / f"{given.against}.json").read_text())
        if given.against
        else {}
    )

    outputs, rows = {}, []
    for case in (case for case in chosen if given.only in case.name):
        outputs[case.name] = run(program, case, given.options.split())
        final = json.loads(stored.get(case.name, outputs[case.name]))["curve"][-1][0]
        rows.append(figures(outputs[case.name], final))
        if len(rows) == 1:
            print(f"{'':28}", *(f"{name:>13}" for name in rows[0]))
        print(
            f"{case.name:28}",
            *(f"{value:13.0f}" for value in rows[-1].values()),
            flush=True,
        )
    means = (geometric_mean(row[name] for row in rows) for name in rows[0])
    print(f"{'geometric mean':28}", *(f"{mean:13.1f}" for mean in means))
    (HOME / f"{given.save}.json").write_text(json.dumps(outputs))


if __name__ == "__main__":
    main()
