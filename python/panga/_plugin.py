"""Serves generators to the binary by the plug-in protocol, from threads of the user's process.

So a generator can be any object, and its exceptions can be raised to the caller as they are.
"""

import json
import random
import shlex
import socket
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any, BinaryIO

from ._codec import Codec, Json
from .successors import EditGenerator, Successor, SuccessorGenerator


class Plugin:
    """A context manager that serves each process which the binary starts with `command`."""

    def __init__(
        self, generators: Mapping[str, SuccessorGenerator], codec: Codec
    ) -> None:
        self._generators = generators
        self._codec = codec
        self._errors: dict[tuple[str, str], BaseException] = {}
        self._socket, self.inherited = socket.socketpair()
        relay = Path(__file__).with_name("_relay.py")
        words = [sys.executable, "-I", "-S", str(relay), str(self.inherited.fileno())]
        self.command = f"exec {shlex.join(words)}"

    def __enter__(self) -> None:
        Thread(target=self._accept, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.inherited.shutdown(socket.SHUT_WR)
        self.inherited.close()

    def error_behind(self, generator: str, fault: str) -> BaseException | None:
        """The exception that has caused a fault which the binary reports, if any."""
        return self._errors.get((generator, fault.removeprefix("crashed: ")))

    def _accept(self) -> None:
        with self._socket:
            while streams := socket.recv_fds(self._socket, 1, 2)[1]:
                Thread(target=self._serve, args=streams, daemon=True).start()

    def _serve(self, incoming: int, outgoing: int) -> None:
        with (
            suppress(BrokenPipeError),
            open(incoming, "rb") as requests,
            open(outgoing, "wb") as answers,
        ):
            offered = [
                {
                    "name": name,
                    "edits": isinstance(generator, EditGenerator),
                    "may_grow": True,
                }
                for name, generator in self._generators.items()
            ]
            _send(answers, json.dumps({"protocol": 1, "generators": offered}))
            lists: dict[int, _List] = {}
            # The last line is incomplete if the binary was killed as it wrote.
            for request in (
                json.loads(line) for line in requests if line.endswith(b"\n")
            ):
                if request["type"] == "open":
                    generator = self._generators[request["generator"]]
                    lists[request["list"]] = _List(generator, request, self._codec)
                elif request["type"] == "close":
                    del lists[request["list"]]
                else:
                    _send(answers, self._answer(lists[request["list"]], request))

    def _answer(self, asked: "_List", request: Json) -> str:
        try:
            return json.dumps({"list": request["list"]} | asked.answer(request))
        except BaseException as error:  # noqa: BLE001
            # It may be on a state that is never committed, so the binary says whether it counts.
            text = "".join(traceback.format_exception_only(error)).strip()
            text = text.encode(errors="replace").decode()
            self._errors[asked.opened["generator"], text] = error
            return json.dumps({"list": request["list"], "error": text})


def _send(answers: BinaryIO, line: str) -> None:
    answers.write(f"{line}\n".encode())
    answers.flush()


class _List:
    """The successors or the edits of one generator on one state."""

    def __init__(
        self, generator: SuccessorGenerator, opened: Json, codec: Codec
    ) -> None:
        self.opened = opened
        self._generator = generator
        self._codec = codec
        self._successors: Iterator[Successor] | None = None
        self._edits: list[Any] = []
        seed = repr([opened["seed"], opened["generator"], opened["files"]])
        self._random = random.Random(seed).getstate()

    def answer(self, request: Json) -> Json:
        generator = self._generator
        with self._own_random_numbers(advance=request["type"] == "next"):
            if not isinstance(generator, EditGenerator):
                if self._successors is None:
                    state = self._codec.state(self.opened)
                    self._successors = iter(generator.get_successors(state))
                for successor in self._successors:
                    return {"next": self._offer(successor)}
                return {"next": None}
            state = self._codec.state(self.opened)
            if request["type"] == "edits":
                self._edits = list(generator.get_edits(state))
                return {
                    "edits": [_key(edit, at) for at, edit in enumerate(self._edits)]
                }
            applied = generator.apply_edits(
                state, [self._edits[at] for at in request["edits"]]
            )
            return {"next": None if applied is None else self._offer(applied)}

    def _offer(self, successor: Successor) -> Json:
        if not isinstance(successor, Successor):
            name, kind = type(self._generator).__name__, type(successor).__name__
            raise TypeError(
                f"{name} gave a {kind} instead of a Successor(state, message)"
            )
        message = str(successor.change_msg).encode(errors="replace").decode()
        return self._codec.successor(successor.state, self.opened) | {
            "message": message
        }

    @contextmanager
    def _own_random_numbers(self, advance: bool) -> Iterator[None]:
        """Makes a generator that shuffles give the same list on the same state, at any time."""
        outer = random.getstate()
        random.setstate(self._random)
        try:
            yield
        finally:
            if advance:
                self._random = random.getstate()
            random.setstate(outer)


def _key(edit: object, position: int) -> str:
    """What the search recognises an edit by: its value if that is plain data, or its position."""
    return json.dumps(edit, skipkeys=True, default=lambda _: position)
