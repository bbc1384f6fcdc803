import array
import gc

import numpy as np
import pytest
from compat_core.both_libraries import buffer_of, cl, contents, failure, queue

import treadle.compat.pyopencl as front

__all__ = ["cl", "queue"]


def test_buffers_copy_any_contiguous_memory(cl, queue):
    fortran = np.asfortranarray(np.arange(6, dtype=np.int16).reshape(2, 3))
    buffer = buffer_of(cl, queue, fortran)
    fortran[:] = -1
    assert contents(cl, queue, buffer, np.int16) == [0, 3, 1, 4, 2, 5]
    assert (buffer.size, buffer.context, buffer.hostbuf) == (12, queue.context, None)
    assert buffer.get_info(cl.mem_info.FLAGS) == cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    for host in (b"\1\0\0\0", array.array("i", [1]), np.int32(1), np.array(1, np.int32)):
        assert contents(cl, queue, buffer_of(cl, queue, host), np.int32) == [1]
    padded = np.ones(2, np.dtype([("a", "i1"), ("b", "f8")], align=True))
    assert contents(cl, queue, buffer_of(cl, queue, padded), padded.dtype) == [(1, 1.0)] * 2


def test_copies_take_offsets_and_counts(cl, queue):
    a, b = buffer_of(cl, queue, np.arange(8, dtype=np.uint8)), buffer_of(cl, queue, np.zeros(6, np.uint8))
    cl.enqueue_copy(queue, b, a)
    assert contents(cl, queue, b, np.uint8) == [0, 1, 2, 3, 4, 5]
    written = cl.enqueue_copy(queue, b, np.uint8([20, 21]), dst_offset=3, is_blocking=False)
    cl.enqueue_copy(queue, a, b, byte_count=3, src_offset=2, dst_offset=5, wait_for=[written])
    host = np.zeros(4, np.uint8)
    cl.enqueue_copy(queue, host, a, src_offset=4, is_blocking=False).wait()
    assert host.tolist() == [4, 2, 20, 21]
    with pytest.warns(DeprecationWarning, match="device_offset"):
        cl.enqueue_copy(queue, host, a, device_offset=1)
    assert host.tolist() == [1, 2, 3, 4]


def test_boxes_are_copied(cl, queue):
    cube = np.arange(4 * 5 * 6, dtype=np.uint8).reshape(4, 5, 6)
    first, second = buffer_of(cl, queue, np.zeros_like(cube)), buffer_of(cl, queue, np.zeros(24, np.uint8))
    box = {"region": (4, 3, 2), "buffer_pitches": (6, 30), "host_pitches": (6, 30)}
    cl.enqueue_copy(queue, first, cube, buffer_origin=(1, 2, 0), host_origin=(2, 1, 1), **box)
    expected = np.zeros_like(cube)
    expected[:2, 2:, 1:5] = cube[1:3, 1:4, 2:]
    assert contents(cl, queue, first, np.uint8) == expected.ravel().tolist()

    cl.enqueue_copy(queue, second, first, src_origin=(1, 2), dst_origin=(0,), region=(4, 3, 2), src_pitches=(6, 30))
    assert contents(cl, queue, second, np.uint8) == cube[1:3, 1:4, 2:].ravel().tolist()

    host = np.zeros_like(cube)
    cl.enqueue_copy(queue, host, first, buffer_origin=(1, 2, 0), host_origin=(1, 2, 0), **box)
    assert np.array_equal(host, expected)
    outside = {"buffer_origin": (0, 0, 3), "host_origin": (0, 0, 0), **box}
    assert failure(cl, cl.enqueue_copy, queue, host, first, **outside) == ("LogicError", "INVALID_VALUE")


def test_fills_repeat_a_pattern(cl, queue):
    buffer = buffer_of(cl, queue, np.zeros(12, np.int32))
    cl.enqueue_fill_buffer(queue, buffer, np.int32([1, 2, 3, 4]), 16, 32)
    cl.enqueue_fill(queue, buffer, np.int32(-7), 8, offset=4)
    assert contents(cl, queue, buffer, np.int32) == [0, -7, -7, 0, 1, 2, 3, 4, 1, 2, 3, 4]
    for pattern, offset, size in [(np.int32(0), 2, 4), (np.int32(0), 0, 52), (np.int32([1, 2, 3]), 0, 12)]:
        assert failure(cl, cl.enqueue_fill_buffer, queue, buffer, pattern, offset, size)[1] == "INVALID_VALUE"


def test_sub_buffers_share_memory_and_outlive_their_parent(cl, queue):
    whole = buffer_of(cl, queue, np.zeros(1024, np.uint8))
    part = whole[512:515]
    assert (part.size, part.offset, part.associated_memobject) == (3, 512, whole)
    cl.enqueue_copy(queue, part, np.uint8([1, 2, 3]))
    assert contents(cl, queue, whole.get_sub_region(512, 4), np.uint8) == [1, 2, 3, 0]
    assert failure(cl, whole.get_sub_region, 512, 513) == ("LogicError", "INVALID_VALUE")
    whole.release()
    assert contents(cl, queue, part, np.uint8) == [1, 2, 3]
    assert failure(cl, whole.release) == ("LogicError", "INVALID_VALUE")


def test_mappings_go_back_when_released(cl, queue):
    buffer = buffer_of(cl, queue, np.arange(8, dtype=np.int32))
    mapped, event = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.WRITE, 8, (2, 2), np.int32, order="F")
    event.wait()
    assert mapped.tolist() == [[2, 4], [3, 5]]
    with mapped.base:
        mapped[0, 1] = -1
    assert contents(cl, queue, buffer, np.int32) == [0, 1, 2, 3, -1, 5, 6, 7]

    pair = np.dtype([("a", "i1"), ("b", "i4")], align=True)
    field = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ | cl.map_flags.WRITE, 0, 4, pair)[0]["b"]
    field[:] = 9
    del field
    gc.collect()
    assert contents(cl, queue, buffer, np.int32) == [0, 9, 2, 9, -1, 9, 6, 9]


def test_a_mapping_updates_the_host_memory_that_a_buffer_uses(cl, queue):
    host = np.zeros(4, np.int32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=host)
    assert buffer.hostbuf is host
    assert np.shares_memory(buffer.get_host_array((4,), np.int32), host)
    cl.enqueue_copy(queue, buffer, np.int32([5]), dst_offset=4)
    mapped, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 0, (4,), np.int32)
    assert np.shares_memory(mapped, host)
    assert host.tolist() == [0, 5, 0, 0]
    mapped.base.release(queue).wait()


def test_an_unchanged_mapping_does_not_undo_later_commands(cl, queue):
    buffer = buffer_of(cl, queue, np.int32([1, 2]))
    mapped, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ | cl.map_flags.WRITE, 0, 2, np.int32)
    cl.enqueue_copy(queue, buffer, np.int32([3, 4]))
    mapped.base.release(queue)
    assert contents(cl, queue, buffer, np.int32) == [3, 4]

    mapped, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.WRITE_INVALIDATE_REGION, 4, 1, np.int32)
    with mapped.base:
        mapped[0] = 5
    assert contents(cl, queue, buffer, np.int32) == [3, 5]


def test_a_buffer_that_uses_read_only_memory_can_be_mapped(cl, queue):
    buffer = cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR | cl.mem_flags.READ_ONLY, hostbuf=b"abcd")
    assert cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 1, 2, np.uint8)[0].tobytes() == b"bc"


def test_bad_sizes_are_refused(cl, queue):
    flags, buffer = cl.mem_flags, buffer_of(cl, queue, np.zeros(4, np.uint8))
    assert failure(cl, cl.Buffer, queue.context, flags.READ_ONLY, 0) == ("LogicError", "INVALID_BUFFER_SIZE")
    assert failure(cl, cl.Buffer, queue.context, flags.READ_ONLY, 2**62) == ("LogicError", "INVALID_BUFFER_SIZE")
    assert failure(cl, cl.Buffer, queue.context, flags.COPY_HOST_PTR, 4) == ("LogicError", "INVALID_HOST_PTR")
    assert failure(cl, cl.Buffer, queue.context, flags.COPY_HOST_PTR, 5, b"four") == ("LogicError", "INVALID_VALUE")
    assert failure(cl, cl.enqueue_copy, queue, buffer, np.zeros(5, np.uint8)) == ("LogicError", "INVALID_VALUE")
    assert failure(cl, cl.enqueue_copy, queue, bytearray(4), buffer, src_offset=1) == ("LogicError", "INVALID_VALUE")
    with pytest.raises(ValueError, match="contiguous"):
        cl.enqueue_copy(queue, np.zeros(4, np.uint8)[::2], buffer)
    with pytest.raises(TypeError):
        cl.enqueue_copy(queue, np.zeros(1), np.zeros(1))


def test_what_pyopencl_leaves_undefined_is_refused():
    queue = front.CommandQueue(front.create_some_context())
    buffer = buffer_of(front, queue, np.zeros(8, np.uint8))
    with pytest.raises(ValueError, match="read-only"):
        front.enqueue_copy(queue, b"12345678", buffer)
    with pytest.raises(TypeError):
        front.enqueue_copy(queue, np.array([None]), buffer)
    with pytest.raises(TypeError, match="byte_count"):
        front.enqueue_copy(queue, bytearray(8), buffer, byte_count=4)
    assert failure(front, front.enqueue_copy, queue, bytearray(1), buffer, src_offset=-1)[1] == "INVALID_VALUE"
    buffer.release()
    assert failure(front, front.enqueue_copy, queue, bytearray(8), buffer)[1] == "INVALID_MEM_OBJECT"
