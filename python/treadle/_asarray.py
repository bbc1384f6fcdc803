"""Arrays from the data of other libraries."""

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _dtypes
from ._array import Array
from ._devices import DeviceLike

__all__ = ["array", "asanyarray", "asarray"]


def asarray(
    data: object,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
) -> Array:
    """An array of whatever NumPy makes one of. An Array stays on its device unless another is named."""
    if isinstance(data, Array):
        array = data if dtype is None or _dtypes.dtype(dtype) == data.dtype else _core.astype(data, dtype)
        array = array if device is None else _core.to_device(array, device)
        return _core.copy(array, order == "F") if copy or order in ("C", "F") else array
    host = np.asarray(data, None if dtype is None else _dtypes.dtype(dtype))
    dense = np.asarray(host, _dtypes.dtype(host.dtype), order="C")
    return _core.upload(dense, dense.shape, dense.dtype if dtype is None else dtype, device)


def array(data: object, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Array:
    """A copy."""
    return asarray(data, dtype, device=device, copy=True)


asanyarray = asarray
