"""Evaluators written in Python, as scripts that run in the sandbox like any other command."""

import os
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from . import tools
from ._folder import Folder
from .errors import PangaError

# Shipped files keep their relative positions on a worker, so each folder is looked for in two ways.
_PROLOGUE = """\
import os, sys
def find(folders):
    here = os.path.dirname(__file__)
    places = (os.path.normpath(os.path.join(here, way)) for ways in folders for way in ways)
    return list(dict.fromkeys(places))
first, last = find({first!r}), find({last!r})
standard = [entry for entry in sys.path[1:] if "-packages" not in entry]
sys.path[:] = dict.fromkeys(first + standard + last + sys.path[1:])
"""
# For the Python programs that an evaluator starts on a worker.
_EXPORT = """\
given = filter(None, [os.environ.get("PYTHONPATH")])
os.environ["PYTHONPATH"] = os.pathsep.join([*given, *first, *last])
"""
_RUN_SCRIPT = """\
import runpy
del sys.argv[0]
sys.path.insert(0, os.path.dirname(sys.argv[0]))
runpy.run_path(sys.argv[0], run_name="__main__")
"""
_RUN_FUNCTION = """\
import pickle
from panga import evaluator
pickled = {pickled!r}
function, classes = pickle.loads(pickled)
globals().update(classes, __file__=find([{script!r}])[0])
"""
_ON_STATE = "evaluator.run_evaluator(function)\n"
_ON_FILES = """\
from pathlib import Path
evaluator._exit_with_verdict(function, *map(Path, sys.argv[1:] or ["."]))
"""


@dataclass(frozen=True)
class Script:
    """An evaluator script of the user's."""

    path: Path

    def arguments(self, folder: Folder, is_shipped: bool) -> list[Path]:
        """What follows the interpreter in the command."""
        if not is_shipped:
            return [self.path]
        return [folder.add_script(_prologue(folder) + _EXPORT + _RUN_SCRIPT), self.path]

    def modules(self) -> list[Path]:
        """What a worker needs: this package, and the modules beside the script that it imports."""
        from modulefinder import ModuleFinder

        finder = ModuleFinder([str(self.path.parent)])
        finder.run_script(str(self.path))
        files = (
            getattr(module, "__file__", None) for module in finder.modules.values()
        )
        return [_place(__file__).parent, *map(_place, filter(None, files))]


@dataclass(frozen=True)
class Function:
    """A function, which may be a lambda or have been typed in a notebook."""

    function: Callable[..., object]
    pickled_state: bytes | None = None
    """It is called on states like this one, or else on the paths of the candidate's files."""

    def arguments(self, folder: Folder, is_shipped: bool) -> list[Path]:
        from . import _pickler

        # A pickled state names the classes of the user's main script, which the evaluator lacks.
        classes = {
            name: kind
            for name, kind in vars(sys.modules["__main__"]).items()
            if isinstance(kind, type)
            and kind.__module__ == "__main__"
            and name.encode() in (self.pickled_state or b"")
        }
        try:
            pickled = _pickler.dumps((self.function, classes))
        except (pickle.PicklingError, TypeError) as error:
            raise PangaError(
                f"the evaluator runs in a process of its own, so it and all that it uses have to "
                f"be pickled: {error}"
            ) from error
        source = _prologue(folder) + (_EXPORT if is_shipped else "")
        # For `tools.get_script_dir`, which the function may use to find its files.
        script = tools.get_script_dir().resolve() / tools.get_script_path().name
        source += _RUN_FUNCTION.format(pickled=pickled, script=_ways(script, folder))
        return [
            folder.add_script(source + (_ON_STATE if self.pickled_state else _ON_FILES))
        ]

    def modules(self) -> list[Path]:
        """What a worker needs: two packages, and the user's own modules that are loaded."""
        import cloudpickle  # type: ignore[import-untyped]

        return [_place(__file__).parent, _place(cloudpickle.__file__), *_own_modules()]


def _prologue(folder: Folder) -> str:
    """Gives a script this process's `sys.path`, around its own standard library."""
    entries = [Path(entry).resolve() for entry in sys.path]
    library = next(
        (at for at, entry in enumerate(entries) if _is_standard(entry)), len(entries)
    )
    first, last = (
        entries[:library],
        [*entries[library:], _place(__file__).parent.parent],
    )

    def ways(paths: list[Path]) -> list[tuple[str, str]]:
        return [_ways(path, folder) for path in paths if not _is_standard(path)]

    return _PROLOGUE.format(first=ways(first), last=ways(last))


def _ways(path: Path, folder: Folder) -> tuple[str, str]:
    """From a script in the folder, and from the root."""
    return os.path.relpath(path, folder.own("")), str(path)


def _own_modules() -> Iterator[Path]:
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if name not in ("__main__", "__mp_main__") and file and os.path.isfile(file):
            place = _place(file)
            if not _is_installed(place) and not _is_standard(place):
                yield place


def _place(file: str) -> Path:
    """A module's file, or a package's folder."""
    path = Path(file).resolve()
    return path.parent if path.name == "__init__.py" else path


def _is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"}.intersection(path.parts))


def _is_standard(path: Path) -> bool:
    """Whether it is in the standard library, or is the zip file for that."""
    library = Path(sysconfig.get_path("stdlib")).resolve()
    is_archive = path.parent == library.parent and path.suffix == ".zip"
    return is_archive or path.is_relative_to(library) and not _is_installed(path)
