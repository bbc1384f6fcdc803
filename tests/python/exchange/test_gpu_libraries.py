"""Arrays and streams of CuPy, PyTorch and JAX.

In each test of order, a slow kernel comes first on one side, so that a missing wait gives a wrong value. Kernels are
loaded and memory is allocated beforehand, since both may wait for the whole device.
"""

import contextlib
import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as tr

if not tr.Device.current().id.startswith("cuda"):
    pytest.skip("these need a CUDA device", allow_module_level=True)
cp = pytest.importorskip("cupy")
torch = pytest.importorskip("torch")

N = 1024
CYCLES = 10**8
SLOW_COPY = tr.Kernel(
    """__kernel void slow_copy(__global const int *from, __global int *to, long rounds) {
         uint x = 1;
         for (long k = 0; k < rounds; ++k) x = (x ^ x >> 7) * 2654435761u;
         if (x != 0) to[get_global_id(0)] = from[get_global_id(0)];
       }""",
    "slow_copy",
).over(N)


def slow_copy(source, target, rounds=CYCLES // 16):
    SLOW_COPY(source, target, rounds)


class Torch:
    share = staticmethod(torch.from_dlpack)
    new_stream = staticmethod(torch.cuda.Stream)
    within = staticmethod(torch.cuda.stream)
    current_stream = staticmethod(torch.cuda.current_stream)
    pause = staticmethod(lambda: torch.cuda._sleep(CYCLES))
    upload = staticmethod(lambda host: torch.as_tensor(host, device="cuda"))
    download = staticmethod(lambda array: array.cpu().numpy())


class CuPy:
    share = staticmethod(cp.from_dlpack)
    new_stream = staticmethod(lambda: cp.cuda.Stream(non_blocking=True))
    within = staticmethod(lambda stream: stream)
    current_stream = staticmethod(cp.cuda.get_current_stream)
    upload = staticmethod(cp.asarray)
    download = staticmethod(cp.asnumpy)
    _spin = cp.RawKernel(
        f'extern "C" __global__ void spin() {{ for (auto end = clock64() + {CYCLES}; clock64() < end;); }}', "spin"
    )
    pause = staticmethod(lambda: CuPy._spin((1,), (1,), ()))


class Only:
    """An array of an unknown library that has one protocol."""

    def __init__(self, array, *names):
        self.array = array
        vars(self).update((name, getattr(array, name)) for name in names)


def by_dlpack(array):
    return tr.asarray(Only(array, "__dlpack__", "__dlpack_device__"))


def filled(value):
    return tr.asarray(np.full(N, value, np.int32))


def assert_all(host, value):
    assert np.unique(host).tolist() == [value]


@pytest.fixture(params=[Torch, CuPy])
def library(request):
    return request.param


@pytest.fixture(params=["default-default", "default-own", "own-default", "own-own"])
def other(request, library):
    """The other library, with each side on its default stream or on one of its own, and all kernels loaded."""
    theirs, ours = request.param.split("-")
    with contextlib.ExitStack() as stack:
        if theirs == "own":
            stack.enter_context(library.within(library.new_stream()))
        if ours == "own":
            stack.enter_context(tr.use(tr.Queue()))
        warm = [library.upload(np.zeros(N, np.int32)) for _ in range(4)]
        warm[0] += warm[1]
        warm[0][...] = 1
        library.pause()
        library.download(warm[0])
        slow_copy(filled(0), filled(0), 0)
        np.asarray(filled(0))
        del warm
        torch.cuda.synchronize()
        yield library
        torch.cuda.synchronize()


def zeros_of(library):
    array = library.upload(np.zeros(N, np.int32))
    torch.cuda.synchronize()
    return array


def is_busy():
    return not tr.Queue.current().record().is_done()


@pytest.mark.parametrize("share", [tr.asarray, tr.from_dlpack, by_dlpack])
def test_an_import_waits_for_the_producer(other, share):
    theirs = zeros_of(other)
    other.pause()
    theirs[...] = 1
    ours = share(theirs)
    assert is_busy()
    with tr.use(tr.Queue()):
        assert_all(np.asarray(ours), 1)


def test_an_export_makes_the_consumer_wait(other):
    source, ours = filled(1), filled(0)
    with tr.use(tr.Queue()):
        slow_copy(source, ours)
    theirs = other.share(ours)
    assert is_busy()
    assert_all(other.download(theirs), 1)


def test_an_argument_is_written_through(other):
    source, theirs = filled(1), zeros_of(other)
    slow_copy(source, theirs)
    assert is_busy()
    assert_all(other.download(theirs), 1)


def test_a_later_write_waits_for_the_call_that_read_an_argument(other):
    theirs, result = zeros_of(other), filled(5)
    slow_copy(theirs, result)
    theirs[...] = 1
    assert_all(np.asarray(result), 0)


def test_the_producer_cannot_reuse_memory_under_a_queued_kernel(other):
    theirs, result = zeros_of(other), filled(5)
    slow_copy(by_dlpack(theirs), result)
    del theirs
    assert is_busy()
    successor = other.upload(np.ones(N, np.int32))
    assert_all(np.asarray(result), 0)
    assert_all(other.download(successor), 1)


def test_the_pool_waits_for_a_consumer_that_has_let_go(other):
    ours, total = filled(1), zeros_of(other)
    address = ours.__cuda_array_interface__["data"][0]
    theirs = other.share(ours)
    other.pause()
    total += theirs
    del ours, theirs
    successor = tr.zeros(N, np.int32)
    assert is_busy()
    assert successor.__cuda_array_interface__["data"][0] == address
    assert_all(other.download(total), 1)


def test_work_after_a_loan_waits_for_the_consumer(other):
    ours = filled(0)
    theirs = other.share(ours)
    other.pause()
    theirs[...] = 1
    del theirs
    assert_all(np.asarray(ours), 1)


def test_a_borrowed_stream_orders_a_shared_array(other):
    source, theirs = filled(2), zeros_of(other)
    ours = tr.asarray(theirs)
    with tr.use(tr.borrow_stream(other.current_stream())):
        other.pause()
        theirs[...] = 1
        assert_all(np.asarray(ours), 1)
        slow_copy(source, ours)
        assert_all(other.download(theirs), 2)


def test_default_streams_order_a_shared_array(library):
    source, theirs = filled(2), zeros_of(library)
    ours = tr.asarray(theirs)
    library.pause()
    theirs[...] = 1
    assert_all(np.asarray(ours), 1)
    slow_copy(source, ours)
    assert_all(library.download(theirs), 2)


def test_a_queue_serves_as_a_stream():
    source, ours, queue = filled(1), filled(0), tr.Queue()
    theirs = torch.from_dlpack(ours)
    assert queue.__cuda_stream__() == (0, queue.native_handle)
    with tr.use(queue), torch.cuda.stream(torch.cuda.ExternalStream(queue.native_handle)):
        slow_copy(source, ours)
        assert_all(Torch.download(theirs), 1)


def test_work_outlives_a_borrowed_stream():
    source, ours, stream = filled(1), filled(0), CuPy.new_stream()
    with tr.use(tr.borrow_stream(stream)):
        slow_copy(source, ours)
    del stream
    assert_all(np.asarray(ours), 1)


def test_the_array_interface_both_ways():
    source, ours = filled(1), filled(0)
    with tr.use(tr.Queue()), CuPy.new_stream():
        slow_copy(source, ours)
        theirs = cp.asarray(ours[::-1])
        assert_all(theirs.get(), 1)
        CuPy.pause()
        theirs[...] = 2
        assert_all(np.asarray(tr.asarray(Only(theirs, "__cuda_array_interface__"))), 2)
    assert torch.as_tensor(ours, device="cuda").data_ptr() == ours.__cuda_array_interface__["data"][0]
    host = np.zeros(1)
    with pytest.raises(ValueError, match="on no GPU"):
        tr.asarray(type("Wrong", (), {"__cuda_array_interface__": host.__array_interface__})())


def test_owners_go_once_the_work_is_done():
    theirs, result = Only(zeros_of(CuPy), "__cuda_array_interface__"), filled(5)
    alive = weakref.ref(theirs)
    slow_copy(tr.asarray(theirs), result)
    del theirs
    assert alive() is not None
    tr.synchronize()
    assert alive() is None


@pytest.mark.parametrize("code", ["?", "u1", "i4", "i8", "f4", "f8", "c8", "c16"])
def test_types_and_shapes(library, code):
    host = np.arange(12).reshape(3, 4).astype(code)
    for view in np.s_[...], np.s_[1:], np.s_[1, 2, ...], np.s_[:0]:
        ours = tr.asarray(library.upload(host)[view])
        assert ours.device == tr.Device.current()
        assert_array_equal(np.asarray(ours), host[view], strict=True)
        assert_array_equal(library.download(library.share(tr.asarray(host)[view])), host[view], strict=True)


def test_outputs_and_overlaps(library):
    host = np.arange(100_000, dtype=np.int32)
    theirs = library.upload(host)
    tr.add(theirs[:-1], 1, out=theirs[1:])
    tr.asarray(theirs)[1:] = tr.from_dlpack(theirs[:-1])
    assert_array_equal(library.download(theirs), np.r_[0, host[:-1]])
    ours = tr.asarray(host)
    ours[1:] = tr.asarray(library.share(ours))[:-1]
    assert_array_equal(np.asarray(ours), np.r_[0, host[:-1]])
    tr.synchronize()
    gc.collect()
    launches = tr.statistics().launches
    ours + ours
    assert tr.statistics().launches == launches


def test_outputs_of_algorithms(library):
    host = np.arange(N, dtype=np.int64)
    sums, total = library.upload(host), library.upload(np.zeros((), np.int64))
    assert tr.cumsum(sums, out=sums) is sums
    tr.sum(sums, out=total)
    assert library.download(total) == np.cumsum(host).sum()
    tr.Elementwise("long *x", "x[i] = i")(sums)
    assert_array_equal(library.download(sums), host)


def test_python_kernels_write_through(library):
    @tr.kernel
    def number(x):
        x[tr.index()] = tr.index()

    theirs = library.upload(np.zeros(2 * N, np.int64))
    number.over(N)(theirs[::2])
    assert_array_equal(library.download(theirs)[::2], np.arange(N))


def test_awkward_layouts():
    host = np.arange(N, dtype=np.float32)
    theirs = cp.asarray(host)
    assert_array_equal(np.asarray(by_dlpack(theirs[::-2])), host[::-2])
    assert_array_equal(np.asarray(tr.asarray(theirs[::-2])), host[::-2])
    assert_array_equal(cp.from_dlpack(tr.asarray(host)[::-2]).get(), host[::-2])
    assert_array_equal(np.asarray(tr.cumsum(theirs[1:])), np.cumsum(host[1:]))
    misaligned = theirs[1:-1].view(np.complex64)
    assert_array_equal(np.asarray(tr.asarray(misaligned)), host[1:-1].view(np.complex64))
    with pytest.raises(ValueError, match="multiple of 8"):
        tr.negative(misaligned, out=misaligned)
    assert_array_equal(np.from_dlpack(tr.asarray(theirs), device="cpu"), host)
    assert tr.asarray(torch.ones(2)).device == tr.Device.current()
    assert tr.from_dlpack(torch.ones(2).pin_memory()).device == tr.Device("cpu")


def test_jax():
    jax = pytest.importorskip("jax")
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 5000, lambda _, y: y + 1, x))
    theirs = slow(jax.numpy.zeros(N, np.int32))
    with tr.use(tr.Queue()):
        ours = tr.asarray(theirs)
        assert_all(np.asarray(ours), 5000)
        assert ours.__cuda_array_interface__["data"] == (theirs.unsafe_buffer_pointer(), True)
        with pytest.raises(ValueError, match="read-only"):
            ours[...] = filled(0)
        result = filled(0)
        slow_copy(theirs, result)
        back = jax.dlpack.from_dlpack(result)
        assert_all(np.asarray(back), 5000)
        assert back.unsafe_buffer_pointer() == result.__cuda_array_interface__["data"][0]
