"""Strategies and comparisons for tests against NumPy."""

import warnings
from collections import defaultdict

import hypothesis
import hypothesis.extra.numpy as hnp
import hypothesis.strategies as st
import numpy as np
from conftest import IS_THOROUGH

import treadle as tr

HAS_FLOAT64 = tr.Device.current().capabilities.has_float64
DTYPES = [np.dtype(code) for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "c8", "f8", "c16"]]
DTYPES = DTYPES if HAS_FLOAT64 else DTYPES[:-2]
ERRORS = (OverflowError, np.exceptions.AxisError, IndexError, TypeError, ValueError)


def everyday(*codes):
    """A few types, since each needs kernels of its own; in a thorough run, all."""
    return DTYPES if IS_THOROUGH else [dtype for dtype in map(np.dtype, codes) if dtype in DTYPES]


def examples(count):
    return hypothesis.settings(max_examples=count * (10 if IS_THOROUGH else 1))


def elements(dtype):
    """Any values, with many at the edges."""
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        edges = [0.0, np.inf, np.nan, 0.5, 1, 1.5, 2.5, limits.max, limits.tiny, limits.smallest_subnormal]
        return st.sampled_from([sign * float(x) for x in edges for sign in (1, -1)]) | hnp.from_dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return st.sampled_from([0, 1, 2, max(-1, limits.min), limits.min, limits.max]) | hnp.from_dtype(dtype)
    return hnp.from_dtype(dtype)


def numbered(shape, dtype=np.int32):
    """Distinct values, on the host and on the device."""
    host = np.arange(1, np.prod(shape, dtype=int) + 1).astype(dtype).reshape(shape)
    return host, tr.asarray(host)


def shapes(min_dims=0, max_dims=3):
    return hnp.array_shapes(min_dims=min_dims, max_dims=max_dims, min_side=0, max_side=4)


@st.composite
def strided(draw, shape, dtype=np.int32, values=None):
    """The same view of a shape on the host and on the device, with an offset, any steps and any order of axes."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 2, -1])) for _ in shape]
    whole = [shape[axis] * abs(step) + 1 for axis, step in zip(order, steps, strict=True)]
    host = numbered(whole, dtype)[0] if values is None else draw(hnp.arrays(dtype, whole, elements=values))
    key = tuple(slice(1, None, step) if step > 0 else slice(None, 0, step) for step in steps)
    return tuple(base[(*key, ...)].transpose(np.argsort(order).tolist()) for base in (host, tr.asarray(host)))


def views(min_dims=0, max_dims=3):
    return shapes(min_dims, max_dims).flatmap(strided)


def outcome(function, *args, **kwargs):
    """The result, or the kind of error. NumPy's warnings are left out, since devices have none."""
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return function(*args, **kwargs)
    except ERRORS as error:
        return next(kind for kind in ERRORS if isinstance(error, kind))


def type_of(result):
    return result if isinstance(result, type) else result.dtype.name


def assert_same(ours, expected, label=""):
    """The same error, or the same type, shape and bits, but for those of NaN."""
    if isinstance(expected, type) or isinstance(ours, type):
        assert ours is expected, label
    elif isinstance(expected, tuple | list):
        assert type(ours) is type(expected), label
        for our_part, part in zip(ours, expected, strict=True):
            assert_same(our_part, part, label)
    else:
        assert isinstance(ours, tr.Array), label
        assert_same_bits(np.asarray(ours), np.asarray(expected), label)


def assert_same_bits(ours, expected, label=""):
    np.testing.assert_array_equal(ours, expected, err_msg=label, strict=True)
    if expected.dtype.kind == "f":
        assert (np.signbit(ours) == np.signbit(expected))[~np.isnan(expected)].all(), (label, ours, expected)


def fetch_together(results):
    """The values of lazy arrays of one shape. Small ones that are stacked share a kernel, which saves compiling."""
    groups, fetched = defaultdict(list), {}
    for name, result in results.items():
        groups[result.dtype].append(name)
    for names in groups.values():
        fetched.update(zip(names, np.asarray(tr.stack([results[name] for name in names])), strict=True))
    return fetched
