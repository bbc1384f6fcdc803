"""The Python front of the solver. Most equations here have no grid, since those compile fastest."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import treadle as tr
from treadle import pde


def turning(z, x, t, dw, rate=1.0):
    return (1j * rate * z[0] * dw[0],)


def kerr(psi, x, t, g):
    return -1j * g * abs(psi[0]) ** 2 * psi[0]


def value(z, x, t):
    return z[0]


def kubo(paths=8, **options):
    defaults = {"time": 1, "steps": 16, "noise": pde.Noise(seed=3)}
    return pde.evolve(np.ones((paths, 1), np.complex64), diffusion=turning, **defaults | options)


def have_the_same_bits(a, b):
    return np.asarray(a.state).tobytes() == np.asarray(b.state).tobytes()


def test_a_soliton():
    x = np.linspace(-32, 32, 512, endpoint=False)
    run = pde.evolve(np.exp(1j * x) / np.cosh(x), box=(64.0,), time=2.0, steps=200, drift=kerr, g=-1.0)
    exact = np.exp(1j * x) / np.cosh(x - 2)
    assert np.linalg.norm(np.asarray(run.state) - exact) < 1e-8 * np.linalg.norm(exact)
    assert (run.start, run.end, run.steps, run.is_complete, run.times.tolist()) == (0, 2, 200, True, [0, 2])


@pytest.mark.every_device
def test_parameters_change_without_a_compile():
    slow = kubo(rate=0.25)
    before = tr.statistics()
    fast = kubo(rate=0.5)
    assert (tr.statistics().compiles, tr.statistics().disk_hits) == (before.compiles, before.disk_hits)
    assert abs(np.asarray(slow.state) - 1).max() > 0.1
    np.testing.assert_allclose(fast.state, np.asarray(slow.state) ** 2, atol=1e-4)


@pytest.mark.every_device
def test_a_stiff_filter_that_is_centred_on_a_high_mode():
    """At k = 0 it damps by more than single precision can hold."""
    wave = np.broadcast_to(np.exp(2j * np.pi * 3 * np.arange(8) / 8), (8, 8))
    psi, box = (wave + 1).astype(np.complex64), (2 * np.pi, 2 * np.pi)
    run = pde.evolve(psi, box, time=1, steps=1, linear=lambda k: 0.5 - k[0] ** 2 - 25 * (k[1] - 3) ** 2)
    np.testing.assert_allclose(run.state, np.exp(0.5) * wave, rtol=1e-6)


def test_every_kind_of_term():
    """With an array for V and no drift, the equation is a small matrix."""
    rng = np.random.default_rng(1)
    psi, potential = rng.normal(size=(2, 4)), rng.normal(size=4)
    (k,), (x,) = pde.wavenumbers([(1, 7)], 4), pde.coordinates([(1, 7)], 4)
    np.testing.assert_allclose(x, [1, 2.5, 4, 5.5])
    np.testing.assert_allclose(k, 2 * np.pi * np.fft.fftfreq(4, 1.5))
    k, transform = np.asarray(k), np.fft.fft(np.eye(4), norm="ortho")
    keep = transform.conj().T @ np.diag(abs(k) < 2) @ transform

    def linear(k, speed):
        return -1j * speed * k[0], -1j * k[0] ** 2

    equation = pde.Equation([(1, 7)], potential=potential, linear=linear, projector=lambda k, cut: abs(k[0]) < cut)
    run = equation.evolve(psi, time=1, steps=200, speed=3, cut=2.0)
    for start, found, frequencies in zip(psi, np.asarray(run.state), (3 * k, k**2), strict=True):
        energies, modes = np.linalg.eigh(
            keep @ (transform.conj().T * frequencies @ transform + np.diag(potential)) @ keep
        )
        np.testing.assert_allclose(found, modes * np.exp(-1j * energies) @ modes.conj().T @ keep @ start, atol=1e-8)


def test_snippets():
    first = tr.Snippet("cfloat_t psi1, float rate", "cfloat_rmul(rate, psi1)", result=np.complex64)
    second = tr.Snippet("float t", "2 * t", result=np.float32)
    run = pde.evolve(np.array([1j, 0], np.complex64), drift=(first, second), time=2, steps=4, rate=3)
    np.testing.assert_allclose(run.state, [8 + 1j, 4], rtol=1e-6)


def test_a_parameter_cannot_hide_behind_an_input():
    trap = tr.Snippet("float x, float x0", "(x - x0) * (x - x0)", result=np.float32)
    with pytest.raises(TypeError, match="a parameter is called 'x0'"):
        pde.evolve(np.ones(4, np.complex64), 4, potential=trap, x0=2.0, time=1, steps=2)


def test_chained_runs_and_batches_follow_one_path():
    observables = {"z": pde.Observable(value, per_trajectory=True)}
    whole, half = kubo(observables=observables), kubo(time=0.5, steps=8)
    rest = pde.evolve(half.state, diffusion=turning, start=half.end, noise=half.noise, time=0.5, steps=8)
    assert have_the_same_bits(rest, whole)
    assert rest.noise == pde.Noise(3, sources=1, position=16)

    batches = [kubo(4, observables=observables, noise=pde.Noise(3, first_trajectory=first)) for first in (0, 4)]
    merged, ends = pde.merge(*(batch.samples["z"] for batch in batches)), np.asarray(whole.state)[:, 0]
    np.testing.assert_array_equal(np.asarray(merged.values)[1], ends)
    np.testing.assert_allclose(merged.mean, [1, ends.mean()], rtol=1e-6)
    np.testing.assert_allclose(merged.standard_error, [0, ends.std(ddof=1) / np.sqrt(8)], rtol=1e-6)


def test_callbacks(capsys):
    def halve(state, t):
        state *= 0.5

    run = kubo(rate=0.0, samples=4, filter=halve, filter_every=2, until=lambda run: run.end >= 0.5)
    assert (run.is_complete, run.steps, np.asarray(run.state)[0, 0]) == (False, 8, 1 / 16)

    kubo(progress=True)
    assert capsys.readouterr().err.splitlines()[-1] == "evolve: 100%, t = 1, 16 steps"
    with pytest.raises(ZeroDivisionError):
        kubo(progress=lambda run: 1 / 0)
    with pytest.raises(TypeError, match="in place"):
        kubo(filter=lambda state, t: state / 2)


@pytest.mark.parametrize("callback", ["until", "progress"])
def test_callbacks_may_keep_the_run(callback):
    kept = []
    kubo(samples=2, **{callback: kept.append})
    np.testing.assert_array_equal(kept[0].state, np.ones((8, 1)))
    assert have_the_same_bits(kept[1], kubo(time=0.5, steps=8))


@pytest.mark.every_device
def test_ctrl_c_stops_cleanly(tmp_path):
    def press(run):
        if run.end == 0.75:
            signal.raise_signal(signal.SIGINT)

    options = {"samples": 4, "checkpoint": tmp_path / "run", "rate": 0.5}
    with pytest.raises(pde.Interrupted, match=r"t = 0\.75") as caught:
        kubo(progress=press, **options)
    assert isinstance(caught.value, KeyboardInterrupt)
    assert caught.value.run.times.tolist() == [0, 0.25, 0.5, 0.75]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler

    ends = []
    assert have_the_same_bits(kubo(progress=lambda run: ends.append(run.end), **options), kubo(rate=0.5))
    assert ends == [0.75, 1]


def test_ctrl_c_stops_a_relaxation():
    assert float(pde.ground_state([2], potential=3, time=1, steps=40).energy) == pytest.approx(12)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        pde.ground_state([2], potential=3, time=1e3, steps=10**6, tol=0)


def test_an_unstable_relaxation_is_refused():
    x = np.linspace(-8, 8, 32, endpoint=False)

    def relax(g, step, steps):
        trap = pde.Equation(16, drift=kerr, potential=x**2 / 2)
        return trap.ground_state(np.ones(32), time=step * steps, steps=steps, populations=1, g=g)

    assert float(relax(0.0, 0.05, 1000).energy) == pytest.approx(0.5)
    assert not relax(100.0, 0.05, 1).has_converged
    # The state piles up at the edges, at once or slowly; or it settles on a cycle of two steps.
    for g, step, steps in [(0.0, 0.5, 8), (0.0, 0.12, 1000), (100.0, 0.1, 1000)]:
        with pytest.raises(ValueError, match=f"steps of {step} are unstable"):
            relax(g, step, steps)


def soliton(**options):
    """It takes several batches of steps, with no sample between them."""
    x = np.linspace(-32, 32, 512, endpoint=False)
    return pde.evolve(1 / np.cosh(x), 64, time=3, steps=3000, drift=kerr, g=-1.5, **options)


def test_a_killed_run_resumes_with_the_same_bits(tmp_path):
    script = f"""
import runpy, signal
soliton = runpy.run_path({__file__!r})["soliton"]
soliton(checkpoint="run", checkpoint_seconds=0, progress=lambda run: run.end > 2 and signal.raise_signal(9))
"""
    unbroken, ends = soliton(), []
    package = {"PYTHONPATH": str(Path(tr.__file__).parents[1])}
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | package).returncode
        == -signal.SIGKILL
    )
    assert have_the_same_bits(soliton(checkpoint=tmp_path / "run", progress=lambda run: ends.append(run.end)), unbroken)
    assert 0 < ends[0] < 2
    with pytest.raises(ValueError, match="another problem, with a different initial state"):
        kubo(checkpoint=tmp_path / "run")


def test_a_checkpoint_knows_the_parameters(tmp_path):
    kubo(checkpoint=tmp_path / "run", rate=0.5)
    with pytest.raises(ValueError, match="different equation or parameter"):
        kubo(checkpoint=tmp_path / "run", rate=0.25)


def test_divergence_keeps_the_last_good_state():
    with pytest.raises(pde.Diverged, match=r"NaN or infinite at t = 0\.0625") as caught:
        kubo(rate=1e30)
    assert caught.value.run.end == 0
    np.testing.assert_array_equal(caught.value.run.state, np.ones((8, 1)))


def test_coarse_noise_warns():
    with pytest.warns(RuntimeWarning, match="at least 10 steps") as caught:
        pde.evolve(np.ones(4), 4, diffusion=turning, time=1, steps=2, until=lambda run: True)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"box": "wide"}, TypeError, "the box is 'wide'"),
        ({"box": [(2, 1)]}, ValueError, "runs from 2 to 1"),
        ({"box": (-2, 2)}, ValueError, r"length -2.*\[\(low, high\)\]"),
        ({"box": (1, 1)}, ValueError, "2 axes"),
        ({"steps": 0}, ValueError, "steps is 0"),
        ({"steps": 2.5}, TypeError, "steps must be an integer"),
        ({"steps": 2**70}, ValueError, "out of range"),
        ({"drift": lambda psi: psi}, TypeError, r"drift must take \(psi, x, t\)"),
        ({"drift": kerr}, TypeError, "'g'"),
        ({"drift": "psi"}, TypeError, "must be a function"),
        ({"drift": lambda psi, x, t: (1, 2)}, TypeError, "1 components, but the drift gives 2"),
        ({"drift": lambda psi, x, t: None}, TypeError, "must return"),
        ({"step": 1}, TypeError, "'step' is neither an option nor a parameter"),
        ({"potential": lambda x, t, start=0: start, "start": 1}, TypeError, "'start', which is the name of an option"),
        ({"potential": lambda x, t, box=1: box}, TypeError, "'box', which is the name of an option"),
        ({"potential": lambda x, t: x**2}, TypeError, r"write psi\[0\] or x\[0\]"),
        ({"noise": pde.Noise(-1)}, TypeError, "seed: -1"),
        ({"noise": 1}, TypeError, "must be a Noise"),
        ({"noise": pde.Noise(position=-1)}, ValueError, "position is -1"),
        ({"observables": {"n": pde.Observable(value, "p")}}, ValueError, "domain 'p'"),
        ({"observables": {"n": pde.Observable(value, kept_axes=1)}}, ValueError, "observable 'n'"),
        ({"potential": np.ones(3)}, ValueError, r"shape \(3,\)"),
    ],
)
def test_bad_input(changes, error, message):
    with pytest.raises(error, match=message):
        pde.evolve(np.ones(4), **{"box": 4, "time": 1, "steps": 2} | changes)
