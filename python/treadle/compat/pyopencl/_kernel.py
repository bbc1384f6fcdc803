"""Kernels and their launches."""

import copy
import itertools
import math
import operator
import re
from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from . import _constants as cl
from ._arguments import Parameter, to_argument
from ._constants import status_code
from ._devices import Device
from ._errors import LogicError, RuntimeError, require_instance
from ._events import Event, WaitList
from ._info import HasInfo, answer
from ._queue import CommandQueue
from ._uncovered import NotCovered

if TYPE_CHECKING:
    from ._program import Program

__all__ = ["Kernel", "enqueue_nd_range_kernel"]

_LAUNCH = "clEnqueueNDRangeKernel"


class Kernel(HasInfo):
    """A `__kernel` function of a built program, with the arguments that have been set for it.

    A global pointer takes a Buffer, an array or None, and a local one a LocalMemory. A value takes the bytes of a NumPy
    scalar or other memory of its size, or a Python number, which is converted to its type.
    """

    _questions = cl.kernel_info
    capture_call = NotCovered("capture_call")

    def __init__(self, program: "Program", name: str) -> None:
        if not hasattr(type(program), "_kernel"):
            raise TypeError(f"Kernel: a Program is needed, not {type(program).__name__}")
        signature, self._kernel = program._kernel(name)
        self._parameters = list(map(Parameter.of, signature.parameters))
        self._required_group = signature.required_group
        self.program = program
        self.context = program.context
        self.function_name = name
        self.num_args = len(self._parameters)
        self._arguments: list[object] = [None] * self.num_args

    def __call__(
        self,
        queue: CommandQueue,
        global_size: Sequence[int],
        local_size: Sequence[int] | None,
        *args: object,
        global_offset: Sequence[int] | None = None,
        wait_for: WaitList = None,
        g_times_l: bool = False,
        allow_empty_ndrange: bool = False,
    ) -> Event:
        """`set_args` and then `enqueue_nd_range_kernel`, which threads may do at once with one kernel."""
        self._arguments = arguments = self._converted(args)
        grid, group, offset = _sizes(global_size, local_size, global_offset, g_times_l)
        return self._launch(queue, grid, group, offset, tuple(arguments), wait_for)

    def set_args(self, *args: object) -> None:
        """Sets all arguments."""
        self._arguments = self._converted(args)

    def set_arg(self, index: int, arg: object) -> None:
        """Sets one argument."""
        self._arguments[index] = to_argument(arg, self._parameter(index)._replace(passed_as=None), self.context)

    def set_scalar_arg_dtypes(self, arg_types: Sequence[DTypeLike | None]) -> None:
        """Gives each argument a dtype that calls and `set_args` convert it to, or None."""
        dtypes = [None if dtype is None else np.dtype(dtype) for dtype in arg_types]
        self._require_count(dtypes)
        self._parameters = [old._replace(passed_as=dtype) for old, dtype in zip(self._parameters, dtypes, strict=True)]

    set_arg_types = set_scalar_arg_dtypes

    def clone(self) -> "Kernel":
        """A kernel with the same arguments, which can be set separately."""
        twin = copy.copy(self)
        twin._arguments = list(self._arguments)
        return twin

    def get_work_group_info(self, param: int, device: Device) -> Any:
        """The device's limits, since a kernel is compiled to fit its groups. The sizes of memory are 0, for unknown."""
        answers = SimpleNamespace(
            work_group_size=math.prod(self._required_group or [device.max_work_group_size]),
            compile_work_group_size=list(self._required_group or [0, 0, 0]),
            preferred_work_group_size_multiple=device.preferred_work_group_size_multiple,
            local_mem_size=0,
            private_mem_size=0,
        )
        return answer(answers, cl.kernel_work_group_info, param)

    def get_arg_info(self, arg_index: int, param: int) -> Any:
        """The NAME or ADDRESS_QUALIFIER of a parameter."""
        parameter, spaces = self._parameter(arg_index), cl.kernel_arg_address_qualifier
        pointee = spaces.LOCAL if parameter.is_local else spaces.CONSTANT if parameter.is_constant else spaces.GLOBAL
        space = pointee if parameter.is_pointer else spaces.PRIVATE
        return answer(SimpleNamespace(name=parameter.name, address_qualifier=space), cl.kernel_arg_info, param)

    def _parameter(self, index: int) -> Parameter:
        if not 0 <= index < self.num_args:
            raise LogicError(f"{self.function_name} has no argument {index}", status_code.INVALID_ARG_INDEX, "Kernel")
        return self._parameters[index]

    def _require_count(self, items: Sequence[object]) -> None:
        if len(items) != self.num_args:
            raise TypeError(f"the kernel {self.function_name} takes {self.num_args} arguments, not {len(items)}")

    def _converted(self, args: Sequence[object]) -> list[object]:
        self._require_count(args)
        return list(map(to_argument, args, self._parameters, itertools.repeat(self.context)))

    def _launch(
        self,
        queue: CommandQueue,
        grid: list[int],
        group: list[int],
        offset: list[int],
        arguments: tuple[object, ...],
        wait_for: WaitList,
    ) -> Event:
        require_instance(queue, CommandQueue, _LAUNCH)
        if queue.context is not self.context and queue.context._device != self.context._device:
            what = f"the program is for {self.context._device} and the queue on {queue.context._device}"
            raise LogicError(what, status_code.INVALID_CONTEXT, _LAUNCH)
        if group and math.prod(group) > queue.device.max_work_group_size:
            what = f"groups of {group} exceed the device's {queue.device.max_work_group_size} work-items"
            raise LogicError(what, status_code.INVALID_WORK_GROUP_SIZE, _LAUNCH)
        if self._required_group and group and [*group, 1, 1][:3] != self._required_group:
            what = f"{self.function_name} requires groups of {self._required_group}, not {group}"
            raise LogicError(what, status_code.INVALID_WORK_GROUP_SIZE, _LAUNCH)
        try:
            if queue._is_profiling:
                # The event is to time the kernel, and not its compiler.
                queue._enqueue(lambda: self._kernel.run(grid, group, offset, arguments, True))
            return queue._enqueue(lambda: self._kernel.run(grid, group, offset, arguments, False), wait_for)
        except RuntimeError as error:
            # Only the compiler knows the size of a struct that is not registered.
            if wrong := re.search(r"tr_the_argument_for_(\w+)_must_have_its_size", error.what):
                what = f"the argument for {wrong[1]!r} does not have the size of its struct"
                raise LogicError(what, status_code.INVALID_ARG_SIZE, _LAUNCH) from None
            raise
        except ValueError as error:
            raise LogicError(str(error), status_code.INVALID_VALUE, _LAUNCH) from None


def _sizes(
    global_size: Sequence[int], local_size: Sequence[int] | None, global_offset: Sequence[int] | None, g_times_l: bool
) -> tuple[list[int], list[int], list[int]]:
    """The grid, and the group and the offset, which are empty if they are not given."""
    grid = list(map(operator.index, global_size))
    group = [] if local_size is None else list(map(operator.index, local_size))
    offset = [] if global_offset is None else list(map(operator.index, global_offset))
    if g_times_l and group:
        rank = max(len(grid), len(group))
        grid, group = (sizes + [1] * (rank - len(sizes)) for sizes in (grid, group))
        grid = list(map(operator.mul, grid, group))
        offset = [start * size for start, size in zip(offset, group, strict=True)] if len(offset) == rank else offset
    if not 1 <= len(grid) <= 3 or (group and len(group) != len(grid)) or (offset and len(offset) != len(grid)):
        what = f"the global size {grid} needs 1 to 3 axes, and a local size or an offset as many"
        raise LogicError(what, status_code.INVALID_WORK_DIMENSION, _LAUNCH)
    if group and (min(group) < 1 or any(map(operator.mod, grid, group))):
        what = f"the local size {group} must divide the global size {grid}"
        raise LogicError(what, status_code.INVALID_WORK_GROUP_SIZE, _LAUNCH)
    if offset and min(offset) < 0:
        raise LogicError(f"the offset {offset} is negative", status_code.INVALID_GLOBAL_OFFSET, _LAUNCH)
    return grid, group, offset


def enqueue_nd_range_kernel(
    queue: CommandQueue,
    kernel: Kernel,
    global_work_size: Sequence[int],
    local_work_size: Sequence[int] | None,
    global_work_offset: Sequence[int] | None = None,
    wait_for: WaitList = None,
    g_times_l: bool = False,
    allow_empty_ndrange: bool = False,
) -> Event:
    """Runs a kernel whose arguments are set. With `g_times_l`, the global size and offset count groups.

    Without a local size, Treadle picks one. An empty grid is always allowed.
    """
    require_instance(kernel, Kernel, _LAUNCH)
    for parameter, argument in zip(kernel._parameters, kernel._arguments, strict=True):
        if argument is None:
            raise LogicError(f"the argument {parameter.name!r} is not set", status_code.INVALID_KERNEL_ARGS, _LAUNCH)
    grid, group, offset = _sizes(global_work_size, local_work_size, global_work_offset, g_times_l)
    return kernel._launch(queue, grid, group, offset, tuple(kernel._arguments), wait_for)
