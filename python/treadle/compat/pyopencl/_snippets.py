"""PyOpenCL's parameter lists, arguments and keywords, as Treadle's snippets take them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import treadle as tr
from treadle import _core

from ._buffer import Buffer
from ._queue import CommandQueue
from .array import Array
from .tools import DtypedArgument, VectorArg, dtype_to_ctype, parse_c_arg

Declarations: TypeAlias = str | Sequence[str | DtypedArgument]

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


class Parameter(NamedTuple):
    dtype: np.dtype[Any]
    name: str
    is_array: bool = False
    is_const: bool = False


def split_declarations(declarations: Any) -> list[Any]:
    """The items of a list that may be C text, with comments and a trailing comma."""
    if not isinstance(declarations, str):
        return list(declarations)
    return [item for item in _COMMENT.sub(" ", declarations).split(",") if item.strip()]


def parameters_of(declarations: Declarations) -> list[Parameter]:
    parameters = []
    for item in split_declarations(declarations):
        declared = parse_c_arg(item) if isinstance(item, str) else item
        if not isinstance(declared, DtypedArgument):
            raise TypeError(f"a parameter is C text, a VectorArg or a ScalarArg, not {item!r}")
        is_array = isinstance(declared, VectorArg)
        is_const = is_array and isinstance(item, str) and mentions(item.partition("*")[0], "const")
        parameters.append(Parameter(declared.dtype, declared.name, is_array, is_const))
    return parameters


def mentions(code: str, name: str) -> bool:
    return re.search(rf"\b{name}\b", code) is not None


def typedefs(aliases: Mapping[str, Any], *uses: str) -> str:
    """C for those of the aliases that the code uses."""
    code = "\n".join(uses)
    return "".join(
        f"\ntypedef {dtype_to_ctype(dtype)} {name};" for name, dtype in aliases.items() if mentions(code, name)
    )


def has_effects(parameters: list[Parameter], expression: str, preamble: str, options: list[str]) -> bool:
    """Whether an expression may write to an array, which Treadle's Sources must not."""
    return _core.may_write(tr.Snippet(parameters, expression, result=np.int32, preamble=preamble, options=options))


def arguments_for(name: str, parameters: list[Parameter], given: Sequence[Any], queue: CommandQueue) -> list[Any]:
    """An array's index counts its elements as they lie in memory. None stands for an array without any."""
    if len(given) != len(parameters):
        raise TypeError(f"{name}: it takes {len(parameters)} arguments, but got {len(given)}")
    arguments = []
    for parameter, value in zip(parameters, given, strict=True):
        if not parameter.is_array:
            value = value[()] if isinstance(value, np.ndarray) and not value.ndim else value
        elif isinstance(value, Array):
            is_struct = value.dtype.names is not None and value.dtype == parameter.dtype
            # The struct may have got its name after the array was made.
            value = value._laid_out.view(parameter.dtype) if is_struct else value._laid_out
        elif isinstance(value, Buffer):
            value = value._bytes[: value.size - value.size % parameter.dtype.itemsize].view(parameter.dtype)
        elif value is None:
            value = tr.empty(0, parameter.dtype, device=queue.context._device)
        elif not isinstance(value, tr.Array):
            raise TypeError(
                f"{name}: '{parameter.name}' takes an Array or a Buffer, not {type(value).__name__}; "
                "copy a host array with to_device"
            )
        arguments.append(value)
    return arguments


def first_size(name: str, parameters: list[Parameter], arguments: Sequence[Any]) -> int:
    for parameter, argument in zip(parameters, arguments, strict=True):
        if parameter.is_array:
            return int(argument.size)
    raise TypeError(f"{name}: there is no array to take the length from")


def queue_for(name: str, queue: CommandQueue | None, given: Sequence[Any]) -> CommandQueue:
    """The one that was named, or else that of the first array that has one."""
    queue = queue or next((value.queue for value in given if isinstance(value, Array) and value.queue), None)
    if queue is None:
        raise TypeError(f"{name}: no argument has a queue; pass one as queue=")
    return queue


def indices_of(name: str, literal: slice | range | None, part: slice | None) -> range | slice | None:
    """What the keywords `range` and `slice` ask for."""
    if literal is None:
        return part
    if part is not None:
        raise TypeError(f"{name}: give either range or slice, not both")
    return range(literal.start or 0, literal.stop, 1 if literal.step is None else literal.step)
