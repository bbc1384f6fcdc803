"""The array class. Its operators and subscripts are in the compiled base class, and its methods call functions."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Collection, Iterator
from types import MethodType
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

import treadle

from . import _core, _dispatch, _dtypes, _printing
from ._exported import Exported
from ._flat import Flat
from ._layout import Flags, is_fortran

if TYPE_CHECKING:
    from ._operands import ArrayLike, AxesLike, Casting, Order

__all__ = ["Array"]


class _Function:
    """A method that is the package's function of the same name, with that function's signature and docstring."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, array: Array | None, owner: type | None = None) -> Callable[..., Array]:
        function: Callable[..., Array] = getattr(treadle, self._name)
        return function if array is None else MethodType(function, array)


class Array(Exported):
    """An n-dimensional array on a device, with NumPy's interface.

    The result of arithmetic is computed when it is needed, fused into whatever reads it.
    """

    __slots__ = ("_is_scalar",)
    #: Set only where NumPy would give a scalar; see bindings/scalars.hpp.
    _is_scalar: bool

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("an Array is not made directly; use asarray(data), empty(shape) or zeros(shape)")

    def evaluate(self) -> Array:
        """Computes and keeps the elements now, if that has not happened yet, and returns this array."""
        _core.evaluate(self)
        return self

    def _as_result(self) -> Array:
        """This new array, which is a scalar if it has no axes."""
        if self.ndim == 0:
            self._is_scalar = True
        return self

    def _stands_for_scalar(self) -> bool:
        return self.ndim == 0 and hasattr(self, "_is_scalar")

    def _derived(self, result: Array) -> Array:
        """A scalar's parts and copies are scalars too."""
        return result._as_result() if self._stands_for_scalar() else result

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all elements."""
        return self.size * self.dtype.itemsize

    @property
    def flags(self) -> Flags:
        """How the elements lie in memory."""
        return Flags(self)

    # Views.

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        return self._derived(_core.transpose(self, None))

    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
        return treadle.matrix_transpose(self)

    @property
    def real(self) -> Array:
        """A view of the real parts, to which one can assign."""
        return self._derived(_core.real_part(self))

    @real.setter
    def real(self, values: ArrayLike) -> None:
        self.real[...] = values

    @property
    def imag(self) -> Array:
        """A view of the imaginary parts, to which one can assign. For other numbers, read-only zeros."""
        return self._derived(_core.imag_part(self))

    @imag.setter
    def imag(self, values: ArrayLike) -> None:
        if self.dtype.kind != "c":
            raise TypeError(f"an array of {self.dtype} has no imaginary part to set")
        self.imag[...] = values

    @property
    def flat(self) -> Flat:
        """The elements in row-major order, to index as one axis or to assign to."""
        return Flat(self)

    @flat.setter
    def flat(self, values: ArrayLike) -> None:
        Flat(self)[...] = values

    def view(self, dtype: DTypeLike | None = None) -> Array:
        """A view of the same bytes as another type. If its size differs, the last axis must be dense."""
        if dtype is not None and _dtypes.dtype(dtype) != _dtypes.numpy_dtype(dtype):
            raise TypeError(f"view: devices lay {_dtypes.numpy_dtype(dtype)} out as {_dtypes.dtype(dtype)}; name that")
        return _core.view_as(self, dtype)

    def reshape(self, *shape: Any, order: Order = "C", copy: bool | None = None) -> Array:
        """Another shape, given as a tuple or extent by extent. It is a view where the strides allow one."""
        if not shape:
            raise TypeError("reshape: it needs a shape")
        return treadle.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)

    def ravel(self, order: Order = "C") -> Array:
        """The elements as one axis: a view if they are dense in that order, else a copy."""
        return treadle.ravel(self, order)

    def transpose(self, *axes: Any) -> Array:
        """A view with the axes in this order, given as a tuple or one by one; by default, reversed."""
        return _core.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def squeeze(self, axis: AxesLike = None) -> Array:
        """A view without these axes of extent 1; by default, without any."""
        return treadle.squeeze(self, axis)

    def swapaxes(self, axis1: SupportsIndex, axis2: SupportsIndex, /) -> Array:
        """A view with two axes swapped."""
        return treadle.swapaxes(self, axis1, axis2)

    def diagonal(self, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1) -> Array:
        """A view of the elements [i, i + offset] of two axes, as a last axis in their place."""
        return treadle.diagonal(self, offset, axis1, axis2)

    # Copies and elementwise functions.

    def copy(self, order: Order = "C") -> Array:
        """A dense copy."""
        return self._derived(treadle.copy(self, order or "C"))

    def flatten(self, order: Order = "C") -> Array:
        """A copy of the elements as one axis."""
        flat = treadle.ravel(self, order)
        return flat.copy() if flat.size == 0 or _core.may_overlap(flat, self) else flat

    def astype(
        self, dtype: DTypeLike | None, order: Order = "K", casting: Casting = "unsafe", *, copy: bool = True
    ) -> Array:
        """The elements as another type. Integers wrap, and reals saturate at an integer type's limits."""
        wanted = float if dtype is None else dtype
        if not _dtypes.numpy_dtype(wanted).isnative:
            raise TypeError(f"astype: devices have one byte order; on the host, use np.asarray(a).astype({dtype!r})")
        if casting != "unsafe":
            treadle._operands.require_casting("astype", self.dtype, treadle.dtype(wanted), casting)
        result = self if not copy and treadle.dtype(wanted) == self.dtype else _core.astype(self, wanted)
        if order in ("K", "k", None):
            return self._derived(result)
        fortran = is_fortran(order, self)
        return self._derived(result if result.flags["F" if fortran else "C"] else _core.copy(result, fortran))

    def fill(self, value: ArrayLike) -> None:
        """Sets every element to one value."""
        if self.dtype.names is None and np.ndim(value) > 0:
            raise ValueError(f"fill: it takes one value, not the shape {np.shape(value)}; assign with a[...] = values")
        self[...] = value

    def repeat(self, repeats: ArrayLike, axis: SupportsIndex | None = None) -> Array:
        """Each element several times; see `treadle.repeat`."""
        return treadle.repeat(self, repeats, axis)

    def clip(self, min: ArrayLike = None, max: ArrayLike = None, out: Array | None = None) -> Array:
        """The elements, brought within the bounds that are not None."""
        return treadle.clip(self, min, max, out)

    def round(self, decimals: SupportsIndex = 0, out: Array | None = None) -> Array:
        """The nearest multiples of 10^-decimals. Halves go to the even one."""
        return treadle.round(self, decimals, out)

    def conj(self) -> Array:
        """The complex conjugates."""
        return treadle.conjugate(self)

    conjugate = conj

    def __copy__(self) -> Array:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy("K")

    def __divmod__(self, other: ArrayLike) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: ArrayLike) -> tuple[Array, Array]:
        return other // self, other % self

    # Algorithms.

    all = _Function()
    any = _Function()
    argmax = _Function()
    argmin = _Function()
    argpartition = _Function()
    argsort = _Function()
    cumprod = _Function()
    cumsum = _Function()
    dot = _Function()
    max = _Function()
    mean = _Function()
    min = _Function()
    prod = _Function()
    searchsorted = _Function()
    std = _Function()
    sum = _Function()
    take = _Function()
    trace = _Function()
    var = _Function()

    def nonzero(self) -> tuple[Array, ...]:
        """For each axis, the indices of the elements that are not zero. It waits for the device."""
        return treadle.nonzero(self)

    def compress(self, condition: ArrayLike, axis: SupportsIndex | None = None, out: Array | None = None) -> Array:
        """The positions along an axis at which a condition holds; by default, of the flat array."""
        return treadle.compress(condition, self, axis, out)

    def put(self, indices: ArrayLike, values: ArrayLike, mode: str = "raise") -> None:
        """Writes values at flat indices; see `treadle.put`."""
        treadle.put(self, indices, values, mode)

    def sort(self, axis: SupportsIndex = -1, kind: str | None = None, order: None = None, **options: Any) -> None:
        """Sorts in place along an axis; see `treadle.sort`."""
        self[...] = treadle.sort(self, operator.index(axis), kind, order, **options)

    def partition(
        self, kth: ArrayLike, axis: SupportsIndex = -1, kind: str = "introselect", order: None = None
    ) -> None:
        """Partitions in place along an axis; see `treadle.partition`."""
        self[...] = treadle.partition(self, kth, operator.index(axis), kind, order)

    def __matmul__(self, other: ArrayLike) -> Array:
        return treadle.matmul(self, other) if treadle._operands.is_array_like(other) else NotImplemented

    def __rmatmul__(self, other: ArrayLike) -> Array:
        return treadle.matmul(other, self) if treadle._operands.is_array_like(other) else NotImplemented

    def __imatmul__(self, other: ArrayLike) -> Array:
        return treadle.matmul(self, other, out=self)

    # Python's values. All of these wait for the device.

    def item(self, *index: Any) -> Any:
        """One element as a Python value: the only one, that at a flat index, or that at an index for each axis."""
        if not index:
            return self._only_element("item", ValueError)
        key = index[0] if len(index) == 1 and isinstance(index[0], tuple) else index
        return (self.reshape(-1) if len(key) == 1 else self)[(*key, ...)]._only_element("item", ValueError)

    def tolist(self) -> Any:
        """The elements as nested lists of Python values."""
        return np.asarray(self).tolist()

    def tobytes(self, order: Order = "C") -> bytes:
        """The bytes of the elements, in this order."""
        return np.asarray(self.T if is_fortran(order, self) else self).tobytes()

    def _only_element(self, operation: str, error: type[Exception] = TypeError) -> Any:
        if self.size != 1:
            raise error(f"{operation}: the array has the shape {self.shape}; it must have one element")
        return np.asarray(self).item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"an array of shape {self.shape} has no truth value; use a.any(), a.all() or a.size")
        return bool(np.asarray(self))

    def __int__(self) -> int:
        return int(self._only_element("int"))

    def __float__(self) -> float:
        return float(self._only_element("float"))

    def __complex__(self) -> complex:
        return complex(self._only_element("complex"))

    def __index__(self) -> int:
        if self.ndim > 0 or self.dtype.kind not in "iu":
            raise TypeError(f"an index is an integer array of no axes, not one of {self.dtype} and shape {self.shape}")
        return int(self)

    def __hash__(self) -> int:
        if not self._stands_for_scalar() or self.dtype.names is not None:
            raise TypeError("unhashable type: 'Array'; only one number, such as a[3] or a.max(), can be a key")
        value = self.item()
        return hash(value) if value == value else 0

    def __trunc__(self) -> int:
        return int(self)

    def __floor__(self) -> Any:
        return math.floor(self._only_element("floor"))

    def __ceil__(self) -> Any:
        return math.ceil(self._only_element("ceil"))

    def __round__(self, ndigits: SupportsIndex | None = None) -> Any:
        return round(self._only_element("round")) if ndigits is None else self.round(ndigits)

    def __format__(self, format_spec: str) -> str:
        return format(self._only_element("format"), format_spec) if format_spec else str(self)

    def __str__(self) -> str:
        return _printing.to_str(self)

    def __repr__(self) -> str:
        return _printing.to_repr(self)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array of no axes has no length, and cannot be iterated over")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: object) -> bool:
        matches = self == value
        return isinstance(matches, Array) and bool(treadle.any(matches))

    # NumPy's dispatch.

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        return _dispatch.call_ufunc(self, ufunc, method, inputs, kwargs)

    def __array_function__(
        self, function: Callable[..., Any], types: Collection[type], args: Any, kwargs: dict[str, Any], /
    ) -> Any:
        return _dispatch.call_function(self, function, types, args, kwargs)

    # Type checkers would take this to mean that every attribute exists.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            if hasattr(type(self), name):
                return object.__getattribute__(self, name)
            is_numpys = not name.startswith("_") and hasattr(np.ndarray, name)
            hint = f"; on the host, np.asarray(a).{name} exists" if is_numpys else ""
            raise AttributeError(f"a treadle.Array has no attribute {name!r}{hint}", name=name, obj=self)
