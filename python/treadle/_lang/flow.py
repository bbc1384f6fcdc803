"""Where paths part and meet again.

A name is bound directly to a value wherever it can be. Only one that differs between the paths that reach a join, and
is read after it, passes through a variable. A jump that C has no statement for sets a flag, and skips the code between.
"""

import ast
import functools
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from .. import _core
from . import types
from .conversion import is_sequence, parts_of, raw_as
from .errors import Abandoned, Failure
from .memory import to_number
from .state import Block, builder, current
from .types import Type
from .values import Thing, Value, describe, is_number, is_valid, like_tuple, type_of

if TYPE_CHECKING:
    from .frames import Frame

#: The name under which a function's or an expression's result passes a join.
RESULT = "the result"


class Parts(list["Layout"]):
    """The layout of a tuple."""

    model: tuple[Thing, ...] = ()


#: The types of the variables that hold something.
Layout: TypeAlias = Type | Parts


class Deferred:
    """What a name is bound to after a join, until it is read."""

    def read(self) -> Thing:
        raise NotImplementedError


@dataclass(eq=False)
class Stored(Deferred):
    """The present contents of a name's variables."""

    key: tuple[Hashable, ...]
    layout: Layout

    def read(self) -> Thing:
        if isinstance(self.layout, Parts):
            return like_tuple(self.layout.model, (part.read() for part in self._parts()))
        return Value(self._ref().value, self.layout._replace(is_checked=False))

    def write(self, thing: Thing) -> None:
        """None gives zeros, which is what a name holds on the paths that never bound it."""
        if isinstance(self.layout, Parts):
            parts = [None] * len(self.layout) if thing is None else parts_of(thing)
            for stored, part in zip(self._parts(), parts, strict=True):
                stored.write(part)
        else:
            dtype = self.layout.dtype
            builder().store(self._ref(), builder().zero(dtype) if thing is None else raw_as(to_number(thing), dtype))

    def declare(self) -> None:
        """Later passes declare the variables at their start. This one makes do with addresses of its own."""
        if isinstance(self.layout, Parts):
            for part in self._parts():
                part.declare()
        else:
            current().facts.variables[self.key, self.layout.dtype] = self.layout.dtype

    def _parts(self) -> list["Stored"]:
        assert isinstance(self.layout, Parts)
        return [Stored((*self.key, k), part) for k, part in enumerate(self.layout)]

    def _ref(self) -> _core.Ref:
        assert isinstance(self.layout, Type)
        address = current().addresses.get((self.key, self.layout.dtype))
        return builder().refer(address or builder().variable(self.layout.dtype, False))


@dataclass(eq=False)
class Merged(Deferred):
    """A name that differs between the paths to a join. Reading it shows that it needs variables."""

    join: "Join"
    name: str
    is_wanted: bool = False
    learnt: Stored | None = None

    def read(self) -> Thing:
        if self.learnt is None:
            things, earlier = self._sources()
            if not things:
                raise NameError(f"'{self.name}' is read before it is assigned")
            # An array or function may pass if it is the only one. The end of a loop checks that again.
            if len(things) == 1 and is_valid(things[0]) and layout_of(things[0]) is None:
                return things[0]
            for merged in reversed(earlier):
                merged._learn()
        assert self.learnt is not None
        return self.learnt.read()

    def _learn(self) -> None:
        if things := self._sources()[0]:
            self.learnt = self.join.learn(self.name, things)

    def _sources(self) -> tuple[list[Thing], list["Merged"]]:
        """All that the name may be, and the joins that it has come through, of which loops make cycles."""
        bound, passed = {}, [self]
        for merged in passed:
            merged.is_wanted = True
            for one in (names[self.name] for names in merged.join.arrivals if self.name in names):
                if not isinstance(one, Merged) or one.learnt:
                    bound[id(one)] = one
                elif one not in passed:
                    passed.append(one)
        return list(map(read, bound.values())), passed


def read(bound: Thing) -> Thing:
    return bound.read() if isinstance(bound, Deferred) else bound


class Join:
    """A point that several paths may reach."""

    def __init__(self, frame: "Frame", node: ast.AST) -> None:
        state = current()
        self.frame, self.key = frame, frame.key_for(node)
        self.arrivals: list[dict[str, Thing]] = []
        #: It keeps the generated code the same from run to run.
        self.order = frame.visits.total()
        self.is_loop = False
        self._layouts = dict(state.facts.joins.get(self.key, {}))
        self._flag = Stored((self.key,), types.typed(types.BOOL))
        if self.key in state.facts.flagged:
            self._flag.write(False)

    def arrive(self) -> None:
        """Ends the current path, which goes on from the join."""
        names = self.frame.take_names()
        self.arrivals.append(names)
        for name, layout in self._layouts.items():
            stored = self._stored(name, layout)
            if name not in names:
                stored.write(None)
            elif not (isinstance(names[name], Stored) and _is_same(names[name].layout, layout)):
                thing = read(names[name])
                if _is_same(self.learn(name, [thing]).layout, layout):
                    stored.write(thing)

    def jump(self) -> None:
        """Arrives from a point after which other paths have code."""
        self.arrive()
        if self.key in current().facts.flagged:
            self._flag.write(True)

    def was_jumped_to(self) -> _core.Value:
        state = current()
        if self.key not in state.facts.flagged:
            state.facts.flagged.add(self.key)
            state.has_learnt = True
            self._flag.declare()
        flag: _core.Value = self._flag.read().raw
        return flag

    def go_on(self) -> None:
        """Binds the frame's names as they are after the join."""
        self.frame.escapes.discard(self)
        self.frame.names = None
        if self.arrivals:
            self.frame.names = {name: self._merge(name) for names in self.arrivals for name in names}

    def begin_loop(self, assigned: Iterable[str]) -> None:
        """Makes this the top of a loop, which is also where the loop is left from."""
        self.is_loop = True
        self.arrive()
        self._changing = {name: self._deferred(name) for name in (*assigned, *self._layouts)}
        self.frame.names = self.arrivals[0] | self._changing

    def end_loop(self) -> None:
        self.frame.names = dict(self.arrivals[0])
        for name, top in self._changing.items():
            if isinstance(top, Merged) and all(names.get(name) is top for names in self.arrivals[1:]):
                continue
            self.frame.names[name] = top
            if isinstance(top, Merged) and top.is_wanted:
                top.learnt = None
                top.read()

    def learn(self, name: str, things: list[Thing]) -> Stored:
        """Widens a name's variables to hold these things too."""
        state = current()
        layouts = state.facts.joins.setdefault(self.key, {})
        known, found = layouts.get(name), [own for own in map(layout_of, things) if own is not None]
        what = name if name == RESULT else f"'{name}'"
        if len(found) < len(things):
            others = " and ".join(dict.fromkeys(map(describe, things)))
            raise TypeError(
                f"{what} depends on the path that the device takes, so it must always be a number, or a tuple of "
                f"numbers; it is {others}"
            )
        try:
            layout = functools.reduce(self._widen, found if known is None else [known, *found])
        except TypeError as error:
            raise TypeError(f"{what} depends on the path that the device takes, and {error}") from None
        if known is not None and not _is_same(layout, known):
            layout = _unbounded(layout, known)
        stored = self._stored(name, layout)
        if known is None or not _is_same(layout, known):
            layouts[name], state.has_learnt = layout, True
            stored.declare()
        return stored

    def _widen(self, a: Any, b: Any) -> Layout:
        if isinstance(a, Type) and isinstance(b, Type):
            return a if a == b else types.joined(a, b, self.is_loop)
        a, b = (x if isinstance(x, Parts) else _parts_layout(x) for x in (a, b))
        if len(a) != len(b):
            raise TypeError(f"it is a tuple of {len(a)} on one and of {len(b)} on another")
        parts = Parts(map(self._widen, a, b))
        parts.model = a.model
        return parts

    def _stored(self, name: str, layout: Layout) -> Stored:
        return Stored((self.frame.key, name), layout)

    def _deferred(self, name: str) -> Deferred:
        return self._stored(name, self._layouts[name]) if name in self._layouts else Merged(self, name)

    def _merge(self, name: str) -> Thing:
        first = self.arrivals[0].get(name, self)
        is_common = all(names.get(name, self) is first for names in self.arrivals)
        return first if is_common and name not in self._layouts and is_valid(first) else self._deferred(name)


def layout_of(thing: Thing) -> Layout | None:
    """None if no variable could hold it."""
    thing = to_number(thing)
    if is_number(thing):
        type = type_of(thing)
        return type if type.is_weak else types.typed(type.dtype)
    if not is_sequence(thing):
        return None
    layouts = [layout_of(part) for part in parts_of(thing)]
    parts = Parts(layout for layout in layouts if layout is not None)
    parts.model = like_tuple(thing, ()) if isinstance(thing, tuple) else ()
    return parts if len(parts) == len(layouts) else None


def _parts_layout(type: Type) -> Parts:
    if type.category != types.COMPOSITE:
        raise TypeError("it is a tuple on one and a number on another")
    return Parts(map(types.typed, types.part_types(type.dtype)))


def _is_same(a: Layout, b: Layout) -> bool:
    if isinstance(a, Type) and isinstance(b, Type):
        return a._replace(is_checked=False) == b._replace(is_checked=False)
    return isinstance(a, Parts) and isinstance(b, Parts) and len(a) == len(b) and all(map(_is_same, a, b))


def _unbounded(layout: Layout, before: Layout) -> Layout:
    """Bounds that have grown once may grow in every pass."""
    if isinstance(layout, Type):
        is_growing = layout.is_weak and layout.dtype in (types.INT32, types.INT64) and not _is_same(layout, before)
        return types.ANY_INTEGER if is_growing else layout
    if isinstance(before, Parts):
        layout[:] = map(_unbounded, layout, before)
    return layout


def within_block(frame: "Frame", body: Callable[[], object]) -> None:
    """Traces the body of a branch or loop. A path that fails ends, and the others go on to teach what they can."""
    state = current()
    outer, escapes = state.block, frame.escapes
    state.block, frame.escapes = Block(), set()
    try:
        body()
    except Failure as failure:
        state.failures.append(frame.with_callers(failure))
        frame.names = None
    except Abandoned:
        frame.names = None
    finally:
        state.block.is_open = False
        state.block, frame.escapes = outer, escapes | frame.escapes


def fill(frame: "Frame", statement: _core.Value, body: Callable[[], object], otherwise: bool = False) -> None:
    builder().fill(statement, otherwise, lambda: within_block(frame, body))


def unless_escaped(frame: "Frame", rest: Callable[[], object]) -> None:
    """Traces code that the paths which have jumped ahead must skip."""
    if not frame.escapes:
        rest()
        return
    flags = [join.was_jumped_to() for join in sorted(frame.escapes, key=lambda join: join.order)]
    escaped = functools.reduce(lambda a, b: builder().apply("bitwise_or", [a, b]), flags)
    fill(frame, builder().branch(builder().apply("logical_not", [escaped])), rest)
