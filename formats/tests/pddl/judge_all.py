"""Reads the numbered tasks in the current folder with unified-planning, all in one process.

Prints a line for each: `read`, or for a task with a plan to validate `valid` or `invalid`.
"""

import importlib
import sys
from pathlib import Path

reader = importlib.import_module("unified_planning.io").PDDLReader()
validators = importlib.import_module("unified_planning.engines.plan_validator")

for number in range(int(sys.argv[1])):
    files = [Path(f"{number}-{file}") for file in range(3)]
    try:
        task = reader.parse_problem(str(files[0]), str(files[1]))
        plan = reader.parse_plan(task, str(files[2])) if files[2].exists() else None
    except Exception as error:
        # The reader knows the type `object` only if the domain has a use for it.
        if error.args == ("object",):
            print("unreadable")
            continue
        sys.stderr.writelines(file.read_text() for file in files if file.exists())
        raise
    if plan is None or sys.argv[2] == "read":
        print("read")
        continue
    is_timed = hasattr(plan, "timed_actions") or task.kind.has_continuous_time()
    if is_timed and not hasattr(plan, "timed_actions"):
        plan = importlib.import_module("unified_planning.plans").TimeTriggeredPlan([])
    validator = (
        validators.TimeTriggeredPlanValidator()
        if is_timed
        else validators.SequentialPlanValidator()
    )
    validator.skip_checks = True
    print(validator.validate(task, plan).status.name.lower())
