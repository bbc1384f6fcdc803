"""Computations with named parameters, which take transformations and compile to recorded plans."""

from .. import _public
from . import transformations, typed
from ._computation import Compiled, Computation, InOut, Transformation, flat_index, pure_parallel
from ._signature import ArrayType, Parameter, inout, input, output, scalar
from ._stock import (
    HarmonicGrid,
    exclusive_scan,
    fft,
    fftshift,
    harmonic_grid,
    harmonic_transform,
    matmul,
    norm,
    random_fill,
    reduce,
    roll,
    scan,
    transpose,
)

__all__ = [
    "ArrayType",
    "Compiled",
    "Computation",
    "HarmonicGrid",
    "InOut",
    "Parameter",
    "Transformation",
    "exclusive_scan",
    "fft",
    "fftshift",
    "flat_index",
    "harmonic_grid",
    "harmonic_transform",
    "inout",
    "input",
    "matmul",
    "norm",
    "output",
    "pure_parallel",
    "random_fill",
    "reduce",
    "roll",
    "scalar",
    "scan",
    "transformations",
    "transpose",
    "typed",
]

_public.adopt_classes(globals())
