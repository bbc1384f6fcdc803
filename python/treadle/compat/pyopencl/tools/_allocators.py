"""Allocators. Every Buffer comes from Treadle's pool, so they differ only in what they are made from."""

from .._buffer import Buffer
from .._constants import mem_flags as _mem_flags
from .._context import Context
from .._errors import require_instance
from .._queue import CommandQueue

__all__ = ["AllocatorBase", "DeferredAllocator", "ImmediateAllocator", "MemoryPool", "PooledBuffer"]

PooledBuffer = Buffer


class AllocatorBase:
    """A function from a size in bytes to a Buffer, or to None for 0."""

    def __init__(self, context: Context, mem_flags: int = _mem_flags.READ_WRITE) -> None:
        require_instance(context, Context, type(self).__name__)
        self._context = context
        self._flags = mem_flags

    def __call__(self, size: int) -> Buffer | None:
        """A new Buffer."""
        return Buffer(self._context, self._flags, size) if size else None


class DeferredAllocator(AllocatorBase):
    """An allocator for a context."""


class ImmediateAllocator(AllocatorBase):
    """An allocator for a queue's context."""

    def __init__(self, queue: CommandQueue, mem_flags: int = _mem_flags.READ_WRITE) -> None:
        require_instance(queue, CommandQueue, "ImmediateAllocator")
        super().__init__(queue.context, mem_flags)


class MemoryPool:
    """Treadle's pool for an allocator's device. Its figures count all that the process holds there."""

    def __init__(self, allocator: AllocatorBase, leading_bits_in_bin_id: int = 4) -> None:
        require_instance(allocator, AllocatorBase, "MemoryPool")
        self._allocator = allocator
        self._device = allocator._context._device

    def allocate(self, size: int) -> Buffer | None:
        """A new Buffer, or None for a size of 0."""
        return self._allocator(size)

    __call__ = allocate

    @property
    def active_bytes(self) -> int:
        """What is in use."""
        return self._device.memory_usage().in_use

    @property
    def managed_bytes(self) -> int:
        """What is in use or kept for reuse."""
        usage = self._device.memory_usage()
        return usage.in_use + usage.cached

    def free_held(self) -> None:
        """Gives what is kept for reuse back to the system."""
        self._device.release_memory()

    def stop_holding(self) -> None:
        """The same as `free_held`: the pool is shared, so it goes on keeping memory."""
        self.free_held()
