"""Map-reduce in OpenCL C."""

import builtins
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle as tr

from . import _snippets
from ._context import Context
from ._events import WaitList
from ._first_pass import STORED_VALUE, FirstPass
from ._program import Options, options_of
from ._queue import CommandQueue
from ._templates import Renderer, Template
from .array import Array
from .array._base import Allocator, enqueued

__all__ = ["ReductionKernel", "ReductionTemplate"]


class ReductionKernel:
    """Combines the values of `map_expr`, by default `in[i]`, with `reduce_expr` of the earlier `a` and the later `b`.

    The map may write to arrays, and then runs exactly once for each index.
    """

    def __init__(
        self,
        ctx: Context,
        dtype_out: DTypeLike,
        neutral: str,
        reduce_expr: str,
        map_expr: str | None = None,
        arguments: _snippets.Declarations | None = None,
        name: str = "reduce_kernel",
        options: Options = None,
        preamble: str = "",
    ) -> None:
        if arguments is None:
            raise ValueError(f"{name}: it needs arguments; an empty list declares none")
        self.dtype_out = np.dtype(dtype_out)
        self._name = name
        self._parameters = parameters = _snippets.parameters_of(arguments)
        common: dict[str, Any] = {"name": name, "preamble": preamble, "options": options_of(options)}
        map_expr = map_expr or "in[i]"
        self._first_pass = None
        if _snippets.has_effects(parameters, map_expr, preamble, common["options"]):
            self._first_pass = FirstPass(self.dtype_out, parameters, map_expr, **common)
            parameters, map_expr = self._first_pass.parameters, STORED_VALUE
        self._kernel = tr.Reduction(
            self.dtype_out, parameters, map=map_expr, combine=reduce_expr, neutral=neutral, **common
        )

    def _reduce(self, arguments: list[Any], indices: range | slice | None) -> tr.Array:
        is_whole = indices is None
        if not isinstance(indices, range):
            indices = range(_snippets.first_size(self._name, self._parameters, arguments))[indices or slice(None)]
        if self._first_pass is not None:
            arguments, indices = self._first_pass(arguments, indices, is_whole), range(len(indices))
        total: tr.Array = (self._kernel if is_whole else self._kernel.over(indices))(*arguments)
        return total

    def __call__(
        self,
        *args: Any,
        return_event: bool = False,
        queue: CommandQueue | None = None,
        allocator: Allocator | None = None,
        wait_for: WaitList = None,
        out: Array | None = None,
        range: builtins.slice | None = None,
        slice: builtins.slice | None = None,
    ) -> Any:
        """The result, as an array of no axes or as the first element of `out`; with `return_event`, its event too.

        `range` gives the indices literally, and `slice` takes them from those of the first array.
        """
        queue = _snippets.queue_for(self._name, queue, args)
        arguments = _snippets.arguments_for(self._name, self._parameters, args, queue)
        indices = _snippets.indices_of(self._name, range, slice)
        if out is None:
            total, event = enqueued(queue, lambda: self._reduce(arguments, indices), wait_for)
            like = next((value for value in args if isinstance(value, Array)), None)
            allocator = allocator or (None if like is None else like.allocator)
            kind = Array if like is None else type(like)
            out = kind._wrap(queue.context, queue, total, dtype=self.dtype_out, allocator=allocator, event=event)
        elif out.dtype != self.dtype_out or not out.size:
            raise TypeError(
                f"{self._name}: out must have an element of {self.dtype_out}, not {out.size} of {out.dtype}"
            )
        else:
            first = out._stored[(0,) * out.ndim + (...,)]
            event = out._update(lambda: first.__setitem__(..., self._reduce(arguments, indices)), queue, wait_for)
        return (out, event) if return_event else out


class ReductionTemplate(Template[ReductionKernel]):
    """A ReductionKernel whose types and variables `build` fills in. Its result has the type alias `reduction_t`."""

    def __init__(
        self,
        arguments: _snippets.Declarations,
        neutral: str,
        reduce_expr: str,
        map_expr: str | None = None,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: Any = None,
        name_prefix: str = "reduce",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        if is_segment_start_expr or input_fetch_exprs:
            raise TypeError("ReductionTemplate: a reduction has no segments or input_fetch_exprs; use a ScanTemplate")
        super().__init__(arguments, preamble, template_processor)
        self.neutral, self.reduce_expr, self.map_expr, self.name_prefix = neutral, reduce_expr, map_expr, name_prefix

    def _kernel(
        self,
        context: Context,
        renderer: Renderer,
        arguments: list[Any],
        preamble: str,
        options: Any,
        devices: Any = None,
    ) -> ReductionKernel:
        neutral, combine, value, name = map(
            renderer.text, (self.neutral, self.reduce_expr, self.map_expr or "", self.name_prefix)
        )
        dtype = renderer.alias("reduction_t")
        return ReductionKernel(context, dtype, neutral, combine, value, arguments, name, options, preamble)
