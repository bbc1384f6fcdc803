"""What the library must know of a callable before it is traced."""

import functools
import inspect
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from .. import _core
from .._kernels import Kernel, Ufunc
from . import hosts


class Outline(NamedTuple):
    #: What its traces are filed under.
    origin: object
    #: How many values it needs.
    inputs: int
    file: str
    line: int


class Unwrapped(NamedTuple):
    """The innermost function of a callable, and how the rest binds its parameters."""

    function: Any
    positional: int
    keywords: frozenset[str]


def unwrapped(callable_: Any) -> Unwrapped:
    positional, keywords = 0, frozenset[str]()
    for _ in range(100):
        if isinstance(callable_, functools.partial):
            positional, keywords = positional + len(callable_.args), keywords | set(callable_.keywords)
            callable_ = callable_.func
        elif isinstance(callable_, MethodType):
            callable_, positional = callable_.__func__, positional + 1
        elif isinstance(callable_, Kernel | Ufunc):
            callable_ = callable_._code
        elif not callable(callable_):
            raise TypeError(f"a function is needed here, not {type(callable_).__name__}")
        elif _has_own_call(callable_):
            callable_ = callable_.__call__
        else:
            break
    return Unwrapped(callable_, positional, keywords)


def _has_own_call(callable_: Any) -> bool:
    is_special = id(callable_) in hosts.LIBRARY or isinstance(callable_, _core.Snippet)
    return not is_special and isinstance(type(callable_).__call__, FunctionType)


def open_parameters(inner: Unwrapped) -> tuple[str, ...]:
    """Those of a Python function that have no value yet."""
    code = inner.function.__code__
    names = code.co_varnames[inner.positional : code.co_argcount - len(inner.function.__defaults__ or ())]
    return tuple(name for name in names if name not in inner.keywords)


def outline(callable_: Any) -> Outline:
    inner = Unwrapped(callable_, 0, frozenset()) if type(callable_) is FunctionType else unwrapped(callable_)
    function = inner.function
    if isinstance(function, FunctionType):
        code = function.__code__
        return Outline(code, _inputs_of(inner), code.co_filename, code.co_firstlineno)
    name = getattr(function, "__name__", type(function).__name__)
    return Outline(function if id(function) in hosts.LIBRARY else Outline, _inputs_of(inner), name, 0)


def _inputs_of(inner: Unwrapped) -> int:
    if isinstance(inner.function, FunctionType) and id(inner.function) not in hosts.LIBRARY:
        inputs = len(open_parameters(inner))
        if not inner.function.__code__.co_flags & inspect.CO_VARARGS:
            return inputs
        # A decorator's wrapper takes what the function within it does.
        if inputs == 0 and hasattr(inner.function, "__wrapped__"):
            within = unwrapped(inspect.unwrap(inner.function))
            return _inputs_of(Unwrapped(within[0], inner.positional + within[1], inner.keywords | within[2]))
        return max(inputs, 2)
    if isinstance(inner.function, _core.Snippet):
        return max(len(getattr(inner.function, "_parameters", ())) - inner.positional, 0)
    handler = hosts.LIBRARY.get(id(inner.function))
    parameters = inspect.signature(handler).parameters.values() if handler else ()
    if any(parameter.kind == parameter.VAR_POSITIONAL for parameter in parameters):
        return max(2 - inner.positional, 1)
    return max(sum(parameter.default is parameter.empty for parameter in parameters) - inner.positional, 1)
