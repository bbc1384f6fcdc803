"""Strategies for awkward arrays, and the comparison of our functions with NumPy's.

Each new type, rank and layout compiles kernels. So the everyday run draws few examples of few types, and
TREADLE_TEST_ALL=1 many of all.
"""

import operator
import warnings
from dataclasses import dataclass

import hypothesis
import numpy as np
import pytest
from conftest import IS_THOROUGH
from hypothesis import strategies as st

import treadle as tr

INTEGERS = ["i2", "u8", "i1", "u1", "u2", "i4", "u4", "i8"] if IS_THOROUGH else ["i2"]
REALS = ["f4", "f8"] if IS_THOROUGH else ["f4"]
ORDERED = REALS + INTEGERS + ["?"] * IS_THOROUGH
NUMBERS = ORDERED + ["c8", "c16"] * IS_THOROUGH
ERRORS = (np.exceptions.AxisError, TypeError, ValueError, IndexError, OverflowError, ZeroDivisionError)


def sweep(everyday, thorough):
    """Runs a test on this many examples of its `data`. Shrinking a failure would compile for minutes."""
    settings = hypothesis.settings(
        max_examples=thorough if IS_THOROUGH else everyday, phases=[hypothesis.Phase.generate]
    )
    return lambda test: settings(hypothesis.given(data=st.data())(test))


def since(version):
    """For behaviour that NumPy has changed."""
    return pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < version, reason=f"needs NumPy {version}")


@dataclass
class View:
    """The same view of the same memory, for the host and for the device."""

    memory: np.ndarray
    steps: tuple[int, ...]
    order: tuple[int, ...]

    def of(self, memory):
        return memory[(*(slice(None, None, step) for step in self.steps), ...)].transpose(self.order)

    def __getattr__(self, name):
        if name not in ("shape", "ndim", "size", "dtype"):
            raise AttributeError(name)
        return getattr(self.of(self.memory), name)


def dense(host):
    host = np.asarray(host)
    return View(host, (1,) * host.ndim, tuple(range(host.ndim)))


def elements(dtype, special):
    """Sums and products of the ordinary values are nearly exact in any order."""
    if dtype.kind == "b":
        return [False, True]
    if dtype.kind == "c":
        parts = elements(np.dtype("f4"), special)
        return [complex(real, imag) for real in parts for imag in parts]
    if dtype.kind == "f":
        return [1, -2, 0.5, 3, -1.5, 2, 0] + [-0.0, np.nan, np.inf, -np.inf] * special
    limits = np.iinfo(dtype)
    return [1, 2, 0, 3, 5, max(-3, limits.min)] + [limits.min, limits.max] * special


def shapes(min_dims=0, max_dims=3):
    extents = st.sampled_from([3, 2, 4, 1, 5, 3, 2, 0] + [19] * IS_THOROUGH)
    ranks = st.sampled_from([rank for rank in (2, 1, 3, 2, 0) if min_dims <= rank <= max_dims])
    return ranks.flatmap(lambda rank: st.tuples(*[extents] * rank))


@st.composite
def views(draw, dtypes=NUMBERS, shape=None, values=None, special=True, special_complex=False):
    """What complex arithmetic makes of infinities depends on its order, so complex values are ordinary by default."""
    dtype = np.dtype(draw(st.sampled_from(dtypes)))
    shape = draw(shapes()) if shape is None else shape if isinstance(shape, tuple) else draw(shape)
    steps, order = (1,) * len(shape), tuple(range(len(shape)))
    if draw(st.integers(0, 2)) == 1:
        steps, order = tuple(draw(st.sampled_from([1, -1, 2])) for _ in shape), tuple(draw(st.permutations(order)))
    extents = [shape[order.index(k)] * abs(step) for k, step in enumerate(steps)]
    if values is None:
        values = elements(dtype, special and (special_complex or dtype.kind != "c") and draw(st.integers(0, 2)) != 1)
    # Hypothesis's first examples would have only equal elements. Uneven shares let any value be rare, or fill a line.
    generator = np.random.default_rng(draw(st.integers(0, 999)))
    memory = generator.choice(np.array(values, dtype), extents, p=generator.dirichlet(np.ones(len(values))))
    return View(np.asarray(memory), steps, order)


def one_axis(rank):
    """Mostly a valid one."""
    return st.sampled_from([*range(-rank, rank), None, *range(rank), rank, -1])


def some_axes(rank):
    several = st.lists(st.sampled_from(range(rank)), unique=True).map(tuple) if rank else st.just(())
    return st.one_of(one_axis(rank), several)


def options(data, **choices):
    """Some of these keyword arguments."""
    return {name: data.draw(choice) for name, choice in choices.items() if data.draw(st.integers(0, 2)) == 1}


def on_host(value):
    return value.of(value.memory.copy()) if isinstance(value, View) else value


def on_device(value):
    return value.of(tr.asarray(value.memory)) if isinstance(value, View) else value


def assert_same(got, expected, scale=None):
    """Without a `scale`, even zeros must have the same signs. With one, numbers of that size were rounded."""
    if isinstance(expected, tuple):
        assert isinstance(got, tuple)
        for ours, theirs in zip(got, expected, strict=True):
            assert_same(ours, theirs, scale)
        return
    assert isinstance(got, tr.Array)
    got, expected = np.asarray(got), np.asarray(expected)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    if scale is not None and got.dtype.kind in "fc":
        rounding = 16 * float(np.finfo(got.dtype).eps)
        np.testing.assert_allclose(got, expected, rtol=rounding, atol=rounding * scale)
        return
    np.testing.assert_array_equal(got, expected)
    if got.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(expected[expected == 0]))


def size_of(view):
    """The sum of the finite magnitudes, which bounds the partial sums."""
    magnitudes = np.abs(on_host(view).astype(complex))
    return float(magnitudes[np.isfinite(magnitudes)].sum())


def agree(name, *arguments, scale=None, numpy=None, **keywords):
    """Our function gives NumPy's result and leaves its arguments as NumPy does, or raises the same kind of error.

    `numpy` has keywords for NumPy alone.
    """
    if hypothesis.currently_in_test_context():
        hypothesis.note(f"{name} {arguments} {keywords}")

    def call(module, place, extra):
        placed, named = [place(value) for value in arguments], {key: place(value) for key, value in keywords.items()}
        return operator.attrgetter(name)(module)(*placed, **named, **extra), [*placed, *named.values()], named

    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            expected, hosts, _ = call(np, on_host, numpy or {})
    except ERRORS as error:
        with pytest.raises(next(kind for kind in ERRORS if isinstance(error, kind))):
            call(tr, on_device, {})
            tr.synchronize()
        return
    got, devices, named = call(tr, on_device, {})
    if expected is not None:
        assert_same(got, expected, scale)
    assert got is named.get("out", got)
    for host, device in zip(hosts, devices, strict=True):
        if isinstance(device, tr.Array) and device is not got:
            assert_same(device, host)
