"""Turns the files that a plug-in gets into the state that a generator gets, and back."""

import pickle
from typing import Any, Protocol

from . import _state
from ._types import State

Json = dict[str, Any]


class Codec(Protocol):
    def state(self, opened: Json) -> State:
        """A fresh copy of the state in an `open` request."""

    def successor(self, state: State, opened: Json) -> Json:
        """The fields of the answer that offers `state`."""


class TextCodec:
    """For `reduce`: the state maps the names of the files to their text, or holds the task."""

    def state(self, opened: Json) -> State:
        return _task_state(opened) or {
            file["name"]: file["text"] for file in opened["files"]
        }

    def successor(self, state: State, opened: Json) -> Json:
        if opened["task"] is not None:
            return _task_fields(state, opened)
        return {"files": [{"name": name, "text": text} for name, text in state.items()]}


class PickleCodec:
    """For `search`: the files are those of `_state.to_files`."""

    def state(self, opened: Json) -> State:
        state: State = pickle.loads(_content(opened["files"][-1]))
        return state if opened["task"] is None else _task_state(opened) | state

    def successor(self, state: State, opened: Json) -> Json:
        name = opened["files"][-1]["name"]
        if opened["task"] is None:
            return {"files": [_file(name, _state.pickled(state))]}
        fields = _task_fields(state, opened)
        others = _file(name, _state.pickled(state, without=_state.task_of(state)))
        return fields | {"files": [*fields.get("files", []), others]}


def _task_state(opened: Json) -> State:
    if opened["task"] is None:
        return {}
    kind = _state.task_types()[opened["format"]]
    files = [_content(file) for file in opened["files"][: len(kind.FILE_NAMES)]]
    # Through a pickle, so that a generator which edits the task leaves the request as it is.
    return {kind.KEY: kind._of_files(files, pickle.loads(pickle.dumps(opened["task"])))}


def _task_fields(state: State, opened: Json) -> Json:
    task = _state.task_of(state)
    if task is None or task.FORMAT != opened["format"]:
        key = _state.task_types()[opened["format"]].KEY
        raise TypeError(f"a successor's state needs its task under the key {key!r}")
    if task._may_be_edited():
        return {"task": task._plain()}
    names = (file["name"] for file in opened["files"])
    return {"files": list(map(_file, names, task._source))}


def _content(file: Json) -> bytes:
    return bytes(file["text"], file["encoding"])


def _file(name: str, content: bytes) -> Json:
    return {"name": name, "text": content.decode("latin-1"), "encoding": "latin-1"}
