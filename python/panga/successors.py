"""The classes from which your own generators derive."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import random
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from ._types import State

    RNG: random.Random
    """Gives the same numbers as the functions of `random`, which Panga seeds for each state."""
else:

    def __getattr__(name: str) -> object:
        if name != "RNG":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import random

        return random


class Successor:
    """A changed state, and what to tell the user if the search commits it."""

    def __init__(self, state: State, msg: str) -> None:
        self.state = state
        self.change_msg = msg


class SuccessorGenerator:
    """Makes successors of a state, which the search tries one at a time."""

    def get_successors(self, state: State) -> Iterable[Successor]:
        """Yields the successors. They must depend on nothing but `state` and `random`."""
        raise NotImplementedError(
            f"{type(self).__name__} needs a method get_successors"
        )

    def get_description(self) -> str:
        """What the generator does."""
        return type(self).__doc__ or ""


class EditGenerator(SuccessorGenerator):
    """Lists the edits that are possible on a state, so that the search can try many at once."""

    def get_edits(self, state: State) -> Iterable[Any]:
        """The edits, such as the positions of a list's items, with related ones side by side."""
        raise NotImplementedError(f"{type(self).__name__} needs a method get_edits")

    def apply_edits(self, state: State, edits: list[Any]) -> Successor | None:
        """Applies some of the listed edits, which come in the order of the list.

        `state` is a copy, which the method may change. None says that the result is not valid.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method apply_edits")

    def get_successors(self, state: State) -> Iterator[Successor]:
        """Yields what each edit gives on its own."""
        from copy import deepcopy

        for edit in self.get_edits(state):
            if successor := self.apply_edits(deepcopy(state), [edit]):
                yield successor


class ChainingSuccessorGenerator(SuccessorGenerator):
    """Yields the successors of several generators, in their order."""

    def __init__(self, nested_generators: Sequence[SuccessorGenerator]) -> None:
        self.nested_generators = nested_generators

    def get_successors(self, state: State) -> Iterator[Successor]:
        for generator in self.nested_generators:
            yield from generator.get_successors(state)


def make_single_successor_generator(
    generators: SuccessorGenerator | Sequence[SuccessorGenerator],
) -> ChainingSuccessorGenerator:
    """One generator that stands for one or for a list of them."""
    if isinstance(generators, SuccessorGenerator):
        generators = [generators]
    return ChainingSuccessorGenerator(generators)
