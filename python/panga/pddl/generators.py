"""Machetli's generators for PDDL tasks. Each stands for Panga's own, which combines edits."""

from .._builtin import BuiltinGenerator

_BY_REPLACEMENT = {
    "dynamic": "remove-predicates",
    "true": "remove-predicates:true",
    "false": "remove-predicates:false",
}


class RemoveActions(BuiltinGenerator):
    """Removes actions."""

    names = ("remove-actions",)


class RemoveObjects(BuiltinGenerator):
    """Removes objects, with what mentions them."""

    names = ("remove-objects",)


class RemovePredicates(BuiltinGenerator):
    """Removes predicates.

    Their atoms become "true" or "false", or with "dynamic" whichever makes their literal hold.
    """

    def __init__(self, replace_with: str = "dynamic") -> None:
        if replace_with not in _BY_REPLACEMENT:
            raise ValueError(
                f"replace_with is {replace_with!r}, not one of {[*_BY_REPLACEMENT]}"
            )
        self.replace_with = replace_with
        self.names = (_BY_REPLACEMENT[replace_with],)
