import struct

import numpy as np
import pytest
from compat_core.both_libraries import buffer_of, cl, contents, failure, queue

import treadle as tr
import treadle.compat.pyopencl as front

__all__ = ["cl", "queue"]

SOURCE = """
#include <pyopencl-complex.h>
struct particle { char kind; float2 at; };

__kernel void ids(__global int *out) {
  const size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
  out[y * get_global_size(0) + x] = 1000 * get_group_id(0) + 100 * get_global_id(1) + get_global_id(0);
}

__kernel __attribute__((reqd_work_group_size(4, 1, 1))) void reverse(__global float *x, __local float *tile, float by) {
  tile[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = tile[3 - get_local_id(0)] * by * SCALE;
}

__kernel void values(__global float *out, uint bits, int3 v, struct particle p, cfloat_t z,
                     __constant struct particle *others, __global const float *optional) {
  out[0] = as_float(bits);
  out[1] = v.x + v.z;
  out[2] = p.kind + p.at.y;
  out[3] = cfloat_imag(cfloat_mul(z, z));
  out[4] = others[1].at.x;
  out[5] = optional ? optional[0] : -1;
}
"""


@pytest.fixture(scope="module")
def program(cl, queue):
    return cl.Program(queue.context, SOURCE).build(options=["-D", "SCALE=2", "-cl-mad-enable -DUNUSED"])


def test_programs_describe_their_kernels(cl, queue, program):
    assert {kernel.function_name: kernel.num_args for kernel in program.all_kernels()} == {
        "ids": 1,
        "reverse": 3,
        "values": 7,
    }
    assert (program.num_kernels, sorted(program.kernel_names.split(";"))) == (3, ["ids", "reverse", "values"])
    assert program.get_info(cl.program_info.SOURCE) == SOURCE
    assert "SCALE=2" in program.get_build_info(queue.device, cl.program_build_info.OPTIONS)
    reverse, info = cl.Kernel(program, "reverse"), cl.kernel_work_group_info
    assert reverse.get_work_group_info(info.COMPILE_WORK_GROUP_SIZE, queue.device) == [4, 1, 1]
    assert 4 <= reverse.get_work_group_info(info.WORK_GROUP_SIZE, queue.device) <= queue.device.max_work_group_size
    assert not hasattr(program, "absent")
    assert failure(cl, cl.Kernel, program, "absent") == ("LogicError", "INVALID_KERNEL_NAME")


def test_grids_have_offsets_and_may_count_groups(cl, queue, program):
    out, ids = buffer_of(cl, queue, np.zeros(8, np.int32)), program.ids
    ids(queue, (2, 2), (2, 1), out, global_offset=(5, 3), g_times_l=True)
    expected = [310, 311, 1312, 1313, 410, 411, 1412, 1413]
    assert contents(cl, queue, out, np.int32) == expected
    ids(queue, (0,), None, out, allow_empty_ndrange=True).wait()
    assert contents(cl, queue, out, np.int32) == expected
    assert failure(cl, ids, queue, (3, 2), (2, 1), out) == ("LogicError", "INVALID_WORK_GROUP_SIZE")
    assert failure(cl, ids, queue, (2**20,), (2**20,), out) == ("LogicError", "INVALID_WORK_GROUP_SIZE")
    assert failure(cl, ids, queue, (1, 1, 1, 1), None, out) == ("LogicError", "INVALID_WORK_DIMENSION")


def test_arguments_are_set_and_converted(cl, queue, program):
    x, reverse = buffer_of(cl, queue, np.arange(8, dtype=np.float32)), cl.Kernel(program, "reverse")
    launch = (cl.enqueue_nd_range_kernel, queue, reverse, (8,), (4,))
    assert failure(cl, *launch) == ("LogicError", "INVALID_KERNEL_ARGS")
    assert failure(cl, reverse.set_arg, 2, np.float64(1)) == ("LogicError", "INVALID_ARG_SIZE")
    assert failure(cl, reverse.set_arg, 3, np.float32(1)) == ("LogicError", "INVALID_ARG_INDEX")
    reverse.set_scalar_arg_dtypes([None, None, np.float32])
    reverse(queue, (8,), (4,), x, cl.LocalMemory(16), 3)
    assert contents(cl, queue, x, np.float32) == [18, 12, 6, 0, 42, 36, 30, 24]
    reverse.set_arg(2, np.float32(0.25))
    cl.enqueue_nd_range_kernel(queue, reverse, (4,), (4,))
    assert contents(cl, queue, x, np.float32) == [0, 3, 6, 9, 42, 36, 30, 24]
    assert failure(cl, cl.enqueue_nd_range_kernel, queue, reverse, (8,), (2,))[1] == "INVALID_WORK_GROUP_SIZE"
    with pytest.raises(TypeError):
        reverse(queue, (8,), (4,), x)


def test_values_pass_as_bytes(cl, queue, program):
    out, values = buffer_of(cl, queue, np.zeros(6, np.float32)), program.values
    others = buffer_of(cl, queue, struct.pack("b7x2f" * 2, 0, 0, 0, 1, 2.5, 0))
    arguments = (np.float32(1.5), cl.cltypes.make_int3(1, 2, 4), struct.pack("b7x2f", 3, 0, 0.5), np.complex64(2 + 3j))
    values(queue, (1,), None, out, *arguments, others, None)
    assert contents(cl, queue, out, np.float32) == [1.5, 5, 3.5, 12, 2.5, -1]
    values(queue, (1,), None, out, *arguments, others, buffer_of(cl, queue, np.float32(7)))
    assert contents(cl, queue, out, np.float32)[5] == 7
    if cl is front:
        short = (*arguments[:2], b"1234", arguments[3], others, None)
        assert failure(cl, values, queue, (1,), None, out, *short) == ("LogicError", "INVALID_ARG_SIZE")


def test_a_matched_struct_may_be_pasted_and_registered(cl, queue):
    fields = np.dtype([("tag", np.uint8), ("at", cl.cltypes.float2), ("counts", np.int16, (3,))])
    dtype, declaration = cl.tools.match_dtype_to_c_struct(queue.device, "pasted_t", fields)
    assert cl.tools.get_or_register_dtype("pasted_t", dtype) == dtype
    assert (dtype.itemsize, [dtype.fields[name][1] for name in dtype.names]) == (24, [0, 8, 16])
    source = "kernel void f(global pasted_t *x, pasted_t y) { x[1] = y; x[1].counts[2] += y.tag; }"
    host = np.zeros(2, dtype)
    host[0] = (5, (1, 2), (3, 4, 5))
    buffer = buffer_of(cl, queue, host)
    cl.Program(queue.context, declaration + source).build().f(queue, (1,), None, buffer, host[0])
    cl.enqueue_copy(queue, host, buffer)
    assert (host[1]["at"]["y"], host[1]["counts"].tolist()) == (2, [3, 4, 10])


def test_a_build_finds_errors(cl, queue):
    program = cl.Program(queue.context, "kernel void f(global int *x) {\n  x[0] = undeclared;\n}")
    assert failure(cl, program.build) == ("RuntimeError", "BUILD_PROGRAM_FAILURE")
    assert "undeclared" in program.get_build_info(queue.device, cl.program_build_info.LOG)
    assert failure(cl, program.build, "--unheard-of")[1] == "INVALID_BUILD_OPTIONS"


def test_profiled_events_follow_each_other(cl, queue, program):
    out, ids = buffer_of(cl, queue, np.zeros(8, np.int32)), cl.Kernel(program, "ids")
    with cl.CommandQueue(queue.context, properties=cl.command_queue_properties.PROFILING_ENABLE) as profiled:
        first, second = (ids(profiled, (4, 2), (2, 1), out, global_offset=(0, 0)) for _ in range(2))
    assert 0 < first.profile.queued <= first.profile.start < first.profile.end < second.profile.end
    assert first.get_profiling_info(cl.profiling_info.END) == first.profile.end
    unprofiled = cl.enqueue_marker(queue)
    unprofiled.wait()
    assert failure(cl, lambda: unprofiled.profile.end) == ("RuntimeError", "PROFILING_INFO_NOT_AVAILABLE")


def test_the_front_takes_numbers_and_arrays_but_loses_nothing():
    queue = front.CommandQueue(front.create_some_context())
    add = front.Program(queue.context, "kernel void add(global int *x, uchar n) { x[0] += n; }").build().add
    x = tr.asarray(np.int32([1, 2, 3]))
    add(queue, (1,), None, x[1:], 200)
    assert np.asarray(x).tolist() == [1, 202, 3]
    with pytest.raises(OverflowError):
        add.set_args(x, 256)
    with pytest.raises(ValueError, match="contiguous"):
        add.set_args(x[::2], 1)
    for arguments in [(x, 1.5), (x, None), (x, "1"), (x, x), (1, 1), (np.zeros(3), 1), (front.LocalMemory(4), 1)]:
        assert failure(front, add.set_args, *arguments) == ("LogicError", "INVALID_VALUE")
    with pytest.raises(front.LogicError, match="aligned"):
        add(queue, (1,), None, front.Buffer(queue.context, 0, 8)[1:5], 1)
    with pytest.raises(AttributeError, match="not built"):
        front.Program(queue.context, "").add  # noqa: B018
