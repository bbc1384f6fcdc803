"""Threads, forks and exits."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import treadle as tr


def run(tmp_path, text, *arguments):
    """The output of a script, which must end cleanly."""
    script = tmp_path / "script.py"
    script.write_text("import multiprocessing, os, signal, sys, threading\nimport numpy as np, treadle as tr\n" + text)
    command = [sys.executable, "-W", "ignore::DeprecationWarning", script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_importing_loads_no_driver(tmp_path):
    loaded = run(tmp_path, "print(open('/proc/self/maps').read(), threading.active_count())")
    assert "libtreadle" in loaded
    assert [name for name in ("libcuda", "libnvrtc", "libOpenCL", "libpocl", "/dev/nvidia") if name in loaded] == []


@pytest.mark.every_device
def test_eight_threads_share_a_device():
    shared = tr.asarray(np.arange(1000, dtype=np.int32))
    lazy = shared + shared
    np.asarray(shared + shared)

    def work(number):
        with tr.use(tr.Queue() if number % 2 else tr.Queue.current()):
            for step in range(20):
                own = tr.asarray(np.full(1000, number * step, np.int32))
                assert (np.asarray(lazy.evaluate() + own) == 2 * np.arange(1000) + number * step).all()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_eight_threads_trace_python_functions():
    @tr.ufunc
    def doubled(x):
        return x + x

    @tr.kernel
    def add_index(x):
        x[tr.index()] += tr.index()

    start = threading.Barrier(8)

    def work(number):
        x = tr.asarray(np.full(100, number))
        start.wait()
        y = doubled(x).evaluate()
        add_index.over(100)(y)
        return np.asarray(y).tolist()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(work, range(8))) == [list(range(2 * k, 2 * k + 100)) for k in range(8)]
    finally:
        sys.setswitchinterval(interval)


DAEMONS = """
def spin():
    x = tr.asarray(np.ones(1000, np.int32))
    while True:
        host = np.ones(1000, np.int32)
        np.asarray(x + host)
        tr.from_dlpack(host)
        started.release()

def compile_forever():
    x = tr.zeros(1, np.int32)
    while True:
        kernel = tr.Kernel("__kernel void f(__global int *x) { x[0] = %d; }" % int(os.urandom(3).hex(), 16), "f")
        started.release()
        kernel.over(1)(x)

class Endless:
    def __array__(self, dtype=None, copy=None):
        while True:
            threading.Event().wait(0.001)

def convert():
    tr.zeros(1, np.int32) + Endless()

def trace():
    x = tr.zeros(3, np.int32)
    while True:
        tr.ufunc(lambda value: value + 1)(x)

started = threading.Semaphore(0)
np.asarray(tr.zeros(1000, np.int32) + np.ones(1000, np.int32))
for target in compile_forever, convert, trace, spin, spin:
    threading.Thread(target=target, daemon=True).start()
for _ in range(50):
    started.acquire()

class Lingering:
    def __del__(self, sleep=__import__("time").sleep):
        sleep(0.05)

sys.lingering = Lingering()
print("done")
"""


@pytest.mark.every_device
def test_exit_with_daemon_threads_at_work(tmp_path):
    assert run(tmp_path, DAEMONS) == "done"


UNFINISHED = """
x = tr.asarray(np.ones(1000, np.int32))
with tr.use(queue := tr.Queue()):
    for _ in range(100):
        y = (x + np.ones(1000, np.int32)).evaluate()
lazy, event = x + y, queue.record()
borrowed = tr.from_dlpack(np.ones(3))
lent, capsule = np.from_dlpack(borrowed), borrowed.__dlpack__()
cycle = [lazy, borrowed, lent]
cycle.append(cycle)
print("done")
"""


@pytest.mark.every_device
def test_exit_with_work_in_flight_and_arrays_alive(tmp_path):
    assert run(tmp_path, UNFINISHED) == "done"


CHILDREN = """
def double(x):
    try:
        return np.asarray(tr.asarray(x) + x).tolist()
    except tr.DeviceError as error:
        with tr.use("cpu"):
            return "after a fork" in str(error) and "refused", np.asarray(tr.asarray(x)).tolist()

if __name__ == "__main__":
    host = np.array([1, 2], np.int32)
    double(host)
    with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
        print(pool.apply(double, [host if sys.argv[1] == "fork" else tr.asarray(host)]))
"""


@pytest.mark.every_device
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(tmp_path, method):
    is_refused = method == "fork" and tr.Device.current().id.startswith(("cuda", "opencl"))
    assert run(tmp_path, CHILDREN, method) == ("('refused', [1, 2])" if is_refused else "[2, 4]")


FORK_DURING_A_LAUNCH = """
text = "__kernel void f(__global volatile int *x, int n) { for (int k = 0; k < n; ++k) x[0] = 1; x[1] = 7; }"
kernel = tr.Kernel(text, "f")
with tr.use(sys.argv[1]):
    x = tr.zeros(2, np.int32)
    kernel.over(64, 64)(x, 0)
    threading.Thread(target=kernel.over(2**30, 64), args=(x, 1000), daemon=True).start()
    threading.Event().wait(0.2)
    if os.fork() == 0:
        y = tr.zeros(2, np.int32)
        kernel.over(64, 64)(y, 1)
        print(np.asarray(y))
    else:
        os.wait()
"""


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_fork_while_another_thread_is_in_a_kernel(tmp_path, device):
    assert run(tmp_path, FORK_DURING_A_LAUNCH, device) == "[1 7]"
