"""Machetli's generators for SAS+ tasks. Each stands for Panga's own, which combines edits."""

from .._builtin import BuiltinGenerator


class RemoveOperators(BuiltinGenerator):
    """Removes operators."""

    names = ("remove-operators",)


class RemoveVariables(BuiltinGenerator):
    """Removes variables, with every condition and effect on them."""

    names = ("remove-variables",)


class RemovePrePosts(BuiltinGenerator):
    """Removes effects, each with its precondition."""

    names = ("remove-pre-posts",)


class SetUnspecifiedPreconditions(BuiltinGenerator):
    """Adds preconditions on variables that an operator sets whatever their value."""

    names = ("set-unspecified-preconditions",)


class MergeOperators(BuiltinGenerator):
    """Replaces two operators by one that does both in sequence."""

    names = ("merge-operators", "merge-operators:costs")


class RemoveGoals(BuiltinGenerator):
    """Removes facts from the goal."""

    names = ("remove-goals",)
