"""Memory that `cpu` shares with NumPy."""

import ctypes
import types
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as tr

IMPORTS = [tr.from_dlpack, lambda host: tr.asarray(host, copy=False)]
EXPORTS = [np.from_dlpack, lambda array: np.asarray(array, copy=False)]
VIEWS = [np.s_[...], np.s_[::-1, ::-2], np.s_[1:, 1], np.s_[1, 2, ...], np.s_[:0]]
N = 100_000

needs_versions = pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.2.5", reason="NumPy's DLPack is too old")


@pytest.fixture(autouse=True)
def on_cpu():
    with tr.use("cpu"):
        yield


class Legacy:
    """A producer from before DLPack had versions."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self.__dlpack__ = lambda stream=None: array.__dlpack__()


def is_lazy(array):
    before = tr.statistics().launches
    array + array
    return tr.statistics().launches == before


def word_of(capsule, offset):
    """A 64-bit field of a versioned tensor."""
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.c_uint64.from_address(get(capsule, b"dltensor_versioned") + offset)


def given(capsule, device=(1, 0)):
    return types.SimpleNamespace(__dlpack__=lambda **_: capsule, __dlpack_device__=lambda: device)


@pytest.mark.parametrize("share", [*IMPORTS, lambda host: tr.from_dlpack(Legacy(host))])
@pytest.mark.parametrize("view", VIEWS)
def test_writes_pass_both_ways(share, view):
    host = np.arange(12, dtype=np.int32).reshape(3, 4)
    expected = host.copy()
    array = share(host[view])
    host += 1
    array += array
    expected += 1
    expected[view] *= 2
    assert_array_equal(host, expected)


@pytest.mark.parametrize("share", [*EXPORTS, lambda array: np.from_dlpack(Legacy(array))])
@pytest.mark.parametrize("view", VIEWS)
def test_exported_views(share, view):
    expected = np.arange(12, dtype=np.int32).reshape(3, 4)
    array = tr.asarray(expected)
    host = share(array[view])
    array += array
    del array
    assert_array_equal(host, 2 * expected[view], strict=True)


@pytest.mark.parametrize("code", ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"])
def test_every_number(code):
    host = np.arange(3).astype(code)
    back = np.from_dlpack(tr.from_dlpack(host))
    assert back.dtype == host.dtype
    assert back.ctypes.data == host.ctypes.data


def test_structs_are_shared_without_dlpack():
    host = np.zeros(3, tr.dtype([("tag", "u1"), ("mass", "f8")]))
    array = tr.asarray(host, copy=False)
    np.asarray(array, copy=False)[1] = (2, 0.5)
    assert host[1].item() == (2, 0.5)
    with pytest.raises(BufferError, match="only numbers"):
        array.__dlpack__()


@pytest.mark.parametrize("share", IMPORTS)
def test_two_imports_of_the_same_memory(share):
    host = np.arange(N, dtype=np.int32)
    share(host[1:])[...] = share(host[:-1]) * 1
    a, b = share(host), share(host[::-1])
    a[...] = b
    a[1:] = share(host)[:-1]
    expected = np.maximum(np.arange(N) - 1, 0)[::-1]
    assert_array_equal(host, np.r_[expected[0], expected[:-1]])


@pytest.mark.parametrize("share", EXPORTS)
def test_an_export_that_comes_back(share):
    a = tr.asarray(np.arange(N, dtype=np.int32))
    b = tr.from_dlpack(Legacy(a)) if share is np.from_dlpack else tr.from_dlpack(share(a))
    b[::-1] = a
    a[1:] = b[:-1]
    assert_array_equal(np.asarray(a), np.r_[N - 1, np.arange(N - 1, 0, -1)])


@pytest.mark.parametrize("share", EXPORTS)
def test_arithmetic_is_lazy_again_after_the_last_consumer(share):
    a = tr.asarray(np.ones(3, np.int32))
    earlier = a + a
    first, second, unused = share(a), share(a), a.__dlpack__()
    np.asarray(a, copy=False)[0] = 5
    assert np.asarray(earlier).tolist() == [2, 2, 2]
    del first, unused
    assert not is_lazy(a)
    del second
    assert is_lazy(a)


@pytest.mark.parametrize("share", IMPORTS)
def test_the_owner_lives_as_long_as_any_view(share):
    host = np.arange(5, dtype=np.int32)
    alive, view = weakref.ref(host), share(host)[1:]
    del host
    assert np.asarray(view).tolist() == [1, 2, 3, 4]
    assert alive() is not None
    del view
    assert alive() is None


@needs_versions
@pytest.mark.parametrize("share", IMPORTS)
def test_read_only_memory(share):
    array = share(np.frombuffer(bytes(12), np.int32))
    for value in tr.asarray(np.ones(3, np.int32)), 1:
        with pytest.raises(ValueError, match="read-only"):
            array[...] = value
    assert not any(export(array).flags.writeable for export in EXPORTS)
    with pytest.raises(BufferError, match="read-only"):
        array.__dlpack__()


def test_elements_that_repeat_are_read_only():
    assert not tr.from_dlpack(np.lib.stride_tricks.as_strided(np.zeros(1), (3,), (0,))).flags.writeable


def test_misaligned_memory_is_copied_or_refused():
    raw = np.zeros(7, np.complex128).view(np.float64)
    host = raw[1 - raw.ctypes.data % 16 // 8 :][:12].view(np.complex128).reshape(2, 3)
    host[...] = np.arange(6).reshape(2, 3) * (1 + 2j)
    for view in host, host.T, host[0, 1, ...]:
        assert_array_equal(np.asarray(tr.from_dlpack(view)), view, strict=True)
    for share in tr.from_dlpack, tr.asarray:
        with pytest.raises(ValueError, match="multiple of 16"):
            share(host, copy=False)


def test_what_needs_a_copy_is_refused():
    for data in [1, 2], np.zeros(2, ">i4"), np.zeros(2, [("a", "u1"), ("b", "f8")]):
        with pytest.raises(ValueError, match="copy"):
            tr.asarray(data, copy=False)
    with pytest.raises(ValueError, match="copy"):
        tr.asarray(np.zeros(2), device="sim", copy=False)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(tr.zeros(2), np.float32, copy=False)
    with pytest.raises(TypeError, match="output"):
        tr.negative(tr.zeros(2), out=np.zeros(2))


def test_fields_of_capsules():
    major, flags, data, byte_offset = 0, 24, 32, 72
    a = tr.asarray(np.arange(4, dtype=np.int32))
    copied, capsule = a.__dlpack__(max_version=(1, 0), copy=True), a.__dlpack__(max_version=(2, 0))
    assert (word_of(copied, flags).value, word_of(capsule, flags).value) == (2, 0)
    word_of(capsule, data).value -= 64
    word_of(capsule, byte_offset).value = 64
    assert np.asarray(tr.from_dlpack(given(capsule))).tolist() == [0, 1, 2, 3]
    with pytest.raises(TypeError, match="unused"):
        tr.from_dlpack(given(capsule))
    word_of(capsule := a.__dlpack__(max_version=(1, 0)), major).value = 2
    with pytest.raises(BufferError, match="DLPack 2"):
        tr.from_dlpack(given(capsule))
    del capsule
    assert is_lazy(a)


def test_bad_producers_and_consumers():
    for producer in None, [1], given(None), np.zeros(2, np.float16):
        with pytest.raises(TypeError, match="from_dlpack"):
            tr.from_dlpack(producer)
    with pytest.raises(BufferError, match="device 10"):
        tr.from_dlpack(given(None, (10, 0)))
    with pytest.raises(ValueError, match="stream"):
        tr.zeros(2).__dlpack__(stream=1)
    with pytest.raises(ValueError, match="no streams"):
        tr.borrow_stream(1)
    with pytest.raises(ValueError, match="no CUDA stream"):
        tr.Queue.current().__cuda_stream__()
    assert not hasattr(tr.zeros(2), "__cuda_array_interface__")


@needs_versions
def test_other_devices_only_copy():
    a = tr.from_dlpack(np.arange(3), device="sim")
    assert a.device == tr.Device("sim")
    assert np.from_dlpack(a, device="cpu").tolist() == [0, 1, 2]
    with pytest.raises(BufferError, match="sim"):
        np.from_dlpack(a)
    with pytest.raises(BufferError, match="without a copy"):
        np.from_dlpack(a, device="cpu", copy=False)
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(a, copy=False)
