"""What a run takes and gives."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._array import Array

Function: TypeAlias = Callable[..., Any] | _core.Snippet | Sequence[_core.Snippet]


@dataclass(frozen=True)
class Noise:
    """The Wiener increments of a diffusion, whose mean square is the step divided by the volume of a cell.

    Each depends only on the seed, the trajectory's number, the source, the cell and the step's position. By default
    the seed is picked at random, and there is one source for each component.
    """

    seed: int | None = None
    _: KW_ONLY
    sources: int | None = None
    is_complex: bool = False
    position: int = 0
    first_trajectory: int = 0


@dataclass(frozen=True)
class Observable:
    """The integral of `density(psi, x, t)`, a number or a tuple of them, over all but the `kept_axes` of the grid.

    In the domain "k", it gets the continuous Fourier transform of psi and the wavenumbers instead. `per_trajectory`
    stores the value of each trajectory too. A `tol` makes the steps adapt until the weak error is within it.
    """

    density: Function
    domain: Literal["x", "k"] = "x"
    _: KW_ONLY
    kept_axes: tuple[int, ...] | int = ()
    per_trajectory: bool = False
    tol: float | None = None


@dataclass(frozen=True, eq=False)
class Samples:
    """What a run has recorded of an observable.

    `mean` and `standard_error` are over the trajectories. Their axes are the times, the parts of a tuple density,
    and the kept axes. `values`, if it was asked for, has the trajectories as its second axis. If errors are estimated,
    each time has the relative L2 difference from the run with doubled steps: of the mean (weak), and of the trajectory
    where it is largest (strong).
    """

    mean: Array
    standard_error: Array
    values: Array | None
    trajectories: int
    weak_errors: NDArray[np.float64]
    strong_errors: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Run:
    """How far an evolution has come. To continue it, pass its `state`, its `end` as the start, and its `noise`.

    `samples` holds each observable at the `times`. If errors are estimated, `errors` has for each time the largest
    relative L2 difference of a trajectory's state from that of the run with doubled steps.
    """

    state: Array
    start: float
    end: float
    noise: Noise
    steps: int
    is_complete: bool
    times: NDArray[np.float64]
    samples: dict[str, Samples]
    errors: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class GroundState:
    """A relaxed state, the energy of each trajectory, and the chemical potential of each of its components."""

    state: Array
    energy: Array
    chemical_potential: Array
    steps: int
    has_converged: bool


class Diverged(ValueError):
    """The state is no longer finite, or an adaptive run cannot reach its tolerance."""

    #: Up to the last good state.
    run: Run


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has stopped a run at the end of a batch of steps. Its checkpoint, if it has one, is up to date."""

    run: Run


def merge(first: Samples, *others: Samples) -> Samples:
    """The samples of several batches of trajectories as one. Each error is the largest of theirs."""
    for batch in (first, *others):
        if not isinstance(batch, Samples):
            raise TypeError(f"merge takes Samples, such as run.samples[name], not {type(batch).__name__}")
    return functools.reduce(lambda a, b: _samples_from(_core.pde_merge(vars(a), vars(b))), others, first)


def run_from(entries: dict[str, Any]) -> Run:
    fields = _unpacked(entries)
    del fields["warnings"]
    fields["noise"] = Noise(**dict(zip(vars(Noise()), fields["noise"], strict=True)))
    fields["samples"] = {name: _samples_from(found) for name, found in fields["samples"].items()}
    return Run(**fields)


def snapshot_from(entries: dict[str, Any]) -> Run:
    """A run that is still going, for a user's function to keep."""
    return run_from(entries | {"state": entries["state"].copy()})


def _samples_from(entries: dict[str, Any]) -> Samples:
    return Samples(**_unpacked(entries))


def _unpacked(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: np.frombuffer(value).copy() if isinstance(value, bytes) else value for key, value in entries.items()}
