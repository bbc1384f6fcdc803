"""Several arrays as one, and one as several."""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._array import Array
from .._operands import ArrayLike, Casting, as_array, as_arrays, require_casting, store
from .views import atleast_1d, atleast_2d, atleast_3d, axis_of

__all__ = [
    "append",
    "array_split",
    "column_stack",
    "concat",
    "concatenate",
    "diff",
    "dsplit",
    "dstack",
    "hsplit",
    "hstack",
    "split",
    "stack",
    "unstack",
    "vsplit",
    "vstack",
]

Parts = Sequence[ArrayLike] | Array


def concatenate(
    arrays: Parts,
    /,
    axis: SupportsIndex | None = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """Joins arrays whose shapes differ only along `axis`; with None, flattened arrays."""
    parts = _parts("concatenate", arrays)
    if axis is None:
        parts, axis = [part.reshape(-1) for part in parts], 0
    if parts[0].ndim == 0:
        raise ValueError("concatenate: the arrays have no axes; use stack")
    return _join(
        "concatenate", _core.concatenate, parts, axis_of("concatenate", axis, parts[0].ndim), out, dtype, casting
    )


concat = concatenate


def stack(
    arrays: Parts,
    axis: SupportsIndex = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """Joins arrays of one shape along a new axis."""
    parts = _parts("stack", arrays)
    return _join("stack", _core.stack, parts, axis_of("stack", axis, parts[0].ndim + 1), out, dtype, casting)


def vstack(tup: Parts, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind") -> Array:
    """Joins along the first axis. An array of one axis counts as a row."""
    return concatenate([atleast_2d(part) for part in _parts("vstack", tup)], 0, dtype=dtype, casting=casting)


def hstack(tup: Parts, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind") -> Array:
    """Joins along the second axis, or the only one."""
    parts = [atleast_1d(part) for part in _parts("hstack", tup)]
    return concatenate(parts, min(1, parts[0].ndim - 1), dtype=dtype, casting=casting)


def dstack(tup: Parts) -> Array:
    """Joins along the third axis, after `atleast_3d`."""
    return concatenate([atleast_3d(part) for part in _parts("dstack", tup)], 2)


def column_stack(tup: Parts) -> Array:
    """Joins along the second axis. An array of one axis counts as a column."""
    return concatenate(
        [part.reshape(part.size, 1) if part.ndim < 2 else part for part in _parts("column_stack", tup)], 1
    )


def append(arr: ArrayLike, values: ArrayLike, axis: SupportsIndex | None = None) -> Array:
    """Joins two arrays along an axis; by default, flattened."""
    return concatenate((arr, values), axis)


def diff(
    a: ArrayLike, n: SupportsIndex = 1, axis: SupportsIndex = -1, prepend: ArrayLike = None, append: ArrayLike = None
) -> Array:
    """The differences of neighbours along an axis, taken `n` times, after values are added at its ends."""
    ends = (end for end in (prepend, append) if isinstance(end, Array))
    array, times = as_arrays((a, *ends))[0], operator.index(n)
    if times < 0:
        raise ValueError(f"diff: the order is {times}; it must not be negative")
    if times == 0:
        return array
    along = axis_of("diff", axis, array.ndim)
    if prepend is not None or append is not None:
        face = (*array.shape[:along], 1, *array.shape[along + 1 :])
        parts = as_arrays([part for part in (prepend, array, append) if part is not None])
        array = concatenate([_core.broadcast_to(part, face) if part.ndim == 0 else part for part in parts], along)
    difference = operator.ne if array.dtype.kind == "b" else operator.sub
    if times >= array.shape[along]:
        return _stretch(array, along, 0, 0).copy()
    for _ in range(times):
        array = difference(_stretch(array, along, 1, None), _stretch(array, along, None, -1))
    return array


def array_split(ary: ArrayLike, indices_or_sections: ArrayLike, axis: SupportsIndex = 0) -> list[Array]:
    """Views of the stretches of an axis between some positions, or of a number of nearly equal ones."""
    array = as_array(ary)
    along = axis_of("array_split", axis, array.ndim)
    if treadle.ndim(indices_or_sections) > 0:
        cuts = indices_or_sections.tolist() if isinstance(indices_or_sections, Array) else indices_or_sections
        bounds = [None, *cuts, None]
    else:
        sections = operator.index(indices_or_sections)
        if not 0 < sections < 2**31:
            raise ValueError(f"array_split: there must be 1 to 2^31 - 1 sections, not {sections}")
        each, longer = divmod(array.shape[along], sections)
        bounds = [k * each + min(k, longer) for k in range(sections + 1)]
    return [_stretch(array, along, start, stop) for start, stop in itertools.pairwise(bounds)]


def split(ary: ArrayLike, indices_or_sections: ArrayLike, axis: SupportsIndex = 0) -> list[Array]:
    """Views of the stretches of an axis between some positions, or of a number of equal ones."""
    views = array_split(ary, indices_or_sections, axis)
    if treadle.ndim(indices_or_sections) == 0 and views[0].shape != views[-1].shape:
        raise ValueError(f"split: axis {axis} does not divide into {len(views)} equal sections; use array_split")
    return views


def vsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[Array]:
    """`split` along the first of two or more axes."""
    return split(ary, indices_or_sections, axis_of("vsplit", 1, treadle.ndim(ary)) - 1)


def hsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[Array]:
    """`split` along the second axis, or the only one."""
    return split(ary, indices_or_sections, 1 if treadle.ndim(ary) > 1 else 0)


def dsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[Array]:
    """`split` along the third axis."""
    return split(ary, indices_or_sections, 2)


def unstack(x: ArrayLike, /, *, axis: SupportsIndex = 0) -> tuple[Array, ...]:
    """The positions along an axis, each without that axis."""
    return tuple(treadle.moveaxis(x, axis, 0))


def _stretch(array: Array, axis: int, start: Any, stop: Any) -> Array:
    return array[(slice(None),) * axis + (slice(start, stop),)]


def _parts(operation: str, arrays: Any) -> list[Array]:
    if not hasattr(arrays, "__getitem__") or not hasattr(arrays, "__len__"):
        raise TypeError(f"{operation}: it takes a list or tuple of arrays, not {type(arrays).__name__}")
    if len(arrays) == 0:
        raise ValueError(f"{operation}: it needs one array at least")
    return as_arrays(list(arrays))


def _join(
    operation: str,
    join: Callable[[list[Array], int], Array],
    parts: list[Array],
    axis: int,
    out: Array | None,
    dtype: DTypeLike | None,
    casting: Casting,
) -> Array:
    if out is not None and dtype is not None:
        raise TypeError(f"{operation}: give out or dtype, not both")
    if out is not None or dtype is not None or casting != "same_kind":
        wanted = (
            treadle.result_type(*parts)
            if out is None and dtype is None
            else treadle.result_type(dtype if out is None else out)
        )
        for part in parts:
            require_casting(operation, part.dtype, wanted, casting)
        parts = [part.astype(wanted, copy=False) for part in parts]
    joined = join(parts, axis)
    if out is not None and treadle.shape(out) != joined.shape:
        raise ValueError(f"{operation}: the output has the shape {treadle.shape(out)}, not {joined.shape}")
    return joined if out is None else store(operation, joined, out)
