"""`tr.fft` beside `numpy.fft`."""

import inspect

import numpy as np
import pytest
from conftest import IS_THOROUGH

import treadle as tr

REALS = np.random.default_rng(1).uniform(-1, 1, (3, 4)).astype(np.float32)
VALUES = REALS + 1j * REALS[::-1]


def assert_same(ours, expected):
    assert isinstance(ours, tr.Array)
    assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(np.asarray(ours) - expected) <= 8 * np.finfo(expected.dtype).eps * np.linalg.norm(expected)


@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
@pytest.mark.parametrize("name", ["fft", "ifft", "fft2", "ifftn", "rfft", "irfft", "hfft", "ihfft"])
def test_numpy_dispatches_to_each_transform(name, norm):
    host = REALS if name in ("rfft", "ihfft") else VALUES
    transform = getattr(np.fft, name)
    assert_same(transform(tr.asarray(host), norm=norm), transform(host, norm=norm))


@pytest.mark.skipif(not IS_THOROUGH, reason="each case compiles kernels")
@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "fft2", "ifft2", "rfft2", "irfft2"])
@pytest.mark.parametrize(("s", "axes"), [(None, (2, 0)), ((7, 2), (1, -1)), ((-1, 5), (0, 1))])
def test_lengths_and_axes(name, s, axes):
    host = np.random.default_rng(2).integers(-9, 9, (4, 5, 3))
    assert_same(getattr(tr.fft, name)(host, s, axes), getattr(np.fft, name)(host, s, axes))


def test_signatures_start_as_numpys_do():
    for name in np.fft.__all__:
        theirs = list(inspect.signature(getattr(np.fft, name)).parameters)
        assert list(inspect.signature(getattr(tr.fft, name)).parameters)[: len(theirs)] == theirs


@pytest.mark.every_device
def test_out_may_be_the_input():
    a = tr.asarray(VALUES)
    assert tr.fft.fft(a, out=a) is a
    assert_same(a, np.fft.fft(VALUES))


def test_filter_takes_and_gives_to_functions():
    taken = tr.zeros(VALUES.size, np.complex64)

    def take(k, value):
        taken[k] = value

    assert tr.fft.filter(VALUES, lambda _row, k: k, axes=[1], out=take) is take
    assert_same(taken, np.fft.ifft(np.fft.fft(VALUES) * np.arange(4, dtype=np.float32)).ravel())


def test_a_plan_replays_a_transform():
    plan = tr.Plan(lambda a: tr.fft.irfft(tr.fft.rfft(a)), tr.empty(REALS.shape, REALS.dtype))
    assert_same(plan(tr.asarray(REALS)), REALS)


@pytest.mark.skipif(not IS_THOROUGH, reason="each case compiles kernels")
@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
@pytest.mark.parametrize(
    ("view", "n"), [(np.s_[::-1, ::-1], None), (np.s_[:, ::2], 5), (np.s_[1:], 1), (np.s_[:0], None)]
)
def test_views(name, view, n):
    assert_same(getattr(tr.fft, name)(tr.asarray(REALS)[view], n), getattr(np.fft, name)(REALS[view], n))


def test_frequencies_and_shifts():
    assert_same(tr.fft.fftfreq(5, 0.3), np.fft.fftfreq(5, 0.3))
    assert_same(tr.fft.rfftfreq(6), np.fft.rfftfreq(6))
    assert_same(np.fft.fftshift(tr.asarray(REALS)), np.fft.fftshift(REALS))
    assert_same(tr.fft.ifftshift(REALS, 0), np.fft.ifftshift(REALS, 0))


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "^fft: n is -1", lambda: tr.fft.fft(VALUES, -1)),
        (ValueError, "^irfft: n is 0.*by default", lambda: tr.fft.irfft(VALUES[:, :1])),
        (ValueError, "^hfft: n is 0", lambda: tr.fft.hfft(VALUES, 0)),
        (ValueError, "^fft2: s is 0", lambda: tr.fft.fft2(VALUES, s=(0, 3))),
        (TypeError, "^fft: `n`.*2.5", lambda: tr.fft.fft(VALUES, 2.5)),
        (ValueError, "^fft: `n`.*64 bits", lambda: tr.fft.fft(VALUES, 2**64)),
        (TypeError, "^fftn: `s`", lambda: tr.fft.fftn(VALUES, s=4)),
        (TypeError, "^fft: an axis.*None", lambda: tr.fft.fft(VALUES, axis=None)),
        (ValueError, "^fftfreq: the spacing d is nan", lambda: tr.fft.fftfreq(4, np.nan)),
        (TypeError, "^rfftfreq: the spacing", lambda: tr.fft.rfftfreq(4, "1")),
        (ValueError, "`norm`", lambda: tr.fft.fft(VALUES, norm="unit")),
        (ValueError, "`s` has 1", lambda: tr.fft.fft2(VALUES, s=[3])),
        (ValueError, "`s` has 3", lambda: tr.fft.fftn(VALUES, s=[3, 3, 3])),
        (ValueError, "`axes`.*repeated", lambda: tr.fft.fftn(VALUES, axes=(0, -2))),
        (IndexError, "`axes`: axis 2", lambda: tr.fft.fftn(VALUES, axes=(0, 2))),
        (IndexError, "axis 2", lambda: tr.fft.fft(VALUES, axis=2)),
        (TypeError, "^rfft: .*must be real", lambda: tr.fft.rfft(VALUES)),
        (ValueError, "output has the shape", lambda: tr.fft.rfft(REALS, out=tr.asarray(VALUES))),
        (TypeError, "output", lambda: tr.fft.fft(VALUES, out=VALUES)),
        (ValueError, "response", lambda: tr.fft.filter(VALUES, REALS.T)),
        ((ValueError, MemoryError), None, lambda: tr.fft.fft(VALUES, 2**61 - 1)),
    ],
)
def test_bad_arguments(error, words, call):
    with pytest.raises(error, match=words):
        call()
