"""Einstein's notation, as views, sums and matrix products."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .._array import Array
from .._imported import to_output
from .._operands import Casting, SourceLike, require_casting
from ._arguments import arrays_of, converted, deliver
from ._products import matmul
from ._reductions import sum

__all__ = ["einsum"]

_TERM = re.compile(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*")
#: Labels for the axes that an ellipsis stands for.
_UNNAMED = "".join(map(chr, range(0x100, 0x140)))


class _Term(NamedTuple):
    """An array with a label for each axis."""

    array: Array
    labels: str

    def arranged(self, *groups: Sequence[str]) -> Array:
        """One axis for each group of labels, of which it may lack any."""
        order = [self.labels.index(label) for group in groups for label in group if label in self.labels]
        extents = dict(zip(self.labels, self.array.shape, strict=True))
        shape = tuple(math.prod(extents.get(label, 1) for label in group) for group in groups)
        # A view would compute a lazy array, so none is made without need.
        array = self.array if order == sorted(order) else self.array.transpose(order)
        return array if array.shape == shape else array.reshape(shape)

    def summed_to(self, kept: Collection[str]) -> "_Term":
        axes = tuple(k for k, label in enumerate(self.labels) if label not in kept)
        return _Term(sum(self.array, axes, self.array.dtype), _among(self.labels, kept)) if axes else self


def einsum(
    subscripts: str,
    /,
    *operands: SourceLike,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    casting: Casting = "safe",
    optimize: Any = False,
) -> Array:
    """Sums of products in Einstein's notation, such as "ij,jk->ik", "ii" or "...i,...i".

    Operands are contracted two at a time, in the order of NumPy's greedy search, whatever `optimize` says.
    """
    if not isinstance(subscripts, str):
        raise TypeError(f"einsum: the subscripts must be a string such as 'ij,j', not {type(subscripts).__name__}")
    arrays = arrays_of(*operands)
    inputs, output = _parsed(subscripts, arrays)
    outputs = [] if out is None else [to_output(out, "einsum")]
    wanted = treadle.result_type(*arrays, *outputs) if dtype is None else treadle.dtype(dtype)
    for array in arrays:
        require_casting("einsum", array.dtype, wanted, casting)

    terms = [_without_repeats(converted(array, wanted), labels) for array, labels in zip(arrays, inputs, strict=True)]
    extents = _extents(terms)
    terms = [_without_broadcast_axes(term, extents) for term in terms]
    for step in _order_of_pairs(terms, output):
        chosen = [terms.pop(k) for k in sorted(step, reverse=True)][::-1]
        while len(chosen) > 1:
            kept = output + "".join(term.labels for term in (*terms, *chosen[2:]))
            chosen[:2] = [_contracted(chosen[0], chosen[1], kept, extents)]
        terms += chosen
    return deliver("einsum", terms[0].summed_to(output).arranged(*output), out, casting)


def _among(labels: str, others: Collection[str]) -> str:
    return "".join(label for label in labels if label in others)


def _parsed(subscripts: str, arrays: Sequence[Array]) -> tuple[list[str], str]:
    """The labels of each operand's axes, and of the result's."""
    left, arrow, output = subscripts.replace(" ", "").partition("->")
    given = left.split(",")
    if not all(map(_TERM.fullmatch, [*given, output])):
        raise ValueError(f"einsum: in {subscripts!r}, each term must be letters and at most one '...'")
    if len(given) != len(arrays):
        raise ValueError(f"einsum: {subscripts!r} is for {len(given)} operands, but there are {len(arrays)}")

    inputs = []
    for term, array in zip(given, arrays, strict=True):
        spare = max(array.ndim - len(term.replace("...", "")), 0)
        inputs.append(term.replace("...", _UNNAMED[:spare][::-1]))
        if len(inputs[-1]) != array.ndim:
            raise ValueError(f"einsum: the subscripts {term!r} do not fit an operand of the shape {array.shape}")

    counts = Counter("".join(inputs))
    unnamed = _among(_UNNAMED, counts)[::-1]
    if not arrow:
        output = "..." + "".join(sorted(label for label in counts if counts[label] == 1 and label not in unnamed))
    if unnamed and "..." not in output:
        raise ValueError(f"einsum: the result of {subscripts!r} needs '...' for the axes that have no letter")
    output = output.replace("...", unnamed)
    if len(set(output)) < len(output) or not counts.keys() >= set(output):
        raise ValueError(f"einsum: the result's letters in {subscripts!r} must differ, and be among the operands'")
    return inputs, output


def _without_repeats(array: Array, labels: str) -> _Term:
    """A label that is repeated takes a diagonal."""
    for label in dict.fromkeys(labels):
        while (first := labels.index(label)) != (last := labels.rindex(label)):
            if array.shape[first] != array.shape[last]:
                raise ValueError(f"einsum: the axes '{label}' of the shape {array.shape} must have one extent")
            array = array.diagonal(0, first, last)
            labels = labels[:last].replace(label, "", 1) + labels[last + 1 :] + label
    return _Term(array, labels)


def _extents(terms: Sequence[_Term]) -> dict[str, int]:
    extents: dict[str, int] = {}
    for array, labels in terms:
        for label, extent in zip(labels, array.shape, strict=True):
            if extents.get(label, 1) == 1:
                extents[label] = extent
            elif extent not in (1, extents[label]):
                name = "..." if label in _UNNAMED else label
                raise ValueError(f"einsum: the axes '{name}' have the extents {extents[label]} and {extent}")
    return extents


def _without_broadcast_axes(term: _Term, extents: dict[str, int]) -> _Term:
    axes = [k for k, label in enumerate(term.labels) if term.array.shape[k] != extents[label]]
    labels = "".join(label for k, label in enumerate(term.labels) if k not in axes)
    return _Term(term.array.squeeze(axes), labels) if axes else term


def _order_of_pairs(terms: Sequence[_Term], output: str) -> list[tuple[int, ...]]:
    """Each step takes some terms out of the list, and puts their product at its end."""
    if len(terms) < 3:
        return [tuple(range(len(terms)))]
    numbers = {label: k for k, label in enumerate(dict.fromkeys("".join(term.labels for term in terms)))}
    arguments: list[Any] = []
    for array, labels in terms:
        arguments += [np.broadcast_to(False, array.shape), [numbers[label] for label in labels]]
    return np.einsum_path(*arguments, [numbers[label] for label in output], optimize="greedy")[0][1:]


def _contracted(a: _Term, b: _Term, kept: str, extents: dict[str, int]) -> _Term:
    """The product, summed over the labels that are not kept."""
    a = a.summed_to(kept + b.labels)
    b = b.summed_to(kept + a.labels)
    shared = _among(a.labels, b.labels)
    batch = _among(shared, kept)
    rows, columns = (_among(term.labels, set(term.labels) - set(shared)) for term in (a, b))
    if batch == shared or not (rows or columns):
        labels = a.labels + columns
        return _Term(a.arranged(*labels) * b.arranged(*labels), labels).summed_to(kept)
    summed = _among(shared, set(shared) - set(batch))
    product = matmul(a.arranged(batch, rows, summed), b.arranged(batch, summed, columns))
    return _Term(product.reshape([extents[label] for label in batch + rows + columns]), batch + rows + columns)
