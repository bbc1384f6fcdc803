"""Lists of lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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

__all__ = ["BuiltList", "ListOfListsBuilder"]


@dataclass
class BuiltList:
    """Object `i` has the items `lists[starts[i]:starts[i + 1]]`, and all have `count`.

    Where empty lists are eliminated, `starts` is only for the `num_nonempty_lists` objects in `nonempty_indices`, and
    `compressed_indices` tells for each object how many before it are not empty.
    """

    count: int | None
    starts: Array | None
    lists: Array | None = None
    num_nonempty_lists: Any = None
    nonempty_indices: Array | None = None
    compressed_indices: Array | None = None


class ListOfListsBuilder:
    """Gathers what `void generate(LIST_ARG_DECL USER_ARG_DECL index_type i)` gives to `APPEND_<name>(value)`.

    It runs twice for each object. `count_sharing` maps a list to the one whose starts it has.
    `eliminate_empty_output_lists` names lists, or is True for all. `debug` and `complex_kernel` have no effect.
    """

    def __init__(
        self,
        context: Context,
        list_names_and_dtypes: Sequence[tuple[str, DTypeLike]],
        generate_template: str,
        arg_decls: _snippets.Declarations,
        count_sharing: Mapping[str, str] | None = None,
        devices: Any = None,
        name_prefix: str = "plb_build_list",
        options: Options = None,
        preamble: str = "",
        debug: bool = False,
        complex_kernel: bool = False,
        eliminate_empty_output_lists: bool | Sequence[str] = False,
    ) -> None:
        self.context, self.name_prefix = context, name_prefix
        self.count_sharing = dict(count_sharing or {})
        self._dtypes = {name: np.dtype(dtype) for name, dtype in list_names_and_dtypes}
        compressed = eliminate_empty_output_lists
        if isinstance(compressed, bool):
            compressed = list(self._dtypes) if compressed else []
        if unknown := {*compressed, *self.count_sharing} - set(self._dtypes):
            raise ValueError(f"{name_prefix}: {sorted(unknown)} are not among the lists {list(self._dtypes)}")
        lists = [
            tr.ListDefinition(
                name, dtype, self.count_sharing.get(name), name in compressed and name not in self.count_sharing
            )
            for name, dtype in list_names_and_dtypes
        ]
        self._parameters = _snippets.parameters_of(arg_decls)
        self._builder = tr.ListBuilder(
            lists,
            self._parameters,
            generate_template,
            name=name_prefix,
            preamble=preamble,
            options=options_of(options),
        )

    def __call__(
        self,
        queue: CommandQueue,
        n_objects: int,
        *args: Any,
        allocator: Allocator | None = None,
        omit_lists: Sequence[str] | None = None,
        wait_for: WaitList = None,
    ) -> tuple[dict[str, BuiltList], Event]:
        """The lists that are not omitted, by name, and the event. This waits for their counts."""
        arguments = _snippets.arguments_for(self.name_prefix, self._parameters, args, queue)
        index_type = np.int32 if n_objects < np.iinfo(np.int32).max else np.int64
        build = self._builder.over(n_objects, index_type=index_type, omit=omit_lists or ())
        built, event = enqueued(queue, lambda: build(*arguments), wait_for)

        def wrapped(array: tr.Array, dtype: np.dtype[Any] | None = None) -> Array:
            return Array._wrap(queue.context, queue, array, dtype=dtype, allocator=allocator, event=event)

        results = {}
        for name, own in built.items():
            results[name] = result = BuiltList(
                own.lists.size, wrapped(own.starts), wrapped(own.lists, self._dtypes[name])
            )
            if own.nonempty_indices is not None and own.compressed_indices is not None:
                result.num_nonempty_lists = index_type(own.nonempty_indices.size)
                result.nonempty_indices = wrapped(own.nonempty_indices)
                result.compressed_indices = wrapped(own.compressed_indices)
        return results, event
