import numpy as np
import pytest

import treadle as tr

pytestmark = pytest.mark.every_device


@pytest.mark.parametrize("code", [*"?bBhHiIlLqQfdFD", ">i4", ">c16"])
def test_numbers_make_a_round_trip(code):
    host = np.arange(5).astype(code)
    array = tr.asarray(host)
    assert array.dtype == host.dtype.newbyteorder("=")
    np.testing.assert_array_equal(array, host)


@pytest.mark.parametrize("code", ["e", "g", "U3", "O", "M8[s]", "V4", [("a", "O")], []])
def test_types_that_devices_lack_are_refused(code):
    with pytest.raises(TypeError):
        tr.zeros(1, code)


def test_a_packed_struct_is_padded():
    host = np.array(
        [(1, 2j, [[3, 4], [5, 6]], (7,))], [("a", "u1"), ("z", "c8"), ("m", "i2", (2, 2)), ("s", [("t", "f8")])]
    )
    array = tr.asarray(host)
    assert [array.dtype.fields[name][1] for name in "azms"] == [0, 8, 16, 24]
    np.testing.assert_array_equal(array, host)
    np.testing.assert_array_equal(array["m"], host["m"])


def test_vectors_and_registered_structs_have_names():
    assert tr.dtype("float3") == tr.vector(tr.float32, 3)
    assert tr.dtype("float3").itemsize == 16
    assert tr.dtype("float") == tr.float64
    struct = tr.register_struct("Tagged", [("tag", "i4"), ("at", tr.dtype("float4"))])
    assert tr.dtype("Tagged") == struct
    assert struct.fields["at"][1] == 16
    with pytest.raises(TypeError, match="another name"):
        tr.register_struct("Tagged", [("tag", "i8")])
