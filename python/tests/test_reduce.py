"""`reduce`, its options and its result."""

import html
import random
import re
import subprocess
from datetime import timedelta
from pathlib import Path
from threading import Lock

import pytest

import panga
from support import DropLines, write, write_lines

NEEDS_1_AND_6 = ["sh", "-c", 'grep -qx 1 "$0" && grep -qx 6 "$0"']


def test_the_result_has_its_files_and_its_report() -> None:
    result = panga.reduce(write_lines(8), NEEDS_1_AND_6, generators="remove-lines")
    assert result.files == [Path("panga-out/in.txt").absolute()]
    assert result.files[0].read_text() == "1\n6\n"
    assert result.complete
    assert (result.report["size_before"], result.report["size"]) == (16, 4)


def test_a_notebook_shows_the_report_and_users_text_stays_text() -> None:
    result = panga.reduce(write("in.txt", '"><script>\nhay\n'), "grep -q '\"><script>'")
    frame = re.fullmatch(
        r'<iframe sandbox srcdoc="([^"<>]*)" [^<>]*></iframe>',
        result._repr_html_() or "",
    )
    assert frame
    assert html.unescape(frame[1]) == Path("panga-out/report.html").read_text()


def test_every_option_of_the_command_is_a_keyword() -> None:
    usage = subprocess.check_output(["panga", "reduce", "--help"], text=True)
    options = re.findall(r"^ {2,6}(?:-\w, )?--([\w-]+)( <)?", usage, re.MULTILINE)
    assert len(options) > 40
    for name, takes_value in options:
        keyword = {name.replace("-", "_"): "0" if takes_value else True}
        if name != "help":
            with pytest.raises(panga.PangaError) as raised:
                panga.reduce("absent", "true", **keyword)  # type: ignore[arg-type]
            assert "unexpected" not in str(raised.value)
    with pytest.raises(
        panga.PangaError, match=r"(?s)unexpected argument '--timout.*'--timeout'"
    ):
        panga.reduce("absent", "true", timout=3)


def test_options_take_python_values() -> None:
    result = panga.reduce(
        write_lines(8),
        ["sh", "-c", 'echo $WORD $(wc -l < "$0")'],
        env={"WORD": "-lines"},
        stdout=["-lines", r"\d"],
        value={"count": r"(\d+)"},
        compare="count > reference.count",
        then=["grep -qx 6", ["grep", "-qx", 7]],  # type: ignore[arg-type]
        reference=["sh", "-c", "echo 2"],
        timeout=timedelta(minutes=1),
        generators=["remove-lines"],
        race=False,
        out=Path("small"),
    )
    assert result.files[0].read_text().split()[1:] == ["6", "7"]


def test_a_function_runs_in_the_sandbox_with_the_modules_of_its_caller(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    write("beside/wanted.py", "LINE = '6'")
    monkeypatch.syspath_prepend("beside")
    monkeypatch.delenv("PYTHONPATH")
    original = write_lines(8).absolute()

    def is_present(file: Path) -> bool:
        import socket

        try:
            socket.socket(socket.AF_INET).close()
        except PermissionError:
            return __import__("wanted").LINE in file.read_text().split()
        return False

    result = panga.reduce(original, is_present, generators="remove-lines")
    assert result.files[0].read_text() == "6\n"


def test_a_function_that_cannot_work_is_explained_and_leaves_nothing() -> None:
    lock = Lock()
    with pytest.raises(panga.PangaError, match="have to be pickled.*lock"):
        panga.reduce(write_lines(2), lambda _: lock.locked())
    with pytest.raises(
        panga.NoBehaviourError, match=r"(?s)test_reduce\.py.*ZeroDivisionError"
    ):
        panga.reduce("in.txt", lambda _: 1 / 0)
    assert not Path("panga-out").exists()


def test_combined_edits_find_40_lines_of_2000_in_480_calls() -> None:
    needed = set(random.Random(1).sample(range(2000), 40))
    write("in.txt", "".join(f"{n} {'needed' * (n in needed)}\n" for n in range(2000)))
    calls = Path("calls").absolute()
    calls.touch()
    command = ["sh", "-c", f'echo >> {calls}; grep -c needed "$0"']
    result = panga.reduce(
        "in.txt", command, stdout="^40$", generators=DropLines(), jobs=1, writable=calls
    )
    assert len(result.files[0].read_text().splitlines()) == 40
    assert 40 < len(calls.read_text()) <= 480


def test_a_stopped_run_goes_on_by_the_same_call_but_not_on_another_input() -> None:
    def run(most: int | None) -> panga.Result:
        return panga.reduce(
            "in.txt",
            NEEDS_1_AND_6,
            generators=DropLines(),
            out="out",
            max_evaluations=most,
        )

    write_lines(40)
    stopped = run(9)
    assert not stopped.complete
    refused = subprocess.run(
        ["panga", "resume", "out"], capture_output=True, check=False
    )
    assert b"run its script again" in refused.stderr
    finished = run(None)
    assert finished.files[0].read_text() == "1\n6\n"
    assert finished.report["commits"][0] == stopped.report["commits"][0]
    write_lines(9)
    with pytest.raises(panga.PangaError, match="holds another run"):
        run(None)


def test_a_run_with_a_function_is_resumed_from_its_folder_alone() -> None:
    stopped = panga.reduce(
        write_lines(40), lambda file: "17" in file.read_text(), max_evaluations=2
    )
    assert not stopped.complete
    assert panga.resume(stopped.folder).files[0].read_text() == "17"


def test_a_pddl_task_goes_on_to_its_translation() -> None:
    result = panga.reduce(
        "problem.pddl",
        "grep -q sprinkle {domain}",
        generators=panga.pddl.RemoveActions(),
        translate=f"sh -c 'cp {Path('lamps.sas').absolute()} output.sas'",
        sas_stage="--generators remove-operators -- grep -q 'switch-on hall'",
    )
    assert result.files == [Path("panga-out/sas/output.sas").absolute()]
    assert "1 operator" in repr(result)
