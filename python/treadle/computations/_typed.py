"""The library's typed arithmetic, as calls in Python kernels."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from .. import _core

_Function = TypeVar("_Function")


def run_while_compiling(function: _Function) -> _Function:
    vars(function)["_treadle_emit"] = function
    return function


def _apply(name: str, *given: Any) -> Any:
    """It gets the chosen type, and then the operands."""
    from .._lang import conversion, memory, running, state, types, values

    if state.CURRENT.get(None) is None:
        raise TypeError(f"typed.{name} can be called only in a kernel or a transformation")
    wanted, *things = running.unwrap(given)
    operands = [memory.to_number(thing) for thing in things]
    result = None if wanted is None else conversion.dtype_of(wanted).dtype
    kinds = [values.type_of(operand) for operand in operands]
    strong = [kind.dtype.dtype for kind in kinds if not kind.is_weak]
    if result is not None and result.kind in "fc":
        strong = [dtype for dtype in strong if dtype.kind in "fc"] + [result]
    elif result is not None and np.result_type(*strong, result).kind in "iu":
        strong.append(result)
    elif result is None and name == "div" and all(dtype.kind in "biu" for dtype in strong):
        strong = [np.dtype(np.float64)]

    def raw_of(operand: Any, kind: types.Type) -> _core.Value:
        if not kind.is_weak:
            return conversion.on_device(operand).raw
        # A Python number takes the type that it would meet the others in, but stays real.
        common = np.result_type(*strong, {types.REAL: 0.0, types.COMPLEX: 0j}.get(kind.category, 0))
        own = common if kind.category == types.COMPLEX else np.empty(0, common).real.dtype
        return conversion.raw_as(operand, _core.DType.of(own))

    return values.typed_value(_core.typed_function(state.builder(), name, map(raw_of, operands, kinds), result))


@run_while_compiling
def add(*terms: Any, dtype: DTypeLike | None = None) -> Any:
    """The sum of one or more operands. A real one changes only the real part."""
    return _apply("add", dtype, *terms)


@run_while_compiling
def mul(*factors: Any, dtype: DTypeLike | None = None) -> Any:
    """The product of one or more operands."""
    return _apply("mul", dtype, *factors)


@run_while_compiling
def div(a: Any, b: Any, dtype: DTypeLike | None = None) -> Any:
    """Integers give float64, unless an integer result is chosen, which truncates."""
    return _apply("div", dtype, a, b)


@run_while_compiling
def pow(base: Any, exponent: Any, dtype: DTypeLike | None = None) -> Any:
    """`base ** exponent`."""
    return _apply("pow", dtype, base, exponent)


@run_while_compiling
def cast(x: Any, dtype: DTypeLike) -> Any:
    """The same number as another type."""
    return _apply("cast", dtype, x)


@run_while_compiling
def conj(x: Any, dtype: DTypeLike | None = None) -> Any:
    """The complex conjugate."""
    return _apply("conj", dtype, x)


@run_while_compiling
def norm(x: Any, dtype: DTypeLike | None = None) -> Any:
    """`abs(x) ** 2`."""
    return _apply("norm", dtype, x)


@run_while_compiling
def exp(x: Any, dtype: DTypeLike | None = None) -> Any:
    """The exponential."""
    return _apply("exp", dtype, x)


@run_while_compiling
def polar(radius: Any, angle: Any, dtype: DTypeLike | None = None) -> Any:
    """`radius * exp(1j * angle)`."""
    return _apply("polar", dtype, radius, angle)


@run_while_compiling
def polar_unit(angle: Any, dtype: DTypeLike | None = None) -> Any:
    """`exp(1j * angle)`."""
    return _apply("polar_unit", dtype, angle)
