"""Pickles functions that cannot be imported, such as lambdas and those of the main script."""

import io
import marshal
import os
from types import CodeType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

# Later versions depend on reference counts, so the same code would not give the same bytes.
_MARSHAL_VERSION = 2


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        # cloudpickle drops the name of the source file, without which a traceback shows no code.
        if isinstance(value, CodeType) and os.path.isfile(value.co_filename):
            return marshal.loads, (marshal.dumps(value, _MARSHAL_VERSION),)
        return super().reducer_override(value)


def dumps(value: object) -> bytes:
    pickled = io.BytesIO()
    _Pickler(pickled).dump(value)
    return pickled.getvalue()
