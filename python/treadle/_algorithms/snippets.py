"""Pieces of OpenCL C, and the declarations of their parameters."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeGuard

from numpy.typing import DTypeLike

from .. import _core

__all__ = ["Declared", "Snippet"]

#: C text such as "float a, const float *x", or a record like `Declared` for each parameter.
Declaration: TypeAlias = str | Sequence[Sequence[object]]


class Declared(NamedTuple):
    """One parameter of a snippet, for a declaration that is a list rather than C text."""

    dtype: DTypeLike
    name: str
    is_array: bool = False
    is_const: bool = False


def parse(declaration: Declaration) -> tuple[Declared, ...]:
    return tuple(Declared(*fields) for fields in _core.parse_declaration(declaration))


class Snippet(_core.Snippet):
    """OpenCL C with declared parameters: statements, or with a `result` dtype an expression or statements that return.

    Per-element Python code can call it, and Sources, Sinks, Operators, Predicates and Comparisons can be made of it.
    The `preamble` is code at file scope, and `options` are -D, -U, -I and -cl-fast-relaxed-math.
    """

    def __init__(
        self,
        parameters: Declaration,
        code: str,
        *,
        result: DTypeLike | None = None,
        name: str = "",
        preamble: str = "",
        options: Iterable[str] = (),
    ) -> None:
        super().__init__(result, parameters, require_text(code, "Snippet: the code"), (name, preamble, options))
        self._parameters = parse(parameters)

    def __call__(self, *arguments: Any) -> Any:
        """Runs the snippet, with a value for each scalar and a contiguous array for each pointer."""
        raise TypeError("only per-element code can call a Snippet; to run it on arrays, make a Ufunc or Source of it")


class WithArguments:
    """A Snippet and the arguments for its parameters."""

    def __init__(self, snippet: Snippet, arguments: Sequence[object] = (), /) -> None:
        label = type(self).__name__
        if not isinstance(snippet, Snippet):
            raise TypeError(f"{label}: it takes a Snippet, not {type(snippet).__name__}; pass a function as it is")
        self._snippet, self._arguments = snippet, arguments_for(snippet, arguments, label)


def is_bare(code: object) -> TypeGuard[Snippet]:
    """Whether this is a Snippet that sees an algorithm's values by name. One with parameters acts as a function."""
    return isinstance(code, Snippet) and not code._parameters


def to_test(kind: Any, code: Callable[..., Any] | WithArguments) -> Any:
    """The library's Predicate or Comparison, as `kind` says."""
    if isinstance(code, WithArguments):
        return kind.of_snippet(code._snippet, code._arguments)
    return kind.of_snippet(code, ()) if is_bare(code) else kind.of_function(code)


def arguments_for(code: object, arguments: object, label: str) -> tuple[object, ...]:
    """Checks that the code is a function, or a Snippet with a list of arguments."""
    if not callable(code):
        raise TypeError(f"{label}: the code must be a function or a Snippet, not {type(code).__name__}")
    if not isinstance(arguments, list | tuple):
        raise TypeError(f"{label}: the arguments must be a list or tuple, not {type(arguments).__name__}")
    if arguments and not isinstance(code, Snippet):
        raise TypeError(f"{label}: only a Snippet takes arguments; a function captures them, or use functools.partial")
    return tuple(arguments)


def require_text(code: object, what: str) -> str:
    if not isinstance(code, str):
        raise TypeError(f"{what} must be C text, not {type(code).__name__}")
    return code
