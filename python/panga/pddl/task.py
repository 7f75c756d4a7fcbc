"""A PDDL task as nested lists."""

from __future__ import annotations

from .._task import Task
from .constants import KEY_IN_STATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class PDDLTask(Task):
    """The two files, each as a list whose items are symbols in lower case and further lists."""

    FORMAT = "pddl"
    KEY = KEY_IN_STATE
    FILE_NAMES = ("domain.pddl", "problem.pddl")
    ATTRIBUTES = ("domain", "problem")

    domain: list[Any]
    problem: list[Any]

    def sections(self, keyword: str) -> list[list[Any]]:
        """The lists in either file that start with `keyword`, such as ":action" or ":init".

        They are parts of the task, so changing one changes the task.
        """
        parts = self.domain + self.problem
        return [
            part for part in parts if isinstance(part, list) and part[:1] == [keyword]
        ]

    @classmethod
    def _attributes_of(cls, plain: Any) -> dict[str, Any]:
        return {name: plain[name] for name in cls.ATTRIBUTES}

    def _plain(self) -> Any:
        return {"domain": self.domain, "problem": self.problem}
