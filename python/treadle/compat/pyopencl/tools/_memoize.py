"""Caches for functions whose first argument is a context or a queue."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypeVar

__all__ = [
    "clear_first_arg_caches",
    "context_dependent_memoize",
    "first_arg_dependent_memoize",
    "first_arg_dependent_memoize_nested",
]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_results: dict[Hashable, Any] = {}


def _memoized(function: Callable[_Parameters, _Result], identity: Hashable) -> Callable[_Parameters, _Result]:
    @functools.wraps(function)
    def remembering(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        key = (identity, args, frozenset(kwargs.items()))
        result: _Result = _results[key] if key in _results else _results.setdefault(key, function(*args, **kwargs))
        return result

    return remembering


def first_arg_dependent_memoize(func: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Keeps a function's results by its arguments, until `clear_first_arg_caches`."""
    return _memoized(func, func)


context_dependent_memoize = first_arg_dependent_memoize


def first_arg_dependent_memoize_nested(nested_func: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """The same for a function that another defines anew at each call, whatever it captures."""
    return _memoized(nested_func, (nested_func.__code__.co_filename, nested_func.__code__))


def clear_first_arg_caches() -> None:
    """Forgets the results of all such functions."""
    _results.clear()
