"""Random arrays, from `treadle.random`. A seed gives the same values on every device, but not those of PyOpenCL."""

import bisect
import hashlib
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle as tr

from ._context import Context
from ._errors import require_instance
from ._events import Event
from ._queue import CommandQueue
from .array import Array

__all__ = ["PhiloxGenerator", "RanluxGenerator", "ThreefryGenerator", "fill_rand", "rand"]


def _digest(*parts: object) -> int:
    """A seed for what PyOpenCL takes and a Generator does not, such as a key or a negative number."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8], "little")


def _seed_of(seed: Any) -> int | None:
    if isinstance(seed, int | np.integer):
        return int(seed) if 0 <= int(seed) < 1 << 64 else _digest(int(seed))
    if not isinstance(seed, float | str | bytes | None):
        raise TypeError(f"the seed must be a number, a string or bytes, not {type(seed).__name__}")
    return None if seed is None else _digest(seed)


def _lanes(array: tr.Array) -> tr.Array:
    """An array of vectors as one of their lanes, with the padding of three."""
    names = array.dtype.names
    if names is None or names[:2] != ("s0", "s1"):
        return array
    return array[..., None].view(array.dtype[0])


class _Generator:
    def __init__(self, seed: int | None = None, engine: str = "philox4x32") -> None:
        self._source = tr.random.Generator(seed, engine=engine)

    def fill_uniform(self, ary: Array, a: Any = 0, b: Any = 1, queue: CommandQueue | None = None) -> Event:
        """Fills an array with reals strictly between `a` and `b`, or with integers from `a` up to, but without, `b`."""

        def fill(out: tr.Array) -> object:
            draw = self._source.integers if out.dtype.kind in "iu" else self._source.uniform
            return draw(a, b, out=out)

        return self._fill(ary, fill, queue)

    def uniform(self, *args: Any, a: Any = 0, b: Any = 1, **kwargs: Any) -> Array:
        """A new array, made as by `array.empty`, that `fill_uniform` has filled."""
        result = Array(*args, **kwargs)
        self.fill_uniform(result, a, b)
        return result

    def fill_normal(self, ary: Array, mu: complex = 0, sigma: float = 1, queue: CommandQueue | None = None) -> Event:
        """Fills an array with normal values of mean `mu` and deviation `sigma`."""
        return self._fill(ary, lambda out: self._source.normal(mu, sigma, out=out), queue)

    def normal(self, *args: Any, mu: complex = 0, sigma: float = 1, **kwargs: Any) -> Array:
        """A new array, made as by `array.empty`, that `fill_normal` has filled."""
        result = Array(*args, **kwargs)
        self.fill_normal(result, mu, sigma)
        return result

    @staticmethod
    def _fill(ary: Array, fill: Callable[[tr.Array], object], queue: CommandQueue | None) -> Event:
        require_instance(ary, Array, "clrandom")
        return ary._update(lambda: fill(_lanes(ary._array)), queue)


class _CounterGenerator(_Generator):
    generator_name: str
    key_length: int

    def __init__(
        self, context: Context, key: Sequence[int] | None = None, counter: Sequence[int] | None = None, seed: Any = None
    ) -> None:
        require_instance(context, Context, type(self).__name__)
        if key is not None and counter is not None and seed is not None:
            raise TypeError(f"{type(self).__name__}: with both a key and a counter, the seed would have no effect")
        self.context = context
        super().__init__(_seed_of(seed), self.generator_name)
        if key is not None or counter is not None:
            parts = [self._source.seed if part is None else [*map(operator.index, part)] for part in (key, counter)]
            super().__init__(_digest(*parts), self.generator_name)


class PhiloxGenerator(_CounterGenerator):
    """Philox4x32-10. A `seed`, or both a `key` and a `counter`, make its values repeat."""

    generator_name = "philox4x32"
    key_length = 2


class ThreefryGenerator(_CounterGenerator):
    """Threefry4x32-20. A `seed`, or both a `key` and a `counter`, make its values repeat."""

    generator_name = "threefry4x32"
    key_length = 4


class RanluxGenerator(_Generator):
    """RANLUX. A seed has one sequence, so the numbers of work-items change nothing.

    `luxury` is a level from 0 to 4; or a p from 24 to 404, which is raised to that of the next level.
    """

    #: Each level keeps 24 of this many values.
    _P_VALUES = (24, 48, 100, 224, 404)

    def __init__(
        self,
        queue: CommandQueue,
        num_work_items: int | None = None,
        luxury: int | None = None,
        seed: Any = None,
        no_warmup: bool = False,
        use_legacy_init: bool = False,
        max_work_items: int | None = None,
    ) -> None:
        require_instance(queue, CommandQueue, "RanluxGenerator")
        self.luxury = 4 if luxury is None else operator.index(luxury)
        level = self.luxury if self.luxury < 24 else bisect.bisect_left(self._P_VALUES, self.luxury)
        if not 0 <= level <= 4:
            raise ValueError(f"RanluxGenerator: luxury is {luxury}, but must be from 0 to 4, or a p from 24 to 404")
        self.context, self.num_work_items = queue.context, num_work_items
        super().__init__(_seed_of(seed), f"ranlux{level}")

    def synchronize(self, queue: CommandQueue) -> None:
        """Does nothing, since work-items keep no state that could drift apart."""


def fill_rand(result: Array, queue: CommandQueue | None = None, a: float = 0, b: float = 1) -> None:
    """`fill_uniform` of a generator that the system has seeded."""
    _Generator().fill_uniform(result, a, b, queue)


def rand(
    queue: CommandQueue, shape: int | Sequence[int], dtype: DTypeLike, luxury: None = None, a: float = 0, b: float = 1
) -> Array:
    """A new array that `fill_rand` has filled."""
    result = Array(queue, shape, dtype)
    fill_rand(result, queue, a, b)
    return result
