"""Whole kernels and ufuncs, of Python functions or of C text."""

import functools
import sys
from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any, SupportsIndex, TypeVar, overload

from . import _core, _snapshots
from ._array import Array
from ._core import Local
from ._imported import to_output
from ._operands import ShapeLike, alongside, is_array_like, store
from ._stand_ins import NUMBERS

__all__ = ["Kernel", "Local", "Ufunc", "kernel", "ufunc"]

_Self = TypeVar("_Self", bound="_Wrapper")


class _Wrapper:
    """It takes the name and docstring of its function, and binds as a method if that does."""

    _code: Any
    __name__: str

    def _wrap(self, code: Any, name: str | None, label: str) -> None:
        if not callable(code):
            raise TypeError(f"{label}: the code must be a function, not {type(code).__name__}")
        functools.update_wrapper(self, code, updated=())  # type: ignore[arg-type]
        self._code = code
        self.__name__ = str(name or getattr(code, "__name__", label.lower()))
        if hasattr(code, "__code__"):
            _snapshots.take(code.__code__.co_filename)

    def __get__(self: _Self, instance: object, owner: type | None = None) -> _Self:
        if instance is None or not hasattr(type(self._code), "__get__"):
            return self
        bound = object.__new__(type(self))
        vars(bound).update(vars(self), _code=MethodType(self._code, instance))
        return bound

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """One that has taken its function's place in a module is pickled by that name."""
        name = getattr(self, "__qualname__", "")
        is_global = getattr(sys.modules.get(self.__module__), name, None) is self
        return name if is_global else super().__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return f"<treadle.{type(self).__name__} {self.__name__}>"


class Kernel(_Wrapper):
    """Code that runs once for each point of a grid.

    It is a Python function, or the `__kernel` function `name` of an OpenCL C program with its compiler `options`.
    """

    @overload
    def __init__(self, function: Callable[..., object], /, name: str | None = None) -> None: ...
    @overload
    def __init__(self, program: str, /, name: str, *, options: Sequence[str] = ()) -> None: ...
    def __init__(self, code: Any, /, name: str | None = None, *, options: Sequence[str] = ()) -> None:
        self._compiled = None
        if not isinstance(code, str):
            if options:
                raise TypeError("Kernel: only a program in OpenCL C takes options")
            self._wrap(code, name, "Kernel")
        elif name is None:
            raise TypeError("Kernel: give the name of a __kernel function of the program")
        else:
            self._compiled = _core.Kernel(code, name, options)
            self._code, self.__name__ = None, name

    def over(
        self, grid: ShapeLike, group: ShapeLike | None = None, *, offset: ShapeLike | None = None
    ) -> Callable[..., None]:
        """The kernel with its grid, ready to be called with its arguments.

        Neighbouring work-items differ in the last axis, or in the first for OpenCL C. Without a `group` shape, Treadle
        picks one. Only OpenCL C takes an `offset`, at which its global ids start.
        """
        if self._compiled is not None:
            return functools.partial(self._compiled.launch, grid, group, offset)
        if offset is not None:
            raise TypeError(f"{self.__name__}: only a program in OpenCL C takes an offset; add it to index()")
        return functools.partial(_core.launch_function, self._code, self.__name__, grid, group)

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        """Another kernel may call it, as it does any function. On the host it needs a grid."""
        raise TypeError(f"{self.__name__} needs a grid; call it as {self.__name__}.over(grid)(...)")


class Ufunc(_Wrapper):
    """An elementwise function, of a Python function or of a Snippet with a value.

    Like the built-in ones it broadcasts, is lazy, and fuses into whatever reads it. It must be pure.
    """

    def __init__(self, code: Callable[..., Any], /, name: str | None = None) -> None:
        self._compiled = _core.Ufunc(code) if isinstance(code, _core.Snippet) else None
        self._wrap(code, name, "Ufunc")

    def __call__(self, /, *arguments: Any, out: Array | None = None, **keywords: Any) -> Any:
        """Applies it to each element of the arrays among the arguments. The others are passed as they are.

        If there is no array, a Python function simply runs on the host.
        """
        result = self._apply(arguments, keywords)
        if out is None:
            return result
        if isinstance(result, Array):
            return store(self.__name__, result, out)
        to_output(out, self.__name__)[...] = result
        return out

    def _apply(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if self._compiled is not None:
            if keywords:
                raise TypeError(f"{self.__name__}: a Snippet takes its arguments by position")
            return self._compiled.call(alongside(*arguments))
        operands: list[Any] = []

        def mark(value: Any) -> Any:
            if type(value) is not Array and not _is_operand(value):
                return value
            operands.append(value)
            return ...

        marked, named = tuple(map(mark, arguments)), {name: mark(value) for name, value in keywords.items()}
        if not operands:
            return self._code(*arguments, **keywords)
        is_ready = all(type(operand) is Array for operand in operands)
        return _core.apply_function(
            self._code, self.__name__, marked, named, operands if is_ready else alongside(*operands)
        )


def _is_operand(value: object) -> bool:
    """A named tuple is an object of parameters."""
    if value is ...:
        raise TypeError("a ufunc cannot take an ellipsis")
    return not isinstance(value, NUMBERS) and is_array_like(value) and not hasattr(value, "_fields")


def kernel(function: Callable[..., object], /) -> Kernel:
    """Makes a Kernel of a Python function. It is compiled for the types of each call's arguments."""
    return Kernel(function)


def ufunc(function: Callable[..., Any], /) -> Ufunc:
    """Makes a Ufunc of a Python function from numbers to a number."""
    return Ufunc(function)
