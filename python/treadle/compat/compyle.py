"""Compyle's and Clyther's spellings, for Python kernels.

Kernels also know these names where they are undefined, or come from the compyle package itself.
"""

import ast
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, overload

import numpy as np

from .._core import DType
from .._intrinsics import refuse_host

__all__ = [
    "CLK_GLOBAL_MEM_FENCE",
    "CLK_LOCAL_MEM_FENCE",
    "GDIM_0",
    "GDIM_1",
    "GDIM_2",
    "GID_0",
    "GID_1",
    "GID_2",
    "LDIM_0",
    "LDIM_1",
    "LDIM_2",
    "LID_0",
    "LID_1",
    "LID_2",
    "address",
    "annotate",
    "atomic_dec",
    "atomic_inc",
    "barrier",
    "cast",
    "declare",
    "get_global_id",
    "get_global_size",
    "get_group_id",
    "get_local_id",
    "get_local_size",
    "get_num_groups",
    "local_barrier",
    "native_cos",
    "native_exp",
    "native_log",
    "native_sin",
    "native_sqrt",
    "native_tan",
]

_Function = TypeVar("_Function", bound=Callable[..., Any])

CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE = 1, 2


@dataclass(frozen=True)
class KnownType:
    """The name of a type in C, as an annotation."""

    type: str


@dataclass(frozen=True)
class _Position:
    """A name that is an integer in a kernel."""

    name: str


def _positions(prefix: str) -> tuple[Any, ...]:
    return tuple(_Position(f"{prefix}_{axis}") for axis in range(3))


#: A work-item's position in its group, the position of the group, the extent of a group, and the number of groups.
LID_0, LID_1, LID_2 = _positions("LID")
GID_0, GID_1, GID_2 = _positions("GID")
LDIM_0, LDIM_1, LDIM_2 = _positions("LDIM")
GDIM_0, GDIM_1, GDIM_2 = _positions("GDIM")


@overload
def annotate(func: _Function, **types: Any) -> _Function: ...
@overload
def annotate(func: None = None, **types: Any) -> Callable[[_Function], _Function]: ...
def annotate(func: Any = None, **types: Any) -> Any:
    """Gives parameters their types in C, as `x="doublep"` or as `doublep="x, y"`, and the result as `return_="int"`.

    Without any, they are inferred for each call.
    """

    def decorate(function: _Function) -> _Function:
        code = function.__code__
        parameters = (*code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], "return_")
        hints = dict(function.__annotations__)
        for key, value in types.items():
            names, hint = ([key], value) if key in parameters else (str(value).replace(",", " ").split(), key)
            for name in names:
                if name not in parameters:
                    raise TypeError(f"annotate: {key}={value!r} names no parameter of {function.__name__}")
                hints["return" if name == "return_" else name] = KnownType(hint) if isinstance(hint, str) else hint
        function.__annotations__ = hints
        return function

    return decorate if func is None else decorate(func)


def declare(type: str, num: int = 1) -> Any:
    """Gives the names that it is assigned to a type in C, and zero.

    "matrix((3, 3), 'float')" is a private array, by default of doubles. With "LOCAL_MEM " before it, a group shares it.
    """
    if num != 1:
        return tuple(declare(type) for _ in range(num))
    if matrix := _parse_matrix(type):
        return np.zeros(matrix[0], _dtype_of(matrix[1]))
    return None if type.endswith(("*", "p")) else cast(0, type)


def cast(x: Any, type_str: str) -> Any:
    """Converts a number to a type in C."""
    return _dtype_of(type_str).type(x).item()


def _short_name(c_type: str) -> str:
    """OpenCL's spelling, such as "ulong" for "unsigned long long"."""
    return re.sub(r"unsigned\s+", "u", c_type).replace("long long", "long")


def _dtype_of(name: str) -> np.dtype[Any]:
    found = DType.find(_short_name(name))
    if found is None:
        raise TypeError(f"there is no type '{name}'")
    return found.dtype


def _parse_matrix(text: str) -> tuple[tuple[int, ...], str] | None:
    """The shape and the type of the elements, if the text declares an array."""
    match = re.fullmatch(r"(?:(?:LOCAL|GLOBAL)_MEM\s+)?matrix\s*\((.*)\)", text.strip())
    if match is None:
        return None
    given = ast.literal_eval(match[1])
    shape, element = given if isinstance(given, tuple) and isinstance(given[-1], str) else (given, "double")
    return shape if isinstance(shape, tuple) else (shape,), element


def address(element: Any, /) -> Any:
    """The array that starts at an element, as in `address(x[3 * i])`."""
    refuse_host("address")


def atomic_inc(element: Any, /) -> Any:
    """Adds 1 to an element in one step, and returns its old value."""
    refuse_host("atomic_inc")


def atomic_dec(element: Any, /) -> Any:
    """Takes 1 from an element in one step, and returns its old value."""
    refuse_host("atomic_dec")


def local_barrier() -> None:
    """`treadle.barrier`."""
    refuse_host("local_barrier")


def barrier(flags: int = 0, /) -> None:
    """`treadle.barrier`, which orders all memory whatever the flags."""
    refuse_host("barrier")


def get_global_id(axis: int, /) -> int:
    """`treadle.index`, which is 0 along an axis that the grid lacks."""
    refuse_host("get_global_id")


def get_global_size(axis: int, /) -> int:
    """`treadle.grid_size`, which is 1 along an axis that the grid lacks."""
    refuse_host("get_global_size")


def get_local_id(axis: int, /) -> int:
    """`treadle.local_index`, which is 0 along an axis that the grid lacks."""
    refuse_host("get_local_id")


def get_local_size(axis: int, /) -> int:
    """`treadle.group_size`, which is 1 along an axis that the grid lacks."""
    refuse_host("get_local_size")


def get_group_id(axis: int, /) -> int:
    """`treadle.group_index`, which is 0 along an axis that the grid lacks."""
    refuse_host("get_group_id")


def get_num_groups(axis: int, /) -> int:
    """`treadle.group_count`, which is 1 along an axis that the grid lacks."""
    refuse_host("get_num_groups")


#: These are as precise as the ordinary functions.
native_sin, native_cos, native_tan = math.sin, math.cos, math.tan
native_exp, native_log, native_sqrt = math.exp, math.log, math.sqrt
