"""Sources and Sinks, through which every algorithm reads and writes."""

from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._array import Array
from .._operands import ArrayLike, ShapeLike, SourceBase, to_array
from .operands import Input, Output, Result, SinkBase, device_among, new_output, to_input, to_integers
from .snippets import Snippet, arguments_for

__all__ = [
    "Sink",
    "Source",
    "evaluate",
    "for_each",
    "gather",
    "map",
    "multi_take_put",
    "positions",
    "scatter",
    "unzip",
    "zip",
]


class Source(SourceBase):
    """Pure code from an index to a value, which is compiled into whatever reads it.

    `Source(shape, function)` calls the function with the flat index, or with one index for each axis.
    `Source(snippet, arguments)` runs a Snippet with a value, which sees `i` and `n`, over the shape of its first array,
    and `Source(shape, snippet, arguments)` over another. Arrays and captured values are read at each use.
    """

    _make: Callable[[], object]

    @overload
    def __init__(self, shape: ShapeLike, function: Callable[..., Any], /) -> None: ...
    @overload
    def __init__(self, snippet: Snippet, arguments: Sequence[object], /) -> None: ...
    @overload
    def __init__(self, shape: ShapeLike, snippet: Snippet, arguments: Sequence[object], /) -> None: ...
    def __init__(self, shape: Any, code: Any, arguments: Any = (), /) -> None:
        if isinstance(shape, Snippet):
            if arguments != ():
                raise TypeError("Source: the arguments of a Snippet go in one list")
            shape, code, arguments = None, shape, code
        arguments = arguments_for(code, arguments, "Source")
        if isinstance(code, Snippet):
            self._make = lambda: _core.snippet_source(shape, code, arguments)
        else:
            self._make = lambda: _core.function_source(shape, code)

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each axis."""
        return self._resolve().shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values."""
        return self._resolve().size

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values. That of a tuple has the fields `f0`, `f1` and so on."""
        return self._resolve().dtype

    def astype(self, dtype: DTypeLike) -> "Source":
        """The same values as another type. Tuples convert to structs, part by part."""
        return _source(lambda: self._resolve().astype(dtype))

    def _resolve(self) -> _core.Source:
        return _core.Source.of(self._make())


class Sink(SinkBase):
    """Code that takes an index and an algorithm's values, and stores what it likes. Indices come in any order.

    `Sink(function)` calls `function(i, values...)`, which may leave out trailing values. `Sink(snippet, arguments)`
    runs statements that see `i`, `n`, `item`, `prev_item` and `last_item`.
    """

    _make: Callable[[], object]

    def __init__(self, code: Callable[..., Any] | Snippet, arguments: Sequence[object] = (), /) -> None:
        given = arguments_for(code, arguments, "Sink")
        self._make = (lambda: _core.snippet_sink(code, given)) if isinstance(code, Snippet) else (lambda: code)

    def _resolve(self) -> _core.Sink:
        return _core.Sink.of(self._make())


def map(function: Callable[..., Any], /, *sources: Input) -> Source:
    """`function(values...)` of the elements of inputs that broadcast together, and of Python's numbers."""
    arguments_for(function, (), "map")
    # As in NumPy, 0.5 must not widen float32.
    marked = tuple(source if type(source) in (int, float, complex) else ... for source in sources)
    inputs = [source for source in sources if type(source) not in (int, float, complex)]
    return _source(lambda: _core.map_sources(function, marked, [to_input(source, sources) for source in inputs]))


def zip(*sources: Input) -> Source:
    """A Source of tuples, from inputs that broadcast together."""
    if not sources:
        raise TypeError("zip: it needs at least one input")
    return _source(lambda: _core.zip_sources([to_input(source, sources) for source in sources]))


def unzip(*sinks: Output) -> Sink:
    """A Sink that gives each part of a tuple, or each field of a struct, to an output of its own."""
    if not sinks:
        raise TypeError("unzip: it needs at least one output")
    return _sink(lambda: sinks)


def gather(values: Input, indices: Input, axis: int | None = None) -> Source:
    """`take` as a Source, which fuses into what reads it: `min(gather(x, subset))`."""
    return _source(lambda: _core.gather(to_input(values, beside=indices), to_integers(indices, beside=values), axis))


def scatter(array: Array | tuple[Array, ...], indices: Input, axis: int | None = None) -> Sink:
    """`put` as a Sink, in the shape that `take` would give. A tuple of arrays takes tuples."""
    if isinstance(array, tuple):
        return unzip(*(scatter(part, indices, axis) for part in array))
    return _sink(lambda: _core.scatter(array, to_integers(indices, beside=array), axis))


def positions(shape: ShapeLike, axis: int = -1) -> Source:
    """Each element's position along an axis, as int64."""
    source = _core.positions(shape, axis)
    return _source(lambda: source)


def evaluate(values: Input, *, out: Output = None) -> Result:
    """Stores the values in a new array, or gives them to `out`, to whose shape they broadcast.

    Where `out` overwrites what the values read, they see the old elements.
    """
    source = to_input(values, out)
    if out is None:
        out = new_output(source, source.shape)
    _core.evaluate_into(source, out)
    return out


def for_each(indices: range | SupportsIndex, function: Callable[[Any], object]) -> None:
    """Runs `function(i)` for each integer of a range, or below a count, in any order."""
    _core.for_each(indices, function)


def multi_take_put(
    to: Sequence[Array],
    to_indices: Input,
    from_: Sequence[ArrayLike],
    from_indices: Input,
    from_offsets: Sequence[int] | None = None,
) -> None:
    """`to[k][to_indices[i]] = from_[k][from_indices[i] + from_offsets[k]]`, with several arrays in each kernel."""
    if not isinstance(to, list | tuple) or not isinstance(from_, list | tuple):
        raise TypeError("multi_take_put: the arrays on each side go in a list, even if there is only one")
    to = tuple(to)
    device = device_among(to)
    _core.multi_take_put(
        to,
        to_integers(to_indices, from_indices, beside=to),
        [array if isinstance(array, Array) else to_array(array, device) for array in from_],
        to_integers(from_indices, to_indices, beside=to),
        () if from_offsets is None else from_offsets,
    )


def _source(make: Callable[[], object]) -> Source:
    source = Source.__new__(Source)
    source._make = make
    return source


def _sink(make: Callable[[], object]) -> Sink:
    sink = Sink.__new__(Sink)
    sink._make = make
    return sink
