"""The GIL and signals. Work that should be interrupted is too long ever to finish, so no test depends on a time."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import uuid

import numpy as np
import pytest

import treadle as tr

# Compilers cannot shorten this loop.
CHURN = (
    "uint churn(uint x, long rounds) { for (long k = 0; k < rounds; ++k) x = (x ^ x >> 7) * 2654435761u; return x; }"
)
KERNEL = tr.Kernel(
    CHURN + "__kernel void work(__global uint *x, long rounds) { x[get_global_id(0) % 64] = churn(1, rounds); }", "work"
)


def is_on_host():
    return tr.Device.current().id.startswith(("cpu", "sim"))


on_host = pytest.mark.skipif(not is_on_host(), reason="a kernel on this device cannot be stopped")
off_host = pytest.mark.skipif(is_on_host(), reason="a launch on this device returns only when it is done")


@contextlib.contextmanager
def ticking(handler):
    """Sends the signal of Ctrl-C every few milliseconds, from a thread that needs the GIL."""
    is_over = threading.Event()

    def tick():
        while not is_over.wait(0.005):
            os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, lambda *_: is_over.is_set() or handler())
    thread = threading.Thread(target=tick)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
        signal.signal(signal.SIGINT, previous)


def on_third_call(action):
    calls = iter(range(10**9))
    return lambda: action() if next(calls) == 2 else None


def interrupt():
    raise KeyboardInterrupt


def warm_array():
    x = tr.zeros(64, np.uint32)
    KERNEL.over(1, 1)(x, 0)
    tr.synchronize()
    return x


@on_host
@pytest.mark.every_device
def test_a_launch_stops():
    x = warm_array()
    with pytest.raises(KeyboardInterrupt), ticking(on_third_call(interrupt)):
        KERNEL.over(2**30, 256)(x, 1000)
    KERNEL.over(64, 1)(x, 0)
    assert np.asarray(x).tolist() == [1] * 64


@on_host
@pytest.mark.every_device
def test_look_back_works_after_a_stop():
    scan = tr.Scan(
        np.int64,
        "long rounds, long *last",
        input="churn(i + 1, rounds) != 0",
        neutral="0",
        output="if (i == N - 1) last[0] = item",
        preamble=CHURN,
    )
    last = tr.zeros(1, np.int64)
    scan.over(70_000)(0, last)
    with pytest.raises(KeyboardInterrupt), ticking(on_third_call(interrupt)):
        scan.over(2**30)(1000, last)
    last = tr.zeros(1, np.int64)
    scan.over(70_000)(0, last)
    assert np.asarray(last).tolist() == [70_000]


@on_host
def test_a_lazy_array_is_computed_afresh_after_a_stop():
    def remainders(rows, columns):
        return sum((rows * k + 1) % columns for k in range(4))

    hosts = np.arange(2048)[:, None] * 2**40, np.arange(1, 4097)
    rows, columns = map(tr.asarray, hosts)
    result = remainders(rows, columns).evaluate()
    with pytest.raises(KeyboardInterrupt), ticking(on_third_call(interrupt)):
        while True:
            result = remainders(rows, columns)
            result.evaluate()
    assert (np.asarray(result) == remainders(*hosts)).all()


@on_host
@pytest.mark.every_device
def test_a_handler_that_needs_the_running_queue_is_refused():
    x = warm_array()
    with pytest.raises(tr.DeviceError, match="signal handler"), ticking(lambda: np.asarray(x)):
        KERNEL.over(2**30, 256)(x, 1000)


@on_host
@pytest.mark.every_device
def test_a_handler_that_returns_lets_the_launch_finish():
    count = tr.Kernel(
        CHURN + "__kernel void f(__global uint *x, long n) { x[get_global_id(0)] += churn(1, n) != 0; }", "f"
    )
    x, calls, launches = tr.zeros(4096, np.uint32), [], 0
    count.over(x.shape, 64)(x, 0)
    with ticking(lambda: calls.append(None)):
        # Without checks within the launch, the handler would run about once for each.
        while len(calls) < 5:
            calls.clear()
            launches += 1
            count.over(x.shape, 64)(x, 4**launches)
    assert (np.asarray(x) == launches + 1).all()


@off_host
@pytest.mark.every_device
def test_waits_for_the_device_stop():
    x, large = warm_array(), tr.zeros(100_000, np.uint32)
    KERNEL.over(1, 1)(x, 0)
    KERNEL.over(1, 1)(x, 4 * 10**8 if tr.Device.current().id.startswith("opencl") else 2 * 10**8)
    done = tr.Queue.current().record()
    for wait in tr.synchronize, done.wait, lambda: np.asarray(x), lambda: np.asarray(large):
        with pytest.raises(KeyboardInterrupt), ticking(on_third_call(interrupt)):
            wait()
    assert not done.is_done()
    seen = []
    with ticking(on_third_call(lambda: seen.append(np.asarray(x)[0]))):
        assert [np.asarray(x)[0]] == seen != [1]


def fresh_kernel():
    return tr.Kernel(f"__kernel void f(__global int *x) {{ x[0] = {uuid.uuid4().int % 2**30} | 1; }}", "f").over(1)


@pytest.mark.every_device
def test_a_compile_stops_and_is_not_remembered():
    x, kernel = tr.zeros(1, np.int32), fresh_kernel()
    compiles = tr.statistics().compiles
    with pytest.raises(KeyboardInterrupt), ticking(on_third_call(interrupt)):
        while True:
            kernel, compiles = fresh_kernel(), tr.statistics().compiles
            kernel(x)
    kernel(x)
    assert tr.statistics().compiles == compiles + 1
    assert np.asarray(x)[0] % 2 == 1


TERMINAL_SESSION = """
import os, signal, sys
import numpy as np, treadle as tr

gate = sys.argv[2]
def let_through(*_):
    open(gate, "w").close()
signal.signal(signal.SIGINT, signal.default_int_handler if sys.argv[1] == "raises" else let_through)
x = tr.zeros(1, np.int32)
kernel = tr.Kernel("__kernel void f(__global int *x) { x[0] = 7; }", "f").over(1)
try:
    kernel(x)
except KeyboardInterrupt:
    print("interrupted", os.listdir(os.environ["TMPDIR"]))
    let_through()
    kernel(x)
print(np.asarray(x))
"""


@pytest.mark.parametrize(("handler", "expected"), [("raises", "interrupted []\n[7]\n"), ("returns", "[7]\n")])
def test_ctrl_c_from_a_terminal_while_compiling(tmp_path, handler, expected):
    """This compiler presses Ctrl-C for Python's whole process group, and then waits until it is let through."""
    compiler, gate = tmp_path / "slow-g++", tmp_path / "gate"
    compiler.write_text(
        f'#!/bin/sh\n[ -e "{gate}" ] || kill -INT -$PPID\nuntil [ -e "{gate}" ]; do sleep 0.01; done\nexec g++ "$@"\n'
    )
    compiler.chmod(0o700)
    (scratch := tmp_path / "scratch").mkdir()
    settings = {"TREADLE_DEVICE": "cpu", "TREADLE_CXX": str(compiler), "TREADLE_CACHE": "0", "TMPDIR": str(scratch)}
    command = [sys.executable, "-c", TERMINAL_SESSION, handler, gate]
    done = subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, start_new_session=True, timeout=120
    )
    assert (done.stdout, done.stderr) == (expected, "")
