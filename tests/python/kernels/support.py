"""Running the same functions as plain Python and on the device."""

import itertools
import linecache

import numpy as np
import pytest

import treadle as tr

needs_float64 = pytest.mark.skipif(tr.Device.current().id == "sim:minimal", reason="the device has no float64")

_cells = itertools.count()


@tr.kernel
def _tabulate(functions, table, *columns):
    i = tr.index()
    for k, function in enumerate(functions):
        table[k, i] = function(*[column[i] for column in columns])


def assert_agree(functions, *columns, dtype=np.int64, rtol=0.0, atol=0.0):
    """Applies each function to each row of the columns, in one kernel and on NumPy's scalars."""
    table = tr.zeros((len(functions), len(columns[0])), dtype)
    _tabulate.over(len(columns[0]))(functions, table, *map(tr.asarray, columns))
    for k, (function, found) in enumerate(zip(functions, np.asarray(table), strict=True)):
        with np.errstate(all="ignore"):
            expected = np.array([function(*row) for row in zip(*columns, strict=True)], dtype)
        label = f"function {k}, of line {getattr(getattr(function, '__code__', None), 'co_firstlineno', '?')}"
        if rtol:
            np.testing.assert_allclose(found, expected, rtol, atol, err_msg=label)
        else:
            np.testing.assert_array_equal(found, expected, err_msg=label)


def pairs(a, b, dtype):
    """Two columns with every combination."""
    return [np.array(column, dtype) for column in zip(*itertools.product(a, b), strict=True)]


def run_cell(text, **names):
    """Runs code as a notebook does, whose source only linecache has."""
    name = f"<cell {next(_cells)}>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    names = {"np": np, "tr": tr} | names
    exec(compile(text, name, "exec"), names)
    return names


def run_once(function, *arguments, **keywords):
    tr.kernel(function).over(1)(*arguments, **keywords)
