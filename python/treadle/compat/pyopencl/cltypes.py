"""OpenCL C's types as NumPy's.

Each vector type, such as `float4`, comes with `make_float4(x, y, z, w)`, `filled_float4(val)`, `zeros_float4()` and
`ones_float4()`, which give arrays without axes.
"""

import builtins
import functools
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import treadle as tr

char = np.int8
uchar = np.uint8
short = np.int16
ushort = np.uint16
int = np.int32
uint = np.uint32
long = np.int64
ulong = np.uint64
half = np.float16
float = np.float32
double = np.float64

#: From the dtype and number of lanes to the vector's dtype, and back.
vec_types: dict[tuple[np.dtype[Any], builtins.int], np.dtype[Any]] = {}
vec_type_to_scalar_and_count: dict[np.dtype[Any], tuple[np.dtype[Any], builtins.int]] = {}


def _make(dtype: np.dtype[Any], /, *lanes: Any, **named_lanes: Any) -> NDArray[Any]:
    """Lanes that are not given are 0."""
    vector = np.array(lanes + (0,) * (len(dtype.names or ()) - len(lanes)), dtype)
    for name, value in named_lanes.items():
        vector[name] = value
    return vector


def _filled(dtype: np.dtype[Any], val: Any) -> NDArray[Any]:
    return _make(dtype, *[val] * vec_type_to_scalar_and_count[dtype][1])


def _define_vector(lane_name: str, lanes: builtins.int) -> None:
    name, lane = f"{lane_name}{lanes}", np.dtype(globals()[lane_name])
    dtype = vec_types[lane, lanes] = tr.vector(lane, lanes)
    vec_type_to_scalar_and_count[dtype] = lane, lanes
    globals().update(
        {
            name: dtype,
            f"make_{name}": functools.partial(_make, dtype),
            f"filled_{name}": functools.partial(_filled, dtype),
            f"zeros_{name}": functools.partial(_filled, dtype, 0),
            f"ones_{name}": functools.partial(_filled, dtype, 1),
        }
    )


for _lane_name in ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"):
    for _lanes in (2, 3, 4, 8, 16):
        _define_vector(_lane_name, _lanes)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
