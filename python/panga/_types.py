"""Names for type annotations."""

import os
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]
State: TypeAlias = dict[Any, Any]
"""What generators edit. It can hold anything that can be pickled."""

OptionValue: TypeAlias = StrPath | float | timedelta
Option: TypeAlias = (
    OptionValue
    | Sequence[OptionValue]
    | Sequence[Sequence[StrPath]]
    | Mapping[str, OptionValue]
    | None
)
"""The value of one option of the command."""
