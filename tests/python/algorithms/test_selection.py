import runpy
from pathlib import Path

import numpy as np
import pytest
from conftest import IS_THOROUGH
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

import treadle as tr

SIZES = [0, 1, 10, 255, 256, 257, 1029, 4101] + [786437, 2**20 + 1] * IS_THOROUGH
random = np.random.default_rng(3)


@pytest.mark.every_device
def test_partition_keeps_the_order():
    for size in SIZES:
        host = random.integers(0, 1000, size, np.int32)
        selected, rejected = tr.partition_if(host, lambda a: a > 300)
        assert_array_equal(selected.trimmed(), host[host > 300])
        assert_array_equal(rejected.trimmed(), host[host <= 300])


def test_a_predicate_may_be_a_snippet():
    above = tr.Snippet("const int *ary, int myval", "ary[i] > myval", result=bool)
    for size in SIZES:
        host = random.integers(0, 1000, size, np.int32)
        x = tr.asarray(host)
        values, count = tr.copy_if(x, tr.Predicate(above, [x, 300]))
        assert (values.shape, count.shape, count.dtype) == ((size,), (), np.int64)
        assert_array_equal(values[: int(count)], host[host > 300])
        assert_array_equal(tr.unique_consecutive(np.sort(host)).trimmed(), np.unique(host))
    assert_array_equal(tr.unique_consecutive([1, 2, 4, 7], tr.Snippet("", "b - a < 3", result=bool)).trimmed(), [1, 7])
    assert_array_equal(tr.remove_if([1, 2, 4, 7], tr.Snippet("long k", "k % 2", result=bool)).trimmed(), [2, 4])


@settings(max_examples=40)
@given(arrays(np.float32, st.integers(2, 600)), st.floats(width=32))
def test_selections_agree_with_numpy(host, limit):
    assert_array_equal(tr.copy_if(host, lambda a: a > limit).trimmed(), host[host > limit])
    assert_array_equal(tr.remove_if(host, host > limit).trimmed(), host[~(host > limit)])


def test_a_view_is_read_from_its_offset_in_one_pass():
    x = tr.asarray([9, 9, 1, 5])
    assert_array_equal(tr.copy_if(x[2:], lambda a: a > 3).trimmed(), [5])
    launches = tr.statistics().launches
    tr.copy_if(x, lambda a: a > 3)
    plain = tr.statistics().launches - launches
    odd_squares = tr.copy_if(tr.map(lambda a: a * a, x + 1), lambda a: a > 10)
    assert tr.statistics().launches <= launches + 2 * plain
    assert_array_equal(odd_squares.trimmed(), [100, 100, 36])


def test_tuples_are_selected_together_and_in_place():
    tags, masses = tr.asarray(np.arange(6)), tr.asarray(np.float32([1, 0, 2, 0, 0, 3]))
    kept_tags, kept_masses = tr.copy_if((tags, masses), lambda particle: particle[1] > 0, out=(tags, masses)).trimmed()
    assert_array_equal(kept_tags, [0, 2, 5])
    assert_array_equal(kept_masses, [1, 2, 3])
    assert_array_equal(tags, [0, 2, 5, 3, 4, 5])
    rows, columns = tr.unique_consecutive(([1, 1, 1, 2], [5, 5, 6, 6])).trimmed()
    assert_array_equal([rows, columns], [[1, 1, 2], [5, 6, 6]])


def test_an_output_has_a_capacity():
    chosen = tr.copy_if(lambda i: i, tr.asarray([0, 1, 1, 0, 1]), out=tr.empty(2, np.int64))
    assert int(chosen.count) == 3
    assert_array_equal(chosen.trimmed(), [1, 2])


def test_bad_input_is_refused():
    with pytest.raises(TypeError, match="two values"):
        tr.unique_consecutive([1], lambda a: a > 0)
    with pytest.raises(TypeError, match="an input is"):
        tr.copy_if([1], "a > 0")
    with pytest.raises(ValueError, match="do not match"):
        tr.copy_if([1, 2], [1, 0, 1])
    with pytest.raises(TypeError, match="a pair"):
        tr.partition_if([1], [1], out=tr.zeros(2))
    with pytest.raises(TypeError, match="no array to trim"):
        tr.Selection(print, tr.zeros((), int)).trimmed()
    with pytest.raises(TypeError, match="Snippet"):
        tr.Predicate(lambda a: a > 0)


def test_the_example_compacts_a_stream(capsys):
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/python/compaction.py"), run_name="__main__")
    assert "agrees with copy_if: True" in capsys.readouterr().out
    for size in SIZES:
        host = random.random(size, np.float32)
        survivors, count = example["compact"](tr.asarray(host), 0.25)
        assert_array_equal(survivors[: int(count)], host[host > 0.25])
