"""The gravitational forces between all pairs of bodies."""

from typing import Any

import numpy as np

import treadle as tr

# The rows of an array of bodies are x, y, z, the three velocities, and the mass.
MASS = 6


def position(bodies: tr.Array, i: int) -> tuple[Any, Any, Any]:
    return bodies[0, i], bodies[1, i], bodies[2, i]


@tr.kernel
def attract(bodies: tr.Array, forces: tr.Array, softening: float) -> None:
    i = tr.index()
    x, y, z = position(bodies, i)
    ax = ay = az = 0.0
    for j in range(bodies.shape[1]):
        other_x, other_y, other_z = position(bodies, j)
        dx, dy, dz = other_x - x, other_y - y, other_z - z
        pull = bodies[MASS, j] * tr.rsqrt(dx * dx + dy * dy + dz * dz + softening**2) ** 3
        ax, ay, az = ax + pull * dx, ay + pull * dy, az + pull * dz
    for axis, acceleration in enumerate((ax, ay, az)):
        forces[axis, i] = bodies[MASS, i] * acceleration


def forces_on(bodies: tr.Array, softening: float) -> tr.Array:
    count = bodies.shape[1]
    forces = tr.empty((3, count), bodies.dtype)
    attract.over(count)(bodies, forces, softening)
    return forces


if __name__ == "__main__":
    bodies = tr.asarray(np.random.default_rng(1).random((7, 1000), np.float32))
    forces = np.asarray(forces_on(bodies, softening=0.01))
    print("the force on the first body:", forces[:, 0])
    print("the drift of momentum, relative to the forces:", abs(forces.sum(axis=1)).max() / abs(forces).sum())
