"""Sorts of short rows."""

from peers import Array, load, median_ms, torch_ms


def numpy_sort(x: Array) -> float:
    return median_ms(lambda: load("numpy").sort(x))


def numpy_argsort(x: Array) -> float:
    return median_ms(x.argsort)


def torch_sort(x: Array) -> float:
    return torch_ms(lambda rows: rows.sort(), x)
