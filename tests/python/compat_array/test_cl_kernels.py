"""ElementwiseKernel, ReductionKernel, the scans, and their templates."""

import sys

import numpy as np
import pytest
from compat_array.cl_checks import check, launches, needs_float64

X = np.arange(1, 11, dtype=np.float32)
SIZES = 0, 1, 257, 4101, 70001


def struct_of(front, name, fields):
    dtype, declaration = front.tools.match_dtype_to_c_struct(front.context.devices[0], name, np.dtype(fields))
    return front.tools.get_or_register_dtype(name, dtype), declaration


@pytest.mark.every_device
def test_elementwise(both):
    kernel = both.elementwise.ElementwiseKernel(
        both.context,
        "float a, __global const float *x, float *y",
        "if (x[i] == SKIPPED) PYOPENCL_ELWISE_CONTINUE; y[i] = twice(a) * x[i]",
        "scale",
        options=["-D SKIPPED=5"],
        preamble="float twice(float a) { return 2 * a; }",
    )
    x = both.put(X)
    for keywords, chosen in [
        ({}, np.s_[:]),
        ({"slice": np.s_[-2:0:-3]}, np.s_[-2:0:-3]),
        ({"range": slice(3)}, np.s_[:3]),
    ]:
        y, expected = both.put(np.zeros(12, np.float32)), np.zeros(12, np.float32)
        kernel(3, x, y[2:], wait_for=x.events, **keywords).wait()
        expected[2:][chosen] = np.where(X == 5, 0, 6 * X)[chosen]
        check(y, expected)
    with pytest.raises(TypeError):
        kernel(3, x, x, range=slice(3), slice=slice(3))


@needs_float64
def test_complex_numbers_and_structs(both):
    dtype, declaration = struct_of(both, "polar_point", [("tag", np.int8), ("radius", np.float64)])
    kernel = both.elementwise.ElementwiseKernel(
        both.context,
        "polar_point *out, cdouble_t *z, cdouble_t shift, polar_point like",
        "out[get_global_id(0)] = like; out[i].radius = cdouble_abs(cdouble_add(z[i], shift))",
        preamble=declaration + "#include <pyopencl-complex.h>",
    )
    out = both.array.empty(both.queue, 2, dtype)
    kernel(out, both.put([3 + 3j, -1j]), 1j, np.array((7, 0), dtype))
    assert out.get().tolist() == [(7, 5), (7, 0)]


def test_what_an_array_argument_may_be(ours):
    copy = ours.elementwise.ElementwiseKernel(
        ours.context,
        "float *out, float *x, int *unused",
        "if (i < FIRST) continue; out[i] = x[i]",
        loop_prep="int FIRST = 1",
    )
    x, out = ours.put(X), ours.put(np.zeros(10, np.float32))
    copy(out.data, x.data, None, queue=ours.queue)
    check(out, X * (X > 1))
    assert launches(lambda: copy(out, 2 * x + 1, None)) == 1
    check(out, (2 * X + 1) * (X > 1))
    copy(out, ours.put(X.reshape(2, 5)).T, None)
    check(out, X * (X > 1))
    for arguments in (out, X, None), (out, x), (out, x.astype(np.int32), None), (out.data, x.data, None):
        with pytest.raises(TypeError):
            copy(*arguments)


@pytest.mark.every_device
def test_reduction(both):
    kernel = both.reduction.ReductionKernel(both.context, np.float32, "0", "a + b", "z * x[i]", "float z, float *x")
    x, out = both.put(X), both.put(X)
    check(kernel(2, x), 2 * X.sum())
    check(kernel(2, x[3:], slice=slice(0, 6, 2)), 2 * X[3:9:2].sum())
    check(kernel(2, x, range=slice(4, 4)), np.float32(0))
    result, event = kernel(1, x, out=out[1], return_event=True)
    event.wait()
    assert result.shape == () and out.get()[:3].tolist() == [1, 55, 3]


def test_reduction_of_structs_and_of_no_arrays(ours):
    dtype, declaration = struct_of(ours, "first_and_last", [("first", np.int32), ("last", np.int32)])
    preamble = declaration + "first_and_last ends(int first, int last) { first_and_last e = {first, last}; return e; }"
    combine = "ends(a.first < 0 ? b.first : a.first, b.last < 0 ? a.last : b.last)"
    kernel = ours.reduction.ReductionKernel(
        ours.context, dtype, "ends(-1, -1)", combine, "ends(i, i)", [], preamble=preamble
    )
    assert kernel(range=slice(5, 70001), queue=ours.queue).get().tolist() == (5, 70000)
    with pytest.raises(TypeError, match="no array"):
        kernel(queue=ours.queue)


@pytest.mark.every_device
def test_a_map_with_effects_runs_once(both):
    kernel = both.reduction.ReductionKernel(
        both.context,
        np.int32,
        "0",
        "a + b",
        "visit(n_visits, i)",
        "int *n_visits",
        preamble="int visit(__global int *visits, long at) { return ++visits[at]; }",
    )
    visits, expected = both.put(np.zeros(4101, np.int32)), np.ones(4101, np.int32)
    check(kernel(visits), np.int32(4101))
    check(kernel(visits, slice=slice(1, 4001, 4)), np.int32(2000))
    expected[1:4001:4] = 2
    check(visits, expected)


def test_scan(both):
    kernel = both.scan.GenericScanKernel(
        both.context,
        np.int32,
        "int *keys, int *visits, int *ranks",
        input_expr="(visits[i] += 1, i > 0 && key != before)",
        scan_expr="a + b",
        neutral="0",
        output_statement="ranks[i] = last_item - item + (prev_item - item)",
        input_fetch_exprs=[("before", "keys", -1), ("key", "keys", 0)],
    )
    host = np.arange(4101, dtype=np.int32) // 3
    keys, visits, ranks = both.put(host), both.put(0 * host), both.put(0 * host)
    kernel(keys, visits, ranks).wait()
    check(ranks, host[-1] - host - np.diff(host, prepend=host[:1]))
    kernel(keys, visits, ranks, size=7)
    check(visits, (1 + (np.arange(4101) < 7)).astype(np.int32))


@pytest.mark.parametrize("kind", ["GenericScanKernel", "GenericDebugScanKernel"])
def test_segmented_scan(ours, kind):
    kernel = getattr(ours.scan, kind)(
        ours.context,
        np.int32,
        "int *x, char *starts",
        "x[i]",
        "across_seg_boundary ? b : a + b",
        "0",
        "x[i] = prev_item",
        is_segment_start_expr="starts[i]",
    )
    for size in SIZES:
        x, positions = ours.put(np.ones(size + 1, np.int32))[1:], np.arange(size, dtype=np.int32)
        kernel(x, ours.put(positions % 1028 == 0, np.uint8))
        check(x, positions % 1028)


@pytest.mark.every_device
def test_scans_of_arrays(ours):
    inclusive = ours.scan.InclusiveScanKernel(ours.context, np.int32, "a + b", "0")
    exclusive = ours.scan.ExclusiveScanKernel(ours.context, np.int32, "a + b", "0")
    for size in SIZES:
        host = np.arange(size, dtype=np.int32) % 10
        x = ours.put(host)
        check(exclusive(x, "new"), host.cumsum(dtype=np.int32) - host)
        assert inclusive(x) is x
        check(x, host.cumsum(dtype=np.int32))
    with pytest.raises(ValueError, match="shape"):
        inclusive(x, x[1:])
    with pytest.raises(ValueError, match="neutral"):
        ours.scan.InclusiveScanKernel(ours.context, np.int32, "a + b")


def test_elementwise_template(both):
    template = both.elementwise.ElementwiseTemplate(
        "//CL// value_t *x, /* in place */\n", "//CL:mako// const value_t old = x[i]; x[i] = ${formula}"
    )
    kernel = template.build(
        both.context,
        type_aliases=(("value_t", np.dtype(np.float32)),),
        var_values=(("formula", "old + shift"),),
        more_arguments=(("value_t", "shift"),),
    )
    x = both.put(X)
    kernel(x, 2)
    check(x, X + 2)


def test_other_templates(ours):
    x, settings = ours.put(X), {"var_values": [("power", 2)]}
    reduction = ours.reduction.ReductionTemplate(
        "reduction_t *x", "0", "a + b", "pown(x[i], %(power)d)", template_processor="printf"
    )
    check(reduction.build(ours.context, [("reduction_t", np.float32)], **settings)(x), X @ X)
    scan = ours.scan.ScanTemplate(
        "scan_t *x", "${power} * x[i]", "a + b", "0", "x[i] = item", template_processor="mako"
    )
    scan.build(ours.context, [("scan_t", np.float32)], scan_cls=ours.scan.GenericDebugScanKernel, **settings)(x)
    check(x, 2 * X.cumsum())
    with pytest.raises(TypeError, match="scan_t"):
        scan.build(ours.context, **settings)


def test_control_lines_need_mako(ours, monkeypatch):
    operation = "% for k in range(3):\nx[i] += ${k};\n% endfor\n"
    template = ours.elementwise.ElementwiseTemplate("float *x", operation, template_processor="mako")
    with monkeypatch.context() as without, pytest.raises(ImportError, match="Mako"):
        without.setitem(sys.modules, "mako.template", None)
        template.build(ours.context)
    pytest.importorskip("mako")
    template.build(ours.context)(x := ours.put(X))
    check(x, X + 3)
