"""The tests use this checkout's package and debug binary, each in an empty working folder."""

import os
import shutil
from pathlib import Path

import pytest

from support import ROOT


@pytest.fixture(autouse=True)
def working_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    binaries = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
    assert (binaries / "panga").exists(), "build the binary first, as scripts/test does"
    monkeypatch.setenv("PATH", str(binaries), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    for name in [name for name in os.environ if name.startswith("PANGA_")]:
        monkeypatch.delenv(name)
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for example in "goals/lamps.sas", "pddl/domain.pddl", "pddl/problem.pddl":
        shutil.copy(ROOT / "examples" / example, folder)
