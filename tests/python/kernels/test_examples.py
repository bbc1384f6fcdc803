"""The programs in examples/python, against NumPy."""

import runpy
from pathlib import Path

import numpy as np

import treadle as tr

EXAMPLES = Path(__file__).parents[3] / "examples" / "python"


def run(name):
    return runpy.run_path(str(EXAMPLES / name), run_name="__main__")


def test_nbody(capsys):
    example = run("nbody.py")
    assert "momentum" in capsys.readouterr().out
    bodies = np.random.default_rng(2).uniform(0.1, 1, (7, 130)).astype(np.float32)
    gaps = (bodies[:3, None, :] - bodies[:3, :, None]).astype(float)
    pulls = bodies[6] / ((gaps**2).sum(axis=0) + 0.01**2) ** 1.5
    expected = bodies[6] * (gaps * pulls).sum(axis=2)
    np.testing.assert_allclose(example["forces_on"](tr.asarray(bodies), 0.01), expected, rtol=1e-4, atol=1e-3)


def test_laplace(capsys):
    example = run("laplace.py")
    assert "centre: 0.25" in capsys.readouterr().out
    expected = np.random.default_rng(3).random((7, 10), np.float32)
    u = tr.asarray(expected)
    example["relax"](u, sweeps=2, omega=1.5)
    for colour in (0, 1, 0, 1):
        for i, j in np.ndindex(5, 8):
            if (i + j) % 2 == colour:
                mean = (expected[i, j + 1] + expected[i + 2, j + 1] + expected[i + 1, j] + expected[i + 1, j + 2]) / 4
                expected[i + 1, j + 1] += 1.5 * (mean - expected[i + 1, j + 1])
    np.testing.assert_allclose(u, expected, atol=1e-6)


def test_strided_ufunc(capsys):
    example = run("strided_ufunc.py")
    assert capsys.readouterr().out
    expected = np.arange(24, dtype=np.float32).reshape(4, 6) ** 2 % 7
    left, right = np.diff(expected[:, :-1])[::2], np.diff(expected[:, 1:])[::2]
    slopes = np.where(left * right > 0, np.sign(left) * np.minimum(abs(left), abs(right)), 0)
    assert slopes.any()
    np.testing.assert_array_equal(example["slopes"], slopes.T)
