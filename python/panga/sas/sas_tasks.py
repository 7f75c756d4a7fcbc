"""A SAS+ task, with the attributes by which generators for Machetli know it.

A fact is a pair of a variable and a value, both counted from 0.
"""

from __future__ import annotations

from .._task import Task
from .constants import KEY_IN_STATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, TextIO

    Fact = tuple[int, int]
    PrePost = tuple[int, int, int, list[Fact]]

_ANY_VALUE = -1
# The binary takes the encoding and the line ends from a task's source, so a new task needs one.
_EMPTY_TASK = (
    b"begin_version\n3\nend_version\nbegin_metric\n0\nend_metric\n0\n0\n"
    b"begin_state\nend_state\nbegin_goal\n0\nend_goal\n0\n0\n"
)


class _Part:
    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


class SASVariables(_Part):
    """For each variable, its number of values, its axiom layer or -1, and its values' names."""

    def __init__(
        self, ranges: list[int], axiom_layers: list[int], value_names: list[list[str]]
    ) -> None:
        self.ranges = ranges
        self.axiom_layers = axiom_layers
        self.value_names = value_names
        self.names: list[str] = []
        """Unless there is one for each variable, they are called var0, var1 and so on."""

    def _plain(self) -> list[dict[str, object]]:
        if list(self.ranges) != [len(values) for values in self.value_names]:
            raise ValueError(
                "the task's variables.ranges do not match its variables.value_names"
            )
        names = self.names
        if len(names) != len(self.ranges):
            names = [f"var{number}" for number in range(len(self.ranges))]
        return [
            {"name": name, "axiom_layer": layer, "values": values}
            for name, layer, values in zip(
                names, self.axiom_layers, self.value_names, strict=True
            )
        ]


class SASMutexGroup(_Part):
    """Facts of which at most one holds at a time."""

    def __init__(self, facts: list[Fact]) -> None:
        self.facts = facts


class SASInit(_Part):
    """The initial value of each variable."""

    def __init__(self, values: list[int]) -> None:
        self.values = values


class SASGoal(_Part):
    """The facts to reach."""

    def __init__(self, pairs: list[Fact]) -> None:
        self.pairs = pairs


class SASOperator(_Part):
    """Its name is in parentheses, as in a plan.

    Each item of `pre_post` is an effect: the variable, the value that it must have or -1, its new
    value, and the effect's conditions.
    """

    def __init__(
        self, name: str, prevail: list[Fact], pre_post: list[PrePost], cost: int
    ) -> None:
        self.name = name
        self.prevail = prevail
        self.pre_post = pre_post
        self.cost = cost

    def get_applicability_conditions(self) -> list[Fact]:
        """All facts that the operator needs, sorted."""
        needed = {(var, pre) for var, pre, _, _ in self.pre_post if pre != _ANY_VALUE}
        return sorted(needed.union(self.prevail))

    def _plain(self) -> dict[str, object]:
        is_wrapped = self.name.startswith("(") and self.name.endswith(")")
        return {
            "name": self.name[1:-1] if is_wrapped else self.name,
            "prevail": list(self.prevail),
            "effects": [_plain_effect(*effect) for effect in self.pre_post],
            "cost": self.cost,
        }


class SASAxiom(_Part):
    """Derives the fact `effect` where all facts of `condition` hold."""

    def __init__(self, condition: list[Fact], effect: Fact) -> None:
        self.condition = condition
        self.effect = effect

    def _plain(self) -> dict[str, object]:
        variable, value = self.effect
        return _plain_effect(variable, 1 - value, value, self.condition)


class SASTask(Task):
    """A task. Nothing is renumbered for a generator that removes a variable or a value."""

    FORMAT = "sas"
    KEY = KEY_IN_STATE
    FILE_NAMES = ("task.sas",)
    ATTRIBUTES = (
        "variables",
        "mutexes",
        "init",
        "goal",
        "operators",
        "axioms",
        "metric",
    )

    _source: tuple[bytes, ...] = (_EMPTY_TASK,)

    def __init__(
        self,
        variables: SASVariables,
        mutexes: list[SASMutexGroup],
        init: SASInit,
        goal: SASGoal,
        operators: list[SASOperator],
        axioms: list[SASAxiom],
        metric: bool,
    ) -> None:
        self.variables = variables
        self.mutexes = mutexes
        self.init = init
        self.goal = goal
        self.operators = operators
        self.axioms = axioms
        self.metric = metric

    def validate(self) -> None:
        """Raises `PangaError` if the task cannot be written, as when a value is out of range."""
        self._files()

    def output(self, stream: TextIO) -> None:
        """Writes the task's file to `stream`."""
        stream.writelines(
            file.decode(errors="surrogateescape") for file in self._files().values()
        )

    @classmethod
    def _attributes_of(cls, plain: Any) -> dict[str, Any]:
        names, layers, values = (
            [variable[key] for variable in plain["variables"]]
            for key in ("name", "axiom_layer", "values")
        )
        variables = SASVariables(list(map(len, values)), layers, values)
        variables.names = names
        return {
            "variables": variables,
            "mutexes": [
                SASMutexGroup(_facts(group)) for group in plain["mutex_groups"]
            ],
            "init": SASInit(plain["initial_state"]),
            "goal": SASGoal(_facts(plain["goal"])),
            "operators": [_operator(**operator) for operator in plain["operators"]],
            "axioms": [
                SASAxiom(
                    _facts(axiom["conditions"]), (axiom["variable"], axiom["after"])
                )
                for axiom in plain["axioms"]
            ],
            "metric": plain["metric"],
        }

    def _plain(self) -> Any:
        return {
            "metric": bool(self.metric),
            "variables": self.variables._plain(),
            "mutex_groups": [list(group.facts) for group in self.mutexes],
            "initial_state": list(self.init.values),
            "goal": list(self.goal.pairs),
            "operators": [operator._plain() for operator in self.operators],
            "axioms": [axiom._plain() for axiom in self.axioms],
        }


def _facts(pairs: list[list[int]]) -> list[Fact]:
    return [(variable, value) for variable, value in pairs]


def _operator(
    name: str, prevail: list[list[int]], effects: list[Any], cost: int
) -> SASOperator:
    pre_post = [_pre_post(**effect) for effect in effects]
    return SASOperator(f"({name})", _facts(prevail), pre_post, cost)


def _pre_post(
    variable: int, before: int | None, after: int, conditions: list[Any]
) -> PrePost:
    return variable, _ANY_VALUE if before is None else before, after, _facts(conditions)


def _plain_effect(
    var: int, pre: int, post: int, conditions: Iterable[Fact]
) -> dict[str, object]:
    before = None if pre == _ANY_VALUE else pre
    return {
        "variable": var,
        "before": before,
        "after": post,
        "conditions": list(conditions),
    }
