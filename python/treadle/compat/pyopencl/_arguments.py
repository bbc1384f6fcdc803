"""PyOpenCL's kernel arguments as Treadle's."""

from typing import Any

import numpy as np

import treadle as tr

from ._buffer import Buffer, LocalMemory
from ._context import Context


def to_argument(value: Any, context: Context) -> Any:
    """A Buffer gives its bytes, an array its typed view, and None an empty array of bytes. Scalars stay as they are."""
    if isinstance(value, Buffer):
        return value._bytes
    if isinstance(value, LocalMemory):
        return tr.Local(value.size, np.uint8)
    if value is None:
        return tr.empty(0, np.uint8, device=context._device)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return value[()]
    return getattr(value, "_array", value)
