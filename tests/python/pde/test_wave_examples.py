"""The programs in examples/python, at small sizes and against what physics says."""

import importlib.util
import runpy
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[3] / "examples" / "python"


def simulated(name, folder, **sizes):
    example = runpy.run_path(str(EXAMPLES / f"{name}.py"))
    run = example["simulate"](**sizes)
    if importlib.util.find_spec("matplotlib"):
        example["draw"](run, folder / "picture.png")
        assert (folder / "picture.png").read_bytes().startswith(b"\x89PNG")
    return example, run


def test_solitons_keep_their_shapes(tmp_path):
    _, run = simulated("soliton_collision", tmp_path)
    x = np.linspace(-32, 32, 512, endpoint=False)
    # The collision moves each ahead by log((4² + 2.5²) / (4² + 0.5²)) over its height.
    shift = np.log(22.25 / 16.25)
    expected = 1 / np.cosh(x - 12 - shift) ** 2 + 2.25 / np.cosh(1.5 * (x + 12) + shift) ** 2
    np.testing.assert_allclose(run.samples["n"].mean[-1], expected, atol=1e-5)


def test_the_condensate_loses_atoms_at_its_rate(tmp_path):
    _, run = simulated("noisy_condensate", tmp_path, points=32, trajectories=32, steps=600)
    moments = run.samples["moments"]
    means, errors = abs(np.asarray(moments.mean)), np.asarray(moments.standard_error)
    assert (abs(means[:, 0] - 1000) < 4 * errors[:, 0]).all()
    assert (abs(means[:, 1] - 1000 * np.exp(-0.03 * run.times)) < 4 * errors[:, 1]).all()
    assert means[-1, 2] < 0.95 * np.sqrt(means[-1, 0] * means[-1, 1])


def test_only_a_fast_beam_sheds_vortices(tmp_path):
    example, run = simulated("stirred_vortices", tmp_path, points=64, time=40)
    slow = example["simulate"](points=64, time=40, speed=0.1)
    x = np.linspace(-16, 16, 64, endpoint=False)

    def outside_the_beam(run, speed):
        gaps = abs(x[:, None] + 1j * x - 8 * np.exp(1j * speed * 40 / 8))
        return np.count_nonzero(example["windings"](np.asarray(run.state))[gaps > 4])

    assert outside_the_beam(run, 0.7) >= 2
    assert outside_the_beam(slow, 0.1) == 0
    assert abs(np.mean(abs(np.asarray(run.state)) ** 2) - 1) < 1e-3
