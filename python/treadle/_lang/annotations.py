"""The types that parameters, results and variables are annotated with."""

import __future__

import re
import typing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._core import DType
from ..compat import compyle
from . import hosts, types
from .arithmetic import apply, to_integer
from .conversion import raw_as, raw_for, value_as
from .memory import Memory, as_memory, to_number
from .values import Host, Symbol, Thing, Value, describe, type_of, typed_value

_PYTHON_TYPES: dict[object, int] = {bool: types.BOOLEAN, int: types.INTEGER, float: types.REAL, complex: types.COMPLEX}


class Annotation(NamedTuple):
    """A dtype, or else the category of one of Python's types, which takes any precision."""

    dtype: DType | None
    category: int = types.COMPOSITE
    #: Whether only an array will do.
    is_array: bool = False
    #: Whether it is a type of C, whose arrays are flat and whose assignments truncate.
    is_c: bool = False

    def convert(self, thing: Thing, what: str, is_argument: bool = False) -> Thing:
        if thing is None:
            return None
        thing = as_memory(thing)
        if isinstance(thing, Memory) and (self.is_array or thing.ndim > 0):
            return self._check_array(thing, what)
        if self.is_array:
            raise TypeError(f"{what} is an array, but got {describe(thing)}")
        thing = to_number(thing)
        if self.dtype is None:
            return self._as_python_type(thing, what)
        truncates = self.is_c and not is_argument
        result = typed_value(raw_as(thing, self.dtype) if truncates else raw_for(thing, self.dtype, what))
        if isinstance(thing, Value):
            result.is_copy = thing.is_copy
            if is_argument and (thing.type.dtype, self.dtype) == (types.INT64, types.INT32):
                result.wide = thing
        return result

    def _check_array(self, array: Memory, what: str) -> Memory:
        dtype = array.storage.dtype
        if dtype != self.dtype if self.dtype else types.category(dtype) != self.category:
            raise TypeError(f"{what} is annotated as {self._name()}, but got {describe(array)}; convert it with astype")
        return array.flattened() if self.is_c else array

    def _as_python_type(self, thing: Thing, what: str) -> Thing:
        own = type_of(thing)
        if own.category > self.category:
            raise TypeError(f"{what} is annotated as {self._name()}, but got {describe(thing)}")
        return thing if own.category == self.category else widened(thing, self.category)

    def _name(self) -> str:
        return self.dtype.name if self.dtype else ("bool", "int", "float", "complex")[self.category]


def widened(number: Thing, category: int) -> Thing:
    """A number as one of Python's, of its own category or a later one."""
    if category == types.INTEGER:
        return to_integer(number)
    if isinstance(number, Host | int | float | complex):
        return hosts.compute(float if category == types.REAL else complex, number)
    if category == types.COMPLEX and number.type.category == types.REAL:
        return apply("add", number, 0j)
    return value_as(number, types.weak_floating(category))


@dataclass(eq=False, repr=False)
class Declaration(Symbol):
    """What Compyle's `declare` gives: assigning it to a name gives that name its type."""

    annotation: Annotation


def c_annotation(text: str) -> Annotation | None:
    """A type as C or Compyle writes it, such as "unsigned int", "double*" or "gfloatp"."""
    name = re.sub(r"\b(const|GLOBAL_MEM|LOCAL_MEM|__global|__local)\b|\*", "", text).strip()
    name = compyle._short_name(name)
    if dtype := DType.find(name):
        return Annotation(dtype, is_array="*" in text, is_c=True)
    pointed = name.endswith("p") and (DType.find(name[:-1]) or (name[0] in "gl" and DType.find(name[1:-1])))
    return Annotation(pointed, is_array=True, is_c=True) if pointed else None


def annotation_of(written: Any) -> Annotation | None:
    """None for a hint that says nothing about numbers, such as a class of parameters."""
    if isinstance(written, str) or type(written).__name__ == "KnownType":
        text = written if isinstance(written, str) else written.type
        if (found := c_annotation(text)) is None and not isinstance(written, str):
            raise TypeError(f"there is no type '{text}'")
        return found
    if isinstance(written, type) and written in _PYTHON_TYPES:
        return Annotation(None, _PYTHON_TYPES[written])
    if isinstance(written, np.dtype) or _is_concrete(written):
        return Annotation(DType.of(written))
    # NDArray[np.float32] is an alias of ndarray[Any, dtype[np.float32]].
    arguments = typing.get_args(written)
    element = (typing.get_args(arguments[-1]) or arguments)[-1] if arguments else None
    is_array = getattr(typing.get_origin(written), "__name__", "") in ("ndarray", "NDArray")
    return Annotation(DType.of(element), is_array=True) if is_array and _is_concrete(element) else None


def _is_concrete(written: Any) -> bool:
    return hosts.is_scalar_type(written) and (not issubclass(written, np.generic) or written in np.sctypeDict.values())


def annotations_of(function: Host) -> dict[str, Annotation]:
    try:
        written = hosts.fix_attribute(function, "__annotations__")
    except NameError:
        # From Python 3.14 on, annotations are evaluated only now.
        return {}
    is_text = function.target.__code__.co_flags & __future__.annotations.compiler_flag
    found = {}
    for name, hint in written.items():
        if isinstance(hint, str) and (is_text or c_annotation(hint) is None):
            hint = _evaluated(function, hint)
        if annotation := annotation_of(hint):
            found[name] = annotation
    return found


def _evaluated(function: Host, text: str) -> object:
    """None for a hint that only a type checker can resolve."""
    try:
        code = compile(text, "<annotation>", "eval")
        for name in code.co_names:
            hosts.global_of(function, name)
        return eval(code, function.target.__globals__)
    except (SyntaxError, NameError, AttributeError, TypeError):
        return None
