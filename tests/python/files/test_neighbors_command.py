"""`treadle neighbors`, against brute force. Most points are 3-D and float64, and so share their kernels."""

import itertools
import os
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

POINTS = np.random.default_rng(0).uniform(-1, 3, (40, 3))
SKEWED = np.array([[2.0, 0.0, 0.125], [0.5, 1.5, 0.0], [-0.5, 0.25, 3.0]])
SKEWED_WORDS = " ".join(map(str, SKEWED.flat))
COMMAND = [sys.executable, "-m", "treadle", "neighbors"]


@pytest.fixture(autouse=True)
def files(tmp_path):
    np.save(tmp_path / "points.npy", POINTS)
    atoms = "".join(f"Ar {x} {y} {z}\n" for x, y, z in POINTS)
    (tmp_path / "slab.xyz").write_text(f'40\nLattice="{SKEWED_WORDS}" pbc="T T F"\n{atoms}')


def brute_force(radius, cell, pbc):
    """Sorted rows of i, j, the shift and the distance, with each pair in both orders."""
    shifts = np.array(list(itertools.product(*(range(-6, 7) if flag == "T" else [0] for flag in pbc))))
    distances = np.linalg.norm((POINTS - POINTS[:, None])[:, :, None] + shifts @ cell, axis=-1)
    i, j, image = np.nonzero((distances < radius) & (distances > 0))
    return np.column_stack([i, j, shifts[image], distances[i, j, image]])


def halve(rows):
    return np.array([row for row in rows.tolist() if [row[1] - row[0], *row[2:5]] > [0, 0, 0, 0]])


def summary_of(printed):
    return dict(line.split(maxsplit=1) for line in printed.splitlines())


@pytest.mark.parametrize(
    ("arguments", "cell", "pbc"),
    [
        ("slab.xyz", SKEWED, "TTF"),
        ("slab.xyz --pbc FTT", SKEWED, "FTT"),
        ("slab.xyz --cell 3", 3 * np.eye(3), "TTF"),
        ("--cell 2 3 4 points.npy", np.diag([2, 3, 4]), "TTT"),
        (f"points.npy --cell {SKEWED_WORDS}", SKEWED, "TTT"),
        ("points.npy --cell 2,3,0 --pbc ttf", np.diag([2, 3, 0]), "TTF"),
    ],
)
def test_periodic_pairs_and_their_summary(run, arguments, cell, pbc):
    status, printed, errors = run(f"neighbors -r 1.75 -o pairs.csv --distances {arguments}")
    assert (status, errors) == (0, "")
    expected = brute_force(1.75, cell, pbc)
    assert_allclose(np.loadtxt("pairs.csv", delimiter=",", skiprows=1), halve(expected), rtol=1e-14)
    summary, counts = summary_of(printed), np.bincount(expected[:, 0].astype(int))
    assert summary["cell"].endswith(f"pbc {pbc}")
    assert summary["pairs"] == str(len(expected) // 2)
    assert summary["neighbors"] == f"{counts.min()} to {counts.max()} for each point, {counts.mean():.2f} on average"


def test_every_form_of_output(run):
    expected = brute_force(1.75, SKEWED, "TTF")
    run("neighbors slab.xyz -r 1.75 -o pairs.NPY --both")
    assert_array_equal(np.load("pairs.NPY"), expected[:, :5].astype(np.int64), strict=True)
    run("neighbors slab.xyz -r 1.75 -o pairs.npy --distances")
    structs = np.load("pairs.npy")
    assert structs.dtype.names == ("i", "j", "shift_a", "shift_b", "shift_c", "distance")
    assert_allclose(structs.tolist(), halve(expected), rtol=1e-14)

    lines = [f"{i:.0f},{j:.0f}\n" for i, j, *_ in halve(brute_force(0.75, SKEWED, "FFF"))]
    assert run("neighbors slab.xyz -r 0.75 --pbc FFF -o -") == (0, "".join(["i,j\n", *lines]), "")


def test_a_list_of_several_pieces(run):
    np.save("dense.npy", np.random.default_rng(1).random((800, 3)))
    assert run("neighbors dense.npy -r 2 -o pairs.npy")[0] == 0
    assert_array_equal(np.load("pairs.npy").T, np.triu_indices(800, 1))


@pytest.mark.parametrize("count", [0, 1])
def test_no_pairs(run, count):
    np.save("few.npy", POINTS[:count])
    status, printed, _ = run("neighbors few.npy -r 1 -o pairs.npy")
    assert (status, summary_of(printed)["pairs"], np.load("pairs.npy").shape) == (0, "0", (0, 2))


def test_messages_name_the_flags_that_settle_a_table(run):
    Path("table.csv").write_text("Run 7\na;b;c;d\n9;0;0;1.000\n9;0;0;1.001\n9;0;2;1.001\nTotal;0;2;3.002\n")
    line = "neighbors table.csv -r 1.5 -o -"
    for _ in range(3):
        status, _, errors = run(line)
        assert status == 1
        flag = re.search("--[a-z-]+", errors)[0]
        line += f" {flag} " + {"--columns": "b,2,-1", "--decimal": ",", "--max-rows": "3"}[flag]
    assert run(line) == (0, "i,j\n0,1\n", "")
    assert run(line + " --format table --delimiter ';' --skiprows 1 --header yes") == (0, "i,j\n0,1\n", "")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("points.npy", 2, "--radius is required"),
        ("points.npy -r -1", 2, "--radius is -1"),
        ("points.npy -r nan", 2, '--radius has "nan"'),
        ("points.npy -r 1,5", 2, "such as 2.5"),
        ("points.npy -r 1 --cell 1,wide,1", 2, '--cell has "wide"'),
        ("points.npy -r 1 --cell 1 --pbc xyz", 2, "T or F for each of the 3 axes"),
        ("points.npy -r 1 --frame last", 2, "whole number"),
        ("points.npy -r 1 --skiprows -1", 2, "whole number from 0"),
        ("points.npy -r 1 --columns 0", 2, "two or three"),
        ("points.npy -r 1 --delimiter comma", 2, "one character"),
        ("points.npy -r 1 --dtype float16", 2, "float64|float32"),
        ("points.npy -r 1 --format npy|xyz", 2, "must be one of"),
        ("points.npy -r 1 --cell 1,2", 1, "need 1, 3 or 9"),
        ("points.npy -r 1 --cell -2", 1, "--cell has the length -2"),
        ("points.npy -r 1 --pbc TTT", 1, "give --cell"),
        ("points.npy -r 1 --frame 1", 1, "no use for --frame"),
        ("slab.xyz -r 1e9", 1, "check the units"),
        ("missing.xyz -r 1", 1, "missing.xyz: cannot open it"),
    ],
)
def test_an_error_is_one_line_and_keeps_the_old_output(run, arguments, status, message):
    Path("old.csv").write_text("old")
    result, printed, errors = run(f"neighbors -o old.csv {arguments}")
    assert (result, printed, errors.count("\n")) == (status, "", 1)
    assert message in errors
    assert Path("old.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["old.csv", "points.npy", "slab.xyz"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-o ./points.npy", "is also the input"),
        ("-o pairs.txt", "must end in .npy or .csv"),
        ("-o nowhere/pairs.npy", "nowhere/pairs.npy: cannot create it"),
        ("--distances", "needs --output"),
    ],
)
def test_a_bad_output_is_refused(run, option, message):
    assert message in run(f"neighbors points.npy -r 1 {option}")[2]
    assert_array_equal(np.load("points.npy"), POINTS)


def test_a_write_that_fails_keeps_the_old_output(run):
    run("neighbors points.npy -r 1 -o pairs.csv")
    old, limits = Path("pairs.csv").read_text(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        status, _, errors = run("neighbors points.npy -r 9 -o pairs.csv")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, errors) == (1, "treadle: pairs.csv: cannot write it: File too large\n")
    assert Path("pairs.csv").read_text() == old
    assert sorted(os.listdir()) == ["pairs.csv", "points.npy", "slab.xyz"]


def test_a_signal_removes_the_draft(tmp_path):
    command = [*COMMAND, "/dev/stdin", "-r", "1", "-o", "pairs.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(tmp_path.glob(".treadle-*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        _, errors = process.communicate(b"0 0 0\n0.5 0 0\n")
    assert (process.returncode, errors) == (128 + signal.SIGTERM, b"")
    assert sorted(os.listdir(tmp_path)) == ["points.npy", "slab.xyz"]


@pytest.mark.parametrize(
    ("arguments", "pairs"), [("nist-lj-1.xyz -r 3 --cell 10", "35677"), ("achbp.pqr -r 5", "363531")]
)
def test_published_files(run, arguments, pairs):
    if "TREADLE_TEST_DATA" not in os.environ:
        pytest.skip("TREADLE_TEST_DATA is not set")
    assert summary_of(run(f"neighbors {os.environ['TREADLE_TEST_DATA']}/{arguments}")[1])["pairs"] == pairs
