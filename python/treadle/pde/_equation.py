"""Equations, and what solves them."""

import inspect
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import treadle

from .. import _core
from .._array import Array
from ._box import Box, ends_of
from ._records import Diverged, Function, GroundState, Interrupted, Noise, Observable, Run, run_from, snapshot_from
from ._terms import Terms, snippets_in
from ._watch import Watch


@dataclass(frozen=True, eq=False)
class Equation:
    """dψ = [L ψ - i V ψ + F] dt + G ∘ dW, in Stratonovich's sense, on a periodic grid or on none.

    `drift(psi, x, t)` is F. `diffusion(psi, x, t, dw)` is the sum of G dW over the sources of noise. `potential(x, t)`
    is V, which may also be an array. `linear(k)` is L, by default -i k² / 2. `projector(k)` says which modes to keep.

    `psi`, `x`, `k` and `dw` are tuples. Each function returns a tuple with a number for each component; a bare number
    will do for a single component, and for V and L. Further parameters are run-time values, which are passed by name.
    A Snippet, or a tuple with one for each component, declares by name what it needs, such as `psi1`, `x0` and `t`.

    A state has the shape of the grid, (components, grid) or (trajectories, components, grid). It is evolved in single
    precision if it is float32 or complex64, and else in double.
    """

    box: Box = ()
    _: KW_ONLY
    drift: Function | None = None
    diffusion: Function | None = None
    potential: Function | ArrayLike | None = None
    linear: Function | None = None
    projector: Function | None = None

    def evolve(
        self,
        psi: ArrayLike,
        *,
        time: float,
        steps: int = 0,
        start: float = 0.0,
        noise: Noise | None = None,
        observables: Mapping[str, Observable | Function] | None = None,
        samples: int = 1,
        estimate_errors: bool = False,
        tol: float | None = None,
        max_steps: int = 16384,
        filter: Callable[[Array, float], object] | None = None,
        filter_every: int | None = None,
        until: Callable[[Run], object] | None = None,
        progress: bool | Callable[[Run], object] = False,
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_seconds: float = 60.0,
        **parameters: Any,
    ) -> Run:
        """Evolves a copy of `psi` from `start` for the duration `time`.

        The `observables` are sampled at the start, and at the end of each of `samples` equal intervals. `until(run)` is
        asked after each sample, and stops the run if it is true.

        `estimate_errors` also runs with doubled steps, on the same noise. With a `tol`, each interval takes its
        share of `steps` or a power of two times as many, up to `max_steps`, so that it adds no more than that error.

        `filter(state, t)` changes the state in place after every `filter_every` steps; by default after each, or each
        second one if errors are estimated.

        `progress` is True for a line on stderr, or a function that gets the run after each batch of steps. The run
        resumes from the file `checkpoint` if that exists, and replaces it every `checkpoint_seconds` and at the end.

        Raises Diverged if the state turns NaN, and Interrupted after Ctrl-C. Both hold the run so far.
        """
        state = treadle.asarray(psi)
        equation, terms = self._entries("evolve", state, parameters)
        _require("noise", noise, Noise | None, "a Noise, such as Noise(seed=1)")
        _require("observables", observables, Mapping | None, "a dictionary of functions or Observables")
        if filter is not None and not callable(filter):
            raise TypeError(f"evolve: filter must be a function of (state, t), not {type(filter).__name__}")
        if until is not None and not callable(until):
            raise TypeError(f"evolve: until must be a function of the run, not {type(until).__name__}")
        watch = Watch(progress, time)
        options = {
            "time": float(time),
            "steps": _count("steps", steps),
            "start": float(start),
            "noise": vars(noise or Noise()),
            "observables": {name: _observed(name, one, terms) for name, one in (observables or {}).items()},
            "samples": _count("samples", samples),
            "estimate_errors": bool(estimate_errors),
            "tol": tol,
            "max_steps": _count("max_steps", max_steps),
            "filter": None if filter is None else _in_place(filter),
            "filter_every": filter_every,
            "until": None if until is None else lambda entries: bool(until(snapshot_from(entries))),
            "progress": watch,
            "checkpoint": _path(checkpoint or ""),
            "checkpoint_seconds": checkpoint_seconds,
        }
        with terms, watch:
            entries, failure = self._solve(state, equation, options)
        run = run_from(entries)
        if failure is None and not watch.is_interrupted:
            return run
        error = Interrupted(f"evolve: stopped at t = {run.end:.10g}") if failure is None else Diverged(failure)
        error.run = run
        raise error

    def ground_state(
        self,
        guess: ArrayLike,
        *,
        time: float,
        steps: int,
        populations: Sequence[float] | float | None = None,
        tol: float | None = None,
        **parameters: Any,
    ) -> GroundState:
        """Relaxes a guess for at most this imaginary time, where the equation reads i dψ/dt = H ψ at t = 0.

        Each component keeps its population, by default that of the guess. It stops once 32 steps change neither
        the energy nor a chemical potential by more than the share `tol`. The default is 1e-6 in single precision
        and 1e-11 in double; with 0, it takes all steps. Raises ValueError if the steps are too long to be stable.
        """
        state = treadle.asarray(guess)
        equation, terms = self._entries("ground_state", state, parameters)
        wanted = [] if populations is None else np.ravel(populations).tolist()
        with terms:
            found = _core.pde_ground_state(state, equation, float(time), _count("steps", steps), wanted, tol)
        return GroundState(*found)

    def _solve(self, state: Array, equation: dict[str, Any], options: dict[str, Any]) -> tuple[Any, ...]:
        """The run's entries, and the message if it diverged."""
        return _core.pde_evolve(state, equation, options, None)

    def _entries(self, label: str, state: Array, parameters: dict[str, Any]) -> tuple[dict[str, Any], Terms]:
        box = ends_of(self.box)
        terms = Terms(label, _OPTIONS[label], parameters, bool(box))
        is_array = self.potential is not None and not callable(self.potential) and not snippets_in(self.potential)
        entries = {
            "box": box,
            "drift": terms.bind(self.drift, "drift", "psi", "x", "t"),
            "diffusion": terms.bind(self.diffusion, "diffusion", "psi", "x", "t", "dw"),
            "potential": None if is_array else terms.bind(self.potential, "potential", "x", "t"),
            "potential_values": treadle.asarray(self.potential, device=state.device) if is_array else None,
            "linear": terms.bind(self.linear, "linear operator", "k"),
            "projector": terms.bind(self.projector, "projector", "k"),
        }
        return entries, terms


#: The keywords of the one-call forms, which a term's parameter of the same name would never get.
_OPTIONS = {
    method.__name__: [*(one.name for one in fields(Equation)), *inspect.getfullargspec(method).kwonlyargs]
    for method in (Equation.evolve, Equation.ground_state)
}


def evolve(psi: ArrayLike, box: Box = (), **keywords: Any) -> Run:
    """Makes an `Equation` and evolves `psi` by it. The keywords are those of `Equation` and `Equation.evolve`."""
    return _take_equation(box, keywords).evolve(psi, **keywords)


def ground_state(guess: ArrayLike, box: Box = (), **keywords: Any) -> GroundState:
    """The same for `Equation.ground_state`."""
    return _take_equation(box, keywords).ground_state(guess, **keywords)


def _take_equation(box: Box, keywords: dict[str, Any]) -> Equation:
    return Equation(box, **{one.name: keywords.pop(one.name) for one in fields(Equation) if one.name in keywords})


def _observed(name: str, given: Observable | Function, terms: Terms) -> dict[str, Any]:
    observable = given if isinstance(given, Observable) else Observable(given)
    if observable.domain not in ("x", "k"):
        raise ValueError(f"evolve: the observable '{name}' has the domain {observable.domain!r}, not 'x' or 'k'")
    return vars(observable) | {
        "density": terms.bind(observable.density, f"observable '{name}'", "psi", observable.domain, "t"),
        "is_of_k": observable.domain == "k",
        "kept_axes": np.ravel(observable.kept_axes).tolist(),
    }


def _in_place(filter: Callable[[Array, float], object]) -> Callable[[Array, float], None]:
    def apply(state: Array, t: float) -> None:
        result = filter(state, t)
        if result is not None and result is not state:
            raise TypeError("evolve: a filter must change the state in place, as by state[...] = new, and return None")

    return apply


def _path(path: str | os.PathLike[str]) -> bytes:
    if b"\0" in (encoded := os.fsencode(path)):
        raise ValueError(f"evolve: the checkpoint's path {path!r} holds a null character")
    return encoded


def _count(name: str, number: Any) -> int:
    if not hasattr(number, "__index__"):
        raise TypeError(f"{name} must be an integer, not {number!r}")
    if abs(number) >= 2**63:
        raise ValueError(f"{name} is {number}, which is out of range")
    return operator.index(number)


def _require(name: str, value: object, kind: Any, wanted: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"evolve: {name} must be {wanted}, not {type(value).__name__}")
