"""Ufuncs, annotations and Snippets."""

import pickle

import numpy as np
import pytest
from kernels.support import run_cell, run_once
from numpy.typing import NDArray

import treadle as tr


@tr.ufunc
def soften(r, width=0.5, shape=abs):
    return shape(r) / np.sqrt(r * r + width * width)


def test_broadcasting_keywords_and_out():
    r, widths = np.float32([[-1], [2]]), np.float32([1, 2, 3])
    np.testing.assert_allclose(soften(tr.asarray(r), width=widths), soften.__wrapped__(r, widths), rtol=1e-6)
    out = tr.zeros((2, 2), np.float32)
    assert soften(r, shape=np.square, out=out) is out
    np.testing.assert_allclose(out, np.tile(r * r / np.sqrt(r * r + 0.25), 2), rtol=1e-6)
    assert soften(tr.zeros((0, 2))).shape == (0, 2)


def test_a_ufunc_can_go_to_other_processes():
    assert pickle.loads(pickle.dumps(soften)) is soften
    assert pickle.loads(pickle.dumps(tr.ufunc(abs)))(-2) == 2


def test_numbers_alone_run_on_the_host():
    assert soften(-3.0, 4) == 0.6


def test_a_ufunc_fuses_into_what_reads_it():
    x = tr.asarray(np.float32([3, 4]))
    with tr.Profile() as profile:
        result = np.asarray(soften(x + 1, 0) * 2)
    assert result.tolist() == [2, 2]
    assert sum(row.launches for row in profile.rows()) == 1


def test_snippets():
    cube = tr.Snippet("double x", "x * x * x", result=np.float64)
    bump = tr.Snippet("double *a, int k, double by", "a[k] += by")
    np.testing.assert_array_equal(tr.Ufunc(cube)([1, 2]), [1, 8])
    a = tr.zeros(2)
    run_once(lambda a, f: bump(a, 1, cube(0.1) + f(a[0] + 2) + soften(-3, 4)), a, tr.Ufunc(cube))
    np.testing.assert_allclose(a, [0, 8.601], rtol=1e-15)


def test_annotations_convert_scalars():
    def typed(a: np.float32, b: float, c: "double", d: int, e: complex, f: tr.Array) -> np.complex64:  # noqa: F821
        narrow: np.uint8 = d
        narrow += 200
        return a.dtype.itemsize + b / 2 + c.dtype.itemsize * 10 + narrow * 1j + e

    result = tr.ufunc(typed)([1], [3], np.float32([0]), [100], 2, None)
    assert result.dtype == np.complex64
    assert np.asarray(result).tolist() == [87.5 + 44j]

    def hinted(x: float, n: int) -> float:
        n = n / 2
        return x * n

    assert tr.ufunc(hinted)(np.float32([1]), 3).dtype == np.float32


def test_annotations_check_arrays_and_kinds():
    def first(values: NDArray[np.float32], count: int, others: np.int32):
        pass

    x, k = tr.zeros(1, np.float32), tr.zeros(1, np.int32)
    with pytest.raises(TypeError, match="'values' of first is annotated as float32, but got an array of int32"):
        run_once(first, k, 1, k)
    with pytest.raises(TypeError, match="'values' of first is an array"):
        run_once(first, 1.0, 1, k)
    with pytest.raises(TypeError, match="'count' of first is annotated as int"):
        run_once(first, x, 1.5, k)
    with pytest.raises(TypeError, match="'others' of first"):
        run_once(first, x, 1, x)


def test_annotations_as_text_and_annotations_that_change():
    text = "def f(x: real, y: float, z: Unknown = 0): return x + y\n"
    cell = run_cell("from __future__ import annotations\n" + text, real=np.float32)
    assert tr.ufunc(cell["f"])([1], 0.5).dtype == np.float32
    cell["real"] = np.float64
    assert tr.ufunc(cell["f"])([1], 0.5).dtype == np.float64

    for dtype in (np.int16, np.float32):

        def identity(x: dtype):
            return x

        assert tr.ufunc(identity)([1]).dtype == dtype


def test_scalars_give_a_scalar():
    first = second = soften(tr.asarray(np.float32(-3)), 0)
    second += 1
    assert (float(first), float(second)) == (1, 2)


def test_out_takes_no_fraction_as_an_integer():
    with pytest.raises(TypeError, match="soften"):
        soften(tr.ones(2, np.float32), out=tr.zeros(2, np.int32))
    assert np.asarray(soften(-3.0, 0, out=tr.zeros(2, np.float32))).tolist() == [1, 1]
