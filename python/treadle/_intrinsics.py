"""The functions that only a device has. The compiler of Python kernels knows them, and on the host they raise."""

from typing import Any, NoReturn

from numpy.typing import DTypeLike

from ._operands import ShapeLike

__all__ = [
    "atomic_add",
    "atomic_and",
    "atomic_compare_exchange",
    "atomic_exchange",
    "atomic_load",
    "atomic_max",
    "atomic_min",
    "atomic_or",
    "atomic_store",
    "atomic_xor",
    "ballot",
    "barrier",
    "clz",
    "fence",
    "fma",
    "grid_size",
    "group_count",
    "group_index",
    "group_size",
    "index",
    "lane",
    "local_array",
    "local_index",
    "mul_hi",
    "pause",
    "prefetch",
    "shuffle",
    "shuffle_down",
    "shuffle_up",
    "shuffle_xor",
    "subgroup_all",
    "subgroup_any",
    "subgroup_barrier",
    "subgroup_index",
    "subgroup_size",
]


class HostCallError(TypeError):
    """A function of the device was called on the host."""


def refuse_host(name: str) -> NoReturn:
    raise HostCallError(
        f"{name} exists only on a device; call it in a kernel, and run that with kernel.over(grid)(...)"
    )


def index(axis: int | None = None) -> int:
    """This work-item's position along an axis of the grid, as an int64; without one, in row-major order."""
    refuse_host("index")


def grid_size(axis: int | None = None) -> int:
    """The extent of an axis of the grid; without one, the number of work-items."""
    refuse_host("grid_size")


def local_index(axis: int | None = None) -> int:
    """This work-item's position in its group, as an int32."""
    refuse_host("local_index")


def group_size(axis: int | None = None) -> int:
    """The extent of a group. It is known while compiling, so it can size local memory."""
    refuse_host("group_size")


def group_index(axis: int | None = None) -> int:
    """The position of this work-item's group among the groups, as an int64."""
    refuse_host("group_index")


def group_count(axis: int | None = None) -> int:
    """The number of groups."""
    refuse_host("group_count")


def local_array(shape: ShapeLike, dtype: DTypeLike) -> Any:
    """Uninitialised memory that the work-items of a group share. Its shape must be known while compiling."""
    refuse_host("local_array")


def barrier() -> None:
    """Waits for the whole group, which then sees all its earlier stores. Every work-item of the group must reach it."""
    refuse_host("barrier")


def fence() -> None:
    """Orders this work-item's accesses before it against those after it."""
    refuse_host("fence")


def pause() -> None:
    """Gives way to other work, in a loop that waits for another group."""
    refuse_host("pause")


def prefetch(element: Any, /) -> None:
    """Asks for an element of an array to be brought into the cache, as in `prefetch(x[i + 1024])`."""
    refuse_host("prefetch")


def fma(a: float, b: float, c: float, /) -> Any:
    """`a * b + c`, rounded once."""
    refuse_host("fma")


def clz(x: int, /) -> Any:
    """The number of leading zero bits of an integer of 32 or 64 bits. Python's integers count as int64."""
    refuse_host("clz")


def mul_hi(a: int, b: int, /) -> Any:
    """The upper half of the product of two such integers, in their common type."""
    refuse_host("mul_hi")


def subgroup_size() -> int:
    """The number of lanes that run together: 32 on NVIDIA's GPUs, and 1 where there are no subgroups."""
    refuse_host("subgroup_size")


def lane() -> int:
    """This work-item's position in its subgroup."""
    refuse_host("lane")


def subgroup_index() -> int:
    """The position of this work-item's subgroup in its group."""
    refuse_host("subgroup_index")


def subgroup_barrier() -> None:
    """A barrier for one subgroup."""
    refuse_host("subgroup_barrier")


def shuffle(value: Any, lane: int, /) -> Any:
    """The value of another lane. All lanes must reach each subgroup operation together."""
    refuse_host("shuffle")


def shuffle_up(value: Any, by: int, /) -> Any:
    """The value of the lane that is `by` lower; past the subgroup's end, this lane's own."""
    refuse_host("shuffle_up")


def shuffle_down(value: Any, by: int, /) -> Any:
    """The value of the lane that is `by` higher; past the subgroup's end, this lane's own."""
    refuse_host("shuffle_down")


def shuffle_xor(value: Any, mask: int, /) -> Any:
    """The value of the lane `lane() ^ mask`."""
    refuse_host("shuffle_xor")


def ballot(condition: object, /) -> int:
    """One bit for each lane whose condition holds."""
    refuse_host("ballot")


def subgroup_any(condition: object, /) -> bool:
    """Whether the condition holds in any lane."""
    refuse_host("subgroup_any")


def subgroup_all(condition: object, /) -> bool:
    """Whether the condition holds in every lane."""
    refuse_host("subgroup_all")


def atomic_add(element: Any, value: complex, /) -> Any:
    """Adds to an element of an array in one step, as in `atomic_add(counts[k], 1)`, and returns its old value."""
    refuse_host("atomic_add")


def atomic_min(element: Any, value: float, /) -> Any:
    """Lowers an element to `value` in one step, ignoring NaN, and returns its old value."""
    refuse_host("atomic_min")


def atomic_max(element: Any, value: float, /) -> Any:
    """Raises an element to `value` in one step, ignoring NaN, and returns its old value."""
    refuse_host("atomic_max")


def atomic_exchange(element: Any, value: float, /) -> Any:
    """Replaces an element in one step, and returns its old value."""
    refuse_host("atomic_exchange")


def atomic_compare_exchange(element: Any, expected: int, value: int, /) -> Any:
    """Replaces an integer in one step if it is `expected`, and returns its old value."""
    refuse_host("atomic_compare_exchange")


def atomic_and(element: Any, value: int, /) -> Any:
    """`element &= value` in one step, which returns the old value."""
    refuse_host("atomic_and")


def atomic_or(element: Any, value: int, /) -> Any:
    """`element |= value` in one step, which returns the old value."""
    refuse_host("atomic_or")


def atomic_xor(element: Any, value: int, /) -> Any:
    """`element ^= value` in one step, which returns the old value."""
    refuse_host("atomic_xor")


def atomic_load(element: Any, /) -> Any:
    """Reads an integer that other work-items may be writing."""
    refuse_host("atomic_load")


def atomic_store(element: Any, value: int, /) -> None:
    """Writes an integer that other work-items may be reading."""
    refuse_host("atomic_store")
