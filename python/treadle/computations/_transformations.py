"""The library's standard transformations."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._array import Array
from .._operands import ShapeLike
from ._computation import Transformation, transformation_of
from ._signature import TypeLike, type_of


def _with_term(name: str, type: TypeLike, term: Any) -> Transformation:
    if term is None or isinstance(term, np.ndarray | Array):
        raise TypeError(f"{name}: the term must be a number or a dtype, not {term.__class__.__name__}")
    constant, dtype = (term, None) if isinstance(term, int | float | complex | np.generic) else (None, term)
    return transformation_of(_core.term_transformation(name, type_of(type), constant, dtype))


def copy(type: TypeLike) -> Transformation:
    """Connecting it gives a parameter the strides of `type`."""
    return transformation_of(_core.copy_transformation(type_of(type)))


def broadcast(type: TypeLike, shape: ShapeLike) -> Transformation:
    """Repeats the input to fill `shape`, by NumPy's rules."""
    return transformation_of(_core.broadcast_transformation(type_of(type), shape))


def cast(type: TypeLike, dtype: DTypeLike) -> Transformation:
    """The output has `dtype`."""
    return transformation_of(_core.cast_transformation(type_of(type), dtype))


def add(type: TypeLike, term: Any) -> Transformation:
    """`input + term`."""
    return _with_term("add", type, term)


def multiply(type: TypeLike, term: Any) -> Transformation:
    """`input * term`."""
    return _with_term("multiply", type, term)


def divide(type: TypeLike, term: Any) -> Transformation:
    """`input / term`."""
    return _with_term("divide", type, term)


def abs_power(type: TypeLike, term: Any) -> Transformation:
    """`abs(input) ** term`. The output is real."""
    return _with_term("abs_power", type, term)


def split_complex(type: TypeLike) -> Transformation:
    """From a complex "input" of `type` to the outputs "real" and "imag"."""
    return transformation_of(_core.split_transformation(type_of(type)))


def combine_complex(type: TypeLike) -> Transformation:
    """From the inputs "real" and "imag" to a complex "output" of `type`."""
    return transformation_of(_core.combine_transformation(type_of(type)))


def discard(type: TypeLike) -> Transformation:
    """It has only an input, and stores nothing."""
    return transformation_of(_core.discard_transformation(type_of(type)))


def fill(type: TypeLike, term: Any) -> Transformation:
    """It has no input."""
    return _with_term("fill", type, term)
