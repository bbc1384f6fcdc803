"""Stable sorts by keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle as tr

from .. import _snippets
from .._context import Context
from .._events import Event, WaitList
from .._program import Options, options_of
from .._queue import CommandQueue
from ..array import Array
from ..array._base import Allocator, enqueued

__all__ = ["KeyValueSorter", "RadixSort"]


class RadixSort:
    """Puts the arrays that `sort_arg_names` names in the order of `key_expr`, an expression of `i`.

    Keys are converted to `key_dtype`, and go in its numerical order. `bits_at_a_time` and `scan_kernel` have no effect,
    and `index_dtype` is only the meaning of `index_t`.
    """

    def __init__(
        self,
        context: Context,
        arguments: _snippets.Declarations,
        key_expr: str,
        sort_arg_names: Sequence[str],
        bits_at_a_time: int = 2,
        index_dtype: DTypeLike = np.int32,
        key_dtype: DTypeLike = np.uint32,
        scan_kernel: object = None,
        options: Options = None,
    ) -> None:
        self.sort_arg_names, self.key_dtype = sort_arg_names, np.dtype(key_dtype)
        self._parameters = _snippets.parameters_of(arguments)
        arrays = {parameter.name: k for k, parameter in enumerate(self._parameters) if parameter.is_array}
        if not sort_arg_names or not set(sort_arg_names) <= set(arrays):
            raise ValueError(
                f"RadixSort: sort_arg_names must be some of the arrays {list(arrays)}, not {sort_arg_names}"
            )
        self._positions = [arrays[name] for name in sort_arg_names]
        self._key = tr.Snippet(
            self._parameters,
            key_expr,
            result=self.key_dtype,
            name="radix_sort",
            preamble=_snippets.typedefs({"key_t": self.key_dtype, "index_t": index_dtype}, key_expr),
            options=options_of(options),
        )

    def __call__(
        self,
        *args: Any,
        queue: CommandQueue | None = None,
        allocator: Allocator | None = None,
        key_bits: int | None = None,
        wait_for: WaitList = None,
    ) -> tuple[tuple[Array, ...], Event]:
        """Sorted copies, in the order named, and the event. Only the low `key_bits` bits of a key count."""
        queue = _snippets.queue_for("RadixSort", queue, args)
        arguments = _snippets.arguments_for("RadixSort", self._parameters, args, queue)
        columns = tuple(arguments[k] for k in self._positions)
        bits = None if key_bits is None or key_bits >= 8 * self.key_dtype.itemsize else key_bits

        def work() -> Any:
            return tr.sort_by_key(tr.Source(columns[0].shape, self._key, arguments), columns, key_bits=bits)

        results, event = enqueued(queue, work, wait_for)
        allocator = allocator or getattr(args[self._positions[0]], "allocator", None)
        return tuple(
            Array._wrap(
                queue.context,
                queue,
                result.view(self._parameters[k].dtype),
                dtype=self._parameters[k].dtype,
                allocator=allocator,
                event=event,
            )
            for k, result in zip(self._positions, results, strict=True)
        ), event


class KeyValueSorter:
    """Groups values by keys from 0 up to a count."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def __call__(
        self,
        queue: CommandQueue,
        keys: Array,
        values: Array,
        nkeys: int,
        starts_dtype: DTypeLike,
        allocator: Allocator | None = None,
        wait_for: WaitList = None,
    ) -> tuple[Array, Array, Event]:
        """`starts`, `lists` and the event. Key k has the values `lists[starts[k]:starts[k + 1]]`, in their order."""
        dtype: np.dtype[Any] = np.dtype(starts_dtype)
        if dtype.kind not in "iu" or keys.size > np.iinfo(dtype).max:
            raise ValueError(f"KeyValueSorter: starts_dtype must be an integer that holds {keys.size}, not {dtype}")

        def work() -> tuple[tr.Array, tr.Array]:
            index_type = np.int32 if dtype == np.int32 else np.int64
            groups = tr.group_by_key(keys._array, values._array, nkeys, index_type=index_type)
            return groups.starts.astype(dtype, copy=False).evaluate(), groups.lists

        results, event = enqueued(queue, work, wait_for)
        starts, lists = (values._derive(result, queue, event=event) for result in results)
        starts.allocator = lists.allocator = allocator or values.allocator
        return starts, lists, event
