"""Elementwise work, sums and scans."""

from peers import Array, load, median_ms, pyopencl

FACTOR = 1.5


def numpy_axpy(x: Array, y: Array) -> float:
    np = load("numpy")
    out = np.empty_like(x)
    in_place = median_ms(lambda: np.add(np.multiply(x, FACTOR, out=out), y, out=out))
    return min(in_place, median_ms(lambda: FACTOR * x + y))


def numpy_sum(x: Array) -> float:
    return median_ms(x.sum)


def numpy_scan(x: Array) -> float:
    out = x.copy()
    return median_ms(lambda: x.cumsum(dtype=x.dtype, out=out))


def pyopencl_axpy(x: Array, y: Array) -> float:
    peer = pyopencl()
    arrays = [peer.to_device(array) for array in (x, y, y)]
    axpy = load("pyopencl.elementwise").ElementwiseKernel(
        peer.context, "float a, float *x, float *y, float *z", "z[i] = a*x[i] + y[i]"
    )
    return peer.median_ms(lambda: axpy(FACTOR, *arrays))


def pyopencl_sum(x: Array) -> float:
    peer = pyopencl()
    values = peer.to_device(x)
    return peer.median_ms(lambda: peer.array.sum(values))


def pyopencl_scan(x: Array) -> float:
    peer = pyopencl()
    values, out = peer.to_device(x), peer.to_device(x)
    name = peer.cl.tools.dtype_to_ctype(x.dtype)
    cumsum = load("pyopencl.scan").GenericScanKernel(
        peer.context, x.dtype, f"{name} *x, {name} *out", "x[i]", "a + b", "0", "out[i] = item"
    )
    return peer.median_ms(lambda: cumsum(values, out, allocator=peer.pool))
