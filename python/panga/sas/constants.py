"""Constants for states with a SAS+ task."""

KEY_IN_STATE = "sas_task"
"""The key under which a state holds its task."""
