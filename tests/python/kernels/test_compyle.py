"""Compyle's and Clyther's spellings."""

import ctypes
import sys
import types

import numpy as np
import pytest
from kernels.support import run_cell, run_once

import treadle as tr
from treadle.compat import compyle
from treadle.compat.compyle import GID_0, LDIM_0, LID_0, address, annotate, atomic_dec, atomic_inc, cast, declare


@annotate(doublep="row", n="int", return_="double")
def row_sum(row, n):
    j, half = declare("int", 2)
    total = declare("double")
    half = n / 2
    weights = declare("matrix(3)")
    for j in range(n):
        weights[j] = j + half
        total += row[j] * weights[j]
    return total


def test_annotated_functions_run_on_both_sides():
    assert row_sum([1.0, 1.0], 2) == 3

    @tr.kernel
    @annotate(x="gdoublep", out="floatp", guintp="counts", shared="ldoublep")
    def sums(x, out, counts, shared):
        tile = declare('LOCAL_MEM matrix((2, 2), "float")')
        i = GID_0 * LDIM_0 + LID_0
        shared[LID_0] = row_sum(address(x[3 * i]), 3)
        tile[1][LID_0] = cast(x[3 * i] / 2, "int")
        compyle.local_barrier()
        out[i] = shared[1 - LID_0] + tile[1][LID_0]
        atomic_inc(counts[0])
        atomic_dec(address(counts[1]))

    x = np.arange(12.0).reshape(4, 3)
    out, counts = tr.zeros(4, np.float32), tr.asarray(np.uint32([0, 10]))
    sums.over(4, 2)(tr.asarray(x), out, counts, tr.Local(2, float))
    np.testing.assert_array_equal(out, (x @ [1, 2, 3])[[1, 0, 3, 2]] + x[:, 0] // 2)
    assert np.asarray(counts).tolist() == [4, 6]
    with pytest.raises(TypeError, match="'out' of sums is annotated as float32"):
        sums.over(4, 2)(tr.asarray(x), tr.zeros(4), counts, tr.Local(2, float))


def test_an_annotated_index_is_still_the_elements_own():
    x = tr.asarray(np.float32([1, 2]))
    with tr.Profile() as profile:
        tr.evaluate(tr.Source(2, annotate(i="int")(lambda i: x[i] + i)), out=x)
    assert (np.asarray(x).tolist(), sum(row.launches for row in profile.rows())) == ([1, 3], 1)


@pytest.mark.every_device
def test_undefined_names():
    text = """
def f(a, function):
    x, y = get_global_id(0), get_global_id(1)
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
    for k in [1, 2]:
        a[x, y] += function(c_float(k)) + get_global_size(1) * get_num_groups(2) + get_local_id(2) + LID_1 * 10
    a[x, y] += native_sin(0.0 * x) + get_group_id(0) * get_local_size(0) * 100
"""
    a = tr.zeros((2, 3), np.float32)
    tr.kernel(run_cell(text, c_float=ctypes.c_float)["f"]).over((2, 3), (1, 3))(a, lambda v: v * v)
    assert np.asarray(a).tolist() == [[11, 31, 51], [111, 131, 151]]


def test_the_functions_of_another_package_called_compyle(monkeypatch):
    module = types.ModuleType("compyle.low_level")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(
        "def declare(type, num=1): raise SystemExit\nclass _cast:\n __call__ = print\ncast = _cast()\nLDIM_0 = 0",
        vars(module),
    )

    GDIM_0 = 0

    def f(a):
        k = module.declare("int")
        k = 3.5
        a[0] = k + module.cast(2.5, "long") + module.LDIM_0 + GDIM_0

    a = tr.zeros(1)
    tr.kernel(f).over(1, 1)(a)
    assert float(a[0]) == 7


def test_mistakes():
    with pytest.raises(TypeError, match="names no parameter"):
        annotate(y="int")(lambda x: x)
    with pytest.raises(TypeError, match="there is no type 'quad'"):
        run_once(annotate(x="quad")(lambda x: x), 1)
    with pytest.raises(TypeError, match="only on a device"):
        compyle.get_global_id(0)
