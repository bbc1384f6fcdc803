"""What the tests of this folder share."""

import numpy as np
import pytest

import treadle as tr


def check(array, expected, rtol=0):
    expected = np.asarray(expected)
    assert (array.dtype, array.shape) == (expected.dtype, expected.shape)
    if rtol:
        np.testing.assert_allclose(array.get(), expected, rtol=rtol)
    else:
        np.testing.assert_array_equal(array.get(), expected, strict=True)


def launches(work):
    before = tr.statistics().launches
    work()
    return tr.statistics().launches - before


needs_float64 = pytest.mark.skipif(not tr.Device.current().capabilities.has_float64, reason="the device has no float64")
