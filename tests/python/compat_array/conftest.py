"""The two fronts that a program may run on.

A test with the fixture `both` runs on ours and, where it is installed, on PyOpenCL itself. Each must give the values,
dtypes and shapes of one NumPy reference. `ours` is for what PyOpenCL lacks, or would take long to compile.
"""

import functools
import importlib
import warnings

import numpy as np
import pytest

import treadle as tr

MODULES = ("algorithm", "array", "bitonic_sort", "clmath", "cltypes", "elementwise", "reduction", "scan", "tools")


class Front:
    def __init__(self, package, context):
        self.cl, self.context, self.queue = package, context, package.CommandQueue(context)
        for name in MODULES:
            setattr(self, name, importlib.import_module(f"{package.__name__}.{name}"))

    def put(self, host, dtype=None):
        return self.array.to_device(self.queue, np.asarray(host, dtype))


@functools.cache
def treadle_front():
    import treadle.compat.pyopencl as cl

    return Front(cl, cl.create_some_context(interactive=False))


@functools.cache
def oracle_front():
    if not tr.Device.current().id.startswith("cpu"):
        pytest.skip("PyOpenCL's answers do not depend on our device")
    cl = pytest.importorskip("pyopencl")
    try:
        return Front(cl, cl.create_some_context(interactive=False))
    except cl.Error as error:
        pytest.skip(f"PyOpenCL has no device: {error}")


@pytest.fixture
def ours():
    front = treadle_front()
    yield front
    front.queue.finish()


@pytest.fixture(params=["treadle", "pyopencl"])
def both(request):
    if request.param == "treadle":
        yield request.getfixturevalue("ours")
    else:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield oracle_front()
