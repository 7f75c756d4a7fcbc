"""A script as its user sees it: the progress display, Ctrl-C, and being killed."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import python, report, write

# Until the file `go` exists, the evaluator waits on the state with three items.
SCRIPT = """
    import os, sys, time
    from panga import Successor, SuccessorGenerator, evaluator, search, tools

    class DropFirst(SuccessorGenerator):
        def get_successors(self, state):
            yield Successor({"items": state["items"][1:]}, f"Dropped {state['items'][0]}.")

    def evaluate(state):
        while len(state["items"]) == 3 and not (tools.get_script_dir() / "go").exists():
            time.sleep(0.02)
        return len(state["items"]) >= 2

    if sys.argv[1:]:
        evaluator.run_evaluator(evaluate)
    try:
        print(search({"items": list("abcdef")}, DropFirst(), __file__, timeout=600, jobs=1))
    except KeyboardInterrupt as stop:
        print("kept", stop.state)
        raise
"""


def start_until_it_waits() -> "subprocess.Popen[str]":
    script = subprocess.Popen(
        [sys.executable, write("search.py", SCRIPT)],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell makes its background jobs ignore this signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )
    assert script.stdout
    assert any("Dropped b." in line for line in script.stdout)
    return script


@pytest.mark.parametrize("as_terminal", [True, False])
def test_ctrl_c_keeps_the_best_state_and_the_script_goes_on_from_it(
    as_terminal: bool,
) -> None:
    script = start_until_it_waits()
    (os.killpg if as_terminal else os.kill)(script.pid, signal.SIGINT)
    printed = script.communicate()[0]
    assert "To go on: run the script again" in printed
    assert "kept {'items': ['c', 'd', 'e', 'f']}" in printed
    assert script.returncode == -signal.SIGINT

    Path("go").touch()
    printed = python("search.py").stdout
    assert "Resuming" in printed
    assert printed.endswith("{'items': ['e', 'f']}\n")
    assert "Resuming" not in python("search.py").stdout
    assert report("panga-out-2")["complete"]


def test_on_a_terminal_there_is_a_panel_and_no_process_outlives_a_killed_script() -> (
    None
):
    screen, terminal = pty.openpty()
    script = subprocess.Popen(
        [sys.executable, write("search.py", SCRIPT)],
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(terminal)
    shown = b""
    while b"Dropped b." not in shown:
        shown += os.read(screen, 4096)
    assert b"\x1b[" in shown
    script.kill()
    script.wait()
    # Reading fails once every process that holds the terminal has ended.
    with pytest.raises(OSError), open(screen, "rb") as rest:
        rest.read()
    assert len(report()["commits"]) == 2
