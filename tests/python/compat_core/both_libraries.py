"""Fixtures that run a test on Treadle's front and, where it is installed, on PyOpenCL itself."""

import numpy as np
import pytest

import treadle.compat.pyopencl as front


def real_pyopencl():
    real = pytest.importorskip("pyopencl")
    try:
        real.get_platforms()
    except real.Error:
        pytest.skip("PyOpenCL finds no platform")
    return real


@pytest.fixture(scope="module", params=[pytest.param("treadle", marks=pytest.mark.every_device), "pyopencl"])
def cl(request):
    return front if request.param == "treadle" else real_pyopencl()


@pytest.fixture(scope="module")
def queue(cl):
    return cl.CommandQueue(cl.create_some_context(interactive=False))


def buffer_of(cl, queue, host):
    return cl.Buffer(queue.context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=host)


def contents(cl, queue, buffer, dtype):
    host = bytearray(buffer.size)
    cl.enqueue_copy(queue, host, buffer)
    return np.frombuffer(host, dtype).tolist()


def failure(cl, call, *arguments, **options):
    """The names of the class and the code of the error that a call raises."""
    with pytest.raises(cl.Error) as raised:
        call(*arguments, **options)
    return type(raised.value).__name__, cl.status_code.to_string(raised.value.code)
