"""Python kernels. Their twins in C++ are in front.cpp."""

from typing import Any

import treadle as tr
from peers import Array, median_ms


@tr.kernel
def forces_kernel(bodies: Any, forces: Any, softening: float) -> None:
    i = tr.index()
    x, y, z = bodies[0, i], bodies[1, i], bodies[2, i]
    fx = fy = fz = 0.0
    for j in range(bodies.shape[1]):
        dx, dy, dz = bodies[0, j] - x, bodies[1, j] - y, bodies[2, j] - z
        inverse = tr.rsqrt(dx * dx + dy * dy + dz * dz + softening)
        pull = bodies[3, j] * inverse * inverse * inverse
        fx, fy, fz = fx + pull * dx, fy + pull * dy, fz + pull * dz
    forces[0, i], forces[1, i], forces[2, i] = fx, fy, fz


@tr.kernel
def stencil_kernel(u: Any, result: Any, rate: float) -> None:
    i, j = tr.index(0), tr.index(1)
    if 0 < i < u.shape[0] - 1 and 0 < j < u.shape[1] - 1:
        result[i, j] = u[i, j] + rate * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1] - 4 * u[i, j])


@tr.kernel
def axpy_kernel(x: Any, y: Any, factor: float) -> None:
    y[tr.index()] += factor * x[tr.index()]


def checked_ms(kernel: tr.Kernel, grid: tuple[int, ...], given: Array, expected: Array) -> float:
    x, result = tr.asarray(given), tr.zeros_like(expected)
    kernel.over(grid)(x, result, 0.125)
    assert tr.max(abs(result - expected)) <= 1e-4 * abs(expected).max()
    return median_ms(lambda: kernel.over(grid)(x, result, 0.125), tr.synchronize)


def forces(bodies: Array, expected: Array) -> float:
    return checked_ms(forces_kernel, bodies.shape[1:], bodies, expected)


def stencil(u: Array, expected: Array) -> float:
    return checked_ms(stencil_kernel, u.shape, u, expected)


def axpy(x: Array, expected: Array) -> float:
    return checked_ms(axpy_kernel, x.shape, x, expected)
