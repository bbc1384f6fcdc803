"""Pieces of OpenCL C, and the declarations of their parameters."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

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
        result: DTypeLike | None = None,
        *,
        name: str = "",
        preamble: str = "",
        options: Iterable[str] = (),
    ) -> None:
        super().__init__(result, parameters, require_text(code, "Snippet: the code"), (name, preamble, options))
        self._parameters = parse(parameters)

    def __call__(self, *arguments: Any) -> Any:
        """Runs the snippet, with a value for each scalar and a contiguous array for each pointer."""
        raise TypeError("only per-element code can call a Snippet; to run it on arrays, make a Ufunc or Source of it")


def require_text(code: object, what: str) -> str:
    if not isinstance(code, str):
        raise TypeError(f"{what} must be C text, not {type(code).__name__}")
    return code
