"""Panga reduces an input on which a program misbehaves to a tiny one that still shows it.

`reduce` does what the command `panga reduce` does. `search` and the submodules have the interface
of Machetli. All of them drive the `panga` binary that is installed with this package.

An evaluator imports this package anew for each candidate. So a module is loaded only when it is
first used, and those that evaluators use import slow standard modules only where they need them.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import environments, errors, evaluator, pddl, sas, successors, tools
    from ._reduce import reduce, resume
    from ._result import Result
    from ._search import search
    from .errors import NoBehaviourError, PangaError
    from .successors import EditGenerator, Successor, SuccessorGenerator

__all__ = [
    "EditGenerator",
    "NoBehaviourError",
    "PangaError",
    "Result",
    "Successor",
    "SuccessorGenerator",
    "environments",
    "errors",
    "evaluator",
    "pddl",
    "reduce",
    "resume",
    "sas",
    "search",
    "successors",
    "tools",
]

# The module of each name above that is not itself a module.
_HOMES = {
    "EditGenerator": "successors",
    "NoBehaviourError": "errors",
    "PangaError": "errors",
    "Result": "_result",
    "Successor": "successors",
    "SuccessorGenerator": "successors",
    "reduce": "_reduce",
    "resume": "_reduce",
    "search": "_search",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = f"{__name__}.{_HOMES.get(name, name)}"
        __import__(home)
        return getattr(sys.modules[home], name) if name in _HOMES else sys.modules[home]


def __dir__() -> list[str]:
    return __all__
