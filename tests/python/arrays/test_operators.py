"""Operators follow NumPy 2's rules for Python's numbers, and for results that are stored in place."""

import itertools
import operator

import numpy as np
import pytest
from arrays.support import DTYPES, assert_same, assert_same_bits, everyday, fetch_together, numbered, outcome, type_of

import treadle as tr

ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
NUMBERS = [True, 0, 3, -1, 128, 256, 2**31, 2**63, -(2**63), 2**64, -(2**70), 2.5, 1e300, 1j]
NUMBERS += [np.bool_(True), np.int16(3), np.uint64(3), np.float32(2), np.float64(2), np.complex64(1j)]


@pytest.mark.parametrize("name", ARITHMETIC)
def test_scalars_give_numpys_types_and_errors(name):
    apply = getattr(operator, f"__{name}__")
    for dtype, number in itertools.product(DTYPES, NUMBERS):
        host, x = np.ones(2, dtype), tr.empty(2, dtype)
        for order in (1, -1):
            ours, expected = (outcome(apply, *(a, number)[::order]) for a in (x, host))
            if name == "pow" and order == 1 and not isinstance(expected, type):
                # Some versions of NumPy's operator keep the type for simple exponents, and its function never does.
                expected = outcome(np.power, host, number)
            assert type_of(ours) == type_of(expected), (dtype, number, order)


@pytest.mark.parametrize("dtype", [dtype for dtype in everyday("u1", "i8", "f4") if dtype.kind in "iuf"], ids=str)
def test_comparisons_with_any_integer_are_right(dtype):
    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    host = np.array([limits.min, 0, 1, limits.max], dtype)
    x = tr.asarray(host)
    for number in [-(2**70), -(2**63), -1, 0, 255, 256, 2**63 - 1, 2**63, 2**64 - 1, 2**64]:
        for compare, ours in fetch_together({compare: compare(x, number) for compare in COMPARISONS}).items():
            assert ours.tolist() == [compare(item, number) for item in host.tolist()], (compare, number)
    assert tr.less(-(2**200), x).tolist() == [dtype != np.float64, True, True, True]


def test_huge_integers_work_beside_reals():
    host, x = numbered(3, np.float32)
    assert_same(x * 10**30, host * 10**30)
    assert_same(tr.where(x > 1, x, 10**30), np.where(host > 1, host, np.float32(1e30)))
    assert tr.arange(3).clip(-(10**30), 10**30).tolist() == [0, 1, 2]
    assert tr.hypot(tr.zeros(0, np.int8), 10**30).dtype.kind == "f"
    assert outcome(operator.add, x, 10**400) is OverflowError
    with pytest.raises(OverflowError, match="must fit 64 bits"):
        tr.arange(3) + 10**30
    with pytest.raises(OverflowError, match="uint8 cannot hold 300"):
        tr.zeros(3, np.uint8) + 300


def test_in_place_operators_cast_within_kinds():
    for first, second in itertools.product(DTYPES, repeat=2):
        for apply in (operator.iadd, operator.itruediv, operator.ior):
            # Empty arrays need no kernel.
            ours, expected = (outcome(apply, xp.empty(0, first), xp.empty(0, second)) for xp in (tr, np))
            assert type_of(ours) == type_of(expected), (apply, first, second)


@pytest.mark.every_device
def test_in_place_operators_write_through_views():
    host, x = numbered((3, 5))
    for a in (host, x):
        same = view = a[1:, ::-2]
        view -= a[:2, :3]
        view *= np.array([1, 2, 2**32 + 3])
        assert view is same
    assert_same(x, host)
    with pytest.raises(ValueError, match="cannot take a result of shape"):
        x[0] += x


def test_every_operator_is_its_own_function():
    a, b = np.array([7, -9, 12], np.int32), np.array([2, 3, 5], np.int32)
    binary = [getattr(operator, f"__{name}__") for name in ARITHMETIC if name != "truediv"] + COMPARISONS
    cases = [lambda a, b, f=f: f(a, b) for f in binary] + [lambda a, b, f=f: f(11, b) for f in binary]
    cases += [lambda a, b, f=f: f(a) for f in (operator.neg, operator.pos, operator.invert, abs)]
    for case, ours in fetch_together({case: case(tr.asarray(a), tr.asarray(b)) for case in cases}).items():
        assert_same_bits(ours, case(a, b))


def test_other_types_get_their_turn():
    class Unit:
        __array_ufunc__ = None

        def __rmul__(self, other):
            return "a quantity"

        __rmatmul__ = __rmul__

    x = tr.zeros(2)
    assert x * Unit() == x @ Unit() == "a quantity"
    assert operator.eq(x, None) is False
    with pytest.raises(TypeError, match="unsupported operand"):
        x + "1"


def test_matrix_products():
    host, x = numbered((2, 2), np.float32)
    for product in (x @ x, host @ x, x @ host, x.dot(x)):
        assert_same(product, host @ host)
    same = x
    x @= x
    assert_same(same, host @ host)
