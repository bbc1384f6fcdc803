"""The first call of a kernel that no cache has seen, after an unrelated compile."""

import os
import random
import statistics
import time
from collections.abc import Callable
from typing import Any

from peers import load


def cupy_first_call(define: Callable[[Any, int], Any]) -> float:
    os.environ["CUPY_CACHE_IN_MEMORY"] = "1"
    cupy = load("cupy")
    x = cupy.arange(1 << 20, dtype="float32")

    def first_call() -> float:
        factor = random.randrange(1 << 30)
        start = time.perf_counter()
        define(cupy, factor)(x)
        cupy.cuda.Device().synchronize()
        return 1e3 * (time.perf_counter() - start)

    return statistics.median(first_call() for _ in range(3))


def cupy_elementwise() -> float:
    return cupy_first_call(lambda cupy, k: cupy.ElementwiseKernel("float32 x", "float32 y", f"y = x * {k}"))


def cupy_reduction() -> float:
    return cupy_first_call(
        lambda cupy, k: cupy.ReductionKernel("float32 x", "float32 y", f"x * {k}", "a + b", "y = a", "0")
    )
