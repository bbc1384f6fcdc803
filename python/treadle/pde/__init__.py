"""Nonlinear and stochastic wave equations, by the fourth-order Runge-Kutta method in the interaction picture."""

from .. import _public
from ._box import Box, coordinates, wavenumbers
from ._equation import Equation, evolve, ground_state
from ._records import Diverged, GroundState, Interrupted, Noise, Observable, Run, Samples, merge

__all__ = [
    "Box",
    "Diverged",
    "Equation",
    "GroundState",
    "Interrupted",
    "Noise",
    "Observable",
    "Run",
    "Samples",
    "coordinates",
    "evolve",
    "ground_state",
    "merge",
    "wavenumbers",
]

_public.adopt_classes(globals())
