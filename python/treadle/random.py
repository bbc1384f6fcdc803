"""Random numbers that are the same on every device, as arrays or as streams that take no memory."""

import operator
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._algorithms import Source
from ._array import Array
from ._core import Device, Distribution
from ._devices import DeviceLike
from ._imported import to_output
from ._numerics import take
from ._numerics._arguments import checked_axis, checked_integer
from ._operands import (
    ArrayLike,
    ShapeLike,
    SourceBase,
    SourceLike,
    as_number,
    as_shape,
    is_array_like,
    to_array,
    to_source,
)
from ._stand_ins import StandIn, derive

__all__ = ["Generator", "Stream", "Streams", "default_rng"]

_Result = TypeVar("_Result", Array, "Stream")


class Stream(Source):
    """A Source of random values, each computed where it is read. `Generator.streams` makes them.

    A kernel indexes it like an array, and `stream(i)` is the element at a position in row-major order. Neither is
    checked. If a parameter of the distribution is an array, the stream cannot be called, and indexing stores it.
    """

    _engine: str
    _family: int
    _dtype: np.dtype[Any]
    _shape: tuple[int, ...]
    #: What traced code needs to compute an element. It is empty if the parameters vary.
    _arguments: tuple[np.generic, ...]

    def __init__(self) -> None:
        raise TypeError("a Stream comes from a Generator, as by generator.streams.normal(size=n)")

    def __call__(self, position: Any, /) -> Any:
        """One element, in a kernel."""
        return _element(self, position)


def _element(*arguments: object) -> Any:
    raise TypeError("a Stream can be called only in a kernel; store its values with evaluate()")


def _emit_element(*given: Any) -> Any:
    from ._lang import conversion, memory, running, values

    stream, position = running.unwrap(given)
    return values.typed_value(memory.Drawn(stream).element(conversion.on_device(position).raw))


vars(_element)["_treadle_emit"] = _emit_element


def _parameter(operation: str, name: str, value: Any) -> Any:
    """A Python number, a NumPy array, an Array or a Source. The compiled module judges their types."""
    if isinstance(value, Array | SourceBase):
        return value
    if isinstance(value, StandIn):
        return derive(lambda number: _parameter(operation, name, number), value)
    number = as_number(value)
    if isinstance(number, int | np.integer | np.bool_):
        return int(number) if operation == "integers" else float(number)
    if isinstance(number, float | np.floating):
        return int(number) if operation == "integers" and float(number).is_integer() else float(number)
    if isinstance(number, complex | np.complexfloating):
        return complex(number)
    if isinstance(value, np.generic) or not is_array_like(value):
        raise TypeError(f"{operation}: {name} must be a number, an array or a Source, not {type(value).__name__}")
    return np.asarray(value) if isinstance(value, list | tuple | range) else value


class _Request(NamedTuple):
    """A distribution whose host arrays are on no device yet."""

    operation: str
    make: Callable[[Any, Any], Distribution]
    parameters: dict[str, Any]

    @classmethod
    def of(cls, operation: str, **given: Any) -> "_Request":
        parameters = {name: _parameter(operation, name, value) for name, value in given.items()}
        return cls(operation, getattr(Distribution, operation), parameters)

    def device(self) -> Device | None:
        """That of the first Array among the parameters."""
        return next((value.device for value in self.parameters.values() if isinstance(value, Array)), None)

    def settle(
        self, size: ShapeLike | None, dtype: np.dtype[Any], device: Device | None
    ) -> tuple[Distribution, tuple[int, ...]]:
        """The distribution, and the shape to draw."""
        sources, shapes = [], {}
        device = device or self.device()
        for name, value in self.parameters.items():
            if isinstance(value, np.ndarray) and value.dtype.char in "dD" and dtype.char in "fF":
                # The device may lack float64.
                value = value.astype(np.float32 if value.dtype.kind == "f" else np.complex64)
            if not isinstance(value, int | float | complex | StandIn):
                value = value if isinstance(value, Array) else to_source(value, device)
                shapes[name] = value.shape
            sources.append(value)
        if size is not None or not shapes:
            return self.make(*sources), () if size is None else as_shape(size)
        try:
            return self.make(*sources), np.broadcast_shapes(*shapes.values())
        except ValueError:
            raise ValueError(f"{self.operation}: the shapes {shapes} do not broadcast together") from None

    def settle_into(self, out: Array, size: ShapeLike | None, dtype: Any) -> tuple[Distribution, Array]:
        """The distribution, and the array to fill."""
        array = to_output(out, self.operation)
        if size is not None and as_shape(size) != array.shape:
            raise ValueError(f"{self.operation}: size is {size}, but out has the shape {array.shape}")
        if dtype is not None and np.dtype(dtype) != array.dtype:
            raise TypeError(f"{self.operation}: dtype is {np.dtype(dtype)}, but out is of {array.dtype}")
        return self.settle(array.shape, array.dtype, array.device)[0], array


def _unsigned(name: str, value: SupportsIndex, bits: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"Generator: {name} must be one integer, not {value!r}") from None
    if not 0 <= number < 1 << bits:
        raise ValueError(f"Generator: {name} is {number}, but must be from 0 to 2**{bits} - 1")
    return number


class _Distributions(ABC, Generic[_Result]):
    """NumPy's methods. Parameters are numbers, arrays or Sources. Without a `size`, their broadcast shape is drawn."""

    @abstractmethod
    def _draw(self, request: _Request, size: ShapeLike | None, dtype: Any, out: Array | None) -> _Result: ...

    def random(
        self, size: ShapeLike | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> _Result:
        """Reals strictly between 0 and 1."""
        return self.uniform(0, 1, size, dtype=dtype, out=out)

    def uniform(
        self,
        low: SourceLike = 0.0,
        high: SourceLike = 1.0,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Reals strictly between `low` and `high`."""
        return self._draw(_Request.of("uniform", low=low, high=high), size, dtype, out)

    def integers(
        self,
        low: SourceLike,
        high: SourceLike = None,
        size: ShapeLike | None = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
        *,
        out: Array | None = None,
    ) -> _Result:
        """Integers from `low` up to `high`, or from 0 up to `low`. With `endpoint`, the upper bound is among them."""
        low, high = (0, low) if high is None else (low, high)
        low, high = _parameter("integers", "low", low), _parameter("integers", "high", high)
        if isinstance(high, int) and high == 1 << 64 and not endpoint:
            high, endpoint = high - 1, True
        bounds = {"low": low, "high": high}
        for name, bound in bounds.items():
            if isinstance(bound, int) and not -(1 << 63) <= bound < 1 << 64:
                raise ValueError(f"integers: {name} is {bound}, which no dtype holds")
        if dtype is None and out is None:
            dtype = np.int64
        request = _Request("integers", lambda first, end: Distribution.integers(first, end, bool(endpoint)), bounds)
        return self._draw(request, size, dtype, out)

    def standard_normal(
        self, size: ShapeLike | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> _Result:
        """`normal` with a mean of 0 and a deviation of 1."""
        return self.normal(0, 1, size, dtype=dtype, out=out)

    def normal(
        self,
        loc: SourceLike = 0.0,
        scale: SourceLike = 1.0,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Normal values. With a complex `dtype`, each part has the deviation `scale` / sqrt(2)."""
        return self._draw(_Request.of("normal", loc=loc, scale=scale), size, dtype, out)

    def standard_gamma(
        self, shape: SourceLike, size: ShapeLike | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> _Result:
        """`gamma` with a scale of 1."""
        return self.gamma(shape, 1, size, dtype=dtype, out=out)

    def gamma(
        self,
        shape: SourceLike,
        scale: SourceLike = 1.0,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Values with a density proportional to `x**(shape - 1) * exp(-x / scale)`."""
        return self._draw(_Request.of("gamma", shape=shape, scale=scale), size, dtype, out)

    def vonmises(
        self,
        mu: SourceLike,
        kappa: SourceLike,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Angles from -pi to pi, with a density proportional to `exp(kappa * cos(x - mu))`."""
        return self._draw(_Request.of("vonmises", mu=mu, kappa=kappa), size, dtype, out)


class Generator(_Distributions[Array]):
    """A place in a sequence of random bits, of which each call takes the next stretch. Threads may share one.

    Without a `seed`, the system gives one. Each seed has 2**32 independent `subsequence`s, and `position` counts the
    blocks that are already used. The `engine` is "philox4x32", "philox4x64", "threefry4x32", "threefry4x64", or one of
    "ranlux0" to "ranlux4". New arrays are on `device`, or else on that of the parameters, or else on the current one.
    """

    def __init__(
        self,
        seed: SupportsIndex | None = None,
        *,
        engine: str = "philox4x32",
        subsequence: SupportsIndex = 0,
        position: SupportsIndex = 0,
        device: DeviceLike = None,
    ) -> None:
        if not isinstance(device, Device | str | None):
            raise TypeError(f"Generator: device must be a Device or the name of one, not {device!r}")
        self._place = _core.Generator.of(
            str(engine),
            None if seed is None else _unsigned("seed", seed, 64),
            _unsigned("subsequence", subsequence, 32),
            _unsigned("position", position, 64),
        )
        self._device = device
        self._lock = threading.Lock()

    @property
    def engine(self) -> str:
        """What makes the random bits."""
        return self._place.engine

    @property
    def seed(self) -> int:
        """The seed, also if the system gave it."""
        return self._place.seed

    @property
    def subsequence(self) -> int:
        """Which of the seed's sequences this follows."""
        return self._place.subsequence

    @property
    def position(self) -> int:
        """How many of the engine's blocks have been used."""
        with self._lock:
            return self._place.position

    @property
    def streams(self) -> "Streams":
        """The same distributions as Streams: `tr.sum(generator.streams.normal(size=n))` stores no values."""
        return Streams(self)

    def permutation(self, x: SupportsIndex | ArrayLike, axis: int = 0) -> Array:
        """A shuffled copy of an array, or the integers below a count in a random order."""
        if np.isscalar(x):
            with self._lock:
                return self._place.permutation(checked_integer("permutation", "x", x), self._device)
        array = x if isinstance(x, Array) else to_array(x, self._own_device())
        count = array.shape[checked_axis("permutation", axis, array.ndim)]
        with self._lock:
            order = self._place.permutation(count, array.device)
        return take(array, order, axis)

    def shuffle(self, x: Array, axis: int = 0) -> None:
        """Puts the slices along an axis in a random order, in place."""
        array = to_output(x, "shuffle")
        with self._lock:
            self._place.shuffle(array, checked_axis("shuffle", axis, array.ndim))

    def save(self) -> str:
        """The state as one line of text, in the versioned format that C++ uses too."""
        with self._lock:
            return self._place.save()

    @classmethod
    def restore(cls, text: str, *, device: DeviceLike = None) -> "Generator":
        """A generator that goes on from a saved state. A damaged one is a ValueError."""
        if not isinstance(text, str):
            raise TypeError(f"restore: text must be the str that save() gave, not {type(text).__name__}")
        generator = cls(0, device=device)
        generator._place = _core.Generator.restore(text.encode("ascii", "replace").decode())
        return generator

    def __getstate__(self) -> tuple[str, str | None]:
        return self.save(), self._device.id if isinstance(self._device, Device) else self._device

    def __setstate__(self, state: tuple[str, str | None]) -> None:
        vars(self).update(vars(Generator.restore(state[0], device=state[1])))

    def __repr__(self) -> str:
        place = f"subsequence={self.subsequence}, position={self.position}"
        return f"Generator({self.seed}, engine={self.engine!r}, {place})"

    def _own_device(self) -> Device | None:
        return Device(self._device) if isinstance(self._device, str) else self._device

    def _draw(self, request: _Request, size: ShapeLike | None, dtype: Any, out: Array | None) -> Array:
        if out is None:
            device = self._own_device()
            distribution, shape = request.settle(size, np.dtype(dtype), device)
            with self._lock:
                return self._place.draw(distribution, shape, np.dtype(dtype), device)
        distribution, array = request.settle_into(out, size, dtype)
        with self._lock:
            self._place.fill(distribution, array)
        return out


class Streams(_Distributions[Stream]):
    """Takes from a generator what its own methods would, but as Streams."""

    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    def _draw(self, request: _Request, size: ShapeLike | None, dtype: Any, out: Array | None) -> Stream:
        if out is not None:
            raise TypeError("a Stream is stored nowhere, so it takes no out; use the Generator's own method")
        stream = Stream.__new__(Stream)
        stream._engine, stream._dtype = self._generator.engine, np.dtype(dtype)
        distribution, shape = request.settle(size, stream._dtype, self._generator._own_device())
        stream._shape = shape
        with self._generator._lock:
            source, stream._family, arguments = self._generator._place.stream(distribution, shape, stream._dtype)
        stream._make, stream._arguments = lambda: source, tuple(arguments)
        return stream


def default_rng(seed: SupportsIndex | Generator | None = None) -> Generator:
    """A Generator with this seed. As in NumPy, a Generator is returned as it is."""
    return seed if isinstance(seed, Generator) else Generator(seed)
