"""The two programs in examples/python that use the fast multipole method."""

import runpy
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[3] / "examples" / "python"


def test_a_star_cluster_keeps_its_energy():
    example = runpy.run_path(str(EXAMPLES / "star_cluster.py"), run_name="__main__")
    assert abs(example["drift"]) < 1e-4
    # A whole Plummer sphere has the energy -3 pi / 64.
    assert abs(example["start"] / (-3 * np.pi / 64) - 1) < 0.1

    cluster = example["cluster"]
    x = np.asarray(cluster.x)
    gaps = x - x[:200, None]
    pulls = (gaps / np.maximum(np.linalg.norm(gaps, axis=-1, keepdims=True), 0.05) ** 3).mean(axis=1)
    assert np.linalg.norm(np.asarray(cluster.fields.gradient)[:200] - pulls) < 1e-3 * np.linalg.norm(pulls)
    assert cluster.plan.tree.level_count > 3


def test_a_boundary_integral_gives_the_harmonic_function():
    assert runpy.run_path(str(EXAMPLES / "boundary_integral.py"), run_name="__main__")["error"] < 1e-8
