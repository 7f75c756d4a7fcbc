"""SAS+ and PDDL tasks: their attributes, their generators and their evaluators."""

import copy
import pickle
from collections.abc import Iterator
from pathlib import Path

import pytest

from panga import PangaError, Successor, SuccessorGenerator, pddl, sas, search, tools
from panga.sas.constants import KEY_IN_STATE
from panga.sas.sas_tasks import (
    SASAxiom,
    SASGoal,
    SASInit,
    SASMutexGroup,
    SASOperator,
    SASTask,
    SASVariables,
)
from support import State, python, report, state_evaluator, write


def task_evaluator(package: str, parameters: str, condition: str) -> Path:
    call = f"{package}.run_evaluator(lambda {parameters}: {condition})"
    return write("evaluator.py", f"from panga import {package}\n{call}\n")


class DropGoal(SuccessorGenerator):
    def get_successors(self, state: State) -> Iterator[Successor]:
        for at in range(len(state[KEY_IN_STATE].goal.pairs)):
            child = copy.deepcopy(state)
            child["gone"] = [
                *state.get("gone", []),
                child[KEY_IN_STATE].goal.pairs.pop(at),
            ]
            yield Successor(child, "Dropped a goal.")


def test_a_sas_task_has_the_attributes_that_generators_for_machetli_use() -> None:
    task = sas.generate_initial_state("lamps.sas")[KEY_IN_STATE]
    assert task.goal.pairs == [(0, 1), (1, 1), (2, 1), (3, 1)]
    assert (task.init.values, task.variables.ranges) == ([0] * 4, [2] * 4)
    operator = next(it for it in task.operators if it.name == "(switch-on hall)")
    assert (operator.pre_post, operator.cost) == ([(1, 0, 1, [])], 1)
    assert operator.get_applicability_conditions() == [(1, 0)]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_edited_sas_task_is_written_with_only_the_change(line_end: bytes) -> None:
    original = Path("lamps.sas").read_bytes().replace(b"\n", line_end)
    Path("-odd name").write_bytes(original.replace(b"attic", b"caf\xe9"))
    state = pickle.loads(pickle.dumps(sas.generate_initial_state("-odd name")))
    state[KEY_IN_STATE].metric = False
    sas.write_file(state, "out.sas")
    on, off = (b"begin_metric" + line_end + digit for digit in (b"1", b"0"))
    assert Path("out.sas").read_bytes() == Path("-odd name").read_bytes().replace(
        on, off
    )


def test_a_sas_task_can_be_built_from_its_parts() -> None:
    task = SASTask(
        SASVariables([2, 2], [-1, 0], [["off", "on"], ["dark", "lit"]]),
        [SASMutexGroup([(0, 0), (1, 1)])],
        SASInit([0, 0]),
        SASGoal([(1, 1)]),
        [SASOperator("(press)", [(1, 0)], [(0, -1, 1, [(0, 0)])], 7)],
        [SASAxiom([(0, 1)], (1, 1))],
        True,
    )
    sas.write_file({KEY_IN_STATE: task}, "out.sas")
    read = sas.generate_initial_state("out.sas")[KEY_IN_STATE]
    for name in "mutexes", "init", "goal", "operators", "axioms", "metric":
        assert repr(getattr(read, name)) == repr(getattr(task, name))
    task.goal.pairs.append((5, 0))
    with pytest.raises(PangaError, match="a variable below 2"):
        task.validate()


def test_a_malformed_or_missing_file_is_refused_at_once() -> None:
    with pytest.raises(PangaError, match=r"bad\.sas:2"):
        sas.generate_initial_state(write("bad.sas", "begin_version\nthree\n"))
    with pytest.raises(FileNotFoundError):
        pddl.generate_initial_state("domain.pddl", "absent.pddl")


def test_sas_generators_run_as_those_of_the_binary() -> None:
    condition = "task == 'task.sas' and 'switch-on hall' in open(task).read()"
    generators = [kind() for kind in sas.GENERATORS.values()]
    initial = sas.generate_initial_state("lamps.sas")
    result = search(initial, generators, task_evaluator("sas", "task", condition))
    assert len(result[KEY_IN_STATE].operators) == 1
    assert result.keys() == {KEY_IN_STATE}
    assert report()["generators"][0]["name"] == "remove-operators"
    assert report()["strategy"] == "adaptive"


def test_pddl_generators_run_as_those_of_the_binary() -> None:
    names = "(domain, problem) == ('domain.pddl', 'problem.pddl')"
    condition = f"{names} and 'sprinkle' in open(domain).read()"
    generators = [
        pddl.RemoveActions(),
        pddl.RemovePredicates("true"),
        pddl.RemoveObjects(),
    ]
    initial = pddl.generate_initial_state("domain.pddl", "problem.pddl")
    result = search(
        initial, generators, task_evaluator("pddl", "domain, problem", condition)
    )
    pddl.write_files(result, "d.pddl", "p.pddl")
    assert Path("d.pddl").read_text().count("(:action ") == 1
    assert Path("p.pddl").read_bytes() == Path("panga-out/problem.pddl").read_bytes()


def test_own_generators_join_them_and_other_entries_travel_with_the_task() -> None:
    condition = "(state['room'], 1) in state['sas_task'].goal.pairs"
    initial = sas.generate_initial_state("lamps.sas") | {"room": 2}
    result = search(
        initial, [DropGoal(), sas.RemoveOperators()], state_evaluator(condition)
    )
    assert (result[KEY_IN_STATE].goal.pairs, result[KEY_IN_STATE].operators) == (
        [(2, 1)],
        [],
    )
    assert (result["room"], sorted(result["gone"])) == (2, [(0, 1), (1, 1), (3, 1)])


def test_a_generator_of_the_binary_can_be_filtered_in_a_subclass() -> None:
    class SpareHall(sas.RemoveOperators):
        def get_successors(self, state: State) -> Iterator[Successor]:
            for successor in super().get_successors(state):
                if "hall" in repr(successor.state[KEY_IN_STATE].operators):
                    yield successor

    initial = sas.generate_initial_state("lamps.sas")
    result = search(initial, SpareHall(), task_evaluator("sas", "task", "True"))
    assert [it.name for it in result[KEY_IN_STATE].operators] == ["(switch-on hall)"]


def test_a_long_list_of_successors_has_each_once() -> None:
    state = sas.generate_initial_state("lamps.sas")
    operators = [SASOperator(f"(op{n})", [], [(0, 0, 1, [])], 1) for n in range(20)]
    state[KEY_IN_STATE].operators = operators
    successors = list(sas.RemoveOperators().get_successors(state))
    assert len({pickle.dumps(it.state) for it in successors}) == len(successors) == 20
    assert all(it.change_msg.startswith("Removed") for it in successors)


def test_a_pddl_task_is_nested_lists() -> None:
    state = pddl.generate_initial_state("domain.pddl", "problem.pddl")
    task = state[pddl.KEY_IN_STATE]
    task.domain.remove(task.sections(":action")[0])
    pddl.write_files(state, "d.pddl", "p.pddl")
    assert Path("d.pddl").read_text().count("(:action") == 4
    assert Path("p.pddl").read_bytes() == Path("problem.pddl").read_bytes()
    with pytest.raises(AttributeError, match="It has domain, problem"):
        _ = task.actions


def test_an_evaluator_can_be_tried_by_hand_and_overwrites_nothing() -> None:
    evaluator = task_evaluator(
        "pddl", "domain, problem", "'Other' in open(domain).read()"
    )
    domain = Path("domain.pddl").read_text()
    write("more/p01-domain.pddl", f"; Other\n{domain}")
    write("more/p01.pddl", Path("problem.pddl").read_text())
    tools.write_state(
        pddl.generate_initial_state("more/p01-domain.pddl", "more/p01.pddl"), "s"
    )
    for arguments, code in [
        (["problem.pddl"], 33),
        (["more/p01.pddl"], 42),
        (["more/p01-domain.pddl", "problem.pddl"], 42),
        (["s"], 42),
        ([], 35),
    ]:
        assert python(evaluator, *arguments).returncode == code, arguments
    assert Path("domain.pddl").read_text() == domain
