"""Whole kernels."""

import functools
from collections.abc import Callable, Sequence

from . import _core
from ._core import Local
from ._operands import ShapeLike

__all__ = ["Kernel", "Local"]


class Kernel:
    """Code that runs once for each point of a grid: the `__kernel` function `name` of an OpenCL C program."""

    def __init__(self, program: str, name: str, options: Sequence[str] = ()) -> None:
        self._compiled = _core.Kernel(program, name, options)

    def over(self, grid: ShapeLike, group: ShapeLike | None = None) -> Callable[..., None]:
        """The kernel with its grid, ready to be called with arrays, scalars and Local memory."""
        return functools.partial(self._compiled.launch, grid, group)
