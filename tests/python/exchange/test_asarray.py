"""Arrays from Python's data and NumPy's, and back."""

import array
import pickle

import numpy as np
import pytest

import treadle as tr

NUMBERS = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"]
BLOCK = np.arange(24, dtype=np.int32).reshape(2, 3, 4)
LAYOUTS = [BLOCK, BLOCK.T, BLOCK.transpose(1, 0, 2), BLOCK[::-1, :, ::2], np.asfortranarray(BLOCK)[:, ::2]]


def assert_same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


@pytest.mark.every_device
@pytest.mark.parametrize("code", NUMBERS)
@pytest.mark.parametrize("byte_order", "<>")
def test_numbers_of_any_byte_order(code, byte_order):
    native = np.array([0, 1, 100]).astype(code)
    assert_same(tr.asarray(native.astype(native.dtype.newbyteorder(byte_order))), native)


@pytest.mark.parametrize(
    "data",
    [
        True,
        -3,
        2**63,
        0.5,
        1j,
        np.float32(2),
        [],
        [[], []],
        (1, 2.5),
        range(4),
        array.array("h", [1]),
        memoryview(b"a"),
    ],
)
def test_python_data(data):
    assert_same(tr.asarray(data), np.asarray(data))


@pytest.mark.every_device
def test_both_directions_copy():
    host = np.zeros(3, np.int32)
    device = tr.asarray(host)
    host[0] = 1
    np.asarray(device)[1] = 1
    assert_same(device, np.zeros(3, np.int32))


@pytest.mark.parametrize("order", "CFAK")
@pytest.mark.parametrize("host", LAYOUTS)
def test_orders(host, order):
    expected = np.array(host, order=order)
    made = tr.asarray(host, order=order)
    assert_same(made, expected)
    assert made.strides == np.asarray(made).strides == expected.strides


@pytest.mark.parametrize("order", "CFAK")
def test_orders_of_copies_on_the_device(order):
    made = tr.array(tr.asarray(BLOCK).T, order=order)
    assert_same(made, BLOCK.T)
    assert made.strides == np.array(BLOCK.T, order=order).strides


def test_an_array_is_copied_only_if_need_be():
    a = tr.asarray(BLOCK)
    assert tr.asarray(a) is a
    assert tr.asanyarray(a, np.int32, "C", device=a.device, copy=False) is a
    assert tr.from_dlpack(a) is a
    assert a.to_device(a.device).device == a.device
    for other in tr.array(a), tr.asarray(a, copy=True), tr.from_dlpack(a, copy=True), tr.asarray(a, np.float32):
        other[...] = tr.zeros_like(other)
    assert_same(a, BLOCK)
    assert tr.array(a, ndmin=5).shape == (1, 1, 2, 3, 4)
    for change, cause in ({"dtype": float}, "dtype"), ({"order": "F"}, "order"), ({"device": "sim:wide"}, "device"):
        with pytest.raises(ValueError, match=f"needs a copy to change its {cause}"):
            tr.asarray(a, copy=False, **change)


@pytest.mark.every_device
def test_moves_between_devices():
    a = tr.asarray(BLOCK.T, device="sim:wide")
    moved = tr.asarray(a, device=tr.Device.current())
    assert tr.asarray(a).device == tr.Device("sim:wide")
    assert moved.device == tr.Device.current()
    assert_same(moved, BLOCK.T)


def test_lists_that_hold_arrays():
    row = tr.asarray(BLOCK[0, 0])
    assert_same(tr.asarray([row, BLOCK[0, 1], tuple(BLOCK[0, 2])]), BLOCK[0])
    assert_same(tr.asarray([[row[1], 0.5], (2, row[3])]), np.array([[1, 0.5], [2, 3]]))
    assert_same(tr.asarray((row, row), np.float32), np.array([BLOCK[0, 0]] * 2, np.float32))
    assert tr.asarray([tr.asarray(1, device="sim:wide"), 2]).device == tr.Device("sim:wide")
    with pytest.raises(ValueError, match="one shape"):
        tr.asarray([row, 1])


def test_tuples_for_structs_and_vectors():
    packed = np.dtype([("tag", "u1"), ("mass", ">f8")])
    structs = np.asarray(tr.asarray([(1, 0.5), (2, 1.5)], packed))
    assert structs.tolist() == [(1, 0.5), (2, 1.5)]
    assert structs.itemsize == 16
    assert np.asarray(tr.asarray(np.array([(1, 0.5)], packed))).tolist() == [(1, 0.5)]
    assert np.asarray(tr.asarray([(1, 2)], "float2")).tolist() == [(1, 2)]
    assert np.asarray(tr.asarray([(tr.asarray(1), 2)], "float2")).tolist() == [(1, 2)]
    assert np.asarray(tr.asarray([(1, 2, 3)], "int3")).tolist() == [(1, 2, 3, 0)]
    body = np.dtype([("id", "i4"), ("at", tr.dtype("float3"))])
    assert np.asarray(tr.asarray((7, (1, 2, 3)), body)).item() == (7, (1, 2, 3, 0))


def test_bad_data():
    endless = []
    endless += [endless, endless]
    for data in None, "text", [object()], np.zeros(2, np.float16), 2**70:
        with pytest.raises(TypeError, match="devices have no"):
            tr.asarray(data)
    for data in endless, [[1], [1, 2]]:
        with pytest.raises(ValueError, match=r"nested|inhomogeneous"):
            tr.asarray(data)
    with pytest.raises(OverflowError):
        tr.asarray([300], np.uint8)
    with pytest.raises(ValueError, match="order"):
        tr.asarray([1], order="Z")
    with pytest.raises(ValueError, match="ndmin"):
        tr.array(1, ndmin=10**9)


@pytest.mark.every_device
@pytest.mark.parametrize("protocol", [2, 5])
def test_pickles_load_onto_the_current_device(protocol):
    for host in BLOCK, BLOCK.T, BLOCK[:0], np.array(1.5), np.array([(1, 2)], tr.dtype("int2")):
        loaded = pickle.loads(pickle.dumps(tr.asarray(host, device="sim:wide"), protocol))
        assert loaded.device == tr.Device.current()
        assert_same(loaded, host)


def test_pickle_versions():
    def stored(version):
        contents = b"cnumpy\narray\n((lI3\naI4\natR"
        return b"ctreadle._pickles\nload\n(I%d\n%btR." % (version, contents)

    assert_same(pickle.loads(stored(1)), np.array([3, 4]))
    with pytest.raises(ValueError, match="format 99"):
        pickle.loads(stored(99))


@pytest.mark.parametrize("convert", [tr.asarray, np.asarray, lambda source: tr.array([source], tr.float32)])
def test_a_source_must_be_evaluated(convert):
    with pytest.raises(TypeError, match="evaluate"):
        convert(tr.positions(3))
