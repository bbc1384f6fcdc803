"""The example of SPH, with few particles."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLE = str(Path(__file__).parents[3] / "examples/python/dam_break.py")


def test_the_column_collapses_and_is_drawn(tmp_path, monkeypatch):
    picture = tmp_path / "water.png"
    monkeypatch.setattr(sys, "argv", [EXAMPLE, str(picture), "--across", "4", "--seconds", "0.5"])
    example = runpy.run_path(EXAMPLE, run_name="__main__")
    start, end = (
        {name: np.asarray(water[name]) for name in water.properties}
        for water in (example["column"](4), example["history"][-1])
    )
    assert np.array_equal(end["mass"], start["mass"])
    assert (end["position"] >= 0).all()
    assert np.allclose(end["density"], 1000, rtol=0.02)
    assert np.allclose(end["h"], 1.4 * np.sqrt(end["mass"] / end["density"]), rtol=1e-5)
    # The front is slower than that of shallow water, which Ritter found to run at 2√(gH).
    assert 2 < end["position"][:, 0].max() < 1 + 0.5 * 2 * np.sqrt(9.81 * 2)
    # Viscosity takes a part of the energy that the fall sets free.
    released = 9.81 * start["mass"] @ (start["position"][:, 1] - end["position"][:, 1])
    assert 0.7 * released < start["mass"] @ (end["velocity"] ** 2).sum(axis=1) / 2 < released

    is_water = pytest.importorskip("matplotlib.image").imread(picture).std(axis=2) > 0.05
    rows, columns = (side // parts for side, parts in zip(is_water.shape, (2, 3), strict=True))
    first, last = is_water[:rows, :columns], is_water[rows:, -columns:]
    assert first.any(axis=0).sum() < 0.3 * columns < 0.4 * columns < last.any(axis=0).sum()
