"""Random numbers that do not depend on the number of ranks."""

import functools
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy as np

from .. import _core, random
from .._array import Array
from .._operands import ShapeLike
from ..random._distributions import Distributions, Request
from ._ranks import Comm, collective, connect


class Generator(Distributions[Array]):
    """Draws each rank's block of the array that a `treadle.random.Generator` would draw on one device.

    `seed` is an integer, or such a generator, which is then advanced; it must be the same on all ranks. The `size` or
    `out` of a call is that of this rank's block, and parameters broadcast to it.
    """

    def __init__(self, seed: SupportsIndex | random.Generator, comm: Comm) -> None:
        self._ranks = connect(comm)
        with collective(self._ranks):
            self._generator = random.default_rng(seed)
            self._ranks.meet()

    def _draw(self, request: Request, size: ShapeLike | None, dtype: Any, out: Array | None) -> Array:
        generator = self._generator
        if out is None:
            device = generator._own_device()
            distribution, shape = request.settle(size, np.dtype(dtype), device)
            out = array = _core.empty(shape, np.dtype(dtype), device or request.device())
        else:
            distribution, array = request.settle_into(out, size, dtype)
        with generator._lock:
            _core.distributed_fill(generator._place, distribution, array, self._ranks)
        return out


def _collectively(method: Callable[..., Array]) -> Callable[..., Array]:
    @functools.wraps(method)
    def run(self: Generator, /, *arguments: object, **options: object) -> Array:
        with collective(self._ranks):
            return method(self, *arguments, **options)

    return run


# These check their parameters before they draw. The other methods call them.
for _name in ("uniform", "integers", "normal", "gamma", "vonmises"):
    setattr(Generator, _name, _collectively(getattr(Generator, _name)))
