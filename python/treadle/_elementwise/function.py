"""The built-in elementwise functions are objects like NumPy's ufuncs, which share their keywords and methods."""

from collections.abc import Callable
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._array import Array
from .._operands import ArrayLike, AxesLike, Casting, as_arrays, in_type, store
from . import folds

Out = Array | tuple[Array | None] | None

_KEYWORDS = """
The result is lazy, unless it goes to `out`; then only the elements at which `where` holds are written. With a `dtype`,
the operands are first converted to it. `casting` is the rule for both conversions."""


class Function:
    """An elementwise function."""

    nin: int
    nout = 1
    _operands: str

    def __init__(self, name: str, summary: str, compute: Callable[..., Array]) -> None:
        self.__name__ = self.__qualname__ = name
        self.__module__ = "treadle"
        keywords = "out=None, *, where=True, casting='same_kind', dtype=None"
        self.__doc__ = f"{name}({self._operands}, /, {keywords})\n\n{summary}\n{_KEYWORDS}"
        self._compute = compute

    def __repr__(self) -> str:
        return f"<treadle function {self.__name__}>"

    def __reduce__(self) -> str:
        return self.__name__

    def _call(
        self, operands: tuple[Any, ...], out: Out, where: Any, casting: Casting, dtype: DTypeLike | None
    ) -> Array:
        if dtype is None and isinstance(operands[0], Array):
            return store(self.__name__, self._compute(*operands), out, casting, where)
        name, target = self.__name__, out[0] if isinstance(out, tuple) and out else out
        device = next((value.device for value in (*operands, target) if isinstance(value, Array)), None)
        wanted = None if dtype is None else treadle.dtype(dtype)
        inputs = list(operands)
        # The dtype of a test is that of its result alone, and an exponent of ldexp stays an integer.
        if wanted is not None and wanted.kind != "b":
            for k in range(1 if name == "ldexp" else self.nin):
                inputs[k] = in_type(name, inputs[k], wanted, casting, device)
        if device is None or any(isinstance(value, Array) for value in inputs):
            result = self._compute(*inputs)
        else:
            with treadle.use(device):
                result = self._compute(*inputs)
        if wanted is not None and result.dtype != wanted:
            raise TypeError(f"{name}: it gives {result.dtype} here, not {wanted}; convert the result with astype")
        return store(name, result, out, casting, where)


class Unary(Function):
    """An elementwise function of one array."""

    nin = 1
    _operands = "x"

    def __init__(self, name: str, summary: str, compute: Callable[[Any], Array] | str = "") -> None:
        """`compute` is a function, or the C++ library's name where that is not NumPy's."""
        super().__init__(name, summary, _core.unary_function(compute or name) if isinstance(compute, str) else compute)

    def __call__(
        self,
        x: ArrayLike,
        /,
        out: Out = None,
        *,
        where: ArrayLike = True,
        casting: Casting = "same_kind",
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Applies the function to each element."""
        if out is None and dtype is None:
            return self._compute(x)
        return self._call((x,), out, where, casting, dtype)


class Binary(Function):
    """An elementwise function of two arrays."""

    nin = 2
    _operands = "x1, x2"

    def __init__(self, name: str, summary: str, compute: Callable[[Any, Any], Array] | str = "") -> None:
        """`compute` is a function, or the C++ library's name where that is not NumPy's."""
        super().__init__(name, summary, _core.binary_function(compute or name) if isinstance(compute, str) else compute)

    def __call__(
        self,
        x1: ArrayLike,
        x2: ArrayLike,
        /,
        out: Out = None,
        *,
        where: ArrayLike = True,
        casting: Casting = "same_kind",
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Applies the function to each pair of elements."""
        if out is None and dtype is None:
            return self._compute(x1, x2)
        return self._call((x1, x2), out, where, casting, dtype)

    def reduce(
        self,
        array: ArrayLike,
        /,
        axis: AxesLike = 0,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: Any = None,
        where: ArrayLike = True,
    ) -> Array:
        """Combines elements along axes, for add, multiply, minimum, maximum and the logical and bitwise functions."""
        return folds.reduce(self.__name__, array, axis, dtype, out, keepdims, initial, where)

    def accumulate(
        self, array: ArrayLike, /, axis: SupportsIndex = 0, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """Combines the elements up to each one along an axis, for the functions that have `reduce`."""
        return folds.accumulate(self.__name__, array, axis, dtype, out)

    def at(self, a: Array, indices: Any, b: ArrayLike, /) -> None:
        """For add and subtract, `a[indices] += b` or `-= b`, where an element that is named twice changes twice."""
        folds.at(self.__name__, a, indices, b)

    def outer(self, A: ArrayLike, B: ArrayLike, /, **kwargs: Any) -> Array:
        """The function of every pair of elements, with the axes of `A` and then those of `B`."""
        first, second = as_arrays((A, B))
        return self(first[(..., *[None] * second.ndim)], second, **kwargs)
