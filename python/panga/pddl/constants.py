"""Constants for states with a PDDL task."""

KEY_IN_STATE = "pddl_task"
"""The key under which a state holds its task."""
