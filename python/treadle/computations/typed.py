"""Arithmetic in kernels on any mix of integers, reals and complex numbers, in NumPy's type or a chosen `dtype`.

Where that is real or complex, integers are converted straight to its precision. A complex value that must become real
keeps its real part, with NumPy's ComplexWarning.
"""

from ._typed import add, cast, conj, div, exp, mul, norm, polar, polar_unit, pow

__all__ = ["add", "cast", "conj", "div", "exp", "mul", "norm", "polar", "polar_unit", "pow"]
