"""A two-component condensate in a trap loses its coherence, by the truncated Wigner method.

A pulse splits the ground state evenly. Each trajectory starts with half a particle of vacuum noise in each mode, and
the loss of atoms from the second component brings more noise. Give a file name for a picture.
"""

import math
import sys
from typing import Any

import numpy as np

import treadle as tr

LENGTH, ATOMS, TIME = 20.0, 2000, 12.0
#: The interactions within the first component, between the two and within the second; and the rate of loss.
G11, G12, G22, LOSS = 0.02, 0.008, 0.018, 0.03


def trap(x: Any, t: float) -> Any:
    return x[0] ** 2 / 2


def drift(psi: Any, x: Any, t: float, vacuum: float, loss: float) -> Any:
    first, second = abs(psi[0]) ** 2 - vacuum, abs(psi[1]) ** 2 - vacuum
    return (
        -1j * (G11 * (first - vacuum) + G12 * second) * psi[0],
        -1j * (G12 * first + G22 * (second - vacuum)) * psi[1] - loss / 2 * psi[1],
    )


def diffusion(psi: Any, x: Any, t: float, dw: Any, loss: float) -> Any:
    return 0, math.sqrt(loss / 2) * dw[0]


def moments(psi: Any, x: Any, t: float, vacuum: float) -> Any:
    """The two populations, and the overlap of the components."""
    return abs(psi[0]) ** 2 - vacuum, abs(psi[1]) ** 2 - vacuum, psi[0].conjugate() * psi[1]


def simulate(points: int = 128, trajectories: int = 256, steps: int = 6000, seed: int = 1) -> tr.pde.Run:
    vacuum = points / LENGTH / 2
    x = np.linspace(-LENGTH / 2, LENGTH / 2, points, endpoint=False)
    equation = tr.pde.Equation(LENGTH, drift=drift, potential=trap)
    guess = np.exp(-(x**2) / 8) * [[1], [0]]
    ground = equation.ground_state(guess, time=10, steps=2000, populations=(ATOMS, 0), vacuum=0.0, loss=0.0)

    noise = np.random.default_rng(seed).normal(0, math.sqrt(vacuum / 2), (trajectories, 2, 2 * points)).view(complex)
    return tr.pde.evolve(
        np.asarray(ground.state)[0] / math.sqrt(2) + noise,
        LENGTH,
        drift=drift,
        potential=trap,
        diffusion=diffusion,
        noise=tr.pde.Noise(seed, sources=1, is_complex=True),
        time=TIME,
        steps=steps,
        observables={"moments": moments},
        samples=60,
        progress=True,
        vacuum=vacuum,
        loss=LOSS,
    )


def draw(run: tr.pde.Run, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure((5, 3), layout="constrained")
    axes = figure.add_subplot(xlabel="t", ylabel="atoms")
    means, errors = abs(np.asarray(run.samples["moments"].mean)), np.asarray(run.samples["moments"].standard_error)
    for name, mean, error in zip(("N₁", "N₂", "|∫ ψ₁* ψ₂|"), means.T, errors.T, strict=True):
        axes.plot(run.times, mean, label=name)
        axes.fill_between(run.times, mean - 2 * error, mean + 2 * error, alpha=0.3)
    axes.legend()
    figure.savefig(path)


if __name__ == "__main__":
    run = simulate()
    first, second, overlap = abs(np.asarray(run.samples["moments"].mean)[-1])
    print(f"the fringes keep a visibility of {2 * overlap / (first + second):.2f}")
    if len(sys.argv) > 1:
        draw(run, sys.argv[1])
