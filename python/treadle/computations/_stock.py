"""Treadle's algorithms as computations.

Each has a dense "output" and then an "input" of the given type, unless it says otherwise, and may work in place. Axes
default to all.
"""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._algorithms.operands import Input
from .._algorithms.operators import OperatorLike, to_operator, to_reducer
from ..fft._transforms import Norm, norm_position
from ..random import Generator, default_rng
from ..random._distributions import Distributions, Request
from ._computation import Computation, computation_of
from ._signature import ArrayType, TypeLike, type_of

_Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None


def _sample_of(type: ArrayType) -> _core.Source:
    return _core.Source.of(np.zeros((), type.dtype)[()])


def transpose(type: TypeLike, axes: Sequence[int] | None = None) -> Computation:
    """Axis k of the output is `axes[k]` of the input; by default, the axes are reversed."""
    return computation_of(_core.transpose_computation(type_of(type), () if axes is None else axes))


def reduce(
    type: TypeLike, op: OperatorLike = operator.add, neutral: Input = None, *, axis: _Axes = None
) -> Computation:
    """`op` must be associative, and `neutral` its identity."""
    own = type_of(type)
    return computation_of(_core.reduce_computation(own, to_reducer(op, neutral, _sample_of(own)), axis))


def scan(type: TypeLike, op: OperatorLike = operator.add, neutral: Input = None, *, axis: _Axes = None) -> Computation:
    """The running totals through the axes, flattened in the order given."""
    own = type_of(type)
    return computation_of(_core.scan_computation(own, to_operator(op, neutral, _sample_of(own)), axis))


def exclusive_scan(
    type: TypeLike, op: OperatorLike = operator.add, neutral: Input = None, *, axis: _Axes = None
) -> Computation:
    """The same, but each total leaves out its own value."""
    own = type_of(type)
    return computation_of(_core.exclusive_scan_computation(own, to_operator(op, neutral, _sample_of(own)), axis))


def norm(type: TypeLike, p: float = 2, axis: _Axes = None) -> Computation:
    """`sum(abs(x) ** p) ** (1 / p)` for a positive `p`, or the largest `abs(x)` for an infinite one."""
    return computation_of(_core.norm_computation(type_of(type), p, axis))


def matmul(a: TypeLike, b: TypeLike, *, transpose_a: bool = False, transpose_b: bool = False) -> Computation:
    """The inputs are "a" and "b". The axes before their last two broadcast, or else must hold as many matrices."""
    return computation_of(_core.matmul_computation(type_of(a), type_of(b), bool(transpose_a), bool(transpose_b)))


def roll(type: TypeLike, axis: _Axes = None) -> Computation:
    """Moves position i of each axis to `(i + shift) % n`, where "shift" is a scalar parameter."""
    return computation_of(_core.roll_computation(type_of(type), axis))


def fft(type: TypeLike, axes: _Axes = None, norm: Norm = None) -> Computation:
    """The complex transform. It has a boolean scalar "inverse", which is false by default."""
    return computation_of(_core.fft_computation(type_of(type), axes, norm_position("fft", norm)))


def fftshift(type: TypeLike, axes: _Axes = None) -> Computation:
    """Moves position i of each axis to `(i + n // 2) % n`, or back if its boolean scalar "inverse" is true."""
    return computation_of(_core.fftshift_computation(type_of(type), axes))


class HarmonicGrid(NamedTuple):
    """The nodes of a quadrature, and the weight of each."""

    points: NDArray[np.float64]
    weights: NDArray[np.float64]


def harmonic_grid(modes: int, order: int = 1) -> HarmonicGrid:
    """Points and weights on which `F**order` is projected exactly onto the first `modes` oscillator functions.

    F is any sum of those functions, `H_n(x) * exp(-x**2 / 2) / sqrt(2**n * n! * sqrt(pi))`.
    """
    points, weights = _core.harmonic_grid(modes, order)
    return HarmonicGrid(np.array(points), np.array(weights))


def harmonic_transform(modes: TypeLike, axes: _Axes = None, *, order: int = 1, inverse: bool = False) -> Computation:
    """From values on the `harmonic_grid` of each axis to coefficients, or back. `modes` is the coefficients' type."""
    return computation_of(_core.harmonic_computation(type_of(modes), axes, order, bool(inverse)))


class _Requests(Distributions[Any]):
    """A generator's methods, for their defaults and checks alone."""

    def _draw(self, request: Request, *ignored: Any) -> Request:
        return request


def random_fill(
    type: TypeLike, distribution: str, /, *, generator: SupportsIndex | Generator | None = None, **parameters: Any
) -> Computation:
    """Fills an "output" as the Generator's method of that name would, with these parameters.

    `generator` may be a seed. The computation has its own copy of it, which each call advances.
    """
    known = [name for name in vars(Distributions) if not name.startswith("_")]
    if distribution not in known:
        raise ValueError(f"random_fill: the distribution is {distribution!r}, but must be one of {', '.join(known)}")
    if fixed := sorted({"size", "dtype", "out"} & set(parameters)):
        raise TypeError(f"random_fill: the type decides {fixed[0]}, so it cannot be given")
    own, request = type_of(type), getattr(_Requests(), distribution)(**parameters)
    place = _core.Generator.restore(default_rng(generator).save())
    return computation_of(_core.random_computation(own, request.settle(own.shape, own.dtype, None)[0], place))
