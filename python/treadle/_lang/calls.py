"""Calls of all that can be called.

Python functions are inlined. So an object can bring its own device code as methods, which need only keep to what
kernels may do; its attributes become run-time arguments.

A function that must drive the builder itself has an attribute `_treadle_emit`: another function, which is run in its
place while compiling. That gets and returns `running.Proxy` objects, which have Python's operators; `running.unwrap`
gives the things of this package. What it reads of the host, other than through a Proxy, must never change.
"""

import ast
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

import treadle

from .. import _core
from .._kernels import Kernel, Ufunc
from . import access, construction, expressions, flow, hosts, loops, running, statements
from .access import Method
from .annotations import Annotation, annotations_of
from .conversion import parts_of
from .frames import Frame, assigned_names, kept
from .source import FunctionNode, find_definition
from .state import current
from .values import Host, Symbol, Thing, describe, is_valid

Keywords = dict[str, Thing]

_PURE_METHODS = ("get", "keys", "values", "items", "index", "count", "startswith", "endswith")
#: A function may be within itself, as when a method calls that of another object of its class, but not this often.
_MOST_REENTRIES = 4


class Parameters(NamedTuple):
    positional: tuple[str, ...]
    keyword_only: tuple[str, ...]
    positional_only: int
    #: The names of `*` and `**`.
    rest: str | None
    keywords: str | None

    @staticmethod
    def of_code(code: CodeType) -> "Parameters":
        count = code.co_argcount + code.co_kwonlyargcount
        starred = iter(code.co_varnames[count:])
        rest, keywords = (
            next(starred) if code.co_flags & flag else None for flag in (inspect.CO_VARARGS, inspect.CO_VARKEYWORDS)
        )
        names = code.co_varnames
        return Parameters(
            names[: code.co_argcount], names[code.co_argcount : count], code.co_posonlyargcount, rest, keywords
        )

    @staticmethod
    def of_node(node: ast.arguments) -> "Parameters":
        positional, named = (tuple(one.arg for one in some) for some in (node.posonlyargs + node.args, node.kwonlyargs))
        rest, keywords = (one.arg if one else None for one in (node.vararg, node.kwarg))
        return Parameters(positional, named, len(node.posonlyargs), rest, keywords)

    def bind(
        self, label: str, arguments: tuple[Thing, ...], keywords: Keywords, default: Callable[[str], Thing]
    ) -> Keywords:
        """`default` gives NotImplemented for a parameter that has none."""
        count = len(self.positional)
        if len(arguments) > count and not self.rest:
            raise TypeError(f"{label} takes {count} positional arguments, but got {len(arguments)}")
        bound = dict(zip(self.positional, arguments, strict=False))
        others: Keywords = {}
        for name, value in keywords.items():
            is_own = name in self.positional[self.positional_only :] + self.keyword_only
            if name in bound if is_own else not self.keywords:
                raise TypeError(f"{label} got {'two values for' if is_own else 'an unexpected keyword'} '{name}'")
            (bound if is_own else others)[name] = value
        for name in self.positional + self.keyword_only:
            if name not in bound and bound.setdefault(name, default(name)) is NotImplemented:
                raise TypeError(f"{label} got no value for '{name}'")
        starred = {self.rest: arguments[count:], self.keywords: others}
        return bound | {name: value for name, value in starred.items() if name}


@dataclass(eq=False, repr=False)
class Closure(Symbol):
    """A function that is defined within the code that is being compiled."""

    parent: Frame
    node: FunctionNode
    defaults: Keywords
    annotations: dict[str, Annotation]

    @staticmethod
    def of(frame: Frame, node: FunctionNode) -> "Closure":
        own = node.args
        written = [*zip((own.posonlyargs + own.args)[::-1], own.defaults[::-1], strict=False)]
        written += zip(own.kwonlyargs, own.kw_defaults, strict=True)  # type: ignore[arg-type]
        defaults = {one.arg: expressions.evaluate(frame, default) for one, default in written if default}
        hints = {one.arg: one.annotation for one in own.posonlyargs + own.args + own.kwonlyargs}
        hints["return"] = getattr(node, "returns", None)
        found = {name: known for name, hint in hints.items() if (known := expressions.annotation_in(frame, hint))}
        return Closure(frame, node, defaults, found)

    def is_valid(self) -> bool:
        return is_valid(self.defaults)


@dataclass(eq=False, repr=False)
class Native(Symbol):
    """A function of the compiler's own, which takes and gives things."""

    function: Callable[..., Thing]


def attribute(whole: Thing, name: str) -> Thing:
    found = access.attribute(whole, name)
    return call(found, (), {}) if isinstance(found, access.Property) else found


def keywords_of(mapping: Thing) -> Keywords:
    if isinstance(mapping, dict):
        return mapping
    if not isinstance(mapping, Host) or not isinstance(mapping.target, dict):
        raise TypeError(f"a dict is needed here, not {describe(mapping)}")
    if not hosts.fix(hosts.compute(len, mapping)):
        return {}
    return {name: hosts.item(mapping, name) for name in hosts.fix(hosts.compute(tuple, mapping))}


def call(callee: Thing, arguments: tuple[Thing, ...], keywords: Keywords) -> Thing:
    if isinstance(callee, Method):
        function = callee.function if isinstance(callee.function, Symbol) else Native(callee.function)
        return call(function, (callee.receiver, *arguments), keywords)
    if isinstance(callee, Native):
        return kept(callee.function(*arguments, **keywords))
    if isinstance(callee, Closure):
        label = getattr(callee.node, "name", "the lambda")
        bound = Parameters.of_node(callee.node.args).bind(
            label, arguments, keywords, lambda name: callee.defaults.get(name, NotImplemented)
        )
        parent = callee.parent
        return _inline(
            _frame(parent.function, parent.definition, callee.node, parent, bound), bound, callee.annotations
        )
    if isinstance(callee, Host):
        return _call_host(callee, arguments, keywords)
    if handler := hosts.LIBRARY.get(id(callee)):
        return _call_library(callee, handler, arguments, keywords)
    if isinstance(callee, np.dtype) or hosts.is_scalar_type(callee):
        return construction.construct(callee, arguments, keywords)
    if emit := getattr(callee, "_treadle_emit", None):
        return running.run(emit, arguments, keywords)
    raise _not_callable(callee)


def _call_library(
    callee: Any, handler: Callable[..., Thing], arguments: tuple[Thing, ...], keywords: Keywords
) -> Thing:
    try:
        inspect.signature(handler).bind(*arguments, **keywords)
    except TypeError as error:
        raise TypeError(f"{getattr(callee, '__name__', 'this function')} in a kernel: {error}") from None
    return kept(handler(*arguments, **keywords))


def _not_callable(callee: Any) -> TypeError:
    if not callable(callee) or not hasattr(callee, "__name__"):
        return TypeError(f"{describe(callee)} cannot be called in a kernel")
    return TypeError(f"{callee.__name__} cannot be called in a kernel; call it on the host, and pass its result")


def _call_host(callee: Host, arguments: tuple[Thing, ...], keywords: Keywords) -> Thing:
    target = callee.target
    if isinstance(target, MethodType):
        return call(hosts.attribute(callee, "__func__"), (hosts.attribute(callee, "__self__"), *arguments), keywords)
    if isinstance(target, functools.partial):
        first, named = parts_of(hosts.attribute(callee, "args")), keywords_of(hosts.attribute(callee, "keywords"))
        return call(hosts.attribute(callee, "func"), (*first, *arguments), named | keywords)
    if isinstance(target, Kernel | Ufunc):
        return call(hosts.attribute(callee, "_code"), arguments, keywords)
    if isinstance(target, _core.Snippet):
        return construction.call_snippet(hosts.fix(callee), arguments, keywords)
    if isinstance(target, type) and issubclass(target, tuple) and hasattr(target, "_fields"):
        return construction.named_tuple(callee, arguments, keywords)
    if isinstance(target, BuiltinFunctionType) and target.__name__ in _PURE_METHODS and not keywords:
        hosts.attribute(callee, "__name__")
        return hosts.compute(_call_method, callee, *arguments)
    module, name = getattr(target, "__module__", None) or "", getattr(target, "__name__", "")
    if module.partition(".")[0] == "compyle" and (own := construction.compyle_function(target)):
        hosts.fix(callee)
        return call(own, arguments, keywords)
    if hasattr(target, "_treadle_emit"):
        return running.run(hosts.fix_attribute(callee, "_treadle_emit"), arguments, keywords)
    if module.partition(".")[0] == "numpy" or getattr(treadle, str(name), None) is target:
        raise _not_callable(target)
    if isinstance(target, FunctionType):
        return call_function(callee, arguments, keywords)
    if callable(target) and isinstance(type(target).__call__, FunctionType):
        return call(hosts.attribute(callee, "__call__"), arguments, keywords)
    raise _not_callable(target if callable(target) else callee)


def _call_method(method: Callable[..., Any], *arguments: object) -> object:
    result = method(*arguments)
    return tuple(result) if method.__name__ in ("keys", "values", "items") else result


def call_function(function: Host, arguments: tuple[Thing, ...], keywords: Keywords) -> Thing:
    code = hosts.fix_attribute(function, "__code__")
    if code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise TypeError(f"{code.co_name} is a generator or coroutine, which a kernel cannot run")
    parameters = Parameters.of_code(code)

    def default(name: str) -> Thing:
        is_named = name in parameters.keyword_only
        defaults = hosts.attribute(function, "__kwdefaults__" if is_named else "__defaults__")
        key = name if is_named else parameters.positional.index(name) - len(parameters.positional)
        try:
            return NotImplemented if defaults is None else hosts.item(defaults, key)
        except LookupError:
            return NotImplemented

    bound = parameters.bind(code.co_name, arguments, keywords, default)
    hints = annotations_of(function)
    if definition := find_definition(function.target):
        return _inline(_frame(function, definition, definition.node, None, bound), bound, hints)
    result = running.run_without_source(function, parameters, _converted(code.co_name, bound, hints))
    return hints["return"].convert(result, "the result") if "return" in hints else result


def _converted(label: str, bound: Keywords, hints: dict[str, Annotation]) -> Keywords:
    """The hints of `*` and `**` are for each of their values, and are left out."""
    return {
        name: hints[name].convert(value, f"'{name}' of {label}", is_argument=True)
        if name in hints and not (isinstance(value, tuple | dict) and hints[name].dtype is None)
        else value
        for name, value in bound.items()
    }


def _frame(function: Host, definition: Any, node: FunctionNode, parent: Frame | None, bound: Keywords) -> Frame:
    frames = current().frames
    # A wrapper may well be entered again, around another function.
    is_same = (
        frame.node is node and frame.parent is parent and frame.function.target is function.target for frame in frames
    )
    if sum(is_same) >= _MOST_REENTRIES:
        raise TypeError(f"{getattr(node, 'name', 'a lambda')} calls itself, but a kernel cannot recurse; use a loop")
    own_names = frozenset((*bound, *assigned_names(node.body if isinstance(node.body, list) else [node.body])))
    key = frames[-1].key_for(frames[-1].call) if frames else current().next_root()
    return Frame(function, definition, node, parent, own_names, (key, node))


def _inline(frame: Frame, bound: Keywords, hints: dict[str, Annotation]) -> Thing:
    node = frame.node
    assert isinstance(node, FunctionNode)
    is_kernel = not current().frames and current().is_kernel and not current().is_running
    frame.names = {
        name: kept(value) for name, value in _converted(getattr(node, "name", "the lambda"), bound, hints).items()
    }
    frame.declared = {name: hint for name, hint in hints.items() if hint.dtype and name in bound}
    temporaries = current().frames[-1].temporaries if current().frames else ()
    frame.copies = {name for name, value in bound.items() if not any(value is one for one in temporaries)}
    frame.result = hints.get("return")
    with frame.entered():
        frame.locate(node.lineno)
        if isinstance(node, ast.Lambda):
            result = expressions.evaluate(frame, node.body)
            return frame.result.convert(result, "the result") if frame.result else result
        if is_kernel:
            return statements.run(frame, node.body, lambda: None)
        exit = frame.exit = flow.Join(frame, node)
        statements.run(frame, node.body, lambda: loops.return_(frame, None))
        exit.go_on()
        try:
            return flow.read(frame.live_names().pop(flow.RESULT))
        except Exception as error:
            raise frame.failure(error, node) from None
