"""One RK4IP step with a cubic term, on a state of shape (trajectories, components, grid)."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

import treadle as tr
from peers import Array, Contender, load, time_in_turns

SPACING, STEP = 0.3125, 0.02


def numpy(psi: Array) -> dict[str, float]:
    fft = load("scipy.fft")
    propagate = _propagation(psi, np, fft, workers=tr.Device.current().capabilities.compute_units)
    return time_in_turns({"NumPy and scipy.fft": Contender(lambda: _step(psi, propagate), lambda _: None)})


def cupy(psi: Array) -> dict[str, float]:
    cp = load("cupy")
    psi = cp.asarray(psi)
    propagate = _propagation(psi, cp, load("cupyx.scipy.fft"))
    steps = {"CuPy": lambda: _step(psi, propagate)}
    if psi.shape[1] == 1:
        steps["CuPy, merged by hand"] = functools.partial(_merged_step(cp), psi, propagate)
    times = time_in_turns(
        {name: Contender(step, lambda _: cp.cuda.Device().synchronize()) for name, step in steps.items()}
    )
    cp.get_default_memory_pool().free_all_blocks()
    return times


def _propagation(psi: Array, module: Any, fft: Any, **options: int) -> Callable[[Array], Array]:
    """Half a step of the linear part, which may overwrite its argument."""
    grid, axes = psi.shape[2:], tuple(range(2, psi.ndim))
    modes = np.meshgrid(*(2 * np.pi * np.fft.fftfreq(n, SPACING) for n in grid), indexing="ij", sparse=True)
    factors = (np.exp(-0.25j * STEP * k * k) / k.size for k in modes)
    response = module.asarray(functools.reduce(np.multiply, factors).astype(psi.dtype))

    def propagate(field: Array) -> Array:
        spectrum = fft.fftn(field, axes=axes, overwrite_x=True, **options)
        spectrum *= response
        return fft.ifftn(spectrum, axes=axes, norm="forward", overwrite_x=True, **options)

    return propagate


def _change(psi: Array) -> Array:
    density = psi.real**2 + psi.imag**2
    if psi.shape[1] > 1:
        density = density.sum(axis=1, keepdims=True)
    change = density * psi
    change *= -1j * STEP
    return change


def _step(psi: Array, propagate: Callable[[Array], Array]) -> Array:
    a, k1 = propagate(psi.copy()), propagate(_change(psi))
    k2 = _change(a + 0.5 * k1)
    k3 = _change(a + 0.5 * k2)
    k4 = _change(propagate(a + k3))
    return propagate(a + (1 / 6) * k1 + (1 / 3) * (k2 + k3)) + (1 / 6) * k4


def _merged_step(cp: Any) -> Callable[[Array, Callable[[Array], Array]], Array]:
    """The pointwise work as three kernels."""
    preamble = f"""
        template <class T> __device__ complex<T> scaled(double by, complex<T> z) {{ return T(by) * z; }}
        template <class T> __device__ complex<T> change(complex<T> z) {{
          return T({STEP}) * (z.real() * z.real() + z.imag() * z.imag()) * complex<T>(z.imag(), -z.real());
        }}"""
    kernel = functools.partial(cp.ElementwiseKernel, preamble=preamble)
    opening = kernel("C psi", "C a, C b", "a = psi; b = change(psi)", "opening")
    midpoint = kernel(
        "C a, C k1",
        "C c, C d",
        """C k2 = change(a + scaled(0.5, k1)), k3 = change(a + scaled(0.5, k2));
           c = a + k3; d = a + scaled(1. / 6, k1) + scaled(1. / 3, k2 + k3)""",
        "midpoint",
    )
    closing = kernel("C a, C b", "C psi", "psi = b + scaled(1. / 6, change(a))", "closing")
    return lambda psi, propagate: closing(*map(propagate, midpoint(*map(propagate, opening(psi)))))
