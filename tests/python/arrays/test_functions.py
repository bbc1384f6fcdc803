"""The elementwise functions have NumPy's types and values."""

import inspect
import itertools
import math
import pickle

import hypothesis.extra.numpy as hnp
import hypothesis.strategies as st
import numpy as np
import pytest
from arrays.support import (
    DTYPES,
    HAS_FLOAT64,
    assert_same,
    assert_same_bits,
    elements,
    everyday,
    examples,
    fetch_together,
    numbered,
    outcome,
    strided,
    type_of,
)
from conftest import IS_THOROUGH
from hypothesis import given

import treadle as tr

FUNCTIONS = {f.__name__: f for f in vars(tr).values() if isinstance(f, type(tr.sin) | type(tr.add))}
SHARED = {name: f for name, f in FUNCTIONS.items() if isinstance(getattr(np, name, None), np.ufunc)}
ROUNDED = {
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2", "sinh", "cosh", "tanh", "arcsinh", "arccosh"),
    *("arctanh", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "logaddexp", "cbrt", "hypot", "power"),
    "float_power",
}
#: Which of 0 and -0 these give differs between NumPy's own builds.
EITHER_ZERO = {"minimum", "maximum", "fmin", "fmax", "nextafter"}
ORDERED = {"less", "less_equal", "greater", "greater_equal", "minimum", "maximum", "fmin", "fmax"}
OF_TWO_REALS = {"arctan2", "hypot", "copysign", "nextafter", "logaddexp", "heaviside"}
SIZE = 24


def reference(name, *operands):
    """NumPy's result, with the differences that the manual lists."""
    types = [operand.dtype for operand in operands]
    if name in ORDERED and any(dtype.kind == "c" for dtype in types):
        return TypeError
    if name == "conjugate" and types[0].kind == "b":
        return operands[0]
    if name in ("floor", "ceil", "trunc") and types[0].kind in "biu":
        return operands[0]  # As from NumPy 2.1.
    if name in OF_TWO_REALS and np.result_type(*types) == np.int32:
        operands = [operand.astype(np.float64) for operand in operands]
    result = outcome(getattr(np, name), *operands)
    if getattr(result, "dtype", None) == np.float16:
        return outcome(getattr(np, name), *operands, dtype=np.float32)
    return result


def assert_near(ours, expected, label):
    """Within some units in the last place; for complex numbers, of the larger part."""
    limits = np.finfo(expected.dtype)
    assert ours.dtype == expected.dtype, label
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(ours, expected, 32 * limits.eps, limits.tiny, err_msg=label)


def check_values(names, *operands):
    on_device = [tr.asarray(operand) for operand in operands]
    expected = {name: reference(name, *operands) for name in names}
    names = [name for name in names if expected[name] is not TypeError and expected[name].dtype in DTYPES]
    for name, ours in fetch_together({name: FUNCTIONS[name](*on_device) for name in names}).items():
        label = f"{name} of {operands}"
        if any(operand.dtype.kind == "c" for operand in operands) and ours.dtype.kind != "b":
            assert_near(ours, expected[name], label)
        elif name in ROUNDED and ours.dtype.kind == "f":
            # The sum of two exponentials may be near 1, where the logarithm has no relative accuracy.
            keep = ~(abs(expected[name]) < 0.5) if name == "logaddexp" else ...
            assert_near(ours[keep], expected[name][keep], label)
        elif name in EITHER_ZERO:
            np.testing.assert_array_equal(ours, expected[name], label, strict=True)
        else:
            assert_same_bits(ours, expected[name], label)


def operand_arrays(dtype):
    if dtype.kind != "c":
        return hnp.arrays(dtype, SIZE, elements=elements(dtype), fill=st.nothing())
    # Away from the axes, where the branch cuts, zeros and poles are.
    parts = st.integers(-8, 7).map(lambda k: k / 4 + 0.125)
    return hnp.arrays(dtype, SIZE, elements=st.builds(complex, parts, parts), fill=st.nothing())


@pytest.mark.parametrize("name", SHARED)
def test_types_and_refusals_are_numpys(name):
    function = FUNCTIONS[name]
    samples = {dtype: (np.ones(1, dtype), tr.empty(1, dtype)) for dtype in DTYPES}
    for types in itertools.product(DTYPES, repeat=function.nin):
        hosts, arrays = zip(*(samples[dtype] for dtype in types), strict=True)
        ours, expected = outcome(function, *arrays), reference(name, *hosts)
        # These two are more lenient than NumPy's.
        if expected is TypeError and (name, types[-1].name) in (("ldexp", "uint64"), ("positive", "bool")):
            continue
        assert type_of(ours) == type_of(expected), types


@pytest.mark.parametrize("dtype", everyday("?", "i1", "u8", "f4", "f8", "c8"), ids=str)
@examples(10)
@given(data=st.data())
def test_functions_of_one_array(dtype, data):
    names = [name for name, function in SHARED.items() if function.nin == 1]
    if dtype.kind in "biu":
        names = [name for name in names if name != "reciprocal" and (IS_THOROUGH or name not in ROUNDED)]
    check_values(names, data.draw(operand_arrays(dtype)))


@pytest.mark.parametrize("dtype", [dtype for dtype in everyday("c8") if dtype.kind == "c"], ids=str)
def test_complex_functions_on_branch_cuts_and_at_infinities(dtype):
    parts = [0.0, -0.0, 0.625, -0.625, 2.5, -2.5, np.inf, -np.inf, np.nan]
    grid = np.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)
    # At infinities, NumPy's expm1 gives NaN where exp(z) - 1 has a value.
    check_values([name for name, function in SHARED.items() if function.nin == 1 and name != "expm1"], grid)


def type_pairs():
    mixed = [
        ("i8", "u8"),
        ("u1", "i2"),
        ("i4", "f4"),
        ("?", "u4"),
        ("f4", "c8"),
        ("u8", "f8"),
        ("f8", "i1"),
        ("c16", "i2"),
    ]
    pairs = [(dtype, dtype) for dtype in everyday("?", "i1", "f4", "f8", "c8")]
    pairs += [tuple(map(np.dtype, pair)) for pair in (mixed if IS_THOROUGH else mixed[:2])]
    return [pair for pair in pairs if np.result_type(*pair) in DTYPES]


@pytest.mark.parametrize(("first", "second"), type_pairs(), ids=str)
@examples(10)
@given(data=st.data())
def test_functions_of_two_arrays(first, second, data):
    a, b = data.draw(operand_arrays(first)), data.draw(operand_arrays(second))
    names = [name for name, function in SHARED.items() if function.nin == 2]
    kind = np.result_type(first, second).kind
    if kind in "biu":
        names = [name for name in names if name != "power" and (IS_THOROUGH or name not in ROUNDED | OF_TWO_REALS)]
        check_values(["power"], a, b & 63 if second.kind != "b" else b)
    if kind == "c":
        names = [name for name in names if "power" not in name or second.kind == "c"]
        b = np.where(b == 0, second.type(1), b) if second.kind != "c" else b
        a = np.where(np.isfinite(a) & (abs(a) < 1e9) & (abs(a) > 1e-9), a, first.type(1))
    check_values(names, a, b)


@pytest.mark.every_device
@examples(6)
@given(data=st.data())
def test_arithmetic_broadcasts_over_any_strides(data):
    dtype = np.dtype(np.float32)
    shapes = data.draw(hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=3, min_side=0, max_side=4))
    (a, x), (b, y) = (data.draw(strided(shape, dtype, elements(dtype))) for shape in shapes.input_shapes)
    assert_same(x * y - x / 3, outcome(lambda: a * b - a / 3))


def test_our_own_functions():
    host = np.array([0.25, 0.5, 1.0, 2.5, 7.0], np.float32)
    references = {
        "abs2": lambda x: x * x,
        "rsqrt": lambda x: x**-0.5,
        "sinpi": lambda x: math.sin(math.pi * x),
        "cospi": lambda x: math.cos(math.pi * x),
        "sinc": np.sinc,
        "erf": math.erf,
        "erfc": math.erfc,
        "tgamma": math.gamma,
        "lgamma": math.lgamma,
    }
    assert set(references) == set(FUNCTIONS) - set(SHARED)
    for name, ours in fetch_together({name: FUNCTIONS[name](host) for name in references}).items():
        np.testing.assert_allclose(ours, [references[name](x) for x in host.tolist()], 2e-6, 1e-7, err_msg=name)


@pytest.mark.parametrize("dtype", [dtype for dtype in everyday("f4") if dtype.kind == "f"], ids=str)
@examples(20)
@given(data=st.data())
def test_compound_functions(dtype, data):
    hosts = [data.draw(operand_arrays(dtype)) for _ in range(2)]
    cases = {
        "where": lambda xp, a, b: xp.where(a > b, a, 2.5),
        "clip": lambda xp, a, b: xp.clip(a, -1, 1.5),
        "clip above": lambda xp, a, b: a.clip(max=3),
        "round": lambda xp, a, b: xp.round(a, 2),
        "round to tens": lambda xp, a, b: a.round(-1),
        "nan_to_num": lambda xp, a, b: xp.nan_to_num(a, nan=7, neginf=-2),
        "mantissa": lambda xp, a, b: xp.frexp(a)[0],
        "fraction": lambda xp, a, b: xp.modf(a)[0],
        "whole part": lambda xp, a, b: xp.modf(a)[1],
        "quotient": lambda xp, a, b: xp.divmod(a, b)[0],
        "rest": lambda xp, a, b: divmod(a, b)[1],
        "reflected rest": lambda xp, a, b: divmod(3, b)[1],
        "isclose": lambda xp, a, b: xp.isclose(a, b, 0.5, 0.25, True),
        "isposinf": lambda xp, a, b: xp.isposinf(a),
        "isneginf": lambda xp, a, b: xp.isneginf(a),
    }
    arrays = [tr.asarray(host) for host in hosts]
    for name, ours in fetch_together({name: case(tr, *arrays) for name, case in cases.items()}).items():
        assert_same_bits(ours, outcome(cases[name], np, *hosts), name)


def test_functions_of_parts_and_signs():
    x = tr.asarray(np.array([-1, 0, np.inf], np.float32))
    assert tr.if_positive(x, x, 5).tolist() == [5, 5, np.inf]
    assert tr.complex(2, x).tolist() == [2 - 1j, 2, complex(2, np.inf)]
    np.testing.assert_allclose(tr.angle(x, deg=True), [180, 0, 0], 1e-6)
    assert tr.frexp(x)[1].tolist() == [1, 0, 0]
    assert tr.nan_to_num(x, copy=False, posinf=9) is x
    assert x.tolist() == [-1, 0, 9]


def test_whole_array_comparisons():
    host = np.array([1, np.nan], np.float32)
    x = tr.asarray(host)
    assert tr.array_equal(x, host) is False
    assert tr.array_equal(x, host, equal_nan=True) is True
    assert tr.array_equal(x, x[:1]) is False
    assert tr.allclose(x, host * 1.000001, equal_nan=True) is True
    assert tr.allclose(x, host) is False


@pytest.mark.every_device
def test_out_takes_one_launch_even_if_it_is_an_operand():
    host, x = numbered(300, np.float32)
    before = tr.statistics().launches
    assert tr.add(x, 2, out=x) is x
    assert tr.multiply(x, x, (x,), where=host > 100) is x
    assert tr.statistics().launches == before + 2
    assert_same(x, np.where(host > 100, (host + 2) ** 2, host + 2))


def test_both_outputs_see_the_old_operands():
    a, b = tr.asarray([7, -7]), tr.asarray([2, 2])
    assert np.divmod(a, b, out=(a, b))[1] is b
    assert (a.tolist(), b.tolist()) == ([3, -4], [1, 1])


def test_dtype_converts_the_operands():
    x = tr.asarray(np.array([100, -100], np.int8))
    assert_same(tr.add(x, 200, dtype=np.int32), np.array([300, 100], np.int32))
    assert tr.sqrt(x, dtype=np.float32).dtype == tr.ldexp(x, x, dtype=np.float32).dtype == np.float32
    assert tr.less(x, 3, dtype=bool).dtype == bool
    assert tr.add(x, 0.5, dtype=np.int16, casting="unsafe").dtype == np.int16


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda x: tr.add(x, 0.5, out=x), TypeError, "float64 does not cast to int32"),
        (lambda x: tr.add(x, 0.5, dtype=int), TypeError, "float64 does not cast to int64"),
        (lambda x: tr.sin(x, dtype=int), TypeError, "gives float64 here, not int64"),
        (lambda x: tr.add(x, 1, out=np.zeros(3)), TypeError, "must be a treadle.Array"),
        (lambda x: tr.add(x, 1, out=x[:2]), ValueError, r"\(3,\)"),
        (lambda x: tr.add(x[None], 1, out=x), ValueError, "cannot take a result"),
        (lambda x: tr.add(x, 1, out=x, where=x), TypeError, "int32 does not cast to bool"),
        (lambda x: tr.add(x, 1, subok=False), TypeError, "subok"),
        (lambda x: tr.add(x, x[:2]), ValueError, "do not broadcast"),
        (lambda x: tr.where(x, 1), ValueError, "both x and y"),
        (lambda x: tr.subtract.reduce(x), TypeError, "treadle.reduce"),
        (lambda x: tr.maximum.at(x, [0], 1), TypeError, "only add and subtract"),
    ],
)
def test_bad_keywords_are_refused_and_change_nothing(call, error, text):
    host, x = numbered(3)
    with pytest.raises(error, match=text):
        call(x)
    assert_same(x, host)


@pytest.mark.skipif(not HAS_FLOAT64, reason="Python's numbers alone are double")
def test_host_operands_and_scalars():
    assert_same(tr.add([1, 2], np.array([[1], [2]])), np.array([[2, 3], [3, 4]]))
    assert_same(tr.maximum(1, 2.5), np.float64(2.5))


def test_host_operands_go_to_the_device_of_the_output():
    out = tr.zeros(2, np.int32, device="sim")
    assert tr.negative(np.array([1, 2], np.int32), out=out).tolist() == [-1, -2]


FOLDED = ["add", "multiply", "minimum", "maximum", "bitwise_and", "bitwise_or", "bitwise_xor"]
FOLDED += ["logical_and", "logical_or", "logical_xor"]


@pytest.mark.parametrize("name", FOLDED if IS_THOROUGH else ["add", "maximum", "bitwise_and", "logical_xor"])
def test_reduce_and_accumulate(name):
    host = np.array([[3, 0, 7, 1], [6, 5, -2, 0], [7, 4, 3, 0]])
    x, ufunc = tr.asarray(host), getattr(np, name)
    assert_same(ufunc.reduce(x), ufunc.reduce(host))
    assert_same(ufunc.accumulate(x[1]), ufunc.accumulate(host[1]))
    if IS_THOROUGH or name == "bitwise_and":
        options = {"axis": None, "keepdims": True, "initial": 5, "where": host > 3}
        assert_same(ufunc.reduce(x, **options), ufunc.reduce(host, **options))


def test_outer_and_at():
    host, x = numbered(4)
    assert_same(np.subtract.outer(x, x[:3]), np.subtract.outer(host, host[:3]))
    for a in (host, x):
        np.add.at(a, [0, -1, 0], 10)
        np.subtract.at(a, [1, 1, 2], np.array([1, 2, 200], np.uint8))
    assert_same(x, host)


def test_functions_describe_themselves():
    for name, function in FUNCTIONS.items():
        assert getattr(tr, name) is function is pickle.loads(pickle.dumps(function))
        assert function.__module__ == "treadle"
        assert function.__doc__.startswith(f"{name}(x")
    assert list(inspect.signature(tr.add).parameters) == ["x1", "x2", "out", "where", "casting", "dtype"]
    for alias, function in vars(tr).items():
        if any(function is shared for shared in SHARED.values()):
            assert getattr(np, alias).__name__ in (alias, function.__name__)
