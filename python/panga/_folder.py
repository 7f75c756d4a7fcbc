"""The output folder of a run that has parts in Python, which are kept beside its journal."""

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from ._types import StrPath

_DEFAULT_NAME = "panga-out"
_OWN = Path(".panga", "python")


class Folder:
    """A context manager that leaves nothing behind unless `is_opened` has been set.

    A run with an `identity` is marked as unfinished until `finish` is called. Without a path, the
    folder is that of an unfinished run with the same identity, or else a new one.
    """

    def __init__(self, path: StrPath | None, identity: bytes | None) -> None:
        self.is_opened = False
        """Whether the binary has begun to use the folder."""
        self._created: list[Path] = []
        self._locks = ExitStack()
        self._mark = identity and _OWN / f"unfinished-{digest(identity)}"
        self.path = (
            Path(path) if path is not None else self._unfinished() or self._new()
        )

    def __enter__(self) -> None:
        self._make_folders()
        if self._mark:
            self._create(self.path / self._mark, b"")
            self._lock(self.path / self._mark)

    def __exit__(self, *_: object) -> None:
        self._locks.close()
        for path in reversed(self._created):
            # The binary removes its own part of a run that it refuses, and folders must be empty.
            with suppress(OSError):
                if path.is_dir():
                    path.rmdir()
                elif not self.is_opened:
                    path.unlink()

    def own(self, name: str) -> Path:
        """The absolute path for a file of this package."""
        return (self.path / _OWN / name).resolve()

    def add_script(self, source: str) -> Path:
        """Its name comes from its text, so it never replaces that of another run."""
        content = source.encode()
        path = self.own(f"evaluator-{digest(content)}.py")
        self._create(path, content)
        return path

    def add_folder(self, name: str) -> Path:
        """A folder beside the result, which is removed if it stays empty."""
        path = (self.path / name).resolve()
        path.mkdir(exist_ok=True)
        self._created.append(path)
        return path

    def finish(self) -> None:
        if self._mark:
            (self.path / self._mark).unlink(missing_ok=True)

    def _unfinished(self) -> Path | None:
        if not self._mark:
            return None
        folders = sorted(Path().glob(f"{_DEFAULT_NAME}*"))
        return next(
            (folder for folder in folders if self._lock(folder / self._mark)), None
        )

    def _lock(self, mark: Path) -> bool:
        """Fails if there is no such mark, or its run is under way."""
        try:
            file = self._locks.enter_context(mark.open("r+b"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
        return True

    def _new(self) -> Path:
        for path in _default_paths():
            with suppress(FileExistsError):
                path.mkdir()
                break
        self._created.append(path)
        return path

    def _make_folders(self) -> None:
        own = self.path / _OWN
        self._created += [
            folder for folder in [*reversed(own.parents), own] if not folder.exists()
        ]
        own.mkdir(parents=True, exist_ok=True)

    def _create(self, path: Path, content: bytes) -> None:
        if not path.exists():
            self._created.append(path)
        path.write_bytes(content)


def _default_paths() -> Iterator[Path]:
    yield Path(_DEFAULT_NAME)
    yield from (Path(f"{_DEFAULT_NAME}-{number}") for number in count(2))


def digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()
