"""Maps with side effects.

PyOpenCL evaluates a reduction's map or a scan's input once for each index, so programs use them to write to arrays.
Treadle may evaluate a Source again. So such an expression runs in a pass of its own, whose values the algorithm reads.
"""

from typing import Any

import numpy as np

import treadle as tr

from ._snippets import Parameter

#: The algorithm's own map, of the array that follows its other arguments.
STORED_VALUE = "pyopencl_values[i]"


class FirstPass:
    """Stores the values of an expression, after the statements of `prologue`."""

    def __init__(
        self, dtype: np.dtype[Any], parameters: list[Parameter], expression: str, prologue: str = "", **options: Any
    ) -> None:
        self._dtype = dtype
        #: Those of the algorithm.
        self.parameters = [*parameters, Parameter(dtype, "pyopencl_values", is_array=True, is_const=True)]
        own = [Parameter(dtype, "pyopencl_values", is_array=True)]
        own += [Parameter(np.dtype(np.int64), name) for name in ("pyopencl_start", "pyopencl_step")]
        self._over_all, self._over_range = (
            tr.Elementwise([*parameters, *own], f"{prologue}pyopencl_values[{position}] = ({expression}\n)", **options)
            for position in ("i", "(i - pyopencl_start) / pyopencl_step")
        )

    def __call__(self, arguments: list[Any], indices: range, is_whole: bool) -> list[Any]:
        """Runs it on the current queue, and gives the algorithm's arguments."""
        values = tr.empty(len(indices), self._dtype)
        kernel = self._over_all if is_whole else self._over_range.over(indices)
        kernel(*arguments, values, indices.start, indices.step)
        return [*arguments, values]
