"""Statements in OpenCL C that run once for each index."""

import builtins
import re
from typing import Any

import treadle as tr

from . import _snippets
from ._context import Context
from ._events import Event, WaitList
from ._program import Options, options_of
from ._queue import CommandQueue
from ._templates import Renderer, Template

__all__ = ["ElementwiseKernel", "ElementwiseTemplate"]


class ElementwiseKernel:
    """Runs `operation` for each index `i` of the first array. `PYOPENCL_ELWISE_CONTINUE` skips an element.

    `loop_prep` runs before the operation, for each element. Complex numbers and doubles need no `auto_preamble`.
    """

    def __init__(
        self,
        context: Context,
        arguments: _snippets.Declarations,
        operation: str,
        name: str = "elwise_kernel",
        options: Options = None,
        *,
        preamble: str = "",
        loop_prep: str = "",
        auto_preamble: bool = True,
    ) -> None:
        self.context, self.arguments, self.operation = context, arguments, operation
        self.name, self.options = name, options
        self._parameters = _snippets.parameters_of(arguments)
        # In PyOpenCL the operation is the body of a loop, and on short arrays each work-item has one element.
        operation = re.sub(r"\bget_global_id\s*\(\s*0\s*\)", "i", operation)
        statements = f"do {{ {operation}\n; }} while (0)" if _snippets.mentions(operation, "continue") else operation
        if loop_prep:
            statements = f"{loop_prep}\n; {{ {statements}\n; }}"
        self._kernel = tr.Elementwise(
            self._parameters, statements, name=name, preamble=preamble, options=options_of(options)
        )

    def __call__(
        self,
        *args: Any,
        range: builtins.slice | None = None,
        slice: builtins.slice | None = None,
        queue: CommandQueue | None = None,
        wait_for: WaitList = None,
    ) -> Event:
        """`range` gives the indices literally, and `slice` takes them from those of the first array."""
        queue = _snippets.queue_for(self.name, queue, args)
        arguments = _snippets.arguments_for(self.name, self._parameters, args, queue)
        indices = _snippets.indices_of(self.name, range, slice)
        kernel = self._kernel if indices is None else self._kernel.over(indices)
        return queue._enqueue(lambda: kernel(*arguments), wait_for)


class ElementwiseTemplate(Template[ElementwiseKernel]):
    """An ElementwiseKernel whose types and variables `build` fills in."""

    def __init__(
        self,
        arguments: _snippets.Declarations,
        operation: str,
        name: str = "elwise",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(arguments, preamble, template_processor)
        self.operation, self.name = operation, name

    def _kernel(
        self, context: Context, renderer: Renderer, arguments: list[Any], preamble: str, options: Any
    ) -> ElementwiseKernel:
        operation, name = renderer.text(self.operation), renderer.text(self.name)
        return ElementwiseKernel(context, arguments, operation, name, options, preamble=preamble)
