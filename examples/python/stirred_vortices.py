"""A laser beam that circles through a flat condensate sheds pairs of vortices. Give a file name for a picture.

Lengths are in healing lengths, and speeds in that of sound.
"""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

import treadle as tr


def repulsion(psi: Any, x: Any, t: float) -> Any:
    return -1j * (abs(psi[0]) ** 2 - 1) * psi[0]


def beam(x: Any, t: float, radius: float, speed: float) -> Any:
    angle = speed * t / radius
    square = (x[0] - radius * math.cos(angle)) ** 2 + (x[1] - radius * math.sin(angle)) ** 2
    return 3 * min(t / 10, 1) * math.exp(-min(square / 8, 30))  # An underflow would be slow on a CPU.


def simulate(points: int = 256, time: int = 160, speed: float = 0.7) -> tr.pde.Run:
    length = points / 2
    equation = tr.pde.Equation((length, length), drift=repulsion, potential=beam)
    psi = np.ones((points, points), np.complex64)
    return equation.evolve(psi, time=time, steps=40 * time, radius=length / 4, speed=speed)


def windings(psi: NDArray[Any]) -> NDArray[Any]:
    """How often the phase turns around each cell of the grid."""
    corners = [np.roll(psi, shift, (0, 1)) for shift in ((0, 0), (-1, 0), (-1, -1), (0, -1), (0, 0))]
    turns: NDArray[Any] = np.rint(np.angle(np.multiply(corners[1:], np.conj(corners[:-1]))).sum(0) / (2 * np.pi))
    return turns


def draw(run: tr.pde.Run, path: str) -> None:
    from matplotlib.figure import Figure

    psi = np.asarray(run.state)
    figure = Figure((6, 3), layout="constrained")
    for axes, title, values, colours in zip(
        figure.subplots(1, 2), ("density", "phase"), (abs(psi) ** 2, np.angle(psi)), ("magma", "twilight"), strict=True
    ):
        axes.imshow(values.T, origin="lower", cmap=colours)
        axes.set(title=title, xticks=[], yticks=[])
    figure.savefig(path)


if __name__ == "__main__":
    run = simulate()
    print(f"there are {np.count_nonzero(windings(np.asarray(run.state)))} vortices")
    if len(sys.argv) > 1:
        draw(run, sys.argv[1])
