"""How a source acts on a target."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from .. import _core

_Formula: TypeAlias = Callable[[Any], Any]


class Kernel:
    """A real or complex function G of the distance r, and its derivatives by r, all written as kernel code.

    Dipoles or gradients need the first derivative, and both together the second. The numbers that the functions capture
    are read now; the arrays that they capture must not change.
    """

    def __init__(
        self, value: _Formula, derivative: _Formula | None = None, second_derivative: _Formula | None = None
    ) -> None:
        for formula in (value, *(each for each in (derivative, second_derivative) if each is not None)):
            if not callable(formula):
                raise TypeError(f"fmm.Kernel: it got {formula!r}; it needs a function of the distance")
        self._handle = _core.FmmKernel.of_formulas(value, derivative, second_derivative)

    @property
    def is_complex(self) -> bool:
        """Whether its values are."""
        return self._handle.is_complex

    @property
    def source_components(self) -> int:
        """How many numbers make up one charge. Kernels of one component have no axis for it."""
        return self._handle.source_components

    @property
    def target_components(self) -> int:
        """How many numbers make up one potential."""
        return self._handle.target_components


class Laplace(Kernel):
    """`-log(r) / (2 pi)` in two dimensions, and `1 / (4 pi r)` in three."""

    def __init__(self) -> None:
        self._handle = _core.FmmKernel.laplace()

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), ()

    def __repr__(self) -> str:
        return "Laplace()"


class Helmholtz(Kernel):
    """`1j / 4 * hankel1(0, k r)` in two dimensions, and `exp(1j k r) / (4 pi r)` in three, for `k.imag >= 0`."""

    def __init__(self, k: complex) -> None:
        if isinstance(k, str):
            raise TypeError(f"fmm.Helmholtz: k is {k!r}; it must be a number")
        self._k = complex(k)
        self._handle = _core.FmmKernel.helmholtz(self._k)

    @property
    def k(self) -> complex:
        """The wavenumber."""
        return self._k

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.k,)

    def __repr__(self) -> str:
        return f"Helmholtz({self.k if self.k.imag else self.k.real})"


class NearField(NamedTuple):
    """Another kernel for exactly those pairs that are closer than a radius."""

    kernel: Kernel
    radius: float


def handle_of(name: str, kernel: object) -> _core.FmmKernel:
    if not isinstance(kernel, Kernel):
        raise TypeError(f"fmm: {name} is {kernel!r}; it must be Laplace(), Helmholtz(k) or Kernel(function)")
    return kernel._handle
