"""Plans, and the sums that take one call."""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, SupportsIndex

from .. import _core
from .._array import Array
from .._numerics._arguments import arrays_of
from .._operands import ArrayLike
from ..tree import Tree
from ._kernels import Kernel, NearField, handle_of


@dataclass(frozen=True, eq=False)
class Fields:
    """The `potential`, of shape (..., m), and if it was asked for its `gradient`, of shape (..., m, d).

    The leading axes are those of the weights. Both are complex if the kernel or a weight is.
    """

    potential: Array
    gradient: Array | None = None


def _together(*values: ArrayLike | None) -> list[Any]:
    """The values as arrays, or None. Those on the host go to the device of the others."""
    arrays = iter(arrays_of(*(value for value in values if value is not None)))
    return [None if value is None else next(arrays) for value in values]


def _options(
    targets: Array | None,
    gradient: bool,
    near: NearField | None,
    tol: float | None = None,
    order: SupportsIndex | None = None,
    leaf_limit: SupportsIndex | None = None,
    dipoles: bool = False,
) -> _core.FmmOptions:
    if near is not None and not (isinstance(near, tuple) and len(near) == 2):
        raise TypeError(f"fmm: near is {near!r}; it must be NearField(kernel, radius)")
    return _core.FmmOptions(
        targets,
        None if tol is None else float(tol),
        None if order is None else operator.index(order),
        bool(gradient),
        dipoles,
        None if near is None else handle_of("the near kernel", near[0]),
        0.0 if near is None else float(near[1]),
        None if leaf_limit is None else operator.index(leaf_limit),
    )


class Plan:
    """The fast multipole method on fixed points of shape (n, 2) or (n, 3): their tree, its lists and the operators.

    The parameters are those of `evaluate`, but `dipoles` says whether calls may have dipoles, which raise the order.
    """

    def __init__(
        self,
        kernel: Kernel,
        sources: ArrayLike,
        *,
        targets: ArrayLike | None = None,
        gradient: bool = False,
        dipoles: bool = False,
        tol: float | None = None,
        order: SupportsIndex | None = None,
        near: NearField | None = None,
        leaf_limit: SupportsIndex | None = None,
    ) -> None:
        if dipoles is not True and dipoles is not False:
            raise TypeError("fmm.Plan: dipoles must be True or False here; give the dipoles themselves to the call")
        points, others = _together(sources, targets)
        options = _options(others, gradient, near, tol, order, leaf_limit, dipoles)
        self._handle = _core.FmmPlan(handle_of("kernel", kernel), points, options)

    def __call__(self, charges: ArrayLike | None = None, dipoles: ArrayLike | None = None) -> Fields:
        """The fields of `charges` of shape (..., n), `dipoles` of shape (..., n, d), or both."""
        return Fields(*self._handle.run(*_together(self.tree.levels, charges, dipoles)[1:]))

    def moved(self, sources: ArrayLike, targets: ArrayLike | None = None, *, check: bool = True) -> "Plan":
        """The same plan for other points, however many, with the operators that this one has.

        Like a new plan, it makes a trial sum and raises its orders if it must. Without `check`, it trusts that the
        points lie much as before.
        """
        plan = object.__new__(type(self))
        _, points, others = _together(self.tree.levels, sources, targets)
        plan._handle = self._handle.moved(points, others, bool(check))
        return plan

    @functools.cached_property
    def tree(self) -> Tree:
        """The tree of the sources and targets."""
        return Tree._of(self._handle.tree())

    @property
    def orders(self) -> list[int]:
        """The order at each level of the tree. The first two levels have no expansions, and so have 0."""
        return self._handle.orders()


def _sum_once(run: Callable[..., Any], kernel: Kernel, arrays: tuple[ArrayLike | None, ...], *options: Any) -> Fields:
    sources, charges, dipoles, targets = _together(*arrays)
    return Fields(*run(handle_of("kernel", kernel), sources, charges, dipoles, _options(targets, *options)))


def evaluate(
    kernel: Kernel,
    sources: ArrayLike,
    charges: ArrayLike | None = None,
    dipoles: ArrayLike | None = None,
    *,
    targets: ArrayLike | None = None,
    gradient: bool = False,
    tol: float | None = None,
    order: SupportsIndex | None = None,
    near: NearField | None = None,
    leaf_limit: SupportsIndex | None = None,
) -> Fields:
    """The fields at `targets`, or else at the sources, by the fast multipole method.

    Points have the shape (n, 2) or (n, 3), `charges` the shape (..., n), and `dipoles` (..., n, d). `tol` is the
    relative l2 error of each field over all targets: by default 1e-6, or 1e-3 in float32. `order` sets the expansions'
    order instead. What is out of reach raises ValueError, with the limit. A box is split if it has more points than
    `leaf_limit`, which by default suits the order and the device. Without those two, few points are summed directly.
    """
    arrays = (sources, charges, dipoles, targets)
    return _sum_once(_core.fmm_evaluate, kernel, arrays, gradient, near, tol, order, leaf_limit)


def direct(
    kernel: Kernel,
    sources: ArrayLike,
    charges: ArrayLike | None = None,
    dipoles: ArrayLike | None = None,
    *,
    targets: ArrayLike | None = None,
    gradient: bool = False,
    near: NearField | None = None,
) -> Fields:
    """What `evaluate` approximates, summed over every pair."""
    return _sum_once(_core.fmm_direct, kernel, (sources, charges, dipoles, targets), gradient, near)
