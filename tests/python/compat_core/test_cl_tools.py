import numpy as np
import pytest
from compat_core.both_libraries import cl, queue, real_pyopencl

import treadle as tr
import treadle.compat.pyopencl as front
from treadle.compat.pyopencl import characterize, cltypes, tools
from treadle.compat.pyopencl.characterize import performance
from treadle.compat.pyopencl.tools import pytest_generate_tests

__all__ = ["cl", "pytest_generate_tests", "queue"]


def test_types_are_pyopencls():
    real = real_pyopencl()
    assert cltypes.vec_types == real.cltypes.vec_types
    assert cltypes.vec_type_to_scalar_and_count == real.cltypes.vec_type_to_scalar_and_count
    for (_, lanes), dtype in cltypes.vec_types.items():
        name = real.tools.dtype_to_ctype(dtype)
        assert tools.dtype_to_ctype(dtype) == name
        assert getattr(cltypes, name) == tools.get_or_register_dtype(name) == dtype
        for maker, arguments in [("make", range(lanes)), ("filled", [7]), ("zeros", []), ("ones", [])]:
            ours, theirs = (getattr(types, f"{maker}_{name}")(*arguments) for types in (cltypes, real.cltypes))
            assert (type(ours), ours.shape, ours.tobytes()) == (type(theirs), theirs.shape, theirs.tobytes())
    for code in "bBhHiIlLfdFD":
        assert tools.dtype_to_ctype(code) == real.tools.dtype_to_ctype(code)


def test_argument_lists_are_parsed(cl):
    parsed = cl.tools.parse_arg_list("__global const float *x, unsigned long int n,int8 v, cdouble_t*z, short s[]")
    assert parsed == [
        cl.tools.VectorArg(np.float32, "x"),
        cl.tools.ScalarArg(np.uint64, "n"),
        cl.tools.ScalarArg(cl.cltypes.int8, "v"),
        cl.tools.VectorArg(np.complex128, "z"),
        cl.tools.VectorArg(np.int16, "s"),
    ]
    assert [argument.declarator() for argument in parsed[:2]] == ["__global float *x", "ulong n"]
    assert cl.tools.get_arg_list_scalar_arg_dtypes(parsed[:2]) == [None, np.uint64]
    with pytest.raises(ValueError, match="unheard_of"):
        cl.tools.parse_arg_list("unheard_of x")


def test_structs_nest_and_keep_their_first_name(cl, queue):
    tools = cl.tools
    inner, _ = tools.match_dtype_to_c_struct(queue.device, "inner_t", np.dtype([("flag", "i1"), ("far", "i8")]))
    with pytest.raises(ValueError):
        tools.dtype_to_ctype(inner)
    tools.get_or_register_dtype(["inner_t", "inner_alias_t"], inner)
    assert (tools.dtype_to_ctype(inner), tools.get_or_register_dtype("inner_alias_t")) == ("inner_t", inner)
    outer, declaration = tools.match_dtype_to_c_struct(queue.device, "outer_t", np.dtype([("a", "i2"), ("b", inner)]))
    assert (outer.itemsize, outer.fields["b"][1]) == (24, 8)
    assert declaration.split() == ["typedef", "struct", "{", "short", "a;", "inner_t", "b;", "}", "outer_t;"]
    assert tools.dtype_to_c_struct(queue.device, inner).split()[-2:] == ["}", "inner_t;"]
    with pytest.raises(RuntimeError, match="inner_t"):
        tools.get_or_register_dtype("inner_t", outer)


def test_allocators_give_buffers(cl, queue):
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    buffer = pool.allocate(4096)
    assert pool.managed_bytes >= pool.active_bytes >= 4096 and buffer.size >= 4096
    held = pool.active_bytes
    buffer.release()
    assert pool.active_bytes <= held - 4096
    deferred = cl.tools.DeferredAllocator(queue.context)
    assert (deferred(12).size, deferred(0)) == (12, None)


def test_results_are_remembered_until_cleared(cl, queue):
    make = cl.tools.context_dependent_memoize(lambda context, size: [size])
    first = make(queue.context, 1)
    assert make(queue.context, 1) is first and make(queue.context, size=2) == [2]
    cl.tools.clear_first_arg_caches()
    assert make(queue.context, 1) is not first


def test_nested_functions_share_their_results():
    def outer(context):
        return tools.first_arg_dependent_memoize_nested(lambda context: [])(context)

    assert outer("a") is outer("a") is not outer("b")


def test_the_fixtures_cover_each_device(ctx_factory, device, platform):
    assert ctx_factory().devices == [device] and device in platform.get_devices()
    assert characterize.has_double_support(device) == device._device.capabilities.has_float64


def test_rates_divide_the_work_by_the_timers_seconds():
    class Second(performance.Timer):
        def get_elapsed(self):
            return 1.0

    queue = front.CommandQueue(front.create_some_context())
    assert performance.transfer_bandwidth(queue, performance.DeviceToHostTransfer, 4096, Second) == 4096
    assert performance.get_profiling_overhead(queue.context, Second) == (0, 1)
    launches = tr.statistics().launches
    assert performance.get_add_rate(queue, timer_factory=Second) % (16 * 256) == 0
    assert tr.statistics().launches == launches + 2
