"""How other libraries, and pickle, get at an array."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core


class Exported(_core.ArrayBase):
    """The part of Array that speaks other libraries' protocols."""

    __slots__ = ()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        host = np.empty(self.shape, self.dtype)
        _core.download(self, host)
        return host if dtype is None else host.astype(dtype, copy=False)
