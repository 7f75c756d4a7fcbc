"""Sorts the user's list of generators into those of the binary and those written in Python."""

from collections.abc import Iterable
from itertools import count
from typing import TypeAlias

from ._builtin import BuiltinGenerator
from .successors import ChainingSuccessorGenerator, EditGenerator, SuccessorGenerator

Choice: TypeAlias = SuccessorGenerator | str | Iterable["Choice"]
"""A generator, its name as `--generators` takes it, or a list of either."""


class Generators:
    def __init__(self, choice: Choice) -> None:
        self.names: list[str] = []
        """Of all generators, in the user's order."""
        self.own: dict[str, SuccessorGenerator] = {}
        """Those written in Python, by name."""
        self._add(choice)

    def iterators(self) -> list[str]:
        """The names of those whose successors cannot be combined."""
        return [
            name for name, own in self.own.items() if not isinstance(own, EditGenerator)
        ]

    def _add(self, choice: Choice) -> None:
        method = getattr(type(choice), "get_successors", None)
        if isinstance(choice, str):
            self.names.append(choice)
        elif (
            isinstance(choice, BuiltinGenerator)
            and method is BuiltinGenerator.get_successors
        ):
            self.names += choice.names
        elif (
            isinstance(choice, ChainingSuccessorGenerator)
            and method is ChainingSuccessorGenerator.get_successors
        ):
            self._add(choice.nested_generators)
        elif isinstance(choice, SuccessorGenerator):
            stem = type(choice).__name__
            names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            name = next(name for name in names if name not in self.own)
            self.own[name] = choice
            self.names.append(name)
        elif isinstance(choice, Iterable):
            for item in choice:
                self._add(item)
        else:
            raise TypeError(
                f"a generator is an instance of SuccessorGenerator, not {choice!r}"
            )
