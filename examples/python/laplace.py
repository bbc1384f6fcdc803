"""Laplace's equation on a square, by red-black over-relaxation."""

import math

import treadle as tr


@tr.kernel
def sweep(u: tr.Array, colour: int, omega: float) -> None:
    """Updates the inner points of one colour of a chessboard. Their neighbours all have the other."""
    i = 1 + tr.index(0)
    j = 1 + 2 * tr.index(1) + (i + 1 + colour) % 2
    if j < u.shape[1] - 1:
        mean = (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]) / 4
        u[i, j] += omega * (mean - u[i, j])


def relax(u: tr.Array, sweeps: int, omega: float) -> None:
    rows, columns = u.shape
    half_sweep = sweep.over((rows - 2, (columns - 1) // 2))
    for _ in range(sweeps):
        half_sweep(u, 0, omega)
        half_sweep(u, 1, omega)


if __name__ == "__main__":
    n = 65
    u = tr.zeros((n, n), tr.float32)
    u[0] = 1  # With one side hot and three cold, the centre is at a quarter.
    relax(u, sweeps=200, omega=2 / (1 + math.sin(math.pi / n)))
    print(f"the temperature at the centre: {float(u[n // 2, n // 2]):.4f}")
