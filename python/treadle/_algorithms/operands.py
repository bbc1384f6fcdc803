"""What may be passed for an algorithm's input, output or argument."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._array import Array
from .._core import Device
from .._imported import share_gpu
from .._operands import ConnectedBase, ShapeLike, SourceBase, is_array_like, to_array
from .._stand_ins import NUMBERS
from .snippets import is_bare

#: An array, a Source, a function of the index, or a tuple of those.
Input: TypeAlias = Any
#: An Array, a Sink, a function of the index and the values, or a tuple of those.
Output: TypeAlias = Any
#: An Array; a tuple of them where the values are tuples; or the output that was given.
Result: TypeAlias = Any


class SinkBase(ABC):
    """Code that stores values, which is put together anew at each use so that it is never stale."""

    @abstractmethod
    def _resolve(self) -> _core.Sink: ...


def to_input(value: Input, *like: object, beside: object = None) -> Array | _core.Source:
    """A function takes the shape of the operands that it is `like`. A host array joins those, or those `beside` it."""
    if isinstance(value, Array | _core.Source):
        return value
    if isinstance(value, SourceBase):
        return value._resolve()
    if is_zipped(value):
        return _core.zip_sources([to_input(part, value, *like, beside=beside) for part in value])
    if isinstance(value, NUMBERS):
        return _core.Source.of(value)
    if isinstance(value, _core.Snippet):
        raise TypeError("a Snippet is no input by itself; give it its arguments with Source(snippet, arguments)")
    if callable(value):
        return _core.function_source(_shape_among(like), value)
    if not is_array_like(value):
        raise TypeError(f"an input is an array, a Source, a function or a tuple of those, not {type(value).__name__}")
    return to_array(value, device_among(like, beside))


def to_integers(value: Input, *like: object, beside: object = None) -> Array | _core.Source:
    """The same, but an empty list is one of integers."""
    is_empty = isinstance(value, list | tuple | range) and not value
    return to_input(np.empty(0, np.int64) if is_empty else value, *like, beside=beside)


def to_sink(output: Output) -> _core.Sink:
    if isinstance(output, SinkBase):
        return output._resolve()
    if isinstance(output, tuple) and output:
        return _core.unzip_sinks(output)
    if is_bare(output):
        return _core.snippet_sink(output, ())
    if callable(output):
        return _core.function_sink(output)
    if (shared := share_gpu(output)) is not None:
        return _core.Sink.of(shared)
    advice = "; writes to a copy would be lost, so convert it with asarray" if is_array_like(output) else ""
    raise TypeError(
        f"an output is a treadle.Array, a Sink, a function or a tuple of those, not {type(output).__name__}{advice}"
    )


def to_argument(value: object, device: Device | None) -> object:
    if isinstance(value, ConnectedBase):
        return value._connection
    if isinstance(value, SourceBase | SinkBase):
        return value._resolve()
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return value[()]
    if not is_array_like(value):
        raise TypeError(f"an argument is an array, a number, a Source or a Sink, not {type(value).__name__}")
    shared = share_gpu(value)
    return _core.Source.of(to_array(value, device)) if shared is None else shared


def is_zipped(value: object) -> bool:
    """Whether this is a tuple of inputs. One of numbers alone is an array, as in NumPy."""
    return isinstance(value, tuple) and not all(isinstance(leaf, NUMBERS) for leaf in leaves(value))


def is_tuple(dtype: np.dtype[Any]) -> bool:
    return dtype.names is not None and all(name == f"f{k}" for k, name in enumerate(dtype.names))


def leaves(values: Iterable[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, tuple):
            yield from leaves(value)
        else:
            yield value


def shape_of(operand: object) -> tuple[int, ...]:
    """Empty for all but arrays, lists and Sources."""
    return np.shape(operand) if isinstance(operand, list | range) else tuple(getattr(operand, "shape", ()))


def device_among(*operands: object) -> Device | None:
    """That of the first Array, or else of what Sources read. None stands for the current one."""
    for operand in leaves(operands):
        if isinstance(operand, Array):
            return operand.device
    for operand in leaves(operands):
        # A Source that reads no array is on the current device too, and must not speak for the others.
        if (
            isinstance(operand, SourceBase | _core.Source)
            and (device := _core.source_device(operand)) != Device.current()
        ):
            return device
    return None


def new_output(values: Array | _core.Source, shape: ShapeLike, *beside: object) -> Result:
    """Room for values of this type, with an array for each part of a Source's tuples."""
    if isinstance(values, Array):
        return _core.empty(shape, values.dtype, values.device)
    return _empty_parts(shape, values.dtype, device_among(values, beside))


def split_parts(result: Array, values: Array | _core.Source) -> Result:
    """An array that was made from `values`, as views of the parts if those are a Source's tuples."""
    if isinstance(values, Array) or not is_tuple(result.dtype):
        return result._as_result()
    return tuple(split_parts(result[name], values) for name in result.dtype.names or ())


def trim(output: Result, count: int) -> Result:
    """Views of the first elements of an output's arrays."""
    if isinstance(output, tuple):
        return tuple(trim(part, count) for part in output)
    if not isinstance(output, Array):
        raise TypeError(f"trimmed: the values went to a {type(output).__name__}, so there is no array to trim")
    return (output if output.ndim == 1 else output.reshape(-1))[:count]


def pair_of(output: Output, label: str, parts: str) -> tuple[Output, Output]:
    if not isinstance(output, tuple) or len(output) != 2:
        raise TypeError(f"{label}: out must be a pair of outputs, for the {parts}")
    return output


def _empty_parts(shape: ShapeLike, dtype: np.dtype[Any], device: Device | None) -> Result:
    if is_tuple(dtype):
        return tuple(_empty_parts(shape, dtype[name], device) for name in dtype.names or ())
    return _core.empty(shape, dtype, device)


def _shape_among(operands: Iterable[object]) -> tuple[int, ...]:
    for operand in leaves(operands):
        if shape := shape_of(operand):
            return shape
    raise TypeError("a function as an input needs a shape, which no other operand gives; pass Source(shape, function)")
