"""`treadle potential`, against sums over all pairs."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

rng = np.random.default_rng(0)
POINTS, CHARGES, TARGETS = rng.random((40, 3)), rng.normal(size=40), rng.random((7, 3))


@pytest.fixture(autouse=True)
def files(tmp_path):
    np.savetxt(tmp_path / "ions.csv", np.c_[POINTS, CHARGES], delimiter=",", header="x,y,z,charge", comments="")
    np.save(tmp_path / "ions.npy", np.c_[CHARGES, POINTS])
    np.save(tmp_path / "bare.npy", POINTS)
    np.save(tmp_path / "targets.npy", TARGETS)


def fields_at(targets, charges=CHARGES, k=0):
    """Rows of the potential and its gradient."""
    gaps = targets[:, None] - POINTS
    r = np.linalg.norm(gaps, axis=-1)
    inverse = np.divide(1, r, np.zeros_like(r), where=r > 0)
    terms = charges * np.exp(1j * k * r) * inverse / (4 * np.pi)
    return np.c_[terms.sum(1), ((terms * (1j * k - inverse) * inverse)[..., None] * gaps).sum(1)]


def summary_of(result):
    status, printed, errors = result
    assert (status, errors) == (0, "")
    return dict(line.split(maxsplit=1) for line in printed.splitlines())


@pytest.mark.every_device
def test_the_summary_and_the_file(run):
    summary, expected = summary_of(run("potential ions.csv -o u.npy")), fields_at(POINTS)[:, 0].real
    assert_allclose(np.load("u.npy"), expected, 1e-12, strict=True)
    numbers = [float(summary[name]) for name in ("charge", "norm", "energy")]
    assert_allclose(numbers, [CHARGES.sum(), np.linalg.norm(expected), CHARGES @ expected / 2], 1e-9)


def test_chosen_columns_and_unit_charges(run):
    summary_of(run("potential ions.npy --columns 1,2,3 --charges 0 --targets ions.npy --target-columns 3,2,1 -o u.csv"))
    assert_allclose(np.loadtxt("u.csv", skiprows=1), fields_at(POINTS[:, ::-1])[:, 0].real, 1e-12)
    status, printed, errors = run("potential bare.npy --unit-charges -o - --check 1000")
    assert (status, printed.split()[0]) == (0, "potential")
    assert "at 40 targets" in errors
    assert_allclose(np.array(printed.split()[1:], float), fields_at(POINTS, 1)[:, 0].real, 1e-12)


def test_complex_gradients(run):
    for name in ("u.npy", "u.csv"):
        summary_of(run(f"potential ions.csv --kernel helmholtz -k 3,0.5 --targets targets.npy --gradient -o {name}"))
    assert_allclose(np.load("u.npy"), fields_at(TARGETS, k=3 + 0.5j), 1e-12)
    assert Path("u.csv").read_text().startswith("potential_real,potential_imag,gradient_x_real,")
    assert (np.loadtxt("u.csv", delimiter=",", skiprows=1).view(complex) == np.load("u.npy")).all()


@pytest.mark.skipif(not os.environ.get("TREADLE_TEST_DATA"), reason="TREADLE_TEST_DATA is not set")
def test_a_protein_is_checked(run):
    summary = summary_of(run(f"potential {os.environ['TREADLE_TEST_DATA']}/achbp.pqr --check 200"))
    assert_allclose([float(summary["norm"]), float(summary["energy"])], [15.12312294279, -75.50599346866], 1e-6)
    assert 1e-12 < float(summary["error"].split()[0]) < 1e-6


@pytest.mark.parametrize(
    ("line", "expected", "message"),
    [
        ("ions.csv --kernel stokes", 2, "laplace|helmholtz"),
        ("ions.csv --kernel helmholtz", 2, "needs --wavenumber"),
        ("ions.csv -k 2", 2, "needs --kernel helmholtz"),
        ("ions.csv --kernel helmholtz -k 2,-1", 2, "must not be negative"),
        ("ions.csv --tol 0", 2, "between 0 and 1"),
        ("ions.csv --tol nan", 2, "finite"),
        ("ions.csv --check 0", 2, "from 1"),
        ("ions.csv --charges 3 --unit-charges", 2, "not both"),
        ("ions.csv --target-columns 0,1", 2, "needs --targets"),
        ("ions.csv --tol 1e-15", 1, "can reach 1e-11"),
        ("ions.csv --targets missing.npy", 1, "missing.npy"),
        ("ions.csv --targets ions.npy", 1, "--target-columns"),
        ("ions.csv --targets bare.npy --target-columns 0,1", 1, "3 coordinates and the targets 2"),
        ("ions.csv --targets targets.npy", 2, "also the input"),
        ("bare.npy", 1, "--unit-charges"),
    ],
)
def test_an_error_is_one_line_and_spares_the_old_file(run, line, expected, message):
    status, printed, errors = run(f"potential {line} -o targets.npy")
    assert (status, printed) == (expected, "")
    assert re.fullmatch(f"treadle: .*{re.escape(message)}.*\n", errors)
    assert (np.load("targets.npy") == TARGETS).all()
