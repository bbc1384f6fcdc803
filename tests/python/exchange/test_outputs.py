"""Whatever writes to an Array also writes to another library's array on a GPU, for which a stand-in serves here."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as tr


class Foreign:
    def __init__(self, array):
        self.array = array


@pytest.fixture(autouse=True)
def share_stand_ins(monkeypatch):
    monkeypatch.setattr("treadle._imported.share_gpu", lambda data: data.array if isinstance(data, Foreign) else None)


WRITERS = {
    "put": lambda xp, out: xp.put(out, [1, 2], [7, 8]),
    "put_along_axis": lambda xp, out: xp.put_along_axis(out, np.array([[1], [0]]), 7, 1),
    "copyto": lambda xp, out: xp.copyto(out, [7, 8]),
    "fill_diagonal": lambda xp, out: xp.fill_diagonal(out, 7),
    "add.at": lambda xp, out: xp.add.at(out, [1, 1], 7),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_target_is_written_through(name):
    expected, target = np.zeros((2, 2), int), tr.zeros((2, 2), int)
    WRITERS[name](np, expected)
    WRITERS[name](tr, Foreign(target))
    assert_array_equal(target, expected)
    with pytest.raises(TypeError, match=f"{name}: .* writes to a copy would be lost"):
        WRITERS[name](tr, expected)


def test_an_output_is_written_through_and_returned():
    out = Foreign(tr.zeros(3, int))
    assert tr.cumulative_sum([7, 8], out=out, include_initial=True) is out
    assert_array_equal(out.array, [0, 7, 15])
    assert tr.ufunc(lambda a: a + 1)(out.array, out=out) is out
    assert_array_equal(out.array, [1, 8, 16])
