#!/usr/bin/env python3
"""Records a real reduction with Fast Downward in a terminal, and draws it for the README.

tmux is the terminal. The picture shows its screen twice: midway through the run, and at the end.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLANNER = ROOT / "target/test-tools/fd-26.6/up_fast_downward/downward"
COMMAND = r"""panga reduce output.sas --stdin --value 'cost=Plan cost: (\d+)' --compare 'cost > reference.cost' \
    -- downward --search 'astar(add())' --reference downward --search 'astar(lmcut())'"""
COLUMNS, CELL_WIDTH, LINE_HEIGHT, MARGIN = 104, 8.4, 19, 16
# Grey, red, green, yellow, blue, magenta, cyan and white, as ANSI numbers them.
COLOURS = [
    "#8b949e",
    "#ff7b72",
    "#3fb950",
    "#d29922",
    "#58a6ff",
    "#bc8cff",
    "#39c5cf",
    "#e6edf3",
]
STYLE = re.compile(r"\x1b\[([\d;]*)m")


def record(panga: Path, folder: Path) -> list[str]:
    """Every screen that the run showed, in order and with its ANSI styles."""

    def run(*command: str | Path) -> str:
        return subprocess.check_output(
            command, cwd=folder, env=environment, encoding="utf-8"
        )

    def tmux(*arguments: str) -> str:
        return run("tmux", "-u", "-f", os.devnull, "-S", folder / "tmux", *arguments)

    path = f"{folder}:{PLANNER}/builds/release/bin:{os.environ['PATH']}"
    environment = {"PATH": path, "LANG": "C.UTF-8", "SHELL": "/bin/sh"}
    (folder / "panga").symlink_to(panga)
    run(sys.executable, ROOT / "bench/inputs.py", "deliveries", "7")
    run(
        sys.executable,
        PLANNER / "fast-downward.py",
        "--translate",
        "domain.pddl",
        "problem.pddl",
    )

    # `cat` keeps the terminal open, so that the last screen can be read.
    script = f"{COMMAND}; echo $? > status; cat"
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", "40", script)
    try:
        screens, ended = [], False
        while not ended:
            ended = (folder / "status").exists()
            time.sleep(0.1)
            screens.append(tmux("capture-pane", "-p", "-e").rstrip())
    finally:
        tmux("kill-server")
    if (folder / "status").read_text() != "0\n":
        sys.exit(f"The run failed:\n{screens[-1]}")
    return screens


def draw_text(screen: str, top: int) -> Iterator[str]:
    """An SVG element for each phrase, placed on the grid so that any monospace font lines up."""
    colour, weight, opacity = COLOURS[7], "normal", 1.0
    for row, line in enumerate(screen.splitlines(), start=1):
        column = 0
        # Splitting on a pattern with one group gives text and style codes in turn.
        parts = STYLE.split(line)
        for codes, text in zip([None, *parts[1::2]], parts[::2], strict=True):
            for code in (
                [] if codes is None else [int(code or 0) for code in codes.split(";")]
            ):
                if code in (0, 22):
                    weight, opacity = "normal", 1.0
                if code in (0, 39):
                    colour = COLOURS[7]
                elif code == 1:
                    weight = "bold"
                elif code == 2:
                    opacity = 0.6
                elif 30 <= code <= 37 or 90 <= code <= 97:
                    colour = COLOURS[code % 10]
            for phrase in re.finditer(r"\S+(?: \S+)*", text):
                yield (
                    f'<text x="{MARGIN + (column + phrase.start()) * CELL_WIDTH:.1f}"'
                    f' y="{top + row * LINE_HEIGHT}" textLength="{len(phrase[0]) * CELL_WIDTH:.1f}"'
                    f' fill="{colour}" font-weight="{weight}" opacity="{opacity}">'
                    f"{escape(phrase[0])}</text>"
                )
            column += len(text)


def draw(screens: list[str]) -> str:
    """An SVG picture of the screens, each in a window below the one before."""
    width = round(COLUMNS * CELL_WIDTH) + 2 * MARGIN
    elements, top = [], 0
    for screen in screens:
        height = len(screen.splitlines()) * LINE_HEIGHT + 2 * MARGIN
        elements.append(
            f'<rect y="{top}" width="{width}" height="{height}" rx="8" fill="#161b22"/>'
        )
        elements.extend(draw_text(screen, top + MARGIN - 5))
        top += height + MARGIN // 2
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" font-size="14"'
        f' viewBox="0 0 {width} {top}" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">'
    )
    return "\n".join([head, *elements, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--panga", type=Path, help="the binary [default: a new release build]"
    )
    parser.add_argument("--out", type=Path, default=ROOT / "docs/run.svg")
    arguments = parser.parse_args()
    if not PLANNER.exists():
        sys.exit("Fast Downward is missing: run scripts/install-test-tools")
    if arguments.panga is None:
        subprocess.run(
            ["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True
        )
    panga = arguments.panga or ROOT / "target/release/panga"

    with tempfile.TemporaryDirectory() as folder:
        screens = record(panga.resolve(), Path(folder))
    midway = f"\x1b[1m$ {COMMAND}\x1b[0m\n{screens[len(screens) // 2]}"
    # The lines that stayed on the screen throughout are in the first window already.
    ending = [
        line for line in screens[-1].splitlines() if line not in midway.splitlines()
    ]
    arguments.out.write_text(draw([midway, "\n".join(ending)]), encoding="utf-8")


if __name__ == "__main__":
    main()
