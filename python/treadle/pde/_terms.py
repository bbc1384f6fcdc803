"""Hands the user's functions their named parameters."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any, TypeAlias

from .. import _core

#: A function, its arguments with an ellipsis for each value of the solver's, and the number of those; or
#: snippets and their parameters.
Term: TypeAlias = tuple[Callable[..., Any], tuple[object, ...], int] | tuple[list[_core.Snippet], dict[str, Any]]


class Terms:
    """The functions of one call. They are traced within its `with`."""

    def __init__(self, label: str, options: Collection[str], parameters: dict[str, Any], has_grid: bool) -> None:
        self._label, self._options, self._parameters, self._has_grid = label, options, parameters, has_grid
        self._unused = set(parameters)

    def __enter__(self) -> None:
        if self._unused:
            raise TypeError(
                f"{self._label}: '{min(self._unused)}' is neither an option nor a parameter of any function"
            )

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        # That is how the kernel language names a tuple.
        if isinstance(error, TypeError) and "tr_struct_" in str(error):
            error.args = (f"{error}\npsi, x, k and dw are tuples even if they have one part, so write psi[0] or x[0]",)

    def bind(self, function: Any, role: str, *inputs: str) -> Term | None:
        if function is None:
            return None
        if snippets := snippets_in(function):
            declared = {parameter.name for snippet in snippets for parameter in snippet._parameters}
            self._refuse_options(role, declared)
            self._unused -= declared
            return snippets, {name: value for name, value in self._parameters.items() if name in declared}
        if not callable(function):
            raise TypeError(
                f"{self._label}: the {role} must be a function of ({', '.join(inputs)}), not {type(function).__name__}"
            )
        signature = inspect.signature(function)
        further = list(signature.parameters.values())[len(inputs) :]
        takes_any = any(one.kind == one.VAR_KEYWORD for one in further)
        names = {one.name for one in further}
        self._refuse_options(role, names)
        own = {name: value for name, value in self._parameters.items() if takes_any or name in names}
        try:
            signature.bind(*inputs, **own)
        except TypeError as error:
            raise TypeError(
                f"{self._label}: the {role} must take ({', '.join(inputs)}), and then only parameters that are passed "
                f"by name, but it takes ({', '.join(signature.parameters)}): {error}"
            ) from None
        self._unused -= set(own)
        bound, places = functools.partial(function, **own), (...,) * len(inputs)
        if self._has_grid:
            return bound, places, len(inputs)
        return (_second_empty if inputs[0] == "psi" else _first_empty), (bound, *places), len(inputs)

    def _refuse_options(self, role: str, names: set[str]) -> None:
        if taken := names.intersection(self._options):
            raise TypeError(
                f"{self._label}: the {role} has a parameter '{min(taken)}', which is the name of an option; rename it"
            )


def snippets_in(term: Any) -> list[Any]:
    """Those of a term that is one, or one for each component; else none."""
    parts = list(term) if isinstance(term, tuple | list) else [term]
    return parts if all(isinstance(part, _core.Snippet) for part in parts) else []


# Without a grid, these two stand between the solver and a function on the device, where a value cannot be empty.
def _first_empty(function: Callable[..., Any], _: Any, *rest: Any) -> Any:
    return function((), *rest)


def _second_empty(function: Callable[..., Any], psi: Any, _: Any, *rest: Any) -> Any:
    return function(psi, (), *rest)
