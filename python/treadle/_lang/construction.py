"""Calls of types, and of Snippets."""

from typing import Any

from .. import _core
from .._core import Kind
from ..compat import compyle
from . import hosts
from .conversion import cast, dtype_of, is_sequence, raw_for
from .frames import kept
from .memory import Memory, as_memory, to_number
from .state import builder
from .values import Host, Thing, describe, typed_value


def construct(like: Any, arguments: tuple[Thing, ...], keywords: dict[str, Thing]) -> Thing:
    """A number from a number; a vector or struct from its parts, from one like it, or of zeros."""
    dtype = dtype_of(like)
    arguments = tuple(map(to_number, arguments))
    names = [name for name, _ in dtype.fields]
    if set(keywords) - set(names[len(arguments) :]):
        raise TypeError(f"{dtype.name} takes {f'the fields {names}' if names else 'no keywords'}, not {list(keywords)}")
    arguments += tuple(keywords[name] for name in names[len(arguments) :] if name in keywords)
    if not arguments:
        return typed_value(builder().zero(dtype))
    is_whole = len(arguments) == 1 and (dtype.kind != Kind.record or dtype.count > 1 or is_sequence(arguments[0]))
    if not is_whole and dtype.count == 0:
        raise TypeError(f"{dtype.name} takes one number, not {len(arguments)}")
    return cast(arguments[0] if is_whole else arguments, dtype)


def named_tuple(kind: Host, arguments: tuple[Thing, ...], keywords: dict[str, Thing]) -> Thing:
    own = hosts.fix(kind)
    defaults = hosts.attribute(kind, "_field_defaults")
    left_out = [name for name in own._fields[len(arguments) :] if name not in keywords and name in defaults.target]
    return kept(own(*arguments, **keywords, **{name: hosts.item(defaults, name) for name in left_out}))


def call_snippet(snippet: Any, arguments: tuple[Thing, ...], keywords: dict[str, Thing]) -> Thing:
    if keywords:
        raise TypeError("a Snippet takes its arguments by position")
    if len(arguments) != len(snippet._parameters):
        raise TypeError(f"the Snippet takes {len(snippet._parameters)} arguments, but got {len(arguments)}")
    result = builder().call_snippet(snippet, list(map(_for_snippet, arguments, snippet._parameters)))
    return None if result.type is None else typed_value(result)


def _for_snippet(argument: Thing, parameter: Any) -> _core.Value | _core.View:
    what, argument = f"'{parameter.name}' of the Snippet", as_memory(argument)
    if not parameter.is_array:
        return raw_for(to_number(argument), dtype_of(parameter.dtype), what)
    if not isinstance(argument, Memory) or not argument.is_whole:
        raise TypeError(f"{what} needs a whole array, not {describe(argument)}")
    if argument.storage.refusal and not parameter.is_const:
        raise TypeError(f"{what} is not const, but its array cannot be written: {argument.storage.refusal}")
    return argument.storage.view()


def compyle_function(original: Any) -> Any:
    """Our own form of a function of the compyle package, some of which are objects of a class such as `_cast`."""
    name = getattr(original, "__name__", type(original).__name__.lstrip("_"))
    return getattr(compyle, name) if name in compyle.__all__ else None
