import queue as queues
import threading

import numpy as np
import pytest
from compat_core.both_libraries import buffer_of, cl, contents, failure, queue, real_pyopencl

import treadle as tr
import treadle.compat.pyopencl as front

__all__ = ["cl", "queue"]

CONSTANT_CLASSES = [getattr(front, name) for name in front._constants.__all__]


def constants_of(group):
    return {name: value for name, value in vars(group).items() if name.isupper()}


def test_constants_are_pyopencls():
    real = real_pyopencl()
    for group in CONSTANT_CLASSES:
        theirs = getattr(real, group.__name__)
        for name, value in constants_of(group).items():
            assert value == getattr(theirs, name)
            if name not in ("QUEUE_PROPERTIES", "PROPERTIES"):
                assert group.to_string(value, "%d") == theirs.to_string(value, "%d").removesuffix(" | _is_bitfield")


def test_device_attributes_have_pyopencls_types():
    theirs, ours = real_pyopencl().get_platforms()[0].get_devices()[0], front.choose_devices()[0]
    for name, param in constants_of(front.device_info).items():
        assert type(ours.get_info(param)).__name__ == type(theirs.get_info(param)).__name__, name


@pytest.mark.every_device
def test_devices_tell_their_capabilities():
    device, has = front.create_some_context().devices[0], tr.Device.current().capabilities
    assert device is front.get_platforms()[0].get_devices()[0]
    assert (device.max_work_group_size, device.local_mem_size) == (has.max_group_size, has.local_memory_bytes)
    assert ("cl_khr_fp64" in device.extensions.split()) == bool(device.double_fp_config) == has.has_float64
    assert failure(front, device.get_info, 1) == ("LogicError", "INVALID_VALUE")


def test_the_current_device_leads(monkeypatch):
    platform, types = front.get_platforms()[0], front.device_type
    monkeypatch.delenv("TREADLE_DEVICE", raising=False)
    monkeypatch.delenv("PYOPENCL_CTX", raising=False)
    cpu = front.choose_devices(answers=["treadle", "(cpu)"])[0]
    with tr.use("sim"):
        sim = front.Context().devices[0]
        assert (sim._device, sim.type, cpu.type) == (tr.Device("sim"), types.GPU, types.CPU)
        assert front.choose_devices(interactive=True) == platform.get_devices()[:1] == [sim]
        assert cpu in platform.get_devices(types.CPU) and cpu not in platform.get_devices(types.GPU)
        assert failure(front, front.Context, dev_type=types.ACCELERATOR) == ("RuntimeError", "DEVICE_NOT_FOUND")
        for choice, device in [("1", sim), ("portable:0", sim), ("(cpu)", cpu), ("0:1", platform.get_devices()[1])]:
            monkeypatch.setenv("PYOPENCL_CTX", choice)
            assert front.choose_devices() == [device]
        with pytest.raises(front.RuntimeError, match="abacus"):
            front.choose_devices(answers=[0, "abacus"])
        monkeypatch.setenv("TREADLE_DEVICE", "sim")
        assert front.choose_devices() == platform.get_devices(types.CPU) == [sim]


def test_devices_do_not_mix():
    cpu, sim = (front._devices.device_of(tr.Device(name)) for name in ("cpu", "sim"))
    assert failure(front, front.CommandQueue, front.Context([cpu, sim]), sim) == ("LogicError", "INVALID_DEVICE")
    on_cpu, on_sim = front.CommandQueue(front.Context([cpu])), front.CommandQueue(front.Context([sim]))
    buffer = buffer_of(front, on_sim, b"1")
    assert failure(front, front.enqueue_copy, on_cpu, bytearray(1), buffer) == ("LogicError", "INVALID_CONTEXT")


def test_queues_wait_for_each_others_events(cl, queue):
    buffer = buffer_of(cl, queue, np.zeros(2, np.int32))
    written = cl.enqueue_copy(queue, buffer, np.int32([1, 2]), is_blocking=False)
    with cl.CommandQueue(queue.context) as other:
        barrier = cl.enqueue_barrier(other, wait_for=[written])
        assert contents(cl, other, buffer, np.int32) == [1, 2]
    cl.wait_for_events([written, barrier])
    assert written.command_execution_status == cl.command_execution_status.COMPLETE
    assert (written.command_queue, written.context) == (queue, queue.context)
    assert barrier.get_info(cl.event_info.COMMAND_TYPE) == cl.command_type.BARRIER


def test_user_events_are_waited_for_and_call_back(cl, queue):
    done, statuses = cl.command_execution_status.COMPLETE, queues.SimpleQueue()
    event = cl.UserEvent(queue.context)
    event.set_callback(done, statuses.put)
    assert event.command_execution_status == cl.command_execution_status.SUBMITTED and statuses.empty()
    threading.Thread(target=event.set_status, args=[done]).start()
    event.wait()
    marker = cl.enqueue_marker(queue, wait_for=[event])
    marker.set_callback(done, statuses.put)
    marker.wait()
    assert [statuses.get(timeout=60), statuses.get(timeout=60)] == [done, done]
    assert failure(cl, event.set_status, done) == ("LogicError", "INVALID_OPERATION")


def test_what_is_not_covered_is_named():
    context = front.create_some_context()
    for name, part in [("ImageFormat", "images"), ("GLBuffer", "OpenGL"), ("csvm_empty", "shared virtual memory")]:
        with pytest.raises(AttributeError, match=part):
            getattr(front, name)
    with pytest.raises(front.LogicError, match="binaries"):
        front.Program(context, context.devices, [b""])
    with pytest.raises(front.LogicError, match="unfinished UserEvent"):
        front.enqueue_marker(front.CommandQueue(context), wait_for=[front.UserEvent(context)])


def test_errors_of_the_device_are_pyopencls():
    queue = front.CommandQueue(front.Context([front._devices.device_of(tr.Device("sim"))]))
    overrun = front.Program(queue.context, "kernel void f(global int *x) { x[1] = 0; }").build().f
    assert failure(front, overrun(queue, (1,), None, front.Buffer(queue.context, 0, 4)).wait)[0] == "RuntimeError"
    tr.Device("sim").limit_memory(1024)
    try:
        assert failure(front, front.Buffer, queue.context, 0, 2**20) == ("MemoryError", "MEM_OBJECT_ALLOCATION_FAILURE")
    finally:
        tr.Device("sim").limit_memory(-1)
