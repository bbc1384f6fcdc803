"""Prefix sums, and their generalisations, in OpenCL C."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle as tr

from . import _snippets
from ._context import Context
from ._events import Event, WaitList
from ._first_pass import STORED_VALUE, FirstPass
from ._program import Options, options_of
from ._queue import CommandQueue
from ._templates import Renderer, Template
from .array import Array, empty_like
from .array._base import Allocator
from .tools import VectorArg, dtype_to_ctype

__all__ = ["ExclusiveScanKernel", "GenericDebugScanKernel", "GenericScanKernel", "InclusiveScanKernel", "ScanTemplate"]

#: PyOpenCL's scans define these before the user's code.
_MACROS = {"WITHIN_KERNEL": "", "GLOBAL_MEM": "__global"}


def _fetches(parameters: list[_snippets.Parameter], entries: Sequence[tuple[str, str, int]]) -> str:
    """Statements that declare the names of `input_fetch_exprs`."""
    dtypes = {parameter.name: parameter.dtype for parameter in parameters}
    return "".join(
        f"const {dtype_to_ctype(dtypes[array])} {name} = {array}[{'i ? i - 1 : 0' if offset else 'i'}]; "
        for name, array, offset in entries
        if array in dtypes
    )


class GenericScanKernel:
    """Combines the values of `input_expr` with `scan_expr`, and runs `output_statement` for each index.

    That sees `item`, `prev_item` and `last_item`. The input may write to arrays, and then runs exactly once for each
    index. `input_fetch_exprs` has (name, array, 0 or -1) entries. Indices have 64 bits, whatever `index_dtype`.
    """

    _is_sequential = False

    def __init__(
        self,
        ctx: Context,
        dtype: DTypeLike,
        arguments: _snippets.Declarations,
        input_expr: str,
        scan_expr: str,
        neutral: str | None,
        output_statement: str,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: Sequence[tuple[str, str, int]] | None = None,
        index_dtype: DTypeLike | None = None,
        name_prefix: str = "scan",
        options: Options = None,
        preamble: str = "",
        devices: Any = None,
    ) -> None:
        if neutral is None:
            raise ValueError(f"{name_prefix}: it needs a neutral value")
        self.context, self.dtype, self.name_prefix = ctx, np.dtype(dtype), name_prefix
        self._parameters = parameters = _snippets.parameters_of(arguments)
        segment_start, look_behind = is_segment_start_expr or "", list(input_fetch_exprs or ())

        code = "\n".join((preamble, input_expr, scan_expr, neutral, output_statement, segment_start))
        flags = [f"-D{name}={value}" for name, value in _MACROS.items() if _snippets.mentions(code, name)]
        flags += options_of(options)
        common: dict[str, Any] = {"name": name_prefix, "preamble": preamble, "options": flags}

        self._first_pass = None
        if _snippets.has_effects(parameters, input_expr, preamble, flags):
            self._first_pass = FirstPass(
                self.dtype, parameters, input_expr, _fetches(parameters, look_behind), **common
            )
            parameters, input_expr = self._first_pass.parameters, STORED_VALUE
        self._kernel = tr.Scan(
            self.dtype,
            parameters,
            input=input_expr,
            combine=scan_expr,
            neutral=neutral,
            output=output_statement,
            segment_start=segment_start,
            look_behind=look_behind,
            sequential=self._is_sequential,
            **common,
        )

    def _scan(self, arguments: list[Any], size: int | None) -> None:
        if self._first_pass is not None:
            count = _snippets.first_size(self.name_prefix, self._parameters, arguments) if size is None else size
            arguments = self._first_pass(arguments, range(count), is_whole=size is None)
        (self._kernel if size is None else self._kernel.over(size))(*arguments)

    def __call__(
        self,
        *args: Any,
        queue: CommandQueue | None = None,
        allocator: Allocator | None = None,
        size: int | None = None,
        wait_for: WaitList = None,
    ) -> Event:
        """Scans `size` indices, by default those of the first array."""
        queue = _snippets.queue_for(self.name_prefix, queue, args)
        arguments = _snippets.arguments_for(self.name_prefix, self._parameters, args, queue)
        return queue._enqueue(lambda: self._scan(arguments, size), wait_for)


class GenericDebugScanKernel(GenericScanKernel):
    """The same scan on one work-item, strictly in order."""

    _is_sequential = True


class _ArrayScanKernel:
    _stored: str

    def __init__(
        self,
        ctx: Context,
        dtype: DTypeLike,
        scan_expr: str,
        neutral: str | None = None,
        name_prefix: str = "scan",
        options: Options = None,
        preamble: str = "",
        devices: Any = None,
    ) -> None:
        self.context, self.dtype = ctx, np.dtype(dtype)
        self._kernel = GenericScanKernel(
            ctx,
            dtype,
            [VectorArg(dtype, "input_ary"), VectorArg(dtype, "output_ary")],
            "input_ary[i]",
            scan_expr,
            neutral,
            f"output_ary[i] = {self._stored}",
            name_prefix=name_prefix,
            options=options,
            preamble=preamble,
        )

    def __call__(
        self,
        input_ary: Array,
        output_ary: Array | str | None = None,
        allocator: Allocator | None = None,
        queue: CommandQueue | None = None,
    ) -> Array:
        """Scans in place, into `output_ary`, or into a new array if that is "new". It returns the output."""
        if isinstance(output_ary, str):
            if output_ary != "new":
                raise ValueError(f"scan: the output is an array or 'new', not {output_ary!r}")
            output_ary = empty_like(input_ary, allocator=allocator)
        output = input_ary if output_ary is None else output_ary
        if output.shape != input_ary.shape:
            raise ValueError(f"scan: the output must have the input's shape {input_ary.shape}, not {output.shape}")
        output.add_event(self._kernel(input_ary, output, queue=queue))
        return output


class InclusiveScanKernel(_ArrayScanKernel):
    """Gives each element of an array the combination, by `scan_expr`, of itself and those before it."""

    _stored = "item"


class ExclusiveScanKernel(_ArrayScanKernel):
    """Gives each element of an array the combination of those before it, and the first `neutral`."""

    _stored = "prev_item"


class ScanTemplate(Template[GenericScanKernel]):
    """A GenericScanKernel whose types and variables `build` fills in. Its values have the type alias `scan_t`."""

    def __init__(
        self,
        arguments: _snippets.Declarations,
        input_expr: str,
        scan_expr: str,
        neutral: str | None,
        output_statement: str,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: Sequence[tuple[str, str, int]] | None = None,
        name_prefix: str = "scan",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(arguments, preamble, template_processor)
        self.input_fetch_exprs = input_fetch_exprs
        self._texts = {
            "input_expr": input_expr,
            "scan_expr": scan_expr,
            "neutral": neutral,
            "output_statement": output_statement,
            "is_segment_start_expr": is_segment_start_expr,
            "name_prefix": name_prefix,
        }

    def _kernel(
        self,
        context: Context,
        renderer: Renderer,
        arguments: list[Any],
        preamble: str,
        options: Any,
        devices: Any = None,
        scan_cls: type[GenericScanKernel] = GenericScanKernel,
    ) -> GenericScanKernel:
        texts: dict[str, Any] = {name: text and renderer.text(text) for name, text in self._texts.items()}
        return scan_cls(
            context,
            renderer.alias("scan_t"),
            arguments,
            input_fetch_exprs=self.input_fetch_exprs,
            options=options,
            preamble=preamble,
            **texts,
        )
