"""Times one piece of work with a Python peer: peers.py PEER WORK RESULT [ARRAY.npy ...].

It writes the median milliseconds to RESULT, or 0 if the peer is not installed.
"""

import importlib
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

FACTOR = 1.5

Arrays = list[Any]


def median_ms(run: Callable[[], object], rounds: int = 15) -> float:
    """Times batches of warm runs, as the C++ harness does."""

    def batch(runs: int) -> float:
        start = time.perf_counter()
        for _ in range(runs):
            run()
        return 1e3 * (time.perf_counter() - start) / runs

    batch(1)
    runs = max(1, min(500, int(10 / batch(2))))
    return statistics.median(batch(runs) for _ in range(rounds))


def time_numpy(work: str, arrays: Arrays) -> float:
    np = importlib.import_module("numpy")
    x, y = arrays[0], arrays[-1]
    out = np.empty_like(x)
    ways: dict[str, list[Callable[[], object]]] = {
        "axpy": [lambda: FACTOR * x + y, lambda: np.add(np.multiply(x, FACTOR, out=out), y, out=out)],
        "sum": [x.sum],
        "scan": [lambda: np.cumsum(x, dtype=x.dtype, out=out)],
    }
    return min(median_ms(way) for way in ways[work])


def time_pyopencl(work: str, arrays: Arrays) -> float:
    cl, cl_array, elementwise, scan = (
        importlib.import_module("pyopencl" + part) for part in ("", ".array", ".elementwise", ".scan")
    )
    context = cl.Context(dev_type=cl.device_type.CPU)
    queue = cl.CommandQueue(context)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    x, y = (cl_array.to_device(queue, array, allocator=pool) for array in (arrays[0], arrays[-1]))
    out = cl_array.empty_like(x)
    if work == "sum":
        return median_ms(lambda: cl_array.sum(x).finish(), rounds=5)
    if work == "axpy":
        axpy = elementwise.ElementwiseKernel(context, "float a, float *x, float *y, float *z", "z[i] = a*x[i] + y[i]")
        return median_ms(lambda: axpy(FACTOR, x, y, out).wait(), rounds=5)
    name = cl.tools.dtype_to_ctype(x.dtype)
    cumsum = scan.GenericScanKernel(context, x.dtype, f"{name} *x, {name} *out", "x[i]", "a + b", "0", "out[i] = item")
    return median_ms(lambda: cumsum(x, out, allocator=pool).wait(), rounds=5)


def time_cupy(work: str, _arrays: Arrays) -> float:
    """Times the first call of a kernel that no cache has seen, after an unrelated compile."""
    os.environ["CUPY_CACHE_IN_MEMORY"] = "1"
    cupy = importlib.import_module("cupy")
    x = cupy.arange(1 << 20, dtype="float32")

    def first_call() -> float:
        factor = random.randrange(1 << 30)
        start = time.perf_counter()
        if work == "elementwise":
            cupy.ElementwiseKernel("float32 x", "float32 y", f"y = x * {factor}")(x)
        else:
            cupy.ReductionKernel("float32 x", "float32 y", f"x * {factor}", "a + b", "y = a", "0")(x)
        cupy.cuda.Device().synchronize()
        return 1e3 * (time.perf_counter() - start)

    return statistics.median(first_call() for _ in range(3))


def main(peer: str, work: str, result: str, *paths: str) -> None:
    peers = {"NumPy": time_numpy, "PyOpenCL": time_pyopencl, "CuPy": time_cupy}
    try:
        arrays = [importlib.import_module("numpy").load(path) for path in paths]
        milliseconds = peers[peer](work, arrays)
    except ImportError as error:
        print(f"{peer} is left out: {error}", file=sys.stderr)
        milliseconds = 0.0
    Path(result).write_text(str(milliseconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
