"""The parameters of generated kernels."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._dtypes import TypeNameNotKnown, dtype_to_ctype, get_or_register_dtype

__all__ = [
    "Argument",
    "DtypedArgument",
    "OtherArg",
    "ScalarArg",
    "VectorArg",
    "get_arg_list_scalar_arg_dtypes",
    "parse_arg_list",
    "parse_c_arg",
]

_QUALIFIERS = re.compile(r"\b(const|volatile|restrict|__restrict|__restrict__|__global|global)\b")
_DECLARATION = re.compile(r"(?P<type>\w[\w ]*?)(?P<star> ?\* ?| )(?P<name>\w+) ?(?P<brackets>\[[ \d]*\])?")


class Argument(ABC):
    """A parameter of a kernel."""

    @abstractmethod
    def declarator(self) -> str:
        """Its declaration in C."""


@dataclass(unsafe_hash=True, init=False)
class DtypedArgument(Argument):
    """A parameter with a `dtype` and a `name`."""

    dtype: np.dtype[Any]
    name: str

    def __init__(self, dtype: DTypeLike, name: str) -> None:
        self.dtype = np.dtype(dtype)
        self.name = name


@dataclass(unsafe_hash=True, init=False)
class VectorArg(DtypedArgument):
    """An array. Treadle applies an array's offset whatever `with_offset` says."""

    with_offset: bool

    def __init__(self, dtype: DTypeLike, name: str, with_offset: bool = False) -> None:
        super().__init__(dtype, name)
        self.with_offset = with_offset

    def declarator(self) -> str:
        """Its declaration in C, as a global pointer."""
        pointer = f"__global {dtype_to_ctype(self.dtype)} *{self.name}"
        return f"{pointer}__base, long {self.name}__offset" if self.with_offset else pointer


class ScalarArg(DtypedArgument):
    """A value."""

    def declarator(self) -> str:
        """Its declaration in C."""
        return f"{dtype_to_ctype(self.dtype)} {self.name}"


@dataclass(frozen=True)
class OtherArg(Argument):
    """A parameter that is given as C."""

    decl: str
    name: str

    def declarator(self) -> str:
        """`decl`."""
        return self.decl


def parse_c_arg(c_arg: str, with_offset: bool = False) -> DtypedArgument:
    """The parameter that C such as "const float *x" declares."""
    if re.search(r"\b__(local|constant)\b", c_arg):
        raise RuntimeError(f"the parameter {c_arg.strip()!r} must be a value or a global pointer")
    parts = _DECLARATION.fullmatch(" ".join(_QUALIFIERS.sub(" ", c_arg).split()))
    if parts is None:
        raise ValueError(f"the parameter {c_arg.strip()!r} must be a type and a name, as in 'float *x'")
    try:
        dtype = get_or_register_dtype(parts["type"])
    except TypeNameNotKnown as error:
        raise ValueError(str(error)) from None
    if "*" in parts["star"] or parts["brackets"]:
        return VectorArg(dtype, parts["name"], with_offset)
    return ScalarArg(dtype, parts["name"])


def parse_arg_list(arguments: str | Sequence[str | DtypedArgument], with_offset: bool = False) -> list[DtypedArgument]:
    """The parameters of a C list, or of a sequence of declarations and parameters."""
    items = arguments.split(",") if isinstance(arguments, str) else arguments
    return [item if isinstance(item, DtypedArgument) else parse_c_arg(item, with_offset) for item in items]


def get_arg_list_scalar_arg_dtypes(arg_types: Sequence[DtypedArgument]) -> list[np.dtype[Any] | None]:
    """What `Kernel.set_scalar_arg_dtypes` takes for a kernel that is declared with these parameters."""
    dtypes: list[np.dtype[Any] | None] = []
    for argument in arg_types:
        if isinstance(argument, VectorArg):
            dtypes += [None, np.dtype(np.int64)] if argument.with_offset else [None]
        else:
            dtypes.append(argument.dtype)
    return dtypes
