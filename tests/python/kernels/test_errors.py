"""Mistakes are refused in the user's own terms, before anything is compiled."""

import random
import traceback

import numpy as np
import pytest
from kernels.support import run_cell, run_once

import treadle as tr

MISTAKES = [
    ("try: pass\n    finally: pass", TypeError, "try is not supported"),
    ("raise ValueError", TypeError, "raise is not supported"),
    ("x[0] = {1, 2}", TypeError, "a set is not supported"),
    ("for j in range(3): pass\n    else: pass", TypeError, "else is not supported"),
    ("x[0] = x[1:]", TypeError, "cannot be sliced"),
    ("x[0] = x + 1", TypeError, "give an index for each axis"),
    ("x += 1", TypeError, "cannot change a whole array"),
    ("x[0] = x @ x", TypeError, "@ is not supported"),
    ("x[0] = np.sum(x)", TypeError, "sum cannot be called in a kernel"),
    ("x[0] = tr.sum(x)", TypeError, "sum cannot be called in a kernel"),
    ("x[0] = random.random()", TypeError, "random cannot be called in a kernel"),
    ("x[0] = np.sin(1, 2)", TypeError, "sin in a kernel: too many"),
    ("x[0] = missing", NameError, "'missing' is not defined"),
    ("y = y + 1", NameError, "'y' is read before it is assigned"),
    ("for j in range(k[0]): y += 1", NameError, "'y' is read before it is assigned"),
    ("x[0] = x.mean", AttributeError, "has no attribute 'mean'"),
    ("x[0] = x[0].y", AttributeError, "has no attribute 'y'"),
    ("k[0] = x[0]", TypeError, r"is int32, but got a value of type float32; convert it with int\(\)"),
    ("k[0] = k[0] / 2", TypeError, "convert it with int"),
    ("k[0] = 2 ** 40", OverflowError, "does not fit int32"),
    ("x[x[0]] = 1", TypeError, "an index must be an integer"),
    ("x[0, 0] = 1", IndexError, "2 indices for an array of float32 with 1 axis"),
    ("grid[0] = 1", TypeError, r"give an index for each axis, or use \.flat"),
    ("x[0] = grid[0] * 2", TypeError, r"\.flat"),
    ("x[0] = np.zeros(3)[-4]", IndexError, "out of range for 3"),
    ("x[0] = np.zeros(k[0])[0]", TypeError, "must be known while compiling"),
    ("x[0] = np.zeros(10 ** 12)[0]", TypeError, "it must take 1 to"),
    ("x[0] = sum(j for j in range(10 ** 12))", ValueError, "at most 1024"),
    ("x[0] = (1, 2)[2]", IndexError, "out of range"),
    ("a, b = 1, 2, 3", ValueError, "3 values cannot be unpacked into 2"),
    ("a = [0, 0]; a[0] = 1", TypeError, "np.zeros"),
    ("settings.gain = 1", TypeError, "only the elements of arrays"),
    ("host[0] = 1", TypeError, "the write would be lost"),
    ("tr.atomic_add(host[0], 1)", TypeError, "the write would be lost"),
    ("tr.atomic_add(x, 1)", TypeError, "needs an element of an array"),
    ("p = points[0]; p.x = 1", TypeError, "'p' is a copy of an element"),
    ("p = points[0]; p.x += 1; x[0] = p.x", TypeError, "'p' is a copy of an element"),
    ("for p in points: p.x += 1", TypeError, "'p' is a copy of an element"),
    ("x[0] = sum((t := j) for j in (1, 2))", TypeError, "within a comprehension"),
    ("for a, b in zip((1,), (1, 2), strict=True): pass", ValueError, "the lengths are"),
    ("a = x if k[0] else grid", TypeError, "depends on the path that the device takes"),
    ("for j in range(k[0]): x[0] = 1; x = grid", TypeError, "'x' depends on the path"),
    ("for j in range(x[0]): pass", TypeError, "range takes integers"),
    ("for j in range(0, 1, 0): pass", ValueError, "must not be 0"),
    ("if x: pass", TypeError, "an array is no condition"),
    ("return x[0]", TypeError, "a kernel returns nothing"),
    ("f(x, k, grid, points)", TypeError, "cannot recurse"),
    ("x[0] = tr.index(1)", IndexError, "no axis 1 in a grid of 1"),
    ("assert x.ndim == 2", ValueError, "assertion fails"),
    ("x[0] = x[0] & 1", TypeError, "not defined for float32"),
]


@pytest.mark.parametrize(("statement", "error", "message"), MISTAKES, ids=[row[0] for row in MISTAKES])
def test_mistakes_point_at_their_line(statement, error, message):
    text = f"def f(x, k, grid, points):\n    pass\n    {statement}\n"
    cell = run_cell(text, random=random, host=np.zeros(1), settings=type("Settings", (), {"gain": 1.0})())
    arrays = [tr.empty(shape, dtype) for shape, dtype in [(2, "f4"), (2, "i4"), ((2, 2), "f4"), (2, "float2")]]
    with pytest.raises(error, match=message) as caught:
        run_once(cell["f"], *arrays)
    assert f", line 3, in f\n    {statement.splitlines()[0]}\n" in str(caught.value)


def test_the_whole_message():
    cell = run_cell(
        "def inner(é):\n    return é + é.nothing\ndef outer(x):\n    if x > 0:\n        return 2 * inner(x)\n"
    )
    with pytest.raises(AttributeError) as caught:
        tr.ufunc(cell["outer"])([1.0])
    file = cell["outer"].__code__.co_filename
    assert str(caught.value).splitlines() == [
        "a value of type float64 has no attribute 'nothing'",
        f'  File "{file}", line 5, in outer',
        "    return 2 * inner(x)",
        "               ^^^^^^^^",
        f'  File "{file}", line 2, in inner',
        "    return é + é.nothing",
        "               ^^^^^^^^^",
    ]
    assert len(traceback.extract_tb(caught.value.__traceback__)) <= 4


def test_mistakes_of_a_whole_call():
    def partly(x):
        if x > 0:
            return 1

    def generator(x):
        yield x

    def impure(v):
        x[0] = v
        return v

    x, cycle = tr.zeros(2), []
    cycle.append(cycle)
    for function, message in [
        (partly, "the result depends on the path.*None"),
        (generator, "generator"),
        (impure, "writes|pure"),
        (lambda v: None, "must return a value"),
        (lambda v, w: v, "got no value for 'w'"),
        (lambda: 1, "takes 0 positional arguments, but got 1"),
        (lambda v: "text", "a number is needed"),
        (lambda v: tr.index(), "needs a Kernel"),
        (lambda v: cycle[int(v)], "nested too deeply"),
        (print, "must return a value"),
        (open, "open cannot be called"),
    ]:
        with pytest.raises(TypeError, match=message):
            tr.ufunc(function)(x)


def test_mistakes_on_the_host():
    kernel = tr.kernel(lambda: None)
    for mistake, error, message in [
        (lambda: tr.index(), TypeError, "only on a device"),
        (lambda: kernel(), TypeError, r"over\(grid\)"),
        (lambda: kernel.over(-1)(), ValueError, "-1"),
        (lambda: kernel.over(None)(), TypeError, None),
        (lambda: kernel.over(4, (2, 2))(), ValueError, "group has 2 axes"),
        (lambda: tr.kernel(None), TypeError, "must be a function"),
        (lambda: tr.Kernel("__kernel void f() {}"), TypeError, "name"),
        (lambda: tr.Kernel("__kernel void f() {}", "g"), ValueError, "it has f"),
        (lambda: tr.ufunc(abs)([1], out=[0]), TypeError, "output must be"),
    ]:
        with pytest.raises(error, match=message):
            mistake()


def test_a_stand_in_that_outlives_its_trace():
    class Keeper:
        def keep(self, x):
            pass

        keep._treadle_emit = lambda self, x: kept.append(x) or x

    kept, keeper = [], Keeper()
    tr.ufunc(keeper.keep)([1.0])
    with pytest.raises(TypeError, match="trace has ended"):
        kept[0] + 1
    with pytest.raises(TypeError):
        tr.ufunc(lambda x: x + kept[0])([1.0])
