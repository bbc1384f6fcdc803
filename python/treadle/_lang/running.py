"""Compiling a function by running it on stand-ins, which is all that can be done without its source."""

import dis
import traceback
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType
from typing import Any

from . import access, calls, hosts
from .arithmetic import SPECIAL_NAMES, apply, truth
from .conversion import fixed_integer
from .errors import Abandoned, Failure, show_line
from .frames import kept
from .iteration import items_of
from .state import builder, current
from .values import CONSTANT_NUMBERS, Host, Number, Thing, Value, describe, like_tuple

_MOST_DECISIONS = 1024
_NO_SOURCE = (
    "the source of this function is not available, or has changed since it was imported, so it cannot branch or loop "
    "on a value of the device. Define it in a file or a notebook, or use tr.where, & and |"
)


class Proxy:
    """A thing with Python's operators, which add to the trace."""

    __slots__ = ("_thing",)
    #: NumPy's scalars then leave their operators to it.
    __array_ufunc__ = None

    def __init__(self, thing: Thing) -> None:
        object.__setattr__(self, "_thing", thing)

    def __repr__(self) -> str:
        return f"<{describe(self._thing)}>"

    def __format__(self, specification: str) -> str:
        raise TypeError("a value of the device cannot be formatted without the function's source")

    def __getattr__(self, name: str) -> Any:
        return wrap(calls.attribute(self._thing, name))

    def __setattr__(self, name: str, value: Any) -> None:
        access.store(access.attribute(self._thing, name), unwrap(value))

    def __getitem__(self, index: Any) -> Any:
        return wrap(access.item(self._thing, unwrap(index)))

    def __setitem__(self, index: Any, value: Any) -> None:
        access.store(access.item(self._thing, unwrap(index)), unwrap(value))

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return wrap(calls.call(self._thing, unwrap(arguments), unwrap(keywords)))

    def __iter__(self) -> Iterator[Any]:
        return map(wrap, items_of(self._thing))

    def __index__(self) -> int:
        return fixed_integer(self._thing, "this integer")

    def __bool__(self) -> bool:
        if isinstance(test := truth(self._thing), Value):
            raise TypeError(_NO_SOURCE)
        # A loop on a number from the host would be unrolled, and might never end.
        current().decisions += isinstance(test, Number)
        if current().decisions > _MOST_DECISIONS:
            raise TypeError(_NO_SOURCE)
        return bool(hosts.fix(test))

    def __pos__(self) -> "Proxy":
        return self


def _define_operators() -> None:
    def method(name: str, order: int) -> Callable[..., Any]:
        return lambda *operands: wrap(apply(name, *unwrap(operands[::order])))

    for special, name in SPECIAL_NAMES.items():
        setattr(Proxy, f"__{special}__", method(name, 1))
        setattr(Proxy, f"__r{special}__", method(name, -1))


_define_operators()


def wrap(thing: Thing) -> Any:
    if isinstance(thing, tuple):
        return like_tuple(thing, map(wrap, thing))
    if isinstance(thing, dict):
        return {key: wrap(value) for key, value in thing.items()}
    return thing if thing is None or isinstance(thing, (str, *CONSTANT_NUMBERS)) else Proxy(thing)


def unwrap(given: Any) -> Thing:
    if isinstance(given, Proxy):
        return given._thing
    if isinstance(given, tuple):
        return like_tuple(given, map(unwrap, given))
    if isinstance(given, list | Iterator):
        return tuple(map(unwrap, given))
    if isinstance(given, dict):
        return {key: unwrap(value) for key, value in given.items()}
    if isinstance(given, FunctionType) and id(given) not in hosts.LIBRARY:
        return calls.Native(lambda *arguments, **keywords: run(given, arguments, keywords))
    return given


def run(function: Callable[..., Any], arguments: tuple[Thing, ...], keywords: dict[str, Thing]) -> Thing:
    state = current()
    was_running, state.is_running = state.is_running, True
    try:
        return kept(unwrap(function(*wrap(arguments), **wrap(keywords))))
    finally:
        state.is_running = was_running


def run_without_source(function: Host, parameters: "calls.Parameters", bound: dict[str, Thing]) -> Thing:
    """Runs a copy of the function whose globals and closure are stand-ins too, so that what it reads is recorded."""
    code = function.target.__code__
    names: dict[str, Any] = {"__builtins__": {}}
    for name in _globals_of(code):
        if (found := hosts.global_of(function, name)) is not NotImplemented:
            names[name] = wrap(found)
        elif name in hosts.PREDEFINED:
            names[name] = wrap(hosts.PREDEFINED[name]())
    contents = (hosts.cell_of(function, name) for name in code.co_freevars)
    cells = tuple(CellType() if found is NotImplemented else CellType(wrap(found)) for found in contents)
    arguments = (*(bound[name] for name in parameters.positional), *bound.get(parameters.rest or "", ()))
    keywords = {name: bound[name] for name in parameters.keyword_only} | bound.get(parameters.keywords or "", {})
    builder().locate(code.co_filename, code.co_firstlineno)
    try:
        return run(FunctionType(code, names, closure=cells), arguments, keywords)
    except (Failure, Abandoned):
        raise
    except Exception as error:
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_globals is names]
        raise Failure(error, show_line(code.co_filename, (lines or [code.co_firstlineno])[-1], code.co_name)) from None


def _globals_of(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif instruction.opname in ("STORE_GLOBAL", "IMPORT_NAME"):
            raise TypeError(f"{code.co_name} assigns a global or imports a module, which a kernel cannot do")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_of(constant)
