"""Laplace's equation inside a starfish, as an integral equation on its boundary that SciPy's GMRES solves.

The solution is the potential of dipoles along the normals. On the boundary that potential jumps by half their density,
which makes the equation one of the second kind. The trapezoidal rule converges exponentially on it.
"""

from typing import Any

import numpy as np
from scipy.sparse import linalg

import treadle as tr


def starfish(count: int) -> tuple[Any, Any, Any]:
    """The nodes, the outward normals times the nodes' lengths of arc, and the angles by which the curve turns there."""
    t, step = np.linspace(0, 2 * np.pi, count, endpoint=False, retstep=True)
    radius, slope, bend = 1 + 0.3 * np.cos(5 * t), -1.5 * np.sin(5 * t), -7.5 * np.cos(5 * t)
    z, velocity, acceleration = np.exp(1j * t) * [radius, slope + 1j * radius, bend + 2j * slope - radius]
    nodes, normals = np.stack([z.real, z.imag], axis=1), np.stack([velocity.imag, -velocity.real], axis=1)
    return nodes, step * normals, step * (acceleration / velocity).imag


def solve(boundary_values: Any, targets: Any, count: int, tol: float) -> Any:
    """The harmonic function with these values on the boundary, at targets inside it."""
    nodes, normals, turns = starfish(count)
    plan = tr.fmm.Plan(tr.fmm.Laplace(), nodes, dipoles=True, tol=tol)
    # The sum leaves out each node's own term, whose limit follows from the curvature.
    diagonal = -0.5 - turns / (4 * np.pi)

    def apply(density: Any) -> Any:
        return diagonal * density + np.asarray(plan(dipoles=density[:, None] * normals).potential)

    operator = linalg.LinearOperator((count, count), apply, dtype=float)
    density, failure = linalg.gmres(operator, boundary_values(nodes), rtol=tol)
    if failure:
        raise RuntimeError("GMRES did not converge")
    inside = tr.fmm.evaluate(tr.fmm.Laplace(), nodes, dipoles=density[:, None] * normals, targets=targets, tol=tol)
    return np.asarray(inside.potential)


def harmonic(points: Any) -> Any:
    return np.exp(points[:, 0]) * np.cos(points[:, 1])


if __name__ == "__main__":
    targets = np.random.default_rng(0).uniform(-0.45, 0.45, (1000, 2))
    error = abs(solve(harmonic, targets, count=5000, tol=1e-9) - harmonic(targets)).max()
    print(f"the largest error inside is {error:.1e}")
