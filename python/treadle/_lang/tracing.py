"""The passes over a function. The compiled module calls `rehearse`, and then `emit` with the run-time arguments."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeAlias

from .. import _core
from . import calls, hosts, memory
from . import intrinsics as intrinsics
from .conversion import parts_of, raw_result
from .errors import Abandoned, Failure, show_line
from .outlines import open_parameters, outline, unwrapped
from .reads import ARGUMENTS, FUNCTION, KEYWORDS, Reads, Step
from .state import CURRENT, Facts, Leaf, State, builder
from .values import CONSTANT_NUMBERS, Thing, typed_value

Record: TypeAlias = tuple[tuple[Step, ...], tuple[Leaf, ...]]

#: Each pass widens a type or adds a variable, so a few are the rule.
_MOST_PASSES = 200


class Tracing:
    """One function with one set of types. It adds to what an earlier trace has recorded, if there is one."""

    def __init__(self, objects: list[Any], record: Record | None) -> None:
        steps, leaves = record or ((), ())
        self.reads = Reads(objects, steps)
        self._leaves = dict.fromkeys(leaves)
        self._facts = Facts()
        self._precisions: set[_core.DType] = set()
        self._fixes_conditions = False

    def __del__(self) -> None:
        self.reads.objects.clear()

    def record(self) -> Record:
        return tuple(self.reads.steps), tuple(self._leaves)

    def rehearse(self, inputs: list[Any]) -> bool:
        """Learns all that the trace needs. Tells whether that has added to the record."""
        before = len(self.reads.steps), len(self._leaves)
        for _ in range(_MOST_PASSES):
            state = self._new_state(None)
            state.builder.rehearse(functools.partial(self._pass, state, inputs))  # type: ignore[arg-type]
            if self._is_last(state):
                break
        else:
            state.failures.append(Failure(TypeError("the types of its variables do not settle"), self._place()))
        if state.failures:
            raise state.failures[0].for_user() from None
        self._leaves.update(dict.fromkeys(state.leaves))
        return before != (len(self.reads.steps), len(self._leaves))

    def add_parameters(self) -> list[Any]:
        """Makes the run-time arguments parameters of the current trace."""
        build, objects = _core.Builder(), self.reads.objects
        return [
            memory.parameter(build, objects[leaf.slot]) if leaf.is_view else build.parameter(leaf.dtype)
            for leaf in self._leaves
        ]

    def emit(self, inputs: list[Any], leaves: list[Any]) -> _core.Value | None:
        state = self._new_state(dict(zip(self._leaves, leaves, strict=True)))
        result = self._pass(state, inputs)
        if state.failures:
            raise state.failures[0].for_user() from None
        return result

    def _new_state(self, given: dict[Leaf, Any] | None) -> State:
        return State(self.reads, self._facts, self._precisions, self._fixes_conditions, given)

    def _is_last(self, state: State) -> bool:
        """Whether another rehearsal would go just as this one did."""
        if state.assumed_reals and len(state.assumed_reals | {state.real}) > 1:
            self._facts = Facts()
        elif not state.has_learnt and state.failures and state.has_host_conditions and not self._fixes_conditions:
            # What fails may lie in a branch that the host can rule out.
            self._facts, self._fixes_conditions = Facts(), True
        else:
            return not state.has_learnt
        return False

    def _pass(self, state: State, inputs: list[Any]) -> _core.Value | None:
        token = CURRENT.set(state)
        try:
            for key, dtype in state.facts.variables.items():
                state.addresses[key] = state.builder.variable(dtype, False)
            result = self._call([typed_value(one) if isinstance(one, _core.Value) else _emitter(one) for one in inputs])
            return None if result is None or state.is_kernel else raw_result(memory.to_number(result))
        except Abandoned:
            pass
        except Exception as error:
            state.failures.append(error if isinstance(error, Failure) else Failure(error, self._place()))
        finally:
            CURRENT.reset(token)
        return None

    def _call(self, inputs: list[Thing]) -> Thing:
        function = hosts.root(FUNCTION)
        arguments, keywords = _filled(inputs)
        inner = unwrapped(self.reads.objects[FUNCTION])
        # Where a partial gives an early parameter by keyword, the later ones must go by keyword too.
        if inner.keywords and isinstance(inner.function, FunctionType) and not keywords:
            names, code = open_parameters(inner), inner.function.__code__
            leading = code.co_varnames[inner.positional : inner.positional + len(arguments)]
            if len(names) == len(arguments) and names != leading:
                return calls.call(function, (), dict(zip(names, arguments, strict=True)))
        return calls.call(function, arguments, keywords)

    def _place(self) -> str:
        own = outline(self.reads.objects[FUNCTION])
        return show_line(own.file, own.line, getattr(own.origin, "co_name", "")) if own.line else f"  In {own.file}"


def _filled(inputs: list[Thing]) -> tuple[tuple[Thing, ...], calls.Keywords]:
    """The arguments and keywords of the call, with an input for each ellipsis; without any, the inputs alone."""
    if (given := hosts.root(ARGUMENTS)) is None:
        return tuple(inputs), {}
    remaining = iter(inputs)

    def fill(thing: Thing) -> Thing:
        return next(remaining, thing) if thing is ... else thing

    arguments, keywords = parts_of(given), calls.keywords_of(hosts.root(KEYWORDS))
    return tuple(map(fill, arguments)), {name: fill(one) for name, one in keywords.items()}


def _emitter(emit: Callable[..., _core.Value]) -> calls.Native:
    """A function of the C++ library's, which takes the strings of a call apart from its values."""

    def call(*arguments: Thing) -> Thing:
        names = [one for one in arguments if isinstance(one, str)]
        values = [
            builder().literal(one) if isinstance(one, CONSTANT_NUMBERS) else raw_result(memory.to_number(one))
            for one in arguments
            if not isinstance(one, str)
        ]
        result = emit(builder(), names, values)
        return None if result.type is None else typed_value(result)

    return calls.Native(call)
