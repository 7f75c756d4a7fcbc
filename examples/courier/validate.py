"""Validates a temporal plan with unified-planning: as it is written, and without its rounding.

Usage: validate.py DOMAIN PROBLEM PLAN
"""

import importlib
import sys
from pathlib import Path

plans = importlib.import_module("unified_planning.plans")
reader = importlib.import_module("unified_planning.io").PDDLReader()
engines = importlib.import_module("unified_planning.engines.plan_validator")
validator = engines.TimeTriggeredPlanValidator()
validator.skip_checks = True

task = reader.parse_problem(sys.argv[1], sys.argv[2])
# LPG ends each step with a parenthesis too many.
written = reader.parse_plan_string(
    task, Path(sys.argv[3]).read_text().replace("])", "]")
)
print("as written:", validator.validate(task, written).status.name)

# This turns 3.3333 back into 10/3.
steps = [
    (start, step, time.limit_denominator(100))
    for start, step, time in written.timed_actions
]
print(
    "unrounded:", validator.validate(task, plans.TimeTriggeredPlan(steps)).status.name
)
