"""A job array of workers that lasts as long as one run."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Thread

from . import _binary, tools
from ._folder import Folder, digest
from ._options import as_list, flags
from ._types import Option, StrPath
from .environments import SlurmEnvironment
from .errors import SubmissionError

# Ends the workers if this machine fails before it has cancelled them.
_IDLE_EXIT = "1h"
_VARIABLES = "variables"
# The user's values for these options of the worker add to ours. Any other replaces ours.
_REPEATED = {"--readable", "--writable"}
_CONNECTION = ("broker_file", "pool", "tls_ca", "tls_cert", "tls_key")
_SHARED = (*_CONNECTION, "writable", "network", "sandbox")


def after_setup(folder: Folder) -> list[StrPath]:
    """The start of a command that gets the variables which `setup` has exported."""
    return ["bash", "-c", '. "$0" && exec "$@"', folder.own(_VARIABLES)]


@contextmanager
def workers(
    slurm: SlurmEnvironment,
    command: Sequence[str],
    folder: Folder,
    options: dict[str, Option],
    stop: Callable[[BaseException], None],
) -> Iterator[None]:
    """Completes `options` so that the run uses the workers. Calls `stop` if they all end early."""
    exported = [name for name in slurm.export if name in os.environ]
    options["env"] = [*exported, *as_list(options.get("env"))]
    with ExitStack() as cleanup:
        if url := options.pop("broker", None) or (
            not options.get("broker_file") and os.environ.get("PANGA_BROKER")
        ):
            # Slurm stores each job's script and environment, so neither may hold the password.
            options["broker_file"] = cleanup.enter_context(_private_file(f"{url}\n"))
        for name in _CONNECTION:
            options[name] = options.get(name) or os.environ.get(f"PANGA_{name.upper()}")
        if not options["broker_file"]:
            raise SubmissionError(
                "SlurmEnvironment needs a RabbitMQ broker that the nodes can reach. Give its URL "
                "as broker=... or in PANGA_BROKER."
            )
        secrets = as_list(options["broker_file"]) + as_list(options["tls_key"])
        readable = _readable(slurm, command, folder, exported, secrets)
        # Other runs' jobs must not come to workers that cannot read their files. A pool's queues
        # stay on the broker, so runs that read the same files use the same pool.
        own = [
            slurm.worker_options,
            readable,
            options.get("writable"),
            options.get("network"),
        ]
        options["pool"] = slurm._own["pool"] or f"slurm-{digest(repr(own).encode())}"
        logs = folder.add_folder("slurm")
        script = _script(slurm, folder, logs, options, readable)
        cleanup.enter_context(_array(script, logs, stop))
        if not options.get("quiet"):
            print(
                "Asking Slurm for workers. The run begins when the first has started."
            )
        yield


def _readable(
    slurm: SlurmEnvironment,
    command: Sequence[str],
    folder: Folder,
    exported: list[str],
    secrets: list[StrPath],
) -> list[Path]:
    named = [part for name in exported for part in os.environ[name].split(os.pathsep)]
    scripts = [os.path.dirname(word) for word in command if os.path.isfile(word)]
    python = [sys.prefix, sys.base_prefix, *sys.path, os.path.dirname(__file__)]
    places = [
        ".",
        str(tools.get_script_dir()),
        str(folder.path),
        *named,
        *scripts,
        *python,
    ]
    found = {
        Path(place).resolve() for place in places if place and os.path.exists(place)
    }
    found.update(Path(place).resolve() for place in slurm.readable)
    safe = set(_around(found, [Path(secret).resolve() for secret in secrets]))
    return sorted(path for path in safe if not safe.intersection(path.parents))


def _around(paths: Iterable[Path], secrets: list[Path]) -> Iterator[Path]:
    """In the place of a folder that holds a secret, as the home folder may, its visible entries."""
    for path in paths:
        if not any(secret.is_relative_to(path) for secret in secrets):
            yield path
        elif path.is_dir():
            entries = (entry for entry in path.glob("[!.]*") if not entry.is_symlink())
            yield from _around(entries, secrets)


def _script(
    slurm: SlurmEnvironment,
    folder: Folder,
    logs: Path,
    options: dict[str, Option],
    readable: list[Path],
) -> str:
    settings: dict[str, Option] = {
        "array": f"1-{slurm.batch_size}",
        "ntasks": 1,
        "cpus_per_task": slurm.cpus_per_task,
        "mem_per_cpu": slurm.memory_per_cpu,
        "partition": slurm.partition,
        "qos": slurm.qos,
        "nice": slurm.nice,
        "mail_user": slurm.email,
        "mail_type": slurm.email and "END,FAIL",
        "export": ",".join(slurm.export) or "NONE",
        "output": f'"{str(logs).replace("%", "%%")}/worker-%A-%a.log"',
    }
    lines = ["#!/bin/bash -l", *(f"#SBATCH {flag}" for flag in flags(settings))]
    for line in map(str.strip, slurm.extra_options.splitlines()):
        lines.append(f"#SBATCH {line}" if line.startswith("-") else line)
    if slurm.setup:
        # Each job has its own folder for these. The file appears at once, as all workers write it.
        target = shlex.quote(str(folder.own(_VARIABLES)))
        lines += [
            slurm.setup,
            f"part=$(mktemp {target}.XXXXXX)",
            f'(unset HOME OLDPWD PWD TMPDIR; export -p) > "$part" && mv "$part" {target}',
        ]
    worker: dict[str, Option] = {name: options.get(name) for name in _SHARED}
    worker |= {"slots": 1, "idle_exit": _IDLE_EXIT, "readable": readable}
    given = {option.partition("=")[0] for option in slurm.worker_options}
    own = [
        flag
        for flag in flags(worker)
        if flag.partition("=")[0] not in given - _REPEATED
    ]
    lines.append(f"cd {shlex.quote(os.getcwd())}")
    lines.append(
        f"exec {shlex.join([_binary.path(), 'worker', *own, *slurm.worker_options])}"
    )
    return "\n".join(lines) + "\n"


@contextmanager
def _array(
    script: str, logs: Path, stop: Callable[[BaseException], None]
) -> Iterator[None]:
    if not shutil.which("sbatch"):
        raise SubmissionError("SlurmEnvironment needs `sbatch` on the PATH")
    job = f"panga-{uuid.uuid4().hex[:12]}"
    variables = {key: os.environ[key] for key in os.environ if key[:6] != "PANGA_"}

    def watch() -> None:
        printed = os.fsdecode(sbatch.communicate(os.fsencode(script))[1]).strip()
        ended = f"all workers have ended. Their logs are in {logs}."
        stop(SubmissionError(printed or ended))

    with _afterwards("scancel", f"--name={job}"):
        sbatch = subprocess.Popen(
            ["sbatch", "--wait", f"--job-name={job}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=variables,
            # Ctrl-C must not end it, or the workers would seem to have ended.
            start_new_session=True,
        )
        watcher = Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            sbatch.terminate()
            watcher.join()


@contextmanager
def _private_file(text: str) -> Iterator[str]:
    """A file that the nodes can read too."""
    descriptor, path = tempfile.mkstemp(prefix=".panga-broker-", dir=Path.home())
    with _afterwards("rm", "-f", path):
        with open(descriptor, "w") as file:
            file.write(text)
        yield path


def _afterwards(*command: str) -> "subprocess.Popen[bytes]":
    """A context manager that runs `command` at its end, even if this process is killed."""
    waiting = ["sh", "-c", 'read -r _; exec "$@"', "sh", *command]
    return subprocess.Popen(waiting, stdin=subprocess.PIPE, start_new_session=True)
