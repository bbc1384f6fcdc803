"""Arrays: their memory, views and transfers."""

import numpy as np
import pytest
from compat_array.cl_checks import check

import treadle as tr

GRID = np.arange(24, dtype=np.float32).reshape(4, 6)


def bytes_of(front, buffer, dtype):
    host = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
    front.cl.enqueue_copy(front.queue, host, buffer)
    return host


@pytest.mark.every_device
@pytest.mark.parametrize("order", "CF")
def test_memory_keeps_the_order_of_the_host(both, order):
    host = np.asarray(GRID, order=order)
    array = both.put(host)
    for result, expected in (array, host), (array + 1, host + 1), (array.copy(), host):
        assert (result.strides, result.nbytes, result.ndim, len(result)) == (host.strides, 96, 2, 4)
        assert (result.flags.c_contiguous, result.flags.f_contiguous) == (order == "C", order == "F")
        assert result.get().strides == host.strides
        check(result, expected)
        np.testing.assert_array_equal(bytes_of(both, result.data, np.float32), expected.ravel(order))
    assert both.array.empty_like(array).strides == host.strides
    assert both.array.empty(both.queue, (4, 6), np.float32, order).strides == host.strides


@pytest.mark.parametrize(
    "view",
    [
        lambda a: a[1:3],
        lambda a: a[2],
        lambda a: a[-1, 2, ...],
        lambda a: a[::2, 1::3],
        lambda a: a[::-1, ...],
        lambda a: a.T,
        lambda a: a.reshape(2, -1, 3).transpose((1, 0, 2)),
        lambda a: a[:, 2:].reshape((4, 2, 2)),
        lambda a: a.T.ravel("F"),
        lambda a: a[1:2].squeeze(),
        lambda a: a.view(np.int16),
        lambda a: a[2:].view(np.complex64),
    ],
)
def test_views_share_the_buffer(both, view):
    array = both.put(GRID)
    own, expected = view(array), view(GRID)
    assert (own.shape, own.strides, own.dtype) == (expected.shape, expected.strides, expected.dtype)
    assert own.offset == expected.ctypes.data - GRID.ctypes.data
    assert own.base_data is array.base_data and own.events is array.events
    assert own.flags.forc == expected.flags.forc
    if own.flags.forc:
        check(own, expected)
    if own.offset:
        with pytest.raises(both.array.ArrayHasOffsetError):
            _ = own.data


@pytest.mark.every_device
def test_an_array_in_a_buffer(both):
    flags = both.cl.mem_flags
    buffer = both.cl.Buffer(both.context, flags.READ_WRITE | flags.COPY_HOST_PTR, hostbuf=GRID)
    array = both.array.Array(both.queue, (3, 2), np.float32, data=buffer, offset=16, strides=(4, 12))
    assert array.base_data is buffer and array.offset == 16
    check(array, GRID.ravel()[4:10].reshape(2, 3).T)
    array.set(np.asfortranarray(-np.ones((3, 2), np.float32)))
    np.testing.assert_array_equal(bytes_of(both, buffer, np.float32)[3:11], [3, -1, -1, -1, -1, -1, -1, 10])


def test_a_sub_buffer_has_its_own_offsets(ours):
    part = ours.put(GRID).data.get_sub_region(32, 32)
    array = ours.array.Array(ours.queue, 4, np.float32, data=part, offset=8)
    assert (array.offset, array[1:].offset) == (8, 12)
    check(array, GRID.ravel()[10:14])


@pytest.mark.parametrize(
    ("shape", "place"),
    [
        (25, {}),
        (24, {"offset": 4}),
        (2, {"offset": -4}),
        (2, {"offset": 2}),
        (2, {"strides": (6,)}),
        (2, {"strides": (-4,)}),
        (3, {"strides": (2**62,)}),
        (3, {"strides": (-(2**63),)}),
        ((2, 2), {"strides": (4,)}),
        (-1, {}),
        (2.5, {}),
        (2, {"order": "K"}),
    ],
)
def test_an_array_must_fit_its_buffer(ours, shape, place):
    with pytest.raises(ValueError):
        ours.array.Array(ours.queue, shape, np.float32, data=ours.put(GRID).data, **place)


def test_strided_arrays_are_operands(ours):
    array = ours.put(GRID)
    windows = ours.array.as_strided(array[1], (4, 3), (4, 4))
    check(windows, np.lib.stride_tricks.sliding_window_view(GRID[1], 3))
    check(array[:, ::2] + windows, GRID[:, ::2] + windows.get())
    check(array + ours.put(np.asfortranarray(GRID)), 2 * GRID)
    with pytest.raises(ValueError, match="reshape a copy"):
        array[:, 2:].ravel()


def test_assignments(both):
    array, expected = both.array.zeros(both.queue, 8, np.float32), np.zeros(8, np.float32)
    values, indices = np.float32([5, 6, 7]), np.int32([7, 0, 3])
    array[1:4], expected[1:4] = values, values
    array[4:7], expected[4:7] = both.put(values), values
    array[5], expected[5] = 9, 9
    check(array, expected)
    assert array.fill(2) is array
    check(array, np.full(8, 2, np.float32))
    array[both.put(indices)] = both.put(values)
    check(array[both.put(indices)], values)


def test_transfers(both):
    array, host = both.array.empty(both.queue, (4, 6), np.float32), np.empty_like(GRID)
    array.set(GRID, async_=True)
    assert array.get(ary=host) is host
    np.testing.assert_array_equal(host, GRID)
    again, event = array.get_async()
    event.wait()
    np.testing.assert_array_equal(again, GRID)
    mapped = array.map_to_host()
    mapped[1, 2] = host[1, 2] = -1
    mapped.base.release(both.queue)
    check(array, host)
    with pytest.raises(TypeError):
        array.get(ary=np.empty(24, np.int32))


def test_queues_and_events(both):
    other = both.cl.CommandQueue(both.context)
    array = both.put(GRID)
    bare = array.with_queue(None)
    assert bare.queue is None and bare.data is array.data and "queue" in repr(bare)
    with pytest.raises(ValueError):
        bare.get()
    np.testing.assert_array_equal(bare.get(other), GRID)
    assert bare.copy(other).queue is other and array.copy(None).queue is None
    assert repr(array) == "cl.Array" + repr(GRID)[5:] and str(array) == str(GRID)
    result = array + 1
    assert len(result.events) == 1
    result.finish()
    assert result.events == []


def test_allocators_are_asked_and_inherited(both):
    sizes = []

    def allocator(size):
        sizes.append(size)
        return both.cl.Buffer(both.context, both.cl.mem_flags.READ_WRITE, size)

    array = both.array.to_device(both.queue, GRID, allocator)
    assert sizes == [96] and (array + 1).allocator is allocator
    check(array, GRID)


@pytest.mark.parametrize("shape", [0, (3, 0), ()])
def test_arrays_of_no_elements_or_axes(both, shape):
    array = both.array.zeros(both.queue, shape, np.float32)
    assert (array.data is None) == (shape != ())
    check(array.copy(), np.zeros(shape, np.float32))
    check(array.reshape(-1), np.zeros(shape, np.float32).reshape(-1))


@pytest.mark.parametrize("dtype", [np.float16, ">i4", [("tag", "i1"), ("mass", "f4")]])
def test_a_type_that_devices_lack_keeps_its_bytes(both, dtype):
    host = np.arange(5 * np.dtype(dtype).itemsize, dtype=np.uint8).view(dtype)
    array = both.put(host)
    check(array[1:].copy(), host[1:])
    assert bytes_of(both, array.data, np.uint8).tobytes() == host.tobytes()


def test_a_type_that_devices_lack_has_no_arithmetic(ours):
    halves = ours.array.empty(ours.queue, 3, np.float16).fill(1.5)
    check(halves, np.float16([1.5] * 3))
    with pytest.raises(TypeError, match="float16"):
        halves + 1


def test_vectors(ours):
    array = ours.array.zeros(ours.queue, 3, ours.array.vec.float4)
    array[1:].fill(ours.array.vec.make_float4(1, 2, 3, 4))
    assert array.get().tolist() == [(0, 0, 0, 0), (1, 2, 3, 4), (1, 2, 3, 4)]


@pytest.mark.every_device
def test_treadle_shares_the_elements(ours):
    array = ours.put(np.asfortranarray(GRID))
    own = tr.asarray(array)
    own[1, 2] = -1
    assert tr.asarray(array, copy=True).strides == own.strides
    assert own.device == tr.Device.current() and array.get()[1, 2] == -1
