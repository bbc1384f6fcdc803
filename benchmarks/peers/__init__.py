"""Each function in these modules takes NumPy arrays, does one piece of work with a peer, and returns milliseconds.

One that times several contenders returns their milliseconds by name.
"""

import functools
import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

Array = Any
load = importlib.import_module


class Contender(NamedTuple):
    """`finish` waits for work that `run` only enqueues. It gets the last result."""

    run: Callable[[], object]
    finish: Callable[[Any], object]

    def batch_ms(self, runs: int) -> float:
        run, start = self.run, time.perf_counter()
        for _ in range(runs - 1):
            run()
        self.finish(run())
        return 1e3 * (time.perf_counter() - start) / runs


def time_in_turns(contenders: dict[str, Contender]) -> dict[str, float]:
    """Times batches of warm runs, as the C++ harness does."""
    estimates = {name: min(each.batch_ms(1), each.batch_ms(2)) for name, each in contenders.items()}
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(15 if max(estimates.values()) < 100 else 5):
        for name, each in contenders.items():
            samples[name].append(each.batch_ms(max(1, min(500, int(10 / estimates[name])))))
    return {name: statistics.median(times) for name, times in samples.items()}


def median_ms(run: Callable[[], object], finish: Callable[[], object] = lambda: None) -> float:
    return time_in_turns({"": Contender(run, lambda _: finish())})[""]


def torch_ms(work: Callable[..., object], *arrays: Array) -> float:
    """Times `work` of the arrays as PyTorch tensors on the GPU."""
    torch = load("torch")
    tensors = [torch.from_numpy(array).cuda() for array in arrays]
    milliseconds = median_ms(lambda: work(*tensors), torch.cuda.synchronize)
    tensors.clear()
    torch.cuda.empty_cache()
    return milliseconds


class PyOpenCL:
    """A queue with a memory pool: PyOpenCL's on the CPU, or one of Treadle's compatible front."""

    def __init__(self, package: str) -> None:
        self.cl = load(package)
        self.array = load(package + ".array")
        self.context = (
            self.cl.Context(dev_type=self.cl.device_type.CPU)
            if package == "pyopencl"
            else self.cl.create_some_context()
        )
        self.queue = self.cl.CommandQueue(self.context)
        self.pool = self.cl.tools.MemoryPool(self.cl.tools.ImmediateAllocator(self.queue))

    def to_device(self, array: Array) -> Array:
        return self.array.to_device(self.queue, array, allocator=self.pool)

    def median_ms(self, run: Callable[[], object]) -> float:
        return median_ms(run, self.queue.finish)


@functools.cache
def pyopencl(package: str = "pyopencl") -> PyOpenCL:
    return PyOpenCL(package)
