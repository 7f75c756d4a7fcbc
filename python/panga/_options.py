"""Turns keyword arguments into options of the command.

This knows no option's name, so it takes whatever the binary does, and the binary checks them.
"""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any

from ._types import Option, StrPath


def flags(options: Mapping[str, Option]) -> Iterator[str]:
    for name, value in options.items():
        # A name that is a keyword of Python ends in an underscore.
        flag = "--" + name.rstrip("_").replace("_", "-")
        if value is True:
            yield flag
        else:
            yield from (f"{flag}={_text(name, item)}" for item in as_list(value))


def as_list(value: Option) -> list[Any]:
    """The values of an option, which is given once for each."""
    if value is None or value is False:
        return []
    if isinstance(value, Mapping):
        return [f"{key}={_text(key, item)}" for key, item in value.items()]
    return (
        list(value)
        if isinstance(value, Sequence) and not isinstance(value, str)
        else [value]
    )


def words(command: StrPath | Sequence[StrPath]) -> list[str]:
    """A text is split at spaces and quotes, as in panga.toml. No shell runs it."""
    if isinstance(command, str):
        return shlex.split(command)
    if isinstance(command, os.PathLike):
        return [os.path.abspath(command)]
    return [_text("the command", word) for word in command]


def _text(name: str, value: object) -> str:
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, int | float):
        return str(value)
    raise TypeError(f"{name} takes a text, a path or a number, not {value!r}")
