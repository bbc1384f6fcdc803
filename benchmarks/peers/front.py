"""Treadle's Python package beside other array libraries. Each function gets the number of items."""

from typing import Any

from peers import Array
from peers.libraries import Work, compatible_front, installed, opencl, race, rivals

Times = dict[str, float]


def linear(module: Any) -> Work:
    return lambda a, b: 5 * a + 6 * b


def squared_distance(module: Any) -> Work:
    return lambda a, b: module.sum((a - b) ** 2)


def combination(size: Array) -> Times:
    return race(rivals(), linear, size)


def distance(size: Array) -> Times:
    return race(rivals(), squared_distance, size)


def running_dot(size: Array) -> Times:
    return race(rivals(), lambda module: lambda a, b: module.cumsum(a * b, 0), size)


def greater(size: Array) -> Times:
    return race(rivals(compiled=False), lambda _: lambda a, b: a[a > b], size)


def addition(size: Array) -> Times:
    return race(rivals(), lambda _: lambda a, b: a + b, size)


def addition_in_place(size: Array) -> Times:
    def add(a: Array, b: Array) -> Array:
        a += b
        return a

    return race(rivals(compiled=False), lambda _: add, size)


def total(size: Array) -> Times:
    return race(rivals(), lambda _: lambda a, b: a.sum(), size)


def pyopencl_combination(size: Array) -> Times:
    return race(installed(compatible_front, opencl), linear, size)


def pyopencl_distance(size: Array) -> Times:
    return race(installed(compatible_front, opencl), squared_distance, size)
