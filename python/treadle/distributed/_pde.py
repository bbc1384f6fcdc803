"""Ensembles of wave equations, cut by trajectory."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from .. import _core
from .._array import Array
from ..pde import Box, Equation, Run
from ..pde._equation import _take_equation
from ._ranks import Comm, collective


@dataclass(frozen=True, eq=False, kw_only=True)
class _EquationOnRanks(Equation):
    ranks: _core.Ranks

    def _solve(self, state: Array, equation: dict[str, Any], options: dict[str, Any]) -> tuple[Any, ...]:
        return _core.pde_evolve(state, equation, options, self.ranks)


def evolve(psi: ArrayLike, comm: Comm, box: Box = (), **keywords: Any) -> Run:
    """`treadle.pde.evolve`, where `psi` is this rank's block of a state of shape (trajectories, components, grid).

    Each trajectory gets the noise that it would on one device. The run has this rank's states and per-trajectory
    values, and the means, standard errors and errors of the whole ensemble. Tolerances and `until` are refused.
    `filter` and `progress` see only this rank's trajectories, and each rank has a checkpoint of its own.
    """
    with collective(comm) as ranks:
        return _EquationOnRanks(**vars(_take_equation(box, keywords)), ranks=ranks).evolve(psi, **keywords)
