"""The manual's page on Python runs as it is written."""

import re
from pathlib import Path

from support import ROOT, python, write


def test_each_script_of_the_guide_prints_what_the_guide_shows() -> None:
    page = (ROOT / "docs/guide/python.md").read_text()
    Path("examples").symlink_to(ROOT / "examples")
    scripts = re.findall(r"```python\n# (\w+\.py)\n(.*?)```", page, re.DOTALL)
    assert len(scripts) >= 5
    for name, source in scripts:
        write(name, source)
        if name != "evaluator.py":
            ended = python(name)
            assert ended.returncode == 0, ended.stderr
            assert f"`{ended.stdout.splitlines()[-1]}`" in page
