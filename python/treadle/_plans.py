"""Calls that are recorded once and replayed."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from . import _core
from ._array import Array
from ._core import Device

__all__ = ["Plan"]

#: Builds what the function returned, from the arrays of one replay.
_Builder: TypeAlias = Callable[[Iterator[Array]], Any]


class Plan:
    """A sequence of calls that is recorded once, and then replayed on new arrays and scalars.

    The function is called once, with a stand-in for each example: an Array of the same layout, or a number of the same
    type. No kernel runs, and the examples are neither read nor kept. It may return arrays, also in tuples, lists,
    dicts and dataclasses.

    Arrays that it reaches otherwise are kept, and read or written by each replay. All other state of the host is
    frozen, except that generators advance. Asking for the value of an array or a stand-in raises ValueError.
    """

    def __init__(self, function: Callable[..., Any], /, *examples: Any, **named_examples: Any) -> None:
        if not callable(function):
            raise TypeError(f"Plan: the first argument must be a function, not {type(function).__name__}")
        self._names = [*_positional_names(function, len(examples)), *named_examples]

        def body(*stand_ins: Any) -> list[Array]:
            arrays: list[Array] = []
            named = dict(zip(named_examples, stand_ins[len(examples) :], strict=True))
            self._build = _builder_of(function(*stand_ins[: len(examples)], **named), arrays)
            return arrays

        self._plan = _core.Plan.record(body, (*examples, *named_examples.values()), self._names)

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Replays the calls on the current queue, and returns new arrays for those that the function returned.

        Arrays must have the types, shapes and strides of the examples; those that are written must overlap as the
        examples did.
        """
        if named:
            wanted = self._names[len(arguments) :]
            if unknown := [name for name in named if name not in self._names]:
                raise TypeError(f"replay: '{unknown[0]}' had no example, so the plan takes only {self._names}")
            if set(wanted) != set(named):
                raise TypeError(f"replay: the arguments {wanted} are left to be named, but got {list(named)}")
            arguments += tuple(named[name] for name in wanted)
        return self._build(iter(self._plan.replay(arguments)))

    @property
    def device(self) -> Device:
        """Where it runs."""
        return self._plan.device

    @property
    def launches(self) -> int:
        """The kernels of one replay."""
        return self._plan.launches

    @property
    def temporary_bytes(self) -> int:
        """The memory that its temporaries take, where those that are never alive together share."""
        return self._plan.temporary_bytes


def _positional_names(function: Callable[..., Any], count: int) -> list[str]:
    import inspect

    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    names = [parameter.name for parameter in parameters if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD]
    return [names[k] if k < len(names) else f"argument {k + 1}" for k in range(count)]


def _builder_of(result: Any, arrays: list[Array]) -> _Builder:
    """Appends the result's arrays, which the builder does not keep."""
    if result is None:
        return lambda _: None
    if isinstance(result, Array):
        arrays.append(result)
        return (lambda given: next(given)._as_result()) if result._stands_for_scalar() else next
    kind = type(result)
    if isinstance(result, tuple | list):
        parts = [_builder_of(part, arrays) for part in result]
        make = getattr(kind, "_make", kind)
        return lambda given: make([part(given) for part in parts])
    if isinstance(result, dict):
        values = {key: _builder_of(value, arrays) for key, value in result.items()}
        return lambda given: {key: value(given) for key, value in values.items()}
    if dataclasses.is_dataclass(kind):
        fields = _builder_of({f.name: getattr(result, f.name) for f in dataclasses.fields(kind) if f.init}, arrays)
        return lambda given: kind(**fields(given))
    raise TypeError(
        f"Plan: the function may return only arrays, also in tuples, lists, dicts and dataclasses, not {kind.__name__}"
    )
