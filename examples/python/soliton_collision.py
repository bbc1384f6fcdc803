"""Two bright solitons pass through each other, as pulses do in an optical fibre. Give a file name for a picture."""

import sys
from typing import Any

import numpy as np

import treadle as tr

LENGTH, TIME = 64.0, 12.0


def kerr(psi: Any, x: Any, t: float, g: float) -> Any:
    return -1j * g * abs(psi[0]) ** 2 * psi[0]


def density(psi: Any, x: Any, t: float) -> Any:
    return abs(psi[0]) ** 2


def simulate(points: int = 512, steps: int = 2400) -> tr.pde.Run:
    x = np.linspace(-LENGTH / 2, LENGTH / 2, points, endpoint=False)
    psi = np.exp(2j * x) / np.cosh(x + 12) + 1.5 * np.exp(-2j * x) / np.cosh(1.5 * (x - 12))
    profile = tr.pde.Observable(density, kept_axes=0)
    return tr.pde.evolve(
        psi, LENGTH, drift=kerr, g=-1.0, time=TIME, steps=steps, observables={"n": profile}, samples=200
    )


def draw(run: tr.pde.Run, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure((5, 3), layout="constrained")
    axes = figure.add_subplot(xlabel="x", ylabel="t")
    extent = (-LENGTH / 2, LENGTH / 2, 0, TIME)
    image = axes.imshow(np.asarray(run.samples["n"].mean), origin="lower", extent=extent, aspect="auto", cmap="magma")
    figure.colorbar(image, label="|ψ|²")
    figure.savefig(path)


if __name__ == "__main__":
    run = simulate()
    print(f"the highest density is {float(run.samples['n'].mean.max()):.3f}")
    if len(sys.argv) > 1:
        draw(run, sys.argv[1])
