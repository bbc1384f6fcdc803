"""Each function in these modules takes NumPy arrays, does one piece of work with a peer, and returns milliseconds."""

import functools
import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

Array = Any
load = importlib.import_module


def median_ms(run: Callable[[], object], finish: Callable[[], object] = lambda: None) -> float:
    """Times batches of warm runs, as the C++ harness does. `finish` waits for work that `run` only enqueues."""

    def batch(runs: int) -> float:
        start = time.perf_counter()
        for _ in range(runs):
            run()
        finish()
        return 1e3 * (time.perf_counter() - start) / runs

    batch(1)
    estimate = batch(2)
    runs = max(1, min(500, int(10 / estimate)))
    return statistics.median(batch(runs) for _ in range(15 if estimate < 100 else 5))


def torch_ms(work: Callable[..., object], *arrays: Array) -> float:
    """Times `work` of the arrays as PyTorch tensors on the GPU."""
    torch = load("torch")
    tensors = [torch.from_numpy(array).cuda() for array in arrays]
    milliseconds = median_ms(lambda: work(*tensors), torch.cuda.synchronize)
    tensors.clear()
    torch.cuda.empty_cache()
    return milliseconds


class PyOpenCL:
    """A queue on the CPU, with a memory pool."""

    def __init__(self) -> None:
        self.cl = load("pyopencl")
        self.array = load("pyopencl.array")
        self.context = self.cl.Context(dev_type=self.cl.device_type.CPU)
        self.queue = self.cl.CommandQueue(self.context)
        self.pool = self.cl.tools.MemoryPool(self.cl.tools.ImmediateAllocator(self.queue))

    def to_device(self, array: Array) -> Array:
        return self.array.to_device(self.queue, array, allocator=self.pool)

    def median_ms(self, run: Callable[[], object]) -> float:
        return median_ms(run, self.queue.finish)


@functools.cache
def pyopencl() -> PyOpenCL:
    return PyOpenCL()
