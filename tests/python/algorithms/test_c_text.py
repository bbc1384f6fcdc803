"""Declarations, Elementwise, Reduction and Scan in OpenCL C."""

import numpy as np
import pytest
from conftest import IS_THOROUGH
from numpy.testing import assert_allclose, assert_array_equal

import treadle as tr

SIZES = [0, 1, 10, 255, 256, 257, 1029, 4101] + [786437, 2**20 + 1] * IS_THOROUGH
random = np.random.default_rng(1)


def test_declarations_are_parsed_by_token():
    text = "float* out, __global const ulong* restrict g, float constant_k, long unsigned int n, cfloat_t z[]"
    declared = (
        tr.Declared(np.float32, "out", is_array=True),
        tr.Declared(np.uint64, "g", is_array=True, is_const=True),
        tr.Declared(np.float32, "constant_k"),
        tr.Declared(np.uint64, "n"),
        tr.Declared(np.complex64, "z", is_array=True),
    )
    assert tr.Snippet(text, "")._parameters == declared
    assert tr.Elementwise(declared, "")._parameters == declared
    assert tr.Snippet([("int32", "k"), ["float4", "v", True]], "")._parameters[1].dtype == tr.vector(np.float32, 4)
    assert tr.Snippet([], "")._parameters == ()


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("__local float *x", "global memory"),
        ("__constant float *x", "global memory"),
        ("float **x", "pointers to pointers"),
        ("real x", "'real' is unknown"),
        ("int a, int a", "used twice"),
        ([(np.int32,)], "a parameter"),
        ([(None, "x")], "'x' has"),
        ([(np.float16, "x")], "devices have no float16"),
        (None, None),
    ],
)
def test_bad_declarations_are_refused(declaration, message):
    with pytest.raises(TypeError, match=message):
        tr.Snippet(declaration, "")


combine = tr.Elementwise("float a, const float *x, float b, float *y, float *z", "z[i] = a * x[i] + b * y[i]")


def test_elementwise_runs_over_the_first_array():
    for size in SIZES:
        x, y = random.random((2, size), np.float32)
        z = tr.empty(size, np.float32)
        combine(5, tr.asarray(x), 6, tr.asarray(y), z)
        assert_allclose(z, 5 * x + 6 * y, rtol=1e-6)


def test_arguments_may_be_named_and_on_the_host():
    z = tr.zeros(3, np.float32)
    combine(np.array(2.0), np.float32([1, 2, 3]), z=z, y=np.ones(3, np.float32), b=np.float32(1))
    assert_array_equal(z, [3, 5, 7])
    with pytest.raises(TypeError, match=r"takes \(a, x, b, y, z\)"):
        combine(1, z, 1, z, w=z)


@pytest.mark.every_device
def test_a_scalar_may_stay_on_the_device():
    x, z = tr.asarray(np.float32([1, 2, 3])), tr.zeros(3, np.float32)
    combine(x[2], x, 0, x, z)
    assert_array_equal(z, [3, 6, 9])
    combine(x[1], x, 0, x, x)
    assert_array_equal(x, [2, 4, 6])


def test_bad_arguments_are_refused():
    x, host = tr.zeros(3, np.float32), np.zeros(3, np.float32)
    with pytest.raises(TypeError, match=r"'z' may be written.*host data"):
        combine(1, x, 1, x, host)
    with pytest.raises(TypeError, match="'x' is an array of float32, but got one of float64"):
        combine(1, np.zeros(3), 1, x, x)
    with pytest.raises(TypeError, match="'a' is a scalar"):
        combine(x, x, 1, x, x)
    with pytest.raises(TypeError, match="but got 1 by position"):
        combine(1)
    with pytest.raises(TypeError, match="not NoneType"):
        combine(None, x, 1, x, x)
    with pytest.raises(TypeError, match="'x', which is declared const"):
        tr.Elementwise("const float *x", "x[i] = 1")(x)


def test_options_preambles_and_skipped_elements():
    code = "if (in[i] < 0) TREADLE_CONTINUE;\n#ifdef ADD_ONE\nout[i] = next(in[i]) + n;\n#endif"
    add = tr.Elementwise(
        "int *out, const int *in, int n",
        code,
        name="float",
        preamble="int next(int k) { return k + 1; }",
        options=["-D", "ADD_ONE"],
    )
    out = tr.zeros(3, np.uint32)
    add(out, np.int32([4, -1, 6]), 10)
    assert_array_equal(out, [15, 0, 17])


@pytest.mark.every_device
def test_elementwise_over_slices_and_ranges():
    seven = tr.Elementwise("int *z", "z[i] = 7")
    for indices in (np.s_[5:20000], np.s_[5:20000:17], np.s_[3000:5:-1], np.s_[1000:-1], range(90, 3, -7), range(4)):
        z, expected = tr.zeros(50000, np.int32), np.zeros(50000)
        seven.over(indices)(z)
        expected[indices] = 7
        assert_array_equal(z, expected)


def test_sources_and_sinks_fuse_into_c_text():
    x, z = tr.asarray(np.float32([1, 2, 3])), tr.zeros(4, np.float32)
    backwards = tr.asarray([3, 2, 1])
    launches = tr.statistics().launches
    combine(1, x * x, 10, tr.positions(3).astype(np.float32), tr.scatter(z, backwards))
    assert tr.statistics().launches == launches + 1
    assert_array_equal(z, [0, 29, 14, 1])


def test_sources_and_sinks_of_snippets():
    x, out = tr.asarray(np.int32([1, 2, 3])), tr.zeros(3, np.int32)
    scaled = tr.Snippet("int k, const int *x", "k * x[i] + n", result=np.int32)
    source = tr.Source(scaled, [10, x])
    assert (source.shape, source.size, source.dtype) == ((3,), 3, np.int32)
    x[0] = 5
    tr.evaluate(source, out=tr.Sink(tr.Snippet("int *out", "out[n - 1 - i] = item"), [out]))
    assert_array_equal(out, [33, 23, 53])
    assert_array_equal(tr.evaluate(tr.Source(2, scaled, [1, x])), [7, 4])
    with pytest.raises(TypeError, match="only per-element code"):
        scaled(1, x)
    with pytest.raises(TypeError, match=r"Source\(snippet, arguments\)"):
        tr.evaluate(scaled)


@pytest.mark.parametrize("dtype", [pytest.param(np.float32, marks=pytest.mark.every_device), np.complex64])
def test_reduction_over_slices(dtype):
    total = tr.Reduction(dtype, [(dtype, "in", True)])
    host = random.random(200000).astype(dtype) * dtype(1 if dtype == np.float32 else 1 + 2j)
    x = tr.asarray(host)
    for part in (np.s_[:], np.s_[1000:3000], np.s_[1000:-3000], np.s_[1000:], np.s_[1000::3], np.s_[1000:1000]):
        assert_allclose(total.over(part)(x), host[part].sum(), rtol=1e-4)
    assert_allclose(total(x[1000:3000]), host[1000:3000].sum(), rtol=1e-4)
    assert total(x).shape == ()


def test_reduction_takes_its_length_from_a_range_or_the_first_array():
    indices = tr.Reduction(np.int64, "", map="i")
    assert int(indices.over(2000)()) == 1999000
    with pytest.raises(ValueError, match="over"):
        indices()
    x = np.arange(400, dtype=np.float32)
    scaled = tr.Reduction(np.float32, "float z, float *x, float *y", map="z * x[i] * y[i]", commutative=True)
    assert_allclose(scaled(0.1, x, x), 2125340, rtol=1e-6)


def test_neutral_values_may_be_numbers():
    least = tr.Reduction(np.float32, "const float *in", combine="fmin(a, b)", neutral=np.inf)
    assert float(least(np.float32([]))) == np.inf
    last = tr.Reduction(np.int32, "const int *in", combine="b >= 0 ? b : a", neutral=-1)
    assert int(last(np.arange(5000, dtype=np.int32))) == 4999


BOUNDS = """
Bounds bounds(int least, int most) { Bounds made = {least, most, 0}; return made; }
Bounds merge(Bounds a, Bounds b) { return bounds(min(a.cur_min, b.cur_min), max(a.cur_max, b.cur_max)); }
"""


@pytest.mark.every_device
def test_structs_are_known_by_their_layout():
    fields = np.dtype([("cur_min", np.int32), ("cur_max", np.int32), ("pad", np.int32)])
    host = np.zeros(20000, fields)
    host["cur_min"] = host["cur_max"] = random.integers(0, 10**6, host.size)
    unnamed = tr.asarray(host)
    tr.register_struct("Bounds", fields)
    merged = tr.Reduction(
        "Bounds", "const Bounds *in, Bounds none", combine="merge(a, b)", neutral="none", preamble=BOUNDS
    )
    tr.register_struct("OtherBounds", fields)
    none = np.array((1 << 30, -1, 0), fields)[()]
    for x in (unnamed, tr.asarray(host)):
        result = np.asarray(merged(x, none))
        assert (result["cur_min"], result["cur_max"]) == (host["cur_min"].min(), host["cur_max"].max())

    renamed = tr.zeros(1, [("least", np.int32), ("most", np.int32), ("pad", np.int32)])
    with pytest.raises(TypeError, match="'in' is an array of Bounds"):
        merged(renamed, none)


@pytest.mark.every_device
def test_scan_in_place_with_segments():
    sums = tr.Scan(
        np.int32,
        "int *x, const char *flags, int *before",
        input="x[i]",
        combine="across_seg_boundary ? b : a + b",
        segment_start="flags[i]",
        output="x[i] = item; before[i] = prev_item",
    )
    for size in SIZES:
        host, flags = random.integers(0, 10, size, np.int32), (random.random(size) < 0.02).astype(np.int8)
        x, before = tr.asarray(host), tr.empty(size, np.int32)
        sums(x, flags, before)
        expected = np.concatenate([part.cumsum() for part in np.split(host, np.flatnonzero(flags))])
        assert_array_equal(x, expected)
        assert_array_equal(before, expected - host)


def test_scan_never_gives_its_operator_the_neutral_value():
    last = tr.Scan(np.int32, "int *out", input="i", combine="b", output="out[i] = item + N")
    out = tr.zeros(4101, np.int32)
    last.over(4100)(out)
    assert_array_equal(out, [*range(4100, 8200), 0])


def test_scan_reads_all_inputs_before_it_writes():
    shifted = tr.Scan(np.int64, "long *x", input="x[i]", output="x[i + 1] = item")
    x = tr.asarray(np.ones(5000, np.int64))
    shifted.over(4999)(x)
    assert_array_equal(x, [1, *range(1, 5000)])


def test_scan_looks_behind():
    run_lengths = tr.Scan(
        np.int32,
        "const int *keys, int *lengths",
        input="1",
        segment_start="keys[i] != previous",
        look_behind=[("previous", "keys", -1)],
        output="lengths[i] = item",
        sequential=True,
    )
    lengths = tr.empty(5, np.int32)
    run_lengths(np.int32([7, 7, 2, 2, 2]), lengths)
    assert_array_equal(lengths, [1, 2, 1, 2, 3])


def test_code_of_the_wrong_kind_is_refused():
    with pytest.raises(TypeError, match="must be C text"):
        tr.Elementwise("int *x")
    with pytest.raises(TypeError, match="must be C text"):
        tr.Reduction(np.int32, "int *in", combine=max)
    with pytest.raises(TypeError, match="a list is needed"):
        tr.Snippet("", "", options="-DX")
    with pytest.raises(ValueError, match="look-behind"):
        tr.Scan(np.int32, "int *x", input="1", output="x[i] = item", look_behind=[("next", "x", 1)])
