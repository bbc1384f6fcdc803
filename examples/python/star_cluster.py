"""A Plummer star cluster under softened gravity, by leapfrog steps and the fast multipole method.

The units make the gravitational constant, the total mass and the core radius 1.
"""

import math
from typing import Any

import numpy as np

import treadle as tr


def plummer_cluster(count: int, seed: int = 0) -> tuple[Any, Any]:
    """Positions, and normal velocities with the dispersion that holds the cluster up. The thin halo is left out."""
    rng = np.random.default_rng(seed)
    radii = (rng.uniform(0, 0.98, (count, 1)) ** (-2 / 3) - 1) ** -0.5
    directions = rng.normal(size=(count, 3))
    positions = radii * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return positions, rng.normal(size=(count, 3)) * (36 * (1 + radii**2)) ** -0.25


def softened(radius: float) -> tr.fmm.NearField:
    """Within the radius, a star pulls like a uniform ball. Beyond it, that is exactly Laplace's kernel."""
    scale = 1 / (4 * math.pi * radius**3)
    ball = tr.fmm.Kernel(lambda r: scale * (1.5 * radius**2 - 0.5 * r * r), derivative=lambda r: -scale * r)
    return tr.fmm.NearField(ball, radius)


class Cluster:
    def __init__(self, positions: Any, velocities: Any, softening: float, tol: float) -> None:
        self.x, self.v = tr.asarray(positions), tr.asarray(velocities)
        count = len(positions)
        self.charges = tr.full(count, 4 * math.pi / count, self.x.dtype)
        self.plan = tr.fmm.Plan(tr.fmm.Laplace(), self.x, gradient=True, near=softened(softening), tol=tol)
        self.fields = self.plan(self.charges)

    def kick(self, dt: float) -> None:
        # The potential is minus that of gravity, so its gradient is the acceleration.
        assert self.fields.gradient is not None
        self.v += dt * self.fields.gradient

    def step(self, dt: float) -> None:
        self.kick(dt / 2)
        self.x += dt * self.v
        self.plan = self.plan.moved(self.x)
        self.fields = self.plan(self.charges)
        self.kick(dt / 2)

    def energy(self) -> float:
        return float(tr.sum(self.v * self.v) - tr.sum(self.fields.potential)) / (2 * len(self.x))


if __name__ == "__main__":
    cluster = Cluster(*plummer_cluster(4000), softening=0.05, tol=1e-3)
    start = cluster.energy()
    for _ in range(10):
        cluster.step(0.02)
    drift = cluster.energy() / start - 1
    print(f"the energy is {start:.4f}, and has drifted by {drift:.1e} of that")
