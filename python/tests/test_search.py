"""`search` on dictionaries and with generators written in Python."""

import random
import traceback
from collections.abc import Iterator
from pathlib import Path

import pytest

import panga
from panga import Successor, SuccessorGenerator, search
from panga.environments import LocalEnvironment
from panga.successors import ChainingSuccessorGenerator
from support import DropItem, State, python, report, state_evaluator, write


class Step(SuccessorGenerator):
    def __init__(self, change: int) -> None:
        self.change = change

    def get_successors(self, state: State) -> Iterator[Successor]:
        steps = [*state["steps"], self.change]
        yield Successor({"steps": steps}, f"Stepped by {self.change}.")


def test_a_dictionary_shrinks_and_keeps_its_other_entries(
    capsys: pytest.CaptureFixture[str],
) -> None:
    other = {(1, 2): b"\x00\xff", "é": {3.5}}
    evaluator = state_evaluator("{1, 4} <= set(state['items'])")
    result = search({"items": list(range(6)), "other": other}, DropItem(), evaluator)
    assert result == {"items": [1, 4], "other": other}
    assert "Dropped 5." in capsys.readouterr().out
    assert report()["complete"]


def test_successors_may_grow_and_generators_are_tried_in_order() -> None:
    evaluator = state_evaluator("sum(state['steps']) <= 12")
    generators = [ChainingSuccessorGenerator([Step(5), Step(20)]), Step(1)]
    assert search({"steps": []}, generators, evaluator) == {"steps": [5, 5, 1, 1]}
    names = [generator["name"] for generator in report()["generators"]]
    assert names == ["Step", "Step-2", "Step-3"]


def test_more_than_a_thousand_commits_need_not_gain_anything() -> None:
    class Count(SuccessorGenerator):
        def get_successors(self, state: State) -> Iterator[Successor]:
            if state["n"] < 1010:
                yield Successor({"n": state["n"] + 1}, "Counted.")

    write("check", '#!/bin/sh\n[ -s "$1" ] && exit 42\n').chmod(0o755)
    assert search({"n": 0}, Count(), "check", quiet=True) == {"n": 1010}


def test_a_generator_that_shuffles_gives_one_path_on_any_number_of_jobs() -> None:
    class Shuffled(DropItem):
        def get_successors(self, state: State) -> Iterator[Successor]:
            successors = list(super().get_successors(state))
            while successors:
                yield successors.pop(random.randrange(len(successors)))

    evaluator = state_evaluator("len(state['items']) >= 4")
    before = random.getstate()
    one, many = (
        search({"items": list(range(9))}, Shuffled(), evaluator, LocalEnvironment(jobs))
        for jobs in (1, 4)
    )
    assert one == many != {"items": [5, 6, 7, 8]}
    assert random.getstate() == before


def test_an_initial_state_need_not_show_the_behaviour(
    capsys: pytest.CaptureFixture[str],
) -> None:
    evaluator = state_evaluator("state['items'] in ([1, 2], [2])")
    assert search({"items": [0, 1, 2]}, DropItem(), evaluator) == {"items": [2]}
    assert search({"items": [7, 8]}, DropItem(), evaluator) == {"items": [7, 8]}
    assert "The result is the initial state" in capsys.readouterr().err
    assert [path.name for path in Path().glob("panga-out*")] == ["panga-out"]


def test_an_evaluator_that_crashes_on_the_initial_state_shows_its_traceback() -> None:
    with pytest.raises(panga.NoBehaviourError, match="KeyError: 'itmes'"):
        search({"items": [1]}, DropItem(), state_evaluator("state['itmes']"))
    assert not Path("panga-out").exists()


def test_the_exception_of_a_generator_is_raised_and_the_mended_search_goes_on() -> None:
    class Fragile(DropItem):
        least = 3

        def get_successors(self, state: State) -> Iterator[Successor]:
            if len(state["items"]) <= self.least:
                raise LookupError("too few")
            return super().get_successors(state)

    initial, evaluator = (
        {"items": list(range(5))},
        state_evaluator("4 in state['items']"),
    )
    with pytest.raises(LookupError, match="too few") as raised:
        search(initial, Fragile(), evaluator)
    assert traceback.extract_tb(raised.tb)[-1].name == "get_successors"
    assert [commit["message"] for commit in report()["commits"]][-1] == "Dropped 1."
    Fragile.least = 0
    assert search(initial, Fragile(), evaluator) == {"items": [4]}
    assert len(report()["commits"]) == 4


def test_an_exception_on_a_state_that_is_never_committed_is_not_raised() -> None:
    mark = Path("raised").absolute()

    class Trusting(DropItem):
        def get_successors(self, state: State) -> Iterator[Successor]:
            if 0 not in state["items"]:
                mark.touch()
                raise ValueError("the evaluator accepts no such state")
            return super().get_successors(state)

    # A state without 0 is rejected only once the generator has failed on it.
    script = f"""
        import os, time
        from panga import evaluator
        def evaluate(state):
            while 0 not in state["items"] and not os.path.exists({str(mark)!r}):
                time.sleep(0.02)
            return 0 in state["items"]
        evaluator.run_evaluator(evaluate)
    """
    evaluator = write("evaluator.py", script)
    result = search({"items": [0, 1, 2]}, Trusting(), evaluator, jobs=8, timeout=60)
    assert result == {"items": [0]}
    assert mark.exists()


def test_mistakes_in_generators_are_named() -> None:
    class Bare(SuccessorGenerator):
        def get_successors(self, state: State) -> Iterator[Successor]:
            yield state  # type: ignore[misc]

    evaluator = state_evaluator("True")
    with pytest.raises(TypeError, match="Bare gave a dict instead of a Successor"):
        search({}, Bare(), evaluator)
    with pytest.raises(TypeError, match="an instance of SuccessorGenerator"):
        search({}, [Bare], evaluator)  # type: ignore[list-item]
    with pytest.raises(FileNotFoundError, match="absent.py"):
        search({}, Bare(), "absent.py")


def test_a_function_can_judge_states_with_classes_of_the_main_script() -> None:
    script = """
        from dataclasses import dataclass
        from panga import Successor, SuccessorGenerator, search

        @dataclass
        class Box:
            width: int

        class Halve(SuccessorGenerator):
            def get_successors(self, state):
                yield Successor({"box": Box(state["box"].width // 2)}, "Halved.")

        def is_wide(state):
            return isinstance(state["box"], Box) and state["box"].width > 9

        print(search({"box": Box(80)}, Halve(), is_wide, quiet=True))
    """
    assert python(write("search.py", script)).stdout == "{'box': Box(width=10)}\n"


def test_both_kinds_of_generator_work_in_a_wide_search() -> None:
    class DropItems(panga.EditGenerator):
        def get_edits(self, state: State) -> list[int]:
            return list(state["items"])

        def apply_edits(self, state: State, edits: list[int]) -> Successor:
            items = [item for item in state["items"] if item not in edits]
            return Successor(state | {"items": items}, "Dropped some.")

    class Grow(SuccessorGenerator):
        def get_successors(self, state: State) -> Iterator[Successor]:
            yield Successor(state | {"text": state["text"] + "x"}, "Grew.")

    evaluator = state_evaluator("5 in state['items'] and len(state['text']) < 3")
    initial = {"items": list(range(12)), "text": ""}
    result = search(initial, [DropItems(), Grow()], evaluator, width=4)
    assert result == {"items": [5], "text": "xx"}
    with pytest.raises(KeyError, match="text"):
        search({"items": [5]}, Grow(), lambda _: True, width=4)
