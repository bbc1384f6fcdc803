import numpy as np
import pytest
from hypothesis import strategies as st
from numerics.oracle import INTEGERS, NUMBERS, REALS, agree, assert_same, dense, shapes, sweep, views

import treadle as tr


def operands(data, left, right):
    """Integers of one type may wrap. Otherwise the values are small, so that all sums are exact."""
    if data.draw(st.integers(0, 3)) == 1:
        dtype = [data.draw(st.sampled_from(INTEGERS))]
        return data.draw(views(dtype, left)), data.draw(views(dtype, right))
    return data.draw(views(NUMBERS, left, special=False)), data.draw(views(NUMBERS, right, special=False))


@sweep(6, 120)
def test_contractions(data):
    name = data.draw(st.sampled_from(["matmul", "dot", "inner", "vecdot"]))
    left, right = data.draw(shapes()), list(data.draw(shapes()))
    if left and right and data.draw(st.integers(0, 9)) != 1:
        right[-1 if name in ("inner", "vecdot") else -min(len(right), 2)] = left[-1]
    agree(name, *operands(data, left, tuple(right)), scale=0)


@sweep(3, 30)
def test_flattened_operands(data):
    shape = data.draw(shapes())
    agree(data.draw(st.sampled_from(["vdot", "outer"])), *operands(data, shape, shape[::-1]), scale=0)


@sweep(3, 30)
def test_tensordot(data):
    shape = data.draw(shapes(2))
    a, b = operands(data, shape, shape[::-1])
    agree("tensordot", a, b, data.draw(st.sampled_from([1, 0, (0, -1), ([0, -1], [-1, 0]), 2])), scale=0)


@sweep(2, 25)
def test_cross(data):
    others, axis = data.draw(shapes(0, 2)), data.draw(st.sampled_from([-1, 0]))
    shape = (3, *others) if axis == 0 else (*others, 3)
    dtypes = REALS + INTEGERS
    agree("cross", data.draw(views(dtypes, shape)), data.draw(views(dtypes, st.sampled_from([shape, (3,)]))), axis=axis)


def test_outputs():
    a, b = np.arange(6, dtype=np.float32).reshape(2, 3), np.arange(12, dtype=np.float32).reshape(3, 4)
    for name in ("matmul", "dot"):
        for shape, dtype in ((2, 4), "f4"), ((2, 4), "f8"), ((2, 4), "i4"), ((4, 2), "f4"):
            agree(name, dense(a), b, out=dense(np.zeros(shape, dtype)))
    agree("matmul", a[0], dense(a[1]), out=dense(np.float32(0)))
    agree("outer", a[0], a[1], out=dense(np.zeros((3, 3), "f4")))
    agree("vecdot", dense(a), a, axis=0, keepdims=True)
    agree("matmul", dense(a), b, dtype="i4")


def test_nan_and_infinity_are_passed_on():
    agree("matmul", dense(np.float32([[np.inf, 1, 0], [1, 2, np.nan]])), np.float32([[0, 1, -1, 2]] * 3))


@pytest.mark.every_device
def test_a_product_may_overwrite_its_operand():
    host = np.random.default_rng(0).integers(-3, 3, (70, 70)).astype(np.float32)
    a = tr.asarray(host)
    assert tr.matmul(a, a, a) is a
    assert_same(a, host @ host)
