"""Generators and helpers that several tests use."""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import dedent
from typing import Any

from panga import EditGenerator, Successor, SuccessorGenerator

ROOT = Path(__file__).resolve().parents[2]
State = dict[Any, Any]


def write(name: str, text: str) -> Path:
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(dedent(text))
    return path


def write_lines(count: int) -> Path:
    return write("in.txt", "".join(f"{number}\n" for number in range(count)))


def python(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def report(folder: str = "panga-out") -> Any:
    return json.loads(Path(folder, "report.json").read_text())


def state_evaluator(condition: str) -> Path:
    """A script for which the behaviour is an expression in `state`."""
    call = f"evaluator.run_evaluator(lambda state: {condition})"
    return write("evaluator.py", f"from panga import evaluator\n{call}\n")


class DropItem(SuccessorGenerator):
    def get_successors(self, state: State) -> Iterator[Successor]:
        items = state["items"]
        for at, item in enumerate(items):
            rest = items[:at] + items[at + 1 :]
            yield Successor(state | {"items": rest}, f"Dropped {item}.")


class DropLines(EditGenerator):
    def get_edits(self, state: State) -> Iterable[int]:
        return range(state["in.txt"].count("\n"))

    def apply_edits(self, state: State, edits: list[int]) -> Successor:
        lines = state["in.txt"].splitlines(keepends=True)
        for at in reversed(edits):
            del lines[at]
        state["in.txt"] = "".join(lines)
        return Successor(state, f"Dropped {len(edits)} lines.")
