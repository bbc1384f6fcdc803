"""The array class. Its operators and subscripts are in the compiled base class."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core

__all__ = ["Array"]


class Array(_core.ArrayBase):
    """An n-dimensional array on a device, with NumPy's interface.

    The result of arithmetic is computed when it is needed, fused into whatever reads it.
    """

    __slots__ = ()

    def evaluate(self) -> "Array":
        """Computes and keeps the elements now, if that has not happened yet, and returns this array."""
        _core.evaluate(self)
        return self

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        host = np.empty(self.shape, self.dtype)
        _core.download(self, host)
        return host if dtype is None else host.astype(dtype, copy=False)
