"""The Python front, against NumPy and SciPy. The C++ tests sweep kernels, tolerances and spreads."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import hankel1

import treadle as tr
from treadle import fmm

rng = np.random.default_rng(0)
POINTS, CHARGES = rng.normal(size=(1500, 3)), rng.normal(size=1500)
SMALL = {"tol": 1e-3, "leaf_limit": 30}


def coulomb(r):
    return 1 / (4 * np.pi * r)


def by_pairs(radial, sources, charges, targets):
    r = np.linalg.norm(targets[:, None] - sources, axis=-1)
    return charges @ np.where(r > 0, radial(np.where(r > 0, r, 1)), 0).T


def error(actual, expected):
    assert actual.shape == expected.shape
    return np.linalg.norm(np.asarray(actual) - expected) / np.linalg.norm(expected)


@pytest.mark.every_device
def test_a_plan_takes_host_arrays():
    points, charges = POINTS[:120], CHARGES[:120]
    plan = fmm.Plan(fmm.Laplace(), points, order=3, leaf_limit=20)
    fields = plan(charges)
    assert (plan.orders[:3], plan.tree.sources.size, fields.gradient) == ([0, 0, 3], 120, None)
    assert error(fields.potential, by_pairs(coulomb, points, charges, points)) < 1e-3


def test_evaluate_takes_views_and_targets():
    sources, targets = np.asfortranarray(POINTS)[::-1], tr.asarray(POINTS + 1)[::3]
    fields = fmm.evaluate(fmm.Laplace(), sources, charges=CHARGES, targets=targets, tol=1e-6, leaf_limit=60)
    assert error(fields.potential, by_pairs(coulomb, sources, CHARGES, np.asarray(targets))) < 1e-6


def test_plans_take_several_vectors_and_moved_points():
    charges, moved = rng.normal(size=(4, 1500)), POINTS * [2, 1, 0.5]
    plan = fmm.Plan(fmm.Laplace(), POINTS, **SMALL)
    assert error(plan.moved(moved)(charges).potential, by_pairs(coulomb, moved, charges, moved)) < 1e-3
    assert error(plan(CHARGES).potential, by_pairs(coulomb, POINTS, CHARGES, POINTS)) < 1e-3


def test_a_strong_vector_hides_no_other():
    places = np.indices((12, 12, 12)).reshape(3, -1).T
    charges = np.ones((4, len(places)))
    charges[2] = 1e-3 * (-1) ** places.sum(axis=1)
    points = places.astype(float)
    potentials = fmm.evaluate(fmm.Laplace(), points, charges, tol=1e-3, leaf_limit=8).potential
    assert error(potentials[2], by_pairs(coulomb, points, charges[2], points)) < 1e-3


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(2, 500), st.integers(1, 40), st.integers(-40, 40), st.floats(0, 6))
def test_any_cloud_meets_the_tolerance(seed, count, leaf_limit, unit, flatness):
    rng = np.random.default_rng(seed)
    points = rng.standard_cauchy((count, 3)) * 10.0 ** (unit - flatness * rng.random(3))
    charges = rng.normal(size=count)
    fields = fmm.evaluate(fmm.Laplace(), points, charges, tol=1e-3, leaf_limit=leaf_limit)
    assert error(fields.potential, by_pairs(coulomb, points, charges, points)) < 1e-3


def test_helmholtz_in_the_plane_follows_scipy():
    sources, targets, k = POINTS[:50, :2], POINTS[50:90, :2], -3 + 2j
    charges, dipoles = CHARGES[:50] + 1j * CHARGES[50:100], POINTS[100:150, :2]
    fields = fmm.direct(fmm.Helmholtz(k), sources, charges, dipoles, targets=targets, gradient=True)

    def potential(targets):
        gaps = targets[:, None] - sources
        r = np.linalg.norm(gaps, axis=-1)
        return 0.25j * (charges * hankel1(0, k * r) + k * hankel1(1, k * r) * (dipoles * gaps).sum(-1) / r).sum(1)

    assert error(fields.potential, potential(targets)) < 1e-12
    slopes = [(potential(targets + step) - potential(targets - step)) / 2e-6 for step in 1e-6 * np.eye(2)]
    assert error(fields.gradient, np.stack(slopes, axis=1)) < 1e-7


def test_a_function_is_a_kernel():
    def yukawa(r):
        return np.exp(-0.5 * r) / r

    kernel = fmm.Kernel(yukawa)
    assert (kernel.is_complex, kernel.source_components, kernel.target_components) == (False, 1, 1)
    fields = fmm.evaluate(kernel, POINTS, CHARGES, **SMALL)
    assert error(fields.potential, by_pairs(yukawa, POINTS, CHARGES, POINTS)) < 1e-3


def test_the_named_kernels_can_go_to_other_processes():
    laplace, helmholtz = pickle.loads(pickle.dumps((fmm.Laplace(), fmm.Helmholtz(2 + 1j))))
    assert (repr(laplace), helmholtz.k, helmholtz.is_complex) == ("Laplace()", 2 + 1j, True)
    assert_allclose(fmm.direct(laplace, [[0.0, 0, 0], [0, 0, 2]], [1.0, 1.0]).potential, coulomb(2))


def test_no_points():
    none = np.empty((0, 3))
    assert fmm.evaluate(fmm.Laplace(), none, np.empty(0)).potential.shape == (0,)
    assert_array_equal(fmm.evaluate(fmm.Laplace(), none, np.empty(0), targets=POINTS[:2]).potential, [0, 0])


@pytest.mark.skipif(not os.environ.get("TREADLE_TEST_DATA"), reason="TREADLE_TEST_DATA is not set")
def test_a_protein_has_its_recorded_energy():
    atoms = tr.io.read_points(Path(os.environ["TREADLE_TEST_DATA"]) / "achbp.pqr")
    u = np.asarray(fmm.evaluate(fmm.Laplace(), atoms.positions, charges=atoms.charges, tol=1e-6).potential)
    assert_allclose([np.linalg.norm(u), np.asarray(atoms.charges) @ u / 2], [15.12312294279, -75.50599346866], 1e-6)


@pytest.mark.parametrize(
    ("kind", "message", "call"),
    [
        (TypeError, r"Laplace\(\)", lambda: fmm.evaluate(fmm.Laplace, POINTS, CHARGES)),
        (TypeError, "must be a number", lambda: fmm.Helmholtz("2")),
        (TypeError, "NearField", lambda: fmm.direct(fmm.Laplace(), POINTS, CHARGES, near=0.1)),
        (TypeError, "True or False", lambda: fmm.Plan(fmm.Laplace(), POINTS, dipoles=POINTS)),
        (TypeError, "integer", lambda: fmm.Plan(fmm.Laplace(), POINTS, order=2.5)),
        (TypeError, "function of the distance", lambda: fmm.Kernel(2.0)),
        (ValueError, "no weights", lambda: fmm.evaluate(fmm.Laplace(), POINTS)),
        (ValueError, r"\(3, 1500\)", lambda: fmm.evaluate(fmm.Laplace(), POINTS.T, CHARGES)),
        (ValueError, "1e-11", lambda: fmm.evaluate(fmm.Laplace(), POINTS, CHARGES, tol=1e-15)),
        (ValueError, "finite", lambda: fmm.evaluate(fmm.Laplace(), [[0, 0, np.nan], [0, 1, 0]], [1.0, 1.0])),
        (ValueError, "wavelengths", lambda: fmm.Plan(fmm.Helmholtz(500), POINTS, **SMALL)),
    ],
)
def test_misuse(kind, message, call):
    with pytest.raises(kind, match=message):
        call()
