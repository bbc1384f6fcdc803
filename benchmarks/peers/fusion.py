"""Expressions of two arrays, computed eagerly."""

from peers import Array, median_ms, torch_ms


def combination(a: Array, b: Array) -> Array:
    return 5 * a + 6 * b


def distance(a: Array, b: Array) -> Array:
    return ((a - b) ** 2).sum()


def running_dot(a: Array, b: Array) -> Array:
    return (a * b).cumsum(0)


def numpy_combination(a: Array, b: Array) -> float:
    return median_ms(lambda: combination(a, b))


def numpy_distance(a: Array, b: Array) -> float:
    return median_ms(lambda: distance(a, b))


def numpy_running_dot(a: Array, b: Array) -> float:
    return median_ms(lambda: running_dot(a, b))


def torch_combination(a: Array, b: Array) -> float:
    return torch_ms(combination, a, b)


def torch_distance(a: Array, b: Array) -> float:
    return torch_ms(distance, a, b)


def torch_running_dot(a: Array, b: Array) -> float:
    return torch_ms(running_dot, a, b)
