"""An array's elements as one axis, whatever its strides."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import treadle

if TYPE_CHECKING:
    from ._array import Array


class Flat:
    """What `Array.flat` gives. Reading copies, and writing repeats values that are too few, as in NumPy."""

    __slots__ = ("_array",)

    def __init__(self, array: Array) -> None:
        self._array = array

    def __len__(self) -> int:
        return self._array.size

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> Array:
        return treadle.take(self._array, self._positions(key))

    def __setitem__(self, key: Any, values: Any) -> None:
        treadle.put(self._array, self._positions(key), values)

    def copy(self) -> Array:
        """The elements as a new array."""
        return self._array.flatten()

    __treadle_array__ = copy

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._array.ravel().__array__(dtype, copy)

    def _positions(self, key: Any) -> int | Array:
        size, device = self._array.size, self._array.device
        if key is ... or isinstance(key, slice):
            return treadle.arange(*(slice(None) if key is ... else key).indices(size), device=device)
        if isinstance(key, tuple):
            raise IndexError(f"flat: it has one axis, but got the subscripts {key}")
        index = treadle._operands.to_index(key, device)
        if isinstance(index, int):
            if not -size <= index < size:
                raise IndexError(f"flat: the index {index} is out of bounds for {size} elements")
            return index
        if index.dtype.kind not in "biu":
            raise IndexError(f"flat: an array that is a subscript must be of integers or booleans, not {index.dtype}")
        if index.dtype.kind != "b":
            return index
        if index.shape != (size,):
            raise IndexError(f"flat: a mask of the shape {index.shape} does not fit {size} elements; use ravel")
        return treadle.flatnonzero(index)


for _compare in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
    setattr(Flat, f"__{_compare.__name__}__", lambda self, other, compare=_compare: compare(self._array.ravel(), other))
