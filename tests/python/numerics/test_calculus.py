"""Derivatives and integrals."""

import numpy as np
import pytest
from numerics.oracle import agree, dense

HEIGHTS = dense(np.float32([[1, 4, 2, 8], [0, -3, 5, 7], [6, 6, 1, 2]]))
ROWS, COLUMNS = dense(np.float32([0, 1, 3])), dense(np.float32([4, 2, 1, -2]))


@pytest.mark.parametrize("edge_order", [1, 2, 3])
@pytest.mark.parametrize(
    ("spacings", "axis"), [((), None), ((0.5,), None), ((ROWS, 2), None), ((COLUMNS,), -1), ((ROWS,), 1), ((1, 2), 0)]
)
def test_gradient(spacings, axis, edge_order):
    agree("gradient", HEIGHTS, *spacings, axis=axis, edge_order=edge_order, scale=10)


@pytest.mark.parametrize("values", [[], [1], [5, 2]])
def test_gradient_of_few_unsigned_values(values):
    agree("gradient", dense(np.uint8(values)), scale=1)


@pytest.mark.parametrize("keywords", [{}, {"dx": 0.5, "axis": 0}, {"x": ROWS, "axis": 0}, {"x": HEIGHTS}, {"x": ROWS}])
def test_trapezoid(keywords):
    agree("trapezoid", HEIGHTS, **keywords, scale=100)
