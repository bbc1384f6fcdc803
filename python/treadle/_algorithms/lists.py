"""Lists of lists, in compressed rows."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._array import Array
from .operands import Input, Result, split_parts, to_input, to_integers
from .snippets import Declaration, parse, require_text

__all__ = ["List", "ListBuilder", "ListDefinition", "build_lists", "group_by_key"]

#: A dtype for each name, or a record like `ListDefinition` for each list.
Definitions: TypeAlias = Mapping[str, DTypeLike] | Sequence[Sequence[object]]


class ListDefinition(NamedTuple):
    """A list to build.

    One that `shares_counts_with` another has its starts, and an append to it fills the slot of the last append there.
    With `eliminate_empty`, the starts leave out the objects that have no items.
    """

    name: str
    dtype: DTypeLike
    shares_counts_with: str | None = None
    eliminate_empty: bool = False


@dataclass(frozen=True, eq=False)
class List:
    """Object `i` has the items `lists[starts[i]:starts[i + 1]]`. `count` is their total, as an int64 on the device.

    With `eliminate_empty`, `starts` is only for the `num_nonempty_lists` objects in `nonempty_indices`, and
    `compressed_indices` tells, for each object and for the end, how many before it are not empty.
    """

    starts: Array
    lists: Result
    count: Array
    nonempty_indices: Array | None = None
    num_nonempty_lists: Array | None = None
    compressed_indices: Array | None = None


def build_lists(
    objects: int,
    lists: Definitions,
    generate: Callable[[Any, Any], object],
    *,
    index_type: DTypeLike = np.int64,
    omit: Iterable[str] = (),
    capacities: Mapping[str, int] | None = None,
) -> dict[str, List]:
    """Runs `generate(i, append)` for each object, and gathers the items of each `append("name", value)` in their order.

    The generator runs twice, to count and to write, and must append as often both times. `index_type` is int64 or
    int32. Lists in `omit` are left out. `capacities` give lists their room in advance: items that do not fit are
    dropped but counted, and the call waits for the device only if a list has none.
    """
    options = index_type, omit, dict(capacities or {})
    return _to_lists(_core.build_lists(objects, _to_records(lists), generate, options))


class ListBuilder:
    """`build_lists` in OpenCL C, by PyOpenCL's conventions.

    `source` defines `void generate(LIST_ARG_DECL USER_ARG_DECL index_type i)`, which calls `APPEND_<name>(value)`.
    """

    def __init__(
        self,
        lists: Definitions,
        parameters: Declaration,
        source: str,
        *,
        name: str = "",
        preamble: str = "",
        options: Iterable[str] = (),
    ) -> None:
        text = require_text(source, "ListBuilder: the source")
        self._builder = _core.ListBuilder(_to_records(lists), parameters, text, (name, preamble, options))
        self._parameters = parse(parameters)

    def __call__(self, *arguments: object) -> dict[str, List]:
        """Builds the lists, with one object for each element of the first array."""
        return self._run(None, (np.int64, (), {}), *arguments)

    def over(
        self,
        objects: int,
        *,
        index_type: DTypeLike = np.int64,
        omit: Iterable[str] = (),
        capacities: Mapping[str, int] | None = None,
    ) -> Callable[..., dict[str, List]]:
        """The same builder for this many objects, with the options of `build_lists`."""
        if objects is None:
            raise TypeError("ListBuilder: the number of objects must be an integer, not None")
        omitted = omit if isinstance(omit, str) else tuple(omit)
        return functools.partial(self._run, objects, (index_type, omitted, dict(capacities or {})))

    def _run(self, objects: int | None, options: Any, *arguments: object) -> dict[str, List]:
        return _to_lists(self._builder.call(objects, options, arguments))


def group_by_key(keys: Input, values: Input, key_count: int, *, index_type: DTypeLike = np.int64) -> List:
    """One list for each key from 0 up to `key_count`, of the values that have that key, in their order.

    The keys are integers along one axis, and one out of range raises IndexError at the next synchronisation.
    """
    keys = to_integers(keys, values)
    values = to_input(values, keys)
    starts, lists, *others = _core.group_by_key(keys, values, key_count, index_type)
    return List(starts, split_parts(lists, values), *others)


def _to_records(lists: Definitions) -> Iterable[Sequence[object]]:
    return lists.items() if isinstance(lists, Mapping) else lists


def _to_lists(built: dict[str, list[Any]]) -> dict[str, List]:
    return {name: List(*fields) for name, fields in built.items()}
