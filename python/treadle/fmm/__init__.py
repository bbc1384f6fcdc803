"""The fast multipole method, and the direct sum.

Both give `u(x) = sum(q * G(r) + v . grad_y G(r))` at targets x, where r is the distance to a source y with a charge q
and a dipole v. Pairs with r = 0 contribute nothing. The work is in float32 if all points are, and else in float64.
"""

from .. import _public
from ._expansions import ConstantOne, Expansion, drive
from ._kernels import Helmholtz, Kernel, Laplace, NearField
from ._sums import Fields, Plan, direct, evaluate

__all__ = [
    "ConstantOne",
    "Expansion",
    "Fields",
    "Helmholtz",
    "Kernel",
    "Laplace",
    "NearField",
    "Plan",
    "direct",
    "drive",
    "evaluate",
]

_public.adopt_classes(globals())
