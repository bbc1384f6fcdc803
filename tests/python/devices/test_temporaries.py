"""A statement that overwrites what its right side reads takes one launch, and no array that has a name is harmed."""

import functools
import operator

import numpy as np

import treadle as tr


def launches_of(work):
    before = tr.statistics().launches
    work()
    return tr.statistics().launches - before


def test_an_update_is_one_launch():
    y = tr.asarray([1.0, 2.0])

    def update():
        nonlocal y
        y += 2 * y
        y[:] = y * y
        y[...] = y * y

    assert launches_of(update) == 3
    assert np.asarray(y).tolist() == [3.0**4, 6.0**4]


def test_a_named_expression_keeps_its_old_values():
    y = tr.asarray([1.0, 2.0])
    step, listed = 2 * y, [2 * y]
    y += step
    y += listed[0]
    assert np.asarray(step).tolist() == np.asarray(listed[0]).tolist() == [2, 4]


def test_a_compiled_caller_keeps_its_only_reference():
    y = tr.asarray([1.0, 2.0])
    add = functools.partial(operator.iadd, y, 2 * y)
    add()
    add()
    assert np.asarray(y).tolist() == [5, 10]
