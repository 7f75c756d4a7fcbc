"""One process of `panga reduce` or `panga resume`, and the events that it sends.

The binary's standard input is a socket. It writes its events there, and stops as at Ctrl-C when
this end is closed, so that it never outlives the script.
"""

import codecs
import json
import os
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO, Any, TextIO

from . import _binary
from ._plugin import Plugin
from ._result import Result
from .errors import NoBehaviourError, PangaError

_INTERRUPTED_EXIT = 130


class AbsentError(NoBehaviourError):
    """The evaluator works, and says that the original does not show the behaviour."""


class NeverShownError(NoBehaviourError):
    """Without an initial check, neither the original nor any successor has shown it."""


_ERRORS = {
    "no-behaviour": NoBehaviourError,
    "absent": AbsentError,
    "never-shown": NeverShownError,
}


class Process:
    def __init__(self, plugin: Plugin | None = None) -> None:
        self.folder: Path | None = None
        """The output folder, once the binary has opened it."""
        self._plugin = plugin
        self._channel, self._other_end = socket.socketpair()
        self._result: Result | None = None
        self._error: PangaError | None = None
        self._reason_to_stop: BaseException | None = None

    def stop(self, reason: BaseException) -> None:
        """Ends the run with its best state saved, and makes `run` raise `reason`."""
        self._reason_to_stop = self._reason_to_stop or reason
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_WR)

    def run(
        self, arguments: Sequence[str], variables: Mapping[str, str], to_go_on: str
    ) -> Result:
        """`to_go_on` tells the user how to resume, where `panga resume` is not the way."""
        with self._channel, self._other_end:
            child = subprocess.Popen(
                [_binary.path(), *arguments],
                stdin=self._other_end.fileno(),
                stdout=_destination(sys.stdout),
                stderr=_destination(sys.stderr),
                env={**variables, "PANGA_HOST": to_go_on},
                pass_fds=[self._plugin.inherited.fileno()] if self._plugin else [],
            )
            self._other_end.close()
            self._follow(child)
        return self._conclude(child.returncode)

    def _follow(self, child: "subprocess.Popen[bytes]") -> None:
        # Threads do the reading, so that Ctrl-C cannot cut an event or a line in two.
        pipes = [(child.stdout, sys.stdout), (child.stderr, sys.stderr)]
        readers = [
            Thread(target=_forward, args=pipe, daemon=True) for pipe in pipes if pipe[0]
        ]
        readers.append(Thread(target=self._read_events, daemon=True))
        try:
            for reader in readers:
                reader.start()
            child.wait()
        except BaseException as reason:  # noqa: BLE001
            self.stop(reason)
            child.wait()
        finally:
            child.kill()
            child.wait()
        for reader in filter(Thread.is_alive, readers):
            reader.join()

    def _read_events(self) -> None:
        with self._channel.makefile("rb") as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self._take(json.loads(line))

    def _take(self, event: dict[str, Any]) -> None:
        match event:
            case {"event": "opened", "folder": folder}:
                self.folder = self.folder or _path(folder)
            case {"event": "generator-failed", "generator": name, "fault": fault}:
                if error := self._plugin and self._plugin.error_behind(name, fault):
                    self.stop(error)
            case {"event": "ended", "folder": folder, "paths": paths, "page": page}:
                report, page = event["report"] or {}, page and _path(page)
                self._result = Result(
                    list(map(_path, paths)), _path(folder), report, page
                )
            case {"event": "failed", "kind": kind, "message": message}:
                self._error = _ERRORS.get(kind, PangaError)(message)

    def _conclude(self, code: int) -> Result:
        reason = self._reason_to_stop
        if reason is None and code == _INTERRUPTED_EXIT:
            reason = KeyboardInterrupt()
        if isinstance(reason, KeyboardInterrupt):
            # Python gives a subclass of this exception another exit status.
            vars(reason)["result"] = self._result
        if error := reason or self._error:
            raise error
        if code != 0 or self._result is None:
            ending = (
                f"was killed by signal {-code}"
                if code < 0
                else f"exited with code {code}"
            )
            kept = (
                f" The best result so far is in {self.folder}." if self.folder else ""
            )
            raise PangaError(f"the program `panga` {ending}.{kept}")
        return self._result


def _path(word: str | list[int]) -> Path:
    """A path that is not UTF-8 comes as its bytes."""
    return Path(word if isinstance(word, str) else os.fsdecode(bytes(word))).absolute()


def _destination(stream: TextIO) -> int:
    """The binary draws its progress on a terminal. Other streams, as in a notebook, get lines."""
    stream.flush()
    is_terminal = stream in (sys.__stdout__, sys.__stderr__) and stream.isatty()
    return stream.fileno() if is_terminal else subprocess.PIPE


def _forward(pipe: IO[bytes], stream: TextIO) -> None:
    with pipe:
        for line in codecs.iterdecode(pipe, "utf-8", "replace"):
            # The binary would wait for ever on a pipe that nobody empties.
            with suppress(OSError, ValueError):
                stream.write(line)
                stream.flush()
