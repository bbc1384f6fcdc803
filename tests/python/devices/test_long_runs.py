"""A program that runs for days must neither grow nor go on compiling."""

import ctypes
import gc
import resource
import sys
from pathlib import Path

import numpy as np
import pytest

import treadle as tr

LONGEST = 1000


@tr.kernel
def subtract(y, k):
    y[tr.index()] -= k


def add_thrice(x, k):
    for _ in range(3):
        x += k


def footprint():
    """The bytes that arrays hold, Python's count of its objects, and the bytes of the process."""
    gc.collect()
    tr.synchronize()
    device = tr.Device.current()
    device.release_memory()
    ctypes.CDLL(None).malloc_trim(0)
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return np.array([device.memory_usage().in_use, sys.getallocatedblocks(), pages * resource.getpagesize()])


@pytest.mark.every_device
def test_changing_scalars_and_sizes_leave_memory_flat_and_compile_nothing():
    host = np.arange(LONGEST, dtype=np.int32)
    x, state = tr.asarray(host), tr.zeros(10, np.int32)
    plan = tr.Plan(add_thrice, state, 0)

    def run_round(k):
        size = 2 + k * 37 % (LONGEST - 1)
        y = x[:size] + host[:size]
        y += k
        subtract.over(size)(y, k)
        plan(state, k)
        assert int(tr.sum(y)) == size * (size - 1)
        assert np.asarray(y)[-1] == 2 * (size - 1)
        with pytest.raises(ValueError, match="broadcast"):
            y + tr.empty(size + 1, np.int32)

    device = tr.Device.current()
    rounds = 10_000 if device.id.startswith(("cpu", "cuda")) else 500
    for k in range(100):
        run_round(k)
    before, kernels = footprint(), tr.statistics()
    for k in range(100, rounds):
        run_round(k)
    held, objects, resident = footprint() - before
    assert (tr.statistics().compiles, tr.statistics().disk_hits) == (kernels.compiles, kernels.disk_hits)
    assert held == 0
    assert objects < 200
    assert resident < (1 << 18 if device.id == "cpu" else 8 << 20)
