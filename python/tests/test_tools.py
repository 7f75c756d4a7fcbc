"""The helpers for evaluators."""

import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from panga import tools
from support import python, state_evaluator, write


def test_run_reads_and_writes_files_and_captures_the_output() -> None:
    ended = tools.run(
        ["sh", "-c", "cat; echo oops >&2; exit 3"],
        input_filename=write("in", "é\n"),
        stdout_filename="out",
        stderr_filename="err",
        text=True,
    )
    assert (ended.returncode, ended.stdout, ended.stderr) == (3, "é\n", "oops\n")
    assert (Path("out").read_text(), Path("err").read_text()) == ("é\n", "oops\n")
    assert tools.run(["echo", "a"]).stdout == b"a\n"
    with pytest.raises(subprocess.CalledProcessError):
        tools.run(["false"], check=True)
    with pytest.raises(TypeError, match="stdout_filename"):
        tools.run(["true"], stdout=None)


def test_run_sets_limits() -> None:
    show = ["sh", "-c", "ulimit -t; ulimit -v; ulimit -c"]
    limits = tools.run(show, cpu_time_limit="2m", memory_limit="1G").stdout
    assert limits.split() == [b"120", b"1048576", b"0"]
    assert tools.run(show, cpu_time_limit=7, memory_limit=64).stdout.split()[:2] == [
        b"7",
        b"65536",
    ]
    spin = ["sh", "-c", "while :; do :; done"]
    assert tools.run(spin, cpu_time_limit=1).returncode == -signal.SIGXCPU
    with pytest.raises(ValueError, match="'1X' is not a number with a unit"):
        tools.run(show, memory_limit="1X")


def test_parse_converts_the_first_match() -> None:
    assert tools.parse("cost: 3\ncost: 4", r"cost: (\d+)") == 3
    assert tools.parse("took 2.5s", r"took (.+)s", float) == 2.5
    assert tools.parse("nothing", r"cost: (\d+)") is None


def test_batched_gives_tuples() -> None:
    assert list(tools.batched("abcde", 2)) == [("a", "b"), ("c", "d"), ("e",)]


def test_a_state_is_read_back_and_another_file_is_no_state() -> None:
    tools.write_state({"a": {1}}, "state")
    assert tools.read_state(Path("state")) == {"a": {1}}
    with pytest.raises(pickle.PickleError):
        tools.read_state(write("paper.tex", r"\documentclass{article}"))


def test_the_script_knows_where_it_is() -> None:
    show = "from panga import tools; print(tools.get_script_path(), tools.get_script_dir())"
    script = write("sub/script.py", show)
    assert python(script).stdout == f"{script.absolute()} {script.absolute().parent}\n"
    assert python("-c", show).stdout == f"{Path.cwd()} {Path.cwd()}\n"


def test_a_function_that_evaluates_knows_where_its_script_is() -> None:
    script = """
        from panga import reduce, tools
        word = lambda: (tools.get_script_dir() / "word").read_text()
        reduce(tools.get_script_dir() / "in", lambda file: word() in file.read_text())
    """
    write("sub/word", "b")
    write("sub/in", "ab")
    assert python(write("sub/script.py", script)).returncode == 0
    assert Path("panga-out/in").read_text() == "b"


def test_a_critical_message_ends_the_program() -> None:
    ended = python(
        "-c",
        "import logging, panga; panga.tools.configure_logging(); logging.debug('a');"
        "logging.info('b'); logging.critical('c'); print('d')",
    )
    assert (ended.stdout.split()[2:], ended.stderr.split()[2:]) == (
        ["INFO", "b"],
        ["CRITICAL", "c"],
    )
    assert ended.returncode == 35


def test_an_evaluator_that_runs_out_of_memory_says_so() -> None:
    tools.write_state({}, "state")
    assert python(state_evaluator("bytearray(1 << 60)"), "state").returncode == 34


def test_the_imports_of_an_evaluator_load_no_slow_module() -> None:
    script = """
        import os, sys
        before = set(sys.modules)
        from panga import environments, evaluator, pddl, sas, search, successors, tools
        print(*(name for name in sys.modules.keys() - before if not name.startswith("panga")))
    """
    command = [sys.executable, "-S", str(write("imports.py", script))]
    assert subprocess.check_output(command, text=True).split() == ["__future__"]
