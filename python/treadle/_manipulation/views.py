"""Other shapes and orders of the same elements."""

from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import _core
from .._array import Array
from .._layout import axes_in_memory, is_fortran
from .._operands import ArrayLike, AxesLike, Order, ShapeLike, as_array, as_arrays, as_shape

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_arrays",
    "broadcast_to",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "imag",
    "matrix_transpose",
    "moveaxis",
    "permute_dims",
    "ravel",
    "real",
    "reshape",
    "rot90",
    "squeeze",
    "swapaxes",
    "transpose",
]


def reshape(a: ArrayLike, /, shape: ShapeLike, order: Order = "C", *, copy: bool | None = None) -> Array:
    """The elements in another shape, of which one extent may be -1.

    It is a view where the strides allow one. `copy=True` always copies, and `copy=False` raises rather than copy.
    """
    array = _base(a)
    fortran = order != "C" and is_fortran(order, array)
    result = _core.reshape(_core.copy(array, fortran) if copy else array, shape, fortran)
    if copy is not None and not copy and array.size > 0 and not _core.may_overlap(result, array):
        raise ValueError(f"reshape: the strides {array.strides} allow no view of the shape {result.shape}")
    return result


def ravel(a: ArrayLike, order: Order = "C") -> Array:
    """The elements as one axis: a view if they are dense in that order, else a copy."""
    array = _base(a)
    axes = axes_in_memory(order or "C", array)
    ordered = array if axes is None else _core.transpose(array, axes)
    return _core.reshape(ordered if _core.is_contiguous(ordered) else _core.copy(ordered, False), array.size, False)


def transpose(a: ArrayLike, axes: AxesLike = None) -> Array:
    """A view with the axes in this order; by default, reversed."""
    return _core.transpose(as_array(a), axes)


permute_dims = transpose


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""
    return swapaxes(_with_axes("matrix_transpose", x, 2), -1, -2)


def swapaxes(a: ArrayLike, axis1: SupportsIndex, axis2: SupportsIndex) -> Array:
    """A view with two axes swapped."""
    array = as_array(a)
    return _core.swapaxes(array, axis_of("swapaxes", axis1, array.ndim), axis_of("swapaxes", axis2, array.ndim))


def moveaxis(a: ArrayLike, source: ShapeLike, destination: ShapeLike) -> Array:
    """A view with some axes at new positions. The others keep their order."""
    return _core.moveaxis(as_array(a), as_shape(source), as_shape(destination))


def squeeze(a: ArrayLike, axis: AxesLike = None) -> Array:
    """A view without these axes of extent 1; by default, without any."""
    array = as_array(a)
    return array._derived(_core.squeeze(array, axis))


def expand_dims(a: ArrayLike, axis: ShapeLike) -> Array:
    """A view with axes of extent 1 at these positions of the result."""
    return _core.expand_dims(_base(a), as_shape(axis))


def broadcast_to(array: ArrayLike, shape: ShapeLike) -> Array:
    """A read-only view in which the elements repeat to fill a shape."""
    return _core.broadcast_to(as_array(array), shape)


def broadcast_arrays(*args: ArrayLike) -> tuple[Array, ...]:
    """Views of the arrays in their common shape. Those whose shape changes are read-only."""
    arrays = as_arrays(args)
    common = np.broadcast_shapes(*(array.shape for array in arrays))
    return tuple(array if array.shape == common else _core.broadcast_to(array, common) for array in arrays)


def flip(m: ArrayLike, axis: AxesLike = None) -> Array:
    """A view with these axes reversed; by default, all."""
    return _core.flip(as_array(m), axis)


def flipud(m: ArrayLike) -> Array:
    """A view with the first axis reversed."""
    return _core.flip(_with_axes("flipud", m, 1), 0)


def fliplr(m: ArrayLike) -> Array:
    """A view with the second axis reversed."""
    return _core.flip(_with_axes("fliplr", m, 2), 1)


def rot90(m: ArrayLike, k: int = 1, axes: tuple[int, int] = (0, 1)) -> Array:
    """A view that is turned by `k` right angles, from the first of two axes towards the second."""
    array = as_array(m)
    plane = [axis_of("rot90", axis, array.ndim) for axis in as_shape(axes)]
    if len(plane) != 2 or plane[0] == plane[1]:
        raise ValueError(f"rot90: it needs two different axes, not {axes}")
    flipped = _core.flip(array, [[], plane[1:], plane, plane[:1]][k % 4])
    return swapaxes(flipped, *plane) if k % 2 else flipped


def atleast_1d(*arys: ArrayLike) -> Any:
    """A view of an array with one axis or more; of several arrays, a tuple of those."""
    return _raised(arys, [(None,)])


def atleast_2d(*arys: ArrayLike) -> Any:
    """A view of an array with two axes or more, where new ones come first; of several arrays, a tuple of those."""
    return _raised(arys, [(None, None), (None,)])


def atleast_3d(*arys: ArrayLike) -> Any:
    """A view of an array with three axes or more: (n,) becomes (1, n, 1), and (m, n) becomes (m, n, 1)."""
    return _raised(arys, [(None, None, None), (None, ..., None), (..., None)])


def real(val: ArrayLike) -> Array:
    """A view of the real parts."""
    return as_array(val).real


def imag(val: ArrayLike) -> Array:
    """A view of the imaginary parts. For other numbers, read-only zeros."""
    return as_array(val).imag


def axis_of(operation: str, axis: Any, rank: int) -> int:
    """An axis counted from the front."""
    return normalize_axis_index(axis, rank, operation)


def _base(value: ArrayLike) -> Array:
    """What a view is taken of. A write to the view must not change a scalar."""
    array = as_array(value)
    return _core.copy(array, False) if array._stands_for_scalar() else array


def _with_axes(operation: str, value: ArrayLike, least: int) -> Array:
    array = as_array(value)
    if array.ndim < least:
        raise ValueError(f"{operation}: the array has the shape {array.shape}; it needs {least} axes or more")
    return array


def _raised(values: tuple[ArrayLike, ...], key_for_rank: list[tuple[Any, ...]]) -> Array | tuple[Array, ...]:
    arrays = [_base(a)[key_for_rank[a.ndim]] if a.ndim < len(key_for_rank) else a for a in as_arrays(values)]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)
