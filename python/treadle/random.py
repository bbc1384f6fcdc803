"""Random numbers that are the same on every device, as arrays or as streams that take no memory."""

import math
import operator
import threading
from abc import ABC, abstractmethod
from typing import Any, Generic, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._algorithms import Source
from ._array import Array
from ._core import Distribution
from ._devices import DeviceLike
from ._imported import to_output
from ._numerics import take
from ._operands import ArrayLike, ShapeLike, as_array, as_number, as_shape

__all__ = ["Generator", "Stream", "Streams", "default_rng"]

_Result = TypeVar("_Result", Array, "Stream")


class Stream(Source):
    """A Source of random values, each computed where it is read. `Generator.streams` makes them.

    In a kernel, `stream(i)` is the element at a position in row-major order, which is not checked.
    """

    _engine: str
    _family: int
    _dtype: np.dtype[Any]
    _arguments: tuple[np.generic, ...]

    def __init__(self) -> None:
        raise TypeError("a Stream comes from a Generator, as by generator.streams.normal(size=n)")

    def __call__(self, position: Any, /) -> Any:
        """One element, in a kernel."""
        return _element(self, position)


def _element(*arguments: object) -> Any:
    raise TypeError("a Stream can be called only in a kernel; store its values with evaluate()")


def _emit_element(*given: Any) -> Any:
    from ._lang import conversion, hosts, iteration, running, state, values

    stream, position = running.unwrap(given)
    engine, family, dtype = (hosts.fix(hosts.attribute(stream, name)) for name in ("_engine", "_family", "_dtype"))
    raws = [conversion.on_device(number).raw for number in iteration.items_of(hosts.attribute(stream, "_arguments"))]
    flat = conversion.on_device(position).raw
    return values.typed_value(_core.random_element(state.builder(), engine, family, dtype, raws, flat))


vars(_element)["_treadle_emit"] = _emit_element


def _number(operation: str, name: str, value: Any, kinds: str = "biuf") -> Any:
    number = as_number(value)
    if not isinstance(number, int | float | complex | np.generic):
        raise TypeError(f"{operation}: {name} must be one number, not {type(value).__name__}; scale the result instead")
    if not isinstance(number, int) and np.asarray(number).dtype.kind not in kinds:
        raise TypeError(f"{operation}: {name} cannot be {number!r}")
    return number.item() if isinstance(number, np.generic) else number


def _reals(operation: str, **values: Any) -> list[float]:
    return [float(_number(operation, name, value)) for name, value in values.items()]


def _bound(name: str, value: Any) -> int:
    number = _number("integers", name, value)
    if isinstance(number, float) and not (math.isfinite(number) and number.is_integer()):
        raise TypeError(f"integers: {name} must be an integer, not {number}")
    return int(number)


def _unsigned(name: str, value: SupportsIndex, bits: int) -> int:
    if not 0 <= (number := operator.index(value)) < 1 << bits:
        raise ValueError(f"Generator: {name} is {number}, but must be from 0 to 2**{bits} - 1")
    return number


class _Distributions(ABC, Generic[_Result]):
    """NumPy's methods. Without a `size`, they give one value with no axes."""

    @abstractmethod
    def _draw(self, distribution: Distribution, size: ShapeLike | None, dtype: Any, out: Array | None) -> _Result: ...

    def random(
        self, size: ShapeLike | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> _Result:
        """Reals strictly between 0 and 1."""
        return self.uniform(0, 1, size, dtype=dtype, out=out)

    def uniform(
        self,
        low: float = 0.0,
        high: float = 1.0,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Reals strictly between `low` and `high`."""
        return self._draw(Distribution.uniform(*_reals("uniform", low=low, high=high)), size, dtype, out)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: ShapeLike | None = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
        *,
        out: Array | None = None,
    ) -> _Result:
        """Integers from `low` up to `high`, or from 0 up to `low`. With `endpoint`, the upper bound is among them."""
        first, end = (0, _bound("low", low)) if high is None else (_bound("low", low), _bound("high", high))
        if end == 1 << 64 and not endpoint:
            end, endpoint = end - 1, True
        if min(first, end) < -(1 << 63) or max(first, end) >= 1 << 64:
            raise ValueError(f"integers: no dtype holds the range from low = {first} to high = {end}")
        if dtype is None and out is None:
            dtype = np.int64
        return self._draw(Distribution.integers(first, end, bool(endpoint)), size, dtype, out)

    def standard_normal(
        self, size: ShapeLike | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> _Result:
        """`normal` with a mean of 0 and a deviation of 1."""
        return self.normal(0, 1, size, dtype=dtype, out=out)

    def normal(
        self,
        loc: complex = 0.0,
        scale: float = 1.0,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Normal values. With a complex `dtype`, each part has the deviation `scale` / sqrt(2)."""
        mean = complex(_number("normal", "loc", loc, "biufc"))
        return self._draw(Distribution.normal(mean, *_reals("normal", scale=scale)), size, dtype, out)

    def standard_gamma(
        self, shape: float, size: ShapeLike | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> _Result:
        """`gamma` with a scale of 1."""
        return self.gamma(shape, 1, size, dtype=dtype, out=out)

    def gamma(
        self,
        shape: float,
        scale: float = 1.0,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Values with a density proportional to `x**(shape - 1) * exp(-x / scale)`."""
        return self._draw(Distribution.gamma(*_reals("gamma", shape=shape, scale=scale)), size, dtype, out)

    def vonmises(
        self,
        mu: float,
        kappa: float,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Angles from -pi to pi, with a density proportional to `exp(kappa * cos(x - mu))`."""
        return self._draw(Distribution.vonmises(*_reals("vonmises", mu=mu, kappa=kappa)), size, dtype, out)


class Generator(_Distributions[Array]):
    """A place in a sequence of random bits, of which each call takes the next stretch. Threads may share one.

    Without a `seed`, the system gives one. Each seed has 2**32 independent `subsequence`s, and `position` counts the
    blocks that are already used. The `engine` is "philox4x32", "philox4x64", "threefry4x32", "threefry4x64", or one of
    "ranlux0" to "ranlux4". New arrays are on `device`, or else on the one that is current at each call.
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
        self._place = _core.Generator.of(
            engine,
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
        if isinstance(x, int | np.integer):
            with self._lock:
                return self._place.permutation(int(x), self._device)
        array = as_array(x)
        count = array.shape[np.lib.array_utils.normalize_axis_index(axis, array.ndim, "permutation")]
        with self._lock:
            order = self._place.permutation(count, array.device)
        return take(array, order, axis)

    def shuffle(self, x: Array, axis: int = 0) -> None:
        """Puts the slices along an axis in a random order, in place."""
        array = to_output(x, "shuffle")
        with self._lock:
            self._place.shuffle(array, axis)

    def save(self) -> str:
        """The state as one line of text, in the versioned format that C++ uses too."""
        with self._lock:
            return self._place.save()

    @classmethod
    def restore(cls, text: str, *, device: DeviceLike = None) -> "Generator":
        """A generator that goes on from a saved state."""
        generator = cls(0, device=device)
        generator._place = _core.Generator.restore(text)
        return generator

    def __getstate__(self) -> tuple[str, str | None]:
        return self.save(), self._device.id if isinstance(self._device, _core.Device) else self._device

    def __setstate__(self, state: tuple[str, str | None]) -> None:
        vars(self).update(vars(Generator.restore(state[0], device=state[1])))

    def __repr__(self) -> str:
        place = f"subsequence={self.subsequence}, position={self.position}"
        return f"Generator({self.seed}, engine={self.engine!r}, {place})"

    def _draw(self, distribution: Distribution, size: ShapeLike | None, dtype: Any, out: Array | None) -> Array:
        if out is None:
            shape, dtype = () if size is None else as_shape(size), np.dtype(dtype)
            with self._lock:
                return self._place.draw(distribution, shape, dtype, self._device)
        array = to_output(out, "Generator")
        if size is not None and as_shape(size) != array.shape:
            raise ValueError(f"Generator: size is {size}, but out has the shape {array.shape}")
        if dtype is not None and np.dtype(dtype) != array.dtype:
            raise TypeError(f"Generator: dtype is {np.dtype(dtype)}, but out is of {array.dtype}")
        with self._lock:
            self._place.fill(distribution, array)
        return out


class Streams(_Distributions[Stream]):
    """Takes from a generator what its own methods would, but as Streams."""

    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    def _draw(self, distribution: Distribution, size: ShapeLike | None, dtype: Any, out: Array | None) -> Stream:
        if out is not None:
            raise TypeError("a Stream is stored nowhere, so it takes no out; use the Generator's own method")
        stream, shape = Stream.__new__(Stream), () if size is None else as_shape(size)
        stream._engine, stream._dtype = self._generator.engine, np.dtype(dtype)
        with self._generator._lock:
            source, stream._family, arguments = self._generator._place.stream(distribution, shape, stream._dtype)
        stream._make, stream._arguments = lambda: source, tuple(arguments)
        return stream


def default_rng(seed: SupportsIndex | Generator | None = None) -> Generator:
    """A Generator with this seed. As in NumPy, a Generator is returned as it is."""
    return seed if isinstance(seed, Generator) else Generator(seed)
