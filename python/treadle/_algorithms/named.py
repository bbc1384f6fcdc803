"""Elementwise, Reduction and Scan of Python functions, whose parameters are matched by name."""

import functools
import inspect
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._core import Device
from .._operands import to_array
from .operands import device_among, shape_of
from .operators import OperatorLike, has_neutral
from .snippets import Snippet
from .sources import Source

Function = Callable[..., Any]

#: What a scan gives its output, in order.
_OFFERED = ("i", "item", "prev_item", "last_item")


class Piece:
    """A function, with its parameters sorted into the algorithm's and the caller's."""

    def __init__(self, function: object, label: str, is_output: bool = False) -> None:
        parameters = parameters_of(function, label)
        self._function: Any = function
        supplied = [one for one in parameters if one.name in _OFFERED]
        self._wanted = tuple(one.name for one in supplied)
        # The library passes its values in its own order, to the positional parameters that have no default.
        is_plain = all(one.kind == one.POSITIONAL_OR_KEYWORD and one.default is one.empty for one in supplied)
        self._fits_library = is_plain and self._wanted == _OFFERED[: max(len(supplied), 1)]
        self._wants_length = any(one.name == "N" for one in parameters)
        if unknown := [name for name in self._wanted if name != "i" and not is_output]:
            raise TypeError(f"{label} is not given '{unknown[0]}'; only the output of a scan is")
        self.own = [one for one in parameters if one.name not in (*_OFFERED, "N")]

    def bound(self, given: dict[str, object], indices: range) -> Function:
        """A function of the index, and of as many of a scan's values as it needs."""
        named = {one.name: given[one.name] for one in self.own}
        if self._wants_length:
            named["N"] = len(indices)
        function, wanted = functools.partial(self._function, **named), self._wanted
        if self._fits_library:
            return function
        needed = 1 + max(map(_OFFERED.index, wanted), default=0)
        takes = [name in wanted for name in _OFFERED]
        unneeded: dict[str, Any] = dict.fromkeys(_OFFERED[needed:])
        return functools.partial(_call_by_name, function, *takes, **unneeded)


class Call:
    """The arguments of one call by name, and its indices."""

    def __init__(self, label: str, names: Sequence[str], arguments: Sequence[object], indices: Any) -> None:
        self.given = dict(zip(names, _on_one_device(arguments), strict=True))
        if indices is None or isinstance(indices, slice):
            indices = range(_length_of_first(label, arguments))[indices or slice(None)]
        self.indices: range = indices if isinstance(indices, range) else range(indices)

    def source(self, piece: Piece) -> _core.Source:
        function, count = piece.bound(self.given, self.indices), len(self.indices)
        if self.indices == range(count):
            return _core.function_source(count, function)
        return _core.range_source(self.indices, function)


def parameters_of(function: Any, label: str) -> list[inspect.Parameter]:
    if not callable(function) or isinstance(function, Snippet):
        raise TypeError(f"{label} must be a function, not {type(function).__name__}; C text needs its parameters")
    parameters = list(inspect.signature(function).parameters.values())
    for one in parameters:
        if one.kind not in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
            raise TypeError(f"{label} gets its arguments by name, so it cannot have the parameter '{one}'")
    return parameters


def merged(pieces: Iterable[Piece | None]) -> list[inspect.Parameter]:
    """The callers' parameters of several functions, each at its first mention."""
    found: dict[str, inspect.Parameter] = {}
    for piece in filter(None, pieces):
        for one in piece.own:
            found.setdefault(one.name, one)
    return list(found.values())


def input_element(i: Any, input: Any) -> Any:
    return input[i]


def is_sum(combine: object) -> bool:
    return isinstance(combine, str) and combine.replace(" ", "") == "a+b"


def operator_of(dtype: DTypeLike, combine: Any, neutral: Any, options: dict[str, Any]) -> tuple[OperatorLike, Any]:
    """An operator and its neutral value, either of which may be C text. `options` are those of that text."""
    if isinstance(neutral, str):
        neutral = 0 if neutral == "0" else Source((), Snippet("", neutral, result=dtype, **options), [])
    if isinstance(combine, str):
        is_native = is_sum(combine) and treadle.dtype(dtype) != np.bool_
        combine = operator.add if is_native else Snippet("", combine, result=dtype, **options)
    if neutral is None and not has_neutral(combine):
        neutral = np.zeros((), treadle.dtype(dtype))[()]
    return combine, neutral


def _on_one_device(arguments: Sequence[object]) -> Sequence[object]:
    """A function would take host arrays to the current device. These copies are read-only, as writes would be lost."""
    if not any(isinstance(argument, np.ndarray) for argument in arguments):
        return arguments
    device = device_among(*arguments)
    if device in (None, Device.current()):
        return arguments
    return [
        treadle.broadcast_to(to_array(one, device), one.shape) if isinstance(one, np.ndarray) and one.ndim else one
        for one in arguments
    ]


def _length_of_first(label: str, arguments: Sequence[object]) -> int:
    shape = next(filter(None, map(shape_of, arguments)), None)
    if shape is None:
        raise ValueError(f"{label}: there is no array to take the length from; give the indices with over()")
    if len(shape) > 1:
        # The function might mean rows or elements by its index.
        raise ValueError(f"{label}: the first array has the shape {shape}; flatten it, or give a count with over()")
    return shape[0]


def _call_by_name(
    function: Function,
    takes_i: bool,
    takes_item: bool,
    takes_prev_item: bool,
    takes_last_item: bool,
    i: Any,
    item: Any,
    prev_item: Any,
    last_item: Any,
) -> Any:
    """This is compiled for the device."""
    return function(
        **({"i": i} if takes_i else {}),
        **({"item": item} if takes_item else {}),
        **({"prev_item": prev_item} if takes_prev_item else {}),
        **({"last_item": last_item} if takes_last_item else {}),
    )
