"""Measurements of a device, in seconds, bytes and operations."""

import time
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .. import Buffer, CommandQueue, Context, Event, Program, command_queue_properties, enqueue_copy, mem_flags
from ..tools import get_or_register_dtype

_LEAST_SECONDS = 0.1


class Timer:
    """What times a series of commands. It is started, given their events, stopped, and asked."""

    def __init__(self, queue: CommandQueue) -> None:
        self.queue = queue

    def start(self) -> None:
        """Comes before the commands."""

    def add_event(self, evt: Event) -> None:
        """Comes after each."""

    def stop(self) -> None:
        """Comes after all."""

    def get_elapsed(self) -> float:
        """The seconds that they took."""
        raise NotImplementedError


class WallTimer(Timer):
    """Times by the host's clock."""

    def start(self) -> None:
        """Waits for earlier commands."""
        self.queue.finish()
        self._started = time.perf_counter()

    def stop(self) -> None:
        """Waits for the commands."""
        self.queue.finish()
        self._elapsed = time.perf_counter() - self._started

    def get_elapsed(self) -> float:
        """The seconds from `start` to `stop`."""
        return self._elapsed


_TimerFactory: TypeAlias = Callable[[CommandQueue], Timer] | None


def _seconds_each(queue: CommandQueue, command: Callable[[], Event], timer_factory: _TimerFactory) -> float:
    """Repeats a command more and more often, until that takes long enough to measure."""
    command()
    for repeats in (1 << 2 * power for power in range(11)):
        timer = (timer_factory or WallTimer)(queue)
        timer.start()
        for _ in range(repeats):
            timer.add_event(command())
        timer.stop()
        if timer.get_elapsed() >= _LEAST_SECONDS:
            break
    return timer.get_elapsed() / repeats


class _Transfer:
    _is_from_host = _is_to_host = False

    def __init__(self, queue: CommandQueue, block_size: int) -> None:
        def memory(is_on_host: bool) -> object:
            # Pages that were never written all map to one, which would flatter a copy from them.
            written = np.ones(block_size, np.uint8)
            return written if is_on_host else Buffer(queue.context, mem_flags.COPY_HOST_PTR, hostbuf=written)

        self.queue = queue
        self._from, self._to = memory(self._is_from_host), memory(self._is_to_host)

    def do(self) -> Event:
        """Enqueues the copy."""
        return enqueue_copy(self.queue, self._to, self._from)


class HostToDeviceTransfer(_Transfer):
    """A copy of `block_size` bytes to a buffer."""

    _is_from_host = True


class DeviceToHostTransfer(_Transfer):
    """A copy of `block_size` bytes from a buffer."""

    _is_to_host = True


class DeviceToDeviceTransfer(_Transfer):
    """A copy of `block_size` bytes between buffers."""


def transfer_latency(queue: CommandQueue, transfer_type: type[_Transfer], timer_factory: _TimerFactory = None) -> float:
    """The seconds that a copy of one byte takes."""
    return _seconds_each(queue, transfer_type(queue, 1).do, timer_factory)


def transfer_bandwidth(
    queue: CommandQueue, transfer_type: type[_Transfer], block_size: int, timer_factory: _TimerFactory = None
) -> float:
    """The bytes per second of copies of a size."""
    return block_size / _seconds_each(queue, transfer_type(queue, block_size).do, timer_factory)


def get_profiling_overhead(ctx: Context, timer_factory: _TimerFactory = None) -> tuple[float, float]:
    """The seconds that profiling adds to a small command, and those that the command then takes."""
    plain, profiled = (
        transfer_latency(CommandQueue(ctx, properties=properties), DeviceToDeviceTransfer, timer_factory)
        for properties in (0, command_queue_properties.PROFILING_ENABLE)
    )
    return profiled - plain, profiled


def get_empty_kernel_time(queue: CommandQueue, timer_factory: _TimerFactory = None) -> float:
    """The seconds that a launch takes."""
    kernel = Program(queue.context, "kernel void nothing(void) {}").build().nothing
    return _seconds_each(queue, lambda: kernel(queue, (1,), None), timer_factory)


_CHAINS, _ROUNDS = 16, 256
_ADDITIONS = """
    kernel void add(global T *out) {
      T sums[CHAINS];
      for (int k = 0; k < CHAINS; ++k) sums[k] = out[get_global_id(0)] + (T)k;
      for (int round = 0; round < ROUNDS; ++round) {
        const T first = sums[0];
        #pragma unroll
        for (int k = 0; k < CHAINS - 1; ++k) sums[k] += sums[k + 1];
        sums[CHAINS - 1] += first;
      }
      out[get_global_id(0)] = sums[0] - sums[1];
    }"""


def get_add_rate(queue: CommandQueue, type: str = "float", timer_factory: _TimerFactory = None) -> float:
    """The additions per second of a C type, with all compute units busy."""
    items = 8 * queue.device.max_compute_units * min(queue.device.max_work_group_size, 256)
    options = [f"-DT={type}", f"-DCHAINS={_CHAINS}", f"-DROUNDS={_ROUNDS}"]
    kernel = Program(queue.context, _ADDITIONS).build(options).add
    out = Buffer(queue.context, mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(items, get_or_register_dtype(type)))
    return items * _CHAINS * _ROUNDS / _seconds_each(queue, lambda: kernel(queue, (items,), None, out), timer_factory)
