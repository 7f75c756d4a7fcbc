"""Evaluators written in Python on real workers, behind a private RabbitMQ."""

import os
import random
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

import panga
from panga import sas
from panga.environments import PoolEnvironment, SlurmEnvironment
from panga.errors import SubmissionError
from support import ROOT, DropItem, write, write_lines

# Stands in for Slurm: it runs the script as one task, with an empty environment.
SBATCH = """#!/bin/sh
cd "$(dirname "$0")"
cat > script
env -i PATH="$PATH" bash script > log 2>&1 &
echo $! > pid
wait
"""
SCANCEL = """#!/bin/sh
cd "$(dirname "$0")"
kill "$(cat pid)"
echo "$@" > cancelled
"""


def three_free_ports() -> int:
    """The first of them, which lies below those that the system hands out."""
    while True:
        first = random.randrange(10_000, 20_000)
        with suppress(OSError), ExitStack() as sockets:
            for port in range(first, first + 3):
                sockets.enter_context(socket.create_server(("127.0.0.1", port)))
            return first


@pytest.fixture(scope="module")
def broker(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    port = three_free_ports()
    command = [
        str(ROOT / "scripts/broker"),
        str(tmp_path_factory.mktemp("broker")),
        str(port),
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        assert server.stdout
        assert server.stdout.readline() == b"ready\n"
        yield f"amqp://guest:guest@127.0.0.1:{port}"


@pytest.fixture
def pool(broker: str, tmp_path: Path) -> Iterator[PoolEnvironment]:
    """One worker, which can read this Python but neither its packages nor the test's files."""
    options = [
        f"--broker={broker}",
        f"--pool={tmp_path.name}",
        f"--readable={sys.base_prefix}",
    ]
    with subprocess.Popen(["panga", "worker", "--slots=2", *options]) as worker:
        yield PoolEnvironment(broker, pool=tmp_path.name)
        worker.terminate()


@pytest.fixture
def slurm(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The folder of the stand-ins. The working folder becomes the home folder."""
    folder = tmp_path / "slurm"
    write(f"{folder}/sbatch", SBATCH).chmod(0o755)
    write(f"{folder}/scancel", SCANCEL).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("HOME", os.getcwd())
    return folder


def test_a_function_and_its_modules_reach_the_workers(
    pool: PoolEnvironment, monkeypatch: pytest.MonkeyPatch
) -> None:
    write(
        "beside/needles.py", "def are_in(text): return {'1', '6'} <= set(text.split())"
    )
    monkeypatch.syspath_prepend("beside")
    needles = __import__("needles")
    result = panga.reduce(
        write_lines(8),
        lambda file: (
            needles.are_in(file.read_text()) and "PYTEST_VERSION" not in os.environ
        ),
        generators="remove-lines",
        environment=pool,
    )
    assert result.files[0].read_text() == "1\n6\n"


def test_a_script_reaches_the_workers_with_its_modules_and_what_is_shipped(
    pool: PoolEnvironment,
) -> None:
    write("bug/helper.py", "ROOM = 'hall'")
    write("bug/verb", "switch-on")
    script = """
        import helper
        from panga import sas, tools
        name = f"{(tools.get_script_dir() / 'verb').read_text()} {helper.ROOM}"
        sas.run_evaluator(lambda task: name in open(task).read())
    """
    initial, evaluator = (
        sas.generate_initial_state("lamps.sas"),
        write("bug/check.py", script),
    )
    result = panga.search(
        initial, sas.RemoveOperators(), evaluator, pool, ship="bug/verb"
    )
    assert [it.name for it in result[sas.KEY_IN_STATE].operators] == [
        "(switch-on hall)"
    ]


def test_slurm_starts_workers_for_the_run_and_cancels_them(
    broker: str, slurm: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("FIRST", "1")
    script = """
        import os
        from panga import evaluator
        wanted = {int(os.environ["FIRST"]), int(os.environ["SECOND"])}
        evaluator.run_evaluator(lambda state: wanted <= set(state["items"]))
    """
    environment = SlurmEnvironment(
        partition="short",
        extra_options="#SBATCH --time=5",
        export=["PATH", "PYTHONPATH", "FIRST"],
        setup="export SECOND=3",
        batch_size=7,
        broker=broker,
    )
    evaluator = write("evaluator.py", script)
    result = panga.search({"items": [0, 1, 2, 3]}, DropItem(), evaluator, environment)
    assert result == {"items": [1, 3]}
    submitted = (slurm / "script").read_text()
    for option in "--array=1-7", "--partition=short", "--time=5":
        assert f"#SBATCH {option}\n" in submitted
    assert "guest" not in submitted
    assert (slurm / "cancelled").read_text().startswith("--name=panga-")
    assert not list(Path().glob(".panga-broker*"))


def test_a_killed_script_leaves_no_worker_and_no_password(
    broker: str, slurm: Path
) -> None:
    script = f"""
        import panga
        slurm = panga.environments.SlurmEnvironment(broker={broker!r})
        command = ["sh", "-c", 'grep -q 1 "$0" || sleep 600']
        panga.reduce("in.txt", command, environment=slurm, exit_code=0, timeout=900)
    """
    write_lines(2)
    with subprocess.Popen(
        [sys.executable, write("reduce.py", script)], stdout=subprocess.PIPE
    ) as run:
        assert run.stdout
        assert any(line.startswith(b"Starting") for line in run.stdout)
        run.kill()
        # The pipe ends only when those that clean up have ended.
        run.stdout.read()
    assert (slurm / "cancelled").exists()
    assert not list(Path().glob(".panga-broker*"))


def test_a_run_does_not_wait_for_workers_that_slurm_has_refused(
    broker: str, slurm: Path
) -> None:
    write(f"{slurm}/sbatch", "#!/bin/sh\necho 'invalid partition' >&2; exit 1\n")
    with pytest.raises(SubmissionError, match="invalid partition"):
        panga.reduce(
            write_lines(2), "true", environment=SlurmEnvironment(broker=broker)
        )
    with pytest.raises(SubmissionError, match="needs a RabbitMQ broker"):
        panga.reduce("in.txt", "true", environment=SlurmEnvironment())
