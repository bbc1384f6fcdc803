"""The array class. Its operators and subscripts are in the compiled base class."""

from . import _core
from ._exported import Exported

__all__ = ["Array"]


class Array(Exported):
    """An n-dimensional array on a device, with NumPy's interface.

    The result of arithmetic is computed when it is needed, fused into whatever reads it.
    """

    __slots__ = ()

    def evaluate(self) -> "Array":
        """Computes and keeps the elements now, if that has not happened yet, and returns this array."""
        _core.evaluate(self)
        return self
