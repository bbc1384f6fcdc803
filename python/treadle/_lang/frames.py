"""The names of one call of a function, which is always inlined."""

import ast
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from . import flow, hosts
from .errors import Abandoned, Failure, show_node
from .flow import Join
from .source import Definition
from .state import builder, current
from .values import Host, Thing, Value, like_tuple

if TYPE_CHECKING:
    from .annotations import Annotation

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


@dataclass
class Loop:
    exit: Join
    next: Join
    is_unrolled: bool
    #: Whether a `return` leaves it.
    is_crossed: bool = False
    is_broken: bool = False


@dataclass(eq=False)
class Frame:
    #: The function on the host that the code stands in, which has the globals and the closure.
    function: Host
    definition: Definition
    #: The function itself, or a function or comprehension within it.
    node: ast.AST
    parent: "Frame | None"
    own_names: frozenset[str]
    #: It is the same in each pass.
    key: Hashable

    #: None where no path leads.
    names: dict[str, Thing] | None = field(default_factory=dict)
    declared: dict[str, "Annotation"] = field(default_factory=dict)
    #: The names of arguments and of arrays' elements, which NumPy would share and a kernel copies.
    copies: set[str] = field(default_factory=set)
    loops: list[Loop] = field(default_factory=list)
    #: The joins that some of the paths which reach this point have jumped to.
    escapes: set[Join] = field(default_factory=set)
    #: Where `return` leads. A kernel has none, since it can simply leave.
    exit: Join | None = None
    result: "Annotation | None" = None
    #: The round of each unrolled loop around this point.
    rounds: tuple[int, ...] = ()
    visits: Counter[Hashable] = field(default_factory=Counter)
    #: The call that it is making.
    call: ast.expr | None = None
    #: The arguments of that call which nothing else holds.
    temporaries: tuple[Thing, ...] = ()
    line: int = 0

    @property
    def is_comprehension(self) -> bool:
        return isinstance(self.node, ast.ListComp | ast.GeneratorExp)

    @contextmanager
    def entered(self) -> Iterator[None]:
        state = current()
        was_running, state.is_running = state.is_running, False
        state.frames.append(self)
        try:
            yield
        except Failure as failure:
            raise self.with_callers(failure) from None
        finally:
            state.frames.pop()
            state.is_running = was_running

    @contextmanager
    def within(self, loop: Loop) -> Iterator[None]:
        self.loops.append(loop)
        try:
            yield
        finally:
            self.loops.pop()

    def key_for(self, node: ast.AST | None) -> Hashable:
        """Tells one visit of a node from the others."""
        site = node, self.rounds
        self.visits[site] += 1
        return self.key, site, self.visits[site]

    def live_names(self) -> dict[str, Thing]:
        if self.names is None:
            raise Abandoned
        return self.names

    def take_names(self) -> dict[str, Thing]:
        names, self.names = self.live_names(), None
        return names

    def look_up(self, name: str) -> Thing:
        if name in self.own_names:
            if name not in self.live_names():
                raise NameError(f"'{name}' is read before it is assigned")
            return flow.read(self.live_names()[name])
        if self.parent is not None:
            return self.parent.look_up(name)
        is_free = name in self.definition.code.co_freevars
        found = (hosts.cell_of if is_free else hosts.global_of)(self.function, name)
        if found is not NotImplemented:
            return found
        if is_free or name not in hosts.PREDEFINED:
            raise NameError(f"name '{name}' is not defined")
        return hosts.PREDEFINED[name]()

    def locate(self, line: int) -> None:
        self.line = line
        builder().locate(self.definition.code.co_filename, line)

    def show(self, node: ast.expr | ast.stmt) -> str:
        if self.is_comprehension and self.parent:
            return self.parent.show(node)
        name = getattr(self.node, "name", "<lambda>" if self.parent else self.definition.code.co_name)
        return show_node(self.definition.code.co_filename, self.definition.lines, name, node)

    def failure(self, error: Exception, node: ast.expr | ast.stmt) -> Exception:
        """What to raise for an error within a node. The innermost node is the one that is shown."""
        return error if isinstance(error, Failure | Abandoned) else Failure(error, self.show(node))

    def with_callers(self, failure: Failure) -> Failure:
        frames = current().frames
        if len(failure.places) == 1:
            failure.places[:0] = (frame.show(frame.call) for frame in frames[: frames.index(self)] if frame.call)
        return failure


def kept(thing: Thing) -> Thing:
    """A value that outlasts its expression no longer stands for the place that it came from."""
    if isinstance(thing, tuple):
        return like_tuple(thing, map(kept, thing))
    return replace(thing, place=None) if isinstance(thing, Value) and thing.place else thing


def assigned_names(nodes: Iterable[ast.AST], with_parts: bool = False) -> list[str]:
    """The names that this code binds in its own scope; `with_parts`, also those whose parts it assigns."""
    return list(dict.fromkeys(name for node in nodes for name in _assigned(node, with_parts)))


def _assigned(root: ast.AST, with_parts: bool) -> Iterator[str]:
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            target = target_root(node) if with_parts else node
            if isinstance(target, ast.Name):
                yield target.id
        if not isinstance(node, _SCOPES):
            pending += [node.iter, *node.ifs] if isinstance(node, ast.comprehension) else ast.iter_child_nodes(node)


def whole_uses(root: ast.AST, name: str) -> list[ast.Name]:
    """Where a name is read, other than for one of its parts or as an argument."""
    partial: set[ast.AST] = set()
    for node in ast.walk(root):
        if isinstance(node, ast.Attribute | ast.Subscript | ast.keyword):
            partial.add(node.value)
        elif isinstance(node, ast.Call):
            partial.update(node.args)
    names = (node for node in ast.walk(root) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))
    return [node for node in names if node.id == name and node not in partial]


def target_root(node: ast.AST) -> ast.AST:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node
