"""Algorithms that are defined once, by C text or by functions with named parameters, and then called."""

import functools
import inspect
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._array import Array
from .named import Call, Piece, input_element, is_sum, merged, operator_of, parameters_of
from .operators import has_neutral, to_operator, to_reducer
from .snippets import Declaration, Declared, parse, require_text

__all__ = ["Elementwise", "Reduction", "Scan"]

Code: TypeAlias = str | Callable[..., Any]
Indices: TypeAlias = range | slice | SupportsIndex
_Result = TypeVar("_Result")


class _Reusable(Generic[_Result]):
    #: Takes the indices, or None, and the arguments in the order of `_names`.
    _body: Callable[[Any, Sequence[object]], _Result]
    _names: tuple[str, ...]
    _defaults: dict[str, object]
    #: Those of C text.
    _parameters: tuple[Declared, ...] = ()

    def __call__(self, /, *arguments: object, **named: object) -> _Result:
        """Runs over the elements of the first array. Arguments go by position or by name."""
        if named or len(arguments) != len(self._names):
            arguments = self._in_order(arguments, named)
        return self._body(None, arguments)

    def _run(self, indices: Any, /, *arguments: object, **named: object) -> _Result:
        if named or len(arguments) != len(self._names):
            arguments = self._in_order(arguments, named)
        return self._body(indices, arguments)

    def _define_by_text(self, body: Callable[[Any, Sequence[object]], _Result], parameters: Declaration) -> None:
        self._body, self._parameters, self._defaults = body, parse(parameters), {}
        self._names = tuple(parameter.name for parameter in self._parameters)

    def _define_by_functions(self, run: Callable[[Call], _Result], parameters: Sequence[inspect.Parameter]) -> None:
        label, names = type(self).__name__, tuple(parameter.name for parameter in parameters)
        self._body, self._names = lambda indices, arguments: run(Call(label, names, arguments, indices)), names
        self._defaults = {one.name: one.default for one in parameters if one.default is not one.empty}

    def _in_order(self, arguments: tuple[object, ...], named: dict[str, object]) -> tuple[object, ...]:
        rest, known = self._names[len(arguments) :], self._defaults | named
        if len(arguments) > len(self._names) or not named.keys() <= set(rest) <= known.keys():
            raise TypeError(
                f"{type(self).__name__}: it takes ({', '.join(self._names)}), "
                f"but got {len(arguments)} by position and ({', '.join(named)}) by name"
            )
        return *arguments, *(known[name] for name in rest)


class Elementwise(_Reusable[None]):
    """Code that runs once for each index `i`, in any order.

    `Elementwise(parameters, statements)` is OpenCL C, which also sees the first array's size `n`, and may skip an
    element with `TREADLE_CONTINUE;`. `Elementwise(function)`, which serves as a decorator too, calls
    `function(i, arguments...)`.
    """

    def __init__(
        self,
        parameters: Declaration | Callable[..., Any],
        statements: str | None = None,
        *,
        name: str = "",
        preamble: str = "",
        options: Iterable[str] = (),
    ) -> None:
        if not callable(parameters):
            text = require_text(statements, "Elementwise: the statements")
            self._define_by_text(_core.Elementwise(parameters, text, (name, preamble, options)).call, parameters)
            return
        if statements is not None or name or preamble or options:
            raise TypeError("Elementwise: statements, a name, a preamble and options are for C text, not a function")
        function, own = parameters, parameters_of(parameters, "Elementwise: the function")
        if not own:
            raise TypeError("Elementwise: the function must take the index first")
        functools.update_wrapper(self, function, updated=())
        self._define_by_functions(
            lambda call: _core.for_each(call.indices, functools.partial(function, **call.given)), own[1:]
        )

    def over(self, indices: Indices) -> Callable[..., None]:
        """The same code over a count, a literal range, or a slice of the first array.

        C text then sees `start`, `stop` and `step` instead of `n`.
        """
        return functools.partial(self._run, indices)


class Reduction(_Reusable[Array]):
    """A map and a reduction in one, which gives an array of `dtype` with no axes.

    With `parameters`, all its code is OpenCL C that sees them: `map` is the value at `i`, by default `in[i]`, and
    `combine` that of `a` and then `b`. Without them, `map` is a function, by default `input[i]`, whose parameters `i`
    and `N` (the length) are supplied and whose others are the call's; `combine` may then also be any operator, and
    `neutral` a value. By default `combine` adds. Only sums and built-in operators need no `neutral`.
    """

    def __init__(
        self,
        dtype: DTypeLike = np.float64,
        parameters: Declaration | None = None,
        *,
        map: Code | None = None,
        combine: Any = "a + b",
        neutral: Any = None,
        commutative: bool = False,
        name: str = "",
        preamble: str = "",
        options: Iterable[str] = (),
    ) -> None:
        if neutral is None and not is_sum(combine) and not has_neutral(combine):
            raise TypeError("Reduction: this operator has no neutral value of its own; give one with neutral=")
        if parameters is not None:
            reduction = _core.Reduction(
                dtype,
                parameters,
                require_text("in[i]" if map is None else map, "Reduction: with parameters, the map"),
                require_text(combine, "Reduction: with parameters, the operator"),
                _neutral_text(neutral, "Reduction"),
                bool(commutative),
                (name, preamble, options),
            )
            self._define_by_text(reduction.call, parameters)
            return
        piece = Piece(input_element if map is None else map, "Reduction: the map")
        op, neutral = operator_of(dtype, combine, neutral, {"name": name, "preamble": preamble, "options": options})

        def run(call: Call) -> Array:
            values = call.source(piece).astype(dtype)
            resolved = to_reducer(op, neutral, values)
            total = _core.reduce_to_array(values, resolved.commutative() if commutative else resolved, None, False)
            return total._as_result()

        self._define_by_functions(run, piece.own)

    def over(self, indices: Indices) -> Callable[..., Array]:
        """The same reduction over a count, a literal range, or a slice of the first array."""
        return functools.partial(self._run, indices)


class Scan(_Reusable[None]):
    """A scan of values of `dtype`, with code for its input and its output.

    With `parameters`, all its code is OpenCL C that sees them and the length `N`. `input` is the value at `i`,
    `segment_start` says whether a segment starts there, and `output` is statements that see `i`, `item`, `prev_item`
    and `last_item`. Each `look_behind` (name, array, offset) makes a name stand for `array[i + offset]`, with 0 or -1.

    Without `parameters`, those three are functions, and `input` is by default `input[i]`. Their parameters `i`, `N`,
    `item`, `prev_item` and `last_item` are supplied, and their others are the call's, merged by name. `combine` and
    `neutral` are as for a Reduction, but any operator may leave out a neutral value of 0.
    """

    def __init__(
        self,
        dtype: DTypeLike = np.float64,
        parameters: Declaration | None = None,
        *,
        input: Code | None = None,
        combine: Any = "a + b",
        neutral: Any = None,
        output: Code,
        segment_start: Code | None = None,
        look_behind: Iterable[Sequence[str | int]] = (),
        sequential: bool = False,
        name: str = "",
        preamble: str = "",
        options: Iterable[str] = (),
    ) -> None:
        if parameters is not None:
            scan = _core.Scan(
                dtype,
                parameters,
                require_text(input, "Scan: with parameters, the input"),
                require_text(combine, "Scan: with parameters, the operator"),
                _neutral_text(neutral, "Scan"),
                require_text(output, "Scan: with parameters, the output"),
                require_text(segment_start or "", "Scan: with parameters, the segment start"),
                look_behind,
                bool(sequential),
                (name, preamble, options),
            )
            self._define_by_text(scan.call, parameters)
            return
        if look_behind:
            raise TypeError("Scan: look_behind is for C text; a function reads array[i - 1] itself")
        reader = Piece(input_element if input is None else input, "Scan: the input")
        marker = None if segment_start is None else Piece(segment_start, "Scan: the segment start")
        writer = Piece(output, "Scan: the output", is_output=True)
        op, neutral = operator_of(dtype, combine, neutral, {"name": name, "preamble": preamble, "options": options})

        def run(call: Call) -> None:
            values, starts = call.source(reader).astype(dtype), marker and call.source(marker)
            sink = _core.function_sink(writer.bound(call.given, call.indices))
            _core.scan(values, to_operator(op, neutral, values), sink, False, None, starts, bool(sequential))

        self._define_by_functions(run, merged([reader, marker, writer]))

    def over(self, size: int) -> Callable[..., None]:
        """The same scan over this many indices."""
        if operator.index(size) < 0:
            raise ValueError(f"Scan: the size is {size}; it must not be negative")
        return functools.partial(self._run, size)


def _neutral_text(neutral: object, label: str) -> str:
    if neutral is None:
        return "0"
    if isinstance(neutral, int | np.integer):
        return str(int(neutral))
    if isinstance(neutral, float | np.floating):
        return repr(float(neutral)).replace("inf", "INFINITY").replace("nan", "NAN")
    return require_text(neutral, f"{label}: with parameters, a neutral value that is no real number")
