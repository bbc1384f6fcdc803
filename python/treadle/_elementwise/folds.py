"""`reduce`, `accumulate` and `at`, for the functions of two arrays that have an algorithm."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .._array import Array
from .._imported import to_output
from .._manipulation.views import axis_of
from .._operands import ArrayLike, AxesLike, as_array, store

#: The reductions and scans that have names of their own.
_REDUCTIONS = {"add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max"}
_SCANS = {"add": "cumsum", "multiply": "cumprod"}
_OPERATORS: dict[str, Any] = {
    "minimum": min,
    "maximum": max,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "logical_and": operator.and_,
    "logical_or": operator.or_,
    "logical_xor": operator.xor,
}


def reduce(
    name: str,
    values: ArrayLike,
    axis: AxesLike,
    dtype: DTypeLike | None,
    out: Array | None,
    keepdims: bool,
    initial: Any,
    where: ArrayLike,
) -> Array:
    array = _operand(name, values, dtype)
    if array.ndim == 0 and isinstance(axis, int) and axis in (0, -1):
        axis = None
    if name in _REDUCTIONS:
        keywords = {"dtype": dtype} if name in _SCANS else {}
        reduction = getattr(treadle, _REDUCTIONS[name])
        result: Array = reduction(array, axis, out=out, keepdims=keepdims, initial=initial, where=where, **keywords)
        return result
    combine = _operator(name, "reduce", array)
    if where is not True:
        array = treadle.where(where, array, np.array(-1 if combine is operator.and_ else 0).astype(array.dtype)[()])
    result = as_array(treadle.reduce(array, combine, axis=axis, keepdims=keepdims))
    if initial is not None:
        result = combine(result, array.dtype.type(initial))
    return store(f"{name}.reduce", result, out, "unsafe")


def accumulate(name: str, values: ArrayLike, axis: Any, dtype: DTypeLike | None, out: Array | None) -> Array:
    array = _operand(name, values, dtype)
    along = axis_of(f"{name}.accumulate", axis, array.ndim)
    if name in _SCANS:
        result: Array = getattr(treadle, _SCANS[name])(array, along, dtype, out)
        return result
    result = as_array(treadle.scan(array, _operator(name, "accumulate", array), axis=along))
    return store(f"{name}.accumulate", result, out, "unsafe")


def at(name: str, array: Array, key: Any, values: ArrayLike) -> None:
    if name not in ("add", "subtract"):
        raise TypeError(f"{name}.at: only add and subtract have `at`; if no index repeats, assign to a[indices]")
    array = to_output(array, f"{name}.at")
    if name == "subtract" and type(values) in (float, complex):
        values = -values
    elif name == "subtract":
        terms = values if isinstance(values, Array) else treadle.asarray(values, device=array.device)
        # An unsigned integer must be widened before it wraps.
        values = -terms.astype(np.result_type(array.dtype, terms.dtype) if terms.dtype.kind in "bu" else terms.dtype)
    array._add_at(key, values)


def _operand(name: str, values: ArrayLike, dtype: DTypeLike | None) -> Array:
    array = as_array(values)
    if name.startswith("logical_"):
        if dtype is not None and treadle.dtype(dtype).kind != "b":
            raise TypeError(f"{name}: it gives bool, not {treadle.dtype(dtype)}; convert the result with astype")
        dtype = bool
    return array if dtype is None else array.astype(dtype, copy=False)


def _operator(name: str, method: str, array: Array) -> Any:
    if name not in _OPERATORS:
        way_out = "reduce" if method == "reduce" else "scan"
        raise TypeError(f"{name}.{method}: it is not built in; give an associative function to treadle.{way_out}")
    if name.startswith("bitwise_") and array.dtype.kind not in "biu":
        raise TypeError(f"{name}: it is not defined for {array.dtype}")
    return _OPERATORS[name]
