"""Arrays from the data of other libraries."""

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _dtypes
from ._array import Array
from ._devices import DeviceLike

__all__ = ["asarray"]


def asarray(data: object, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Array:
    """An array of whatever NumPy makes one of. An Array stays on its device unless another is named."""
    if isinstance(data, Array):
        array = data if dtype is None or _dtypes.dtype(dtype) == data.dtype else _core.astype(data, dtype)
        return array if device is None else _core.to_device(array, device)
    host = np.asarray(data, None if dtype is None else _dtypes.dtype(dtype))
    dense = np.asarray(host, _dtypes.dtype(host.dtype), order="C")
    return _core.upload(dense, dense.shape, dense.dtype if dtype is None else dtype, device)
