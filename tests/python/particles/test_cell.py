"""Cells, which live on the host."""

import pickle

import numpy as np
import pytest

import treadle as tr

Cell = tr.particles.Cell


def test_a_box_keeps_its_lengths_exactly():
    box = Cell([0.1, 0.7, 3], ("periodic", "mirror", "open"), origin=(-1, 0, 2))
    assert box.ndim == 3
    assert box.boundaries == ("periodic", "mirror", "open")
    assert box.heights.tolist() == [0.1, 0.7, 3]
    assert box.origin.tolist() == [-1, 0, 2]
    np.testing.assert_array_equal(box.vectors, np.diag([0.1, 0.7, 3]))


@pytest.mark.parametrize("ndim", [2, 3])
def test_a_skewed_cell_agrees_with_linear_algebra(ndim):
    for vectors in np.random.default_rng(ndim).normal(size=(20, ndim, ndim)):
        cell, inverse = Cell(vectors), np.linalg.inv(vectors)
        np.testing.assert_allclose(cell.inverse, inverse, rtol=1e-10)
        np.testing.assert_allclose(cell.heights, 1 / np.linalg.norm(inverse, axis=0), rtol=1e-10)
        assert cell.volume == pytest.approx(abs(np.linalg.det(vectors)))
        assert Cell(cell.heights).is_box and not cell.is_box


def test_open_axes_may_have_zero_vectors():
    np.testing.assert_array_equal(Cell([0, 2, 0], ("open", "periodic", "open")).vectors, np.diag([1, 2, 1]))
    wire = Cell([[0, 0, 0], [1, 2, 2], [0, 0, 0]], ("open", "periodic", "open")).vectors
    np.testing.assert_allclose(wire @ wire.T, np.diag([1, 9, 1]), atol=1e-15)
    sheet = Cell([[3, 4], [0, 0]], ("mirror", "open")).vectors
    np.testing.assert_allclose(sheet @ sheet.T, np.diag([25, 1]), atol=1e-15)


def test_a_cell_is_a_value():
    cell = Cell([[2, 0], [1, 3]], ("periodic", "open"), (1, 1))
    assert pickle.loads(pickle.dumps(cell)) == cell == eval(repr(cell))
    assert len({cell, Cell(cell.vectors, cell.boundaries, cell.origin), Cell(cell.vectors)}) == 2
    with pytest.raises(ValueError, match="read-only"):
        cell.vectors[0, 0] = 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3.0,), "d lengths or d row vectors"),
        (([1],), "2 or 3 lengths"),
        (([1, -2],), "axis 1 is -2"),
        (([1, np.inf],), "axis 1 is inf"),
        (([1, 0],), "axis 1 has length 0"),
        (([[1, 0, 0], [0, 1, 0]],), "2 finite numbers"),
        (([[1, 0], [np.nan, 1]],), r"vector 1 is \(nan, 1\)"),
        (([[1, 2], [2, 4]],), "no area"),
        (([[1, 0, 0], [2, 0, 0], [0, 0, 0]], "open"), "no volume"),
        (([[1, 0], [1, 1]], "mirror"), "must be perpendicular"),
        (([1, 1], "wall"), "'wall'"),
        (([1, 1], (True, False)), "each must be"),
        (([1, 1, 1], ("open", "open")), "2 boundaries"),
        (([1, 1], "open", [0]), "origin has shape"),
    ],
)
def test_bad_cells_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Cell(*arguments)
