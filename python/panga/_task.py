"""What SAS+ and PDDL tasks share. The binary reads and writes them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, ClassVar

    from typing_extensions import Self

    from ._types import StrPath


class Task:
    """A task is its files until one of its attributes is used, since most scripts use none."""

    FORMAT: ClassVar[str]
    KEY: ClassVar[str]
    FILE_NAMES: ClassVar[tuple[str, ...]]
    ATTRIBUTES: ClassVar[tuple[str, ...]]

    _source: tuple[bytes, ...] = ()
    """The files that it was read from. They decide the encoding and line ends of an edited task."""

    @classmethod
    def _of_files(cls, files: Sequence[bytes], plain: Any = None) -> Self:
        """`files` have to be valid. `plain` is what the binary makes of them, if that is known."""
        task = cls.__new__(cls)
        task._source = tuple(files)
        if plain is not None:
            vars(task).update(cls._attributes_of(plain))
        return task

    @classmethod
    def _read(cls, *paths: StrPath) -> Self:
        """Refuses malformed files, and finds the domain of a problem."""
        import os

        from ._binary import as_argument

        for path in paths:
            os.stat(path)
        return cls._of_files(cls._checked_files(*map(as_argument, paths)))

    @classmethod
    def _checked_files(cls, *arguments: StrPath, given: bytes = b"") -> list[bytes]:
        import tempfile
        from pathlib import Path

        from ._binary import output

        with tempfile.TemporaryDirectory() as folder:
            output(
                "task",
                "--format",
                cls.FORMAT,
                "--write",
                folder,
                *arguments,
                given=given,
            )
            return [
                Path(folder, str(at)).read_bytes() for at in range(len(cls.FILE_NAMES))
            ]

    @classmethod
    def _attributes_of(cls, plain: Any) -> dict[str, Any]:
        """The attributes, from the JSON that plug-ins get."""
        raise NotImplementedError

    def _plain(self) -> Any:
        """The JSON that a plug-in would answer with."""
        raise NotImplementedError

    def _may_be_edited(self) -> bool:
        return any(name in vars(self) for name in self.ATTRIBUTES)

    def _files(self) -> dict[str, bytes]:
        """The content of each file, by the name that an evaluator knows it by."""
        source = dict(zip(self.FILE_NAMES, self._source))
        if not self._may_be_edited():
            return source
        import json
        import tempfile

        from ._binary import write_inputs

        with tempfile.TemporaryDirectory() as folder:
            edited = json.dumps(self._plain()).encode()
            files = self._checked_files(
                "--edited", *write_inputs(folder, source), given=edited
            )
        return dict(zip(self.FILE_NAMES, files))

    def _write(self, *paths: StrPath) -> None:
        for path, content in zip(paths, self._files().values(), strict=True):
            with open(path, "wb") as file:
                file.write(content)

    def _parse(self) -> None:
        import json
        import tempfile

        from ._binary import output, write_inputs

        with tempfile.TemporaryDirectory() as folder:
            paths = write_inputs(folder, dict(zip(self.FILE_NAMES, self._source)))
            plain = json.loads(output("task", "--format", self.FORMAT, *paths))
        vars(self).update(self._attributes_of(plain) | vars(self))

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in self.ATTRIBUTES:
                known = ", ".join(self.ATTRIBUTES)
                raise AttributeError(
                    f"{type(self).__name__} has no {name!r}. It has {known}."
                )
            self._parse()
            return vars(self)[name]

    def __deepcopy__(self, memo: object) -> Self:
        # Generators copy the task for each successor, and this is several times as fast.
        import pickle

        copy: Self = pickle.loads(pickle.dumps(self))
        return copy
