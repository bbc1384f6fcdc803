"""Generators, and the streams that they give."""

import operator
import threading
from typing import Any, SupportsIndex

import numpy as np

from .. import _core
from .._algorithms import Source
from .._array import Array
from .._core import Device
from .._devices import DeviceLike
from .._imported import to_output
from .._numerics import take
from .._numerics._arguments import checked_axis, checked_integer
from .._operands import (
    ArrayLike,
    ShapeLike,
    to_array,
)
from ._distributions import Distributions, Request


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
    from .._lang import conversion, memory, running, values

    stream, position = running.unwrap(given)
    return values.typed_value(memory.Drawn(stream).element(conversion.on_device(position).raw))


vars(_element)["_treadle_emit"] = _emit_element


def _unsigned(name: str, value: SupportsIndex, bits: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"Generator: {name} must be one integer, not {value!r}") from None
    if not 0 <= number < 1 << bits:
        raise ValueError(f"Generator: {name} is {number}, but must be from 0 to 2**{bits} - 1")
    return number


class Generator(Distributions[Array]):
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

    def _draw(self, request: Request, size: ShapeLike | None, dtype: Any, out: Array | None) -> Array:
        if out is None:
            device = self._own_device()
            distribution, shape = request.settle(size, np.dtype(dtype), device)
            with self._lock:
                return self._place.draw(distribution, shape, np.dtype(dtype), device)
        distribution, array = request.settle_into(out, size, dtype)
        with self._lock:
            self._place.fill(distribution, array)
        return out


class Streams(Distributions[Stream]):
    """Takes from a generator what its own methods would, but as Streams."""

    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    def _draw(self, request: Request, size: ShapeLike | None, dtype: Any, out: Array | None) -> Stream:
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
