"""Neighbour lists, and visits that need none."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias

from .. import _core
from .._algorithms.operands import Input, Output, Result
from .._array import Array
from .._operands import ArrayLike, to_array
from ._search_arguments import (
    Cells,
    PairCode,
    Rule,
    list_options,
    place,
    rule_number,
    to_pair_function,
    to_radius,
    to_result,
    to_setup,
    to_systems,
)

__all__ = ["Interaction", "NeighborList", "NeighborSearch", "Queries", "VerletList", "neighbors", "visit"]


@dataclass(frozen=True, eq=False)
class NeighborList:
    """Query i has the pairs from `starts[i]` up to `starts[i + 1]`. Arrays that were not asked for are None."""

    #: int64, with one more entry than there are queries.
    starts: Array
    #: The source point j of each pair, as int32. Spare capacity holds -1 here and in `edges`, and 0 elsewhere.
    indices: Array
    #: int32 rows, such that the separation is `x[j] - x[i] + shift @ cell`. Without periodic axes, read-only zeros.
    shifts: Array | None
    separations: Array | None
    distances: Array | None
    #: int64 rows of i, j and the shift.
    edges: Array | None
    #: The number of pairs that there are, and whether that exceeds the capacity. If it does, every row is empty.
    count: Array
    overflowed: Array


@dataclass(frozen=True, eq=False)
class Queries:
    """Query points, with a `radius` if the sources have one for each point, and with `systems` in a batch."""

    points: ArrayLike
    radius: ArrayLike | None = None
    _: KW_ONLY
    systems: ArrayLike | None = None


#: Points of shape (n, d), those with more about them, or the points of a search that has the sources' cells.
QueriesLike: TypeAlias = "ArrayLike | Queries | NeighborSearch"


class NeighborSearch:
    """A copy of source points of shape (n, 2) or (n, 3), arranged for any number of searches.

    `radius` is one number, or one for each point. `cell` is a Cell, d lengths or d row vectors, and `pbc` says which
    axes of the last two are periodic: by default, all. For a batch, `systems` numbers each point's system, and `cell`
    may be a list of Cells or have the shape (systems, d, d). Bad values in arrays raise ValueError at the next
    synchronisation.
    """

    def __init__(
        self,
        points: ArrayLike,
        radius: ArrayLike,
        *,
        cell: Cells | None = None,
        pbc: ArrayLike | None = None,
        systems: ArrayLike | None = None,
    ) -> None:
        placed = place(points, radius, cell, pbc, systems)
        self._search = _core.NeighborSearch(*placed)
        self._points = placed.points

    def list(
        self,
        queries: "QueriesLike | None" = None,
        *,
        include_self: bool = True,
        rule: Rule = "max",
        half: bool = False,
        sorted: bool = False,
        shifts: bool = True,
        separations: bool = False,
        distances: bool = False,
        edges: bool = False,
        capacity: int | None = None,
    ) -> NeighborList:
        """The sources that are strictly within the radius of each query; by default, of each source.

        With a radius for each point, `rule` takes the larger of the two ("max"), the query's ("gather") or the
        source's ("scatter"). `half` lists each pair once, and `sorted` orders rows by index. With a `capacity`, the
        arrays have room for that many pairs, and the call does not wait for the device.
        """
        options = list_options(include_self, rule, (half, sorted, shifts, separations, distances, edges), capacity)
        return NeighborList(*self._search.list(self._resolve(queries)[0], options))

    def count(self, queries: "QueriesLike | None" = None, *, include_self: bool = True, rule: Rule = "max") -> Array:
        """The lengths of the rows of that list, without the list."""
        return self._search.count(self._resolve(queries)[0], bool(include_self), rule_number(rule))

    def visit(
        self,
        setup: Input,
        pair: PairCode,
        out: Output = None,
        *,
        arguments: Sequence[object] = (),
        include_self: bool = True,
        rule: Rule = "max",
    ) -> Result:
        """Folds the neighbours of each point into a state, in the order of the list, but without making one.

        `setup` gives the first state: a number, a tuple of numbers, an array, a Source or a function of i.
        `pair(state, i, j, separation, distance2)` returns the next; a Snippet has those parameters, and then one for
        each of the `arguments`. The last state goes to `out`, which may be a function of i and the state, or else is
        returned as a new array, or as a tuple of those.
        """
        return visit(
            self, setup, [Interaction(self, pair, arguments=arguments, include_self=include_self, rule=rule)], out
        )

    def _resolve(self, queries: "QueriesLike | None") -> tuple[_core.Queries, Array]:
        """The library's form of queries, and their points."""
        if queries is None or isinstance(queries, NeighborSearch):
            search = queries or self
            return _core.Queries.of_search(search._search), search._points
        given = queries if isinstance(queries, Queries) else Queries(queries)
        device = self._points.device
        points = to_array(given.points, device)
        if isinstance(given.points, list | tuple) and points.dtype.kind == self._points.dtype.kind == "f":
            points = points.astype(self._points.dtype)
        radius = None if given.radius is None else to_radius(given.radius, device)
        return _core.Queries(points, radius, to_systems(given.systems, device)), points


def neighbors(
    points: ArrayLike,
    radius: ArrayLike,
    *,
    cell: Cells | None = None,
    pbc: ArrayLike | None = None,
    systems: ArrayLike | None = None,
    queries: "QueriesLike | None" = None,
    include_self: bool = True,
    rule: Rule = "max",
    half: bool = False,
    sorted: bool = False,
    shifts: bool = True,
    separations: bool = False,
    distances: bool = False,
    edges: bool = False,
    capacity: int | None = None,
) -> NeighborList:
    """The neighbours of each point, or of each of the `queries`. See `NeighborSearch` and its `list`."""
    return NeighborSearch(points, radius, cell=cell, pbc=pbc, systems=systems).list(
        queries,
        include_self=include_self,
        rule=rule,
        half=half,
        sorted=sorted,
        shifts=shifts,
        separations=separations,
        distances=distances,
        edges=edges,
        capacity=capacity,
    )


@dataclass(frozen=True, eq=False)
class Interaction:
    """One source set of a visit, with the arguments of `NeighborSearch.visit`."""

    sources: NeighborSearch
    pair: PairCode
    _: KW_ONLY
    arguments: Sequence[object] = ()
    include_self: bool = True
    rule: Rule = "max"


def visit(queries: QueriesLike, setup: Input, interactions: Sequence[Interaction], out: Output = None) -> Result:
    """`NeighborSearch.visit` for any queries, whose states pass through the neighbours in each source set in turn."""
    if not isinstance(interactions, list | tuple) or not all(
        isinstance(each, Interaction) and isinstance(each.sources, NeighborSearch) for each in interactions
    ):
        raise TypeError("visit: interactions must be a list of Interaction(search, pair), even if there is only one")
    if not interactions:
        raise ValueError("visit: there are no interactions; give at least one")
    resolved, points = interactions[0].sources._resolve(queries)
    sets = [
        _core.Interaction(
            each.sources._search,
            to_pair_function(each.pair, each.arguments),
            bool(each.include_self),
            rule_number(each.rule),
        )
        for each in interactions
    ]
    return to_result(_core.visit_neighbors(resolved, to_setup(setup, points), sets, out), out)


class VerletList:
    """A list of the pairs within the radius plus a `skin`, which is kept while it holds all pairs within the radius."""

    def __init__(
        self,
        skin: float,
        *,
        include_self: bool = True,
        rule: Rule = "max",
        half: bool = False,
        sorted: bool = False,
        edges: bool = False,
    ) -> None:
        self._list = _core.VerletList(
            float(skin), list_options(include_self, rule, (half, sorted, True, False, False, edges))
        )
        self._points: Array | None = None

    def update(
        self,
        points: ArrayLike,
        radius: ArrayLike,
        *,
        cell: Cells | None = None,
        pbc: ArrayLike | None = None,
        systems: ArrayLike | None = None,
    ) -> bool:
        """Takes the points as they are now, and returns whether it built the list anew.

        It does once a point has moved half the skin, or sooner if radii grew or cells changed.
        """
        placed = place(points, radius, cell, pbc, systems)
        self._list, was_rebuilt = self._list.updated(*placed)
        self._points = placed.points
        return was_rebuilt

    def list(self) -> NeighborList:
        """It may hold pairs beyond the radius."""
        return NeighborList(*self._list.list())

    def visit(self, setup: Input, pair: PairCode, out: Output = None, *, arguments: Sequence[object] = ()) -> Result:
        """`NeighborSearch.visit` of the pairs that are within the radius at the last update."""
        if self._points is None:
            raise ValueError("VerletList: it has no points yet; call update first")
        return to_result(self._list.visit(to_setup(setup, self._points), to_pair_function(pair, arguments), out), out)
