"""Fourier transforms along all axes of an array that is cut into slabs."""

import operator
from typing import SupportsIndex

from .. import _core
from .._array import Array
from .._numerics._arguments import values_of
from .._operands import SourceLike
from ..fft._transforms import Norm, norm_position
from ._ranks import Comm, collective


def fftn(slab: SourceLike, comm: Comm, *, norm: Norm = None, transposed: bool = False) -> Array:
    """The same rows of the transform of the whole array, which has two or more axes.

    A `transposed` spectrum is cut along its second axis instead, into each rank's even `block`, which halves the
    traffic. Its axes keep their order.
    """
    return _transform("fftn", slab, comm, norm, transposed)


def ifftn(slab: SourceLike, comm: Comm, *, norm: Norm = None, transposed: bool = False) -> Array:
    """The inverse of `fftn`. From a `transposed` spectrum, each rank gets its even `block` of the rows."""
    return _transform("ifftn", slab, comm, norm, transposed)


def rfftn(slab: SourceLike, comm: Comm, *, norm: Norm = None, transposed: bool = False) -> Array:
    """`fftn` of real values. The last axis keeps only its first n // 2 + 1 bins."""
    return _transform("rfftn", slab, comm, norm, transposed)


def irfftn(
    slab: SourceLike, comm: Comm, n: SupportsIndex | None = None, *, norm: Norm = None, transposed: bool = False
) -> Array:
    """The inverse of `rfftn`, with `n` values along the last axis. By default, m bins give 2 * (m - 1)."""
    return _transform("irfftn", slab, comm, norm, transposed, n)


def _transform(
    name: str, slab: SourceLike, comm: Comm, norm: Norm, transposed: bool, n: SupportsIndex | None = None
) -> Array:
    with collective(comm) as ranks:
        length = None if n is None else operator.index(n)
        result: Array = getattr(_core, f"distributed_{name}")(
            values_of(slab), ranks, norm_position(name, norm), bool(transposed), length
        )
        return result
