"""Shapes, strides and the types of elements."""

import functools
import itertools
import operator
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

import treadle as tr
from treadle import _core

_opaque_numbers = itertools.count()


class Flags(NamedTuple):
    """In which orders an array's elements are dense."""

    c_contiguous: bool
    f_contiguous: bool

    @property
    def forc(self) -> bool:
        """Whether they are dense in either."""
        return self.c_contiguous or self.f_contiguous

    @classmethod
    def of(cls, array: Any) -> "Flags":
        """Those of anything with a shape, a dtype and strides."""
        shape, strides = array.shape, array.strides

        def is_dense(order: str) -> bool:
            dense = dense_strides(shape, array.dtype.itemsize, order)
            return 0 in shape or all(n == 1 or a == b for n, a, b in zip(shape, strides, dense, strict=True))

        return cls(is_dense("C"), is_dense("F"))


def extents(shape: Any) -> tuple[int, ...]:
    try:
        found = tuple(map(operator.index, shape if isinstance(shape, Iterable) else (shape,)))
    except TypeError:
        raise ValueError(f"a shape is an integer or a sequence of integers, not {shape!r}") from None
    if min(found, default=0) < 0:
        raise ValueError(f"the shape {found} has a negative extent")
    return found


def dense_strides(shape: tuple[int, ...], itemsize: int, order: str) -> tuple[int, ...]:
    if order not in ("C", "c", "F", "f"):
        raise ValueError(f"an order is 'C' or 'F', not {order!r}")
    direction = -1 if order in "Cc" else 1
    strides = []
    for extent in shape[::direction]:
        strides.append(itemsize)
        itemsize *= max(extent, 1)
    return tuple(strides[::direction])


def element_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type of Treadle's array. One that devices lack or lay out otherwise is kept as bytes that nothing reads."""
    if dtype.hasobject or dtype.itemsize == 0:
        raise TypeError(f"a device cannot hold an array of {dtype}; convert it to numbers or structs of numbers")
    return dtype if _is_native(dtype) else _opaque(dtype)


@functools.cache
def _opaque(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Errors name this struct, and no two dtypes share one."""
    name = "unsupported_" + "_".join(re.findall(r"[A-Za-z0-9]+", f"{dtype} {next(_opaque_numbers)}"))
    return tr.register_struct(name, [(name, np.uint8, (dtype.itemsize,))])


@functools.cache
def _is_native(dtype: np.dtype[Any]) -> bool:
    try:
        return bool(tr.dtype(dtype) == dtype)
    except (TypeError, ValueError):
        return False


def bytes_of(dense: tr.Array) -> tr.Array:
    return dense.reshape(-1).view(np.uint8)


def is_basic(key: tuple[Any, ...]) -> bool:
    """Whether a subscript gives a view."""
    return all(
        part is None or part is Ellipsis or (isinstance(part, slice | int | np.integer) and not isinstance(part, bool))
        for part in key
    )


def reshaped(array: tr.Array, shape: Any, order: Any) -> tr.Array:
    view = array.reshape(shape, order=order)
    if array.size and not _core.share_storage(view, array):
        raise ValueError(
            f"reshape: no view of shape {view.shape} in order {order} exists of an array with the shape {array.shape} "
            f"and strides {array.strides}; reshape a copy()"
        )
    return view
