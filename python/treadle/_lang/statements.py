"""The walk over statements."""

import ast
from collections.abc import Callable

from . import access, calls, expressions, flow, hosts, loops, types
from .annotations import Declaration
from .conversion import on_device, raw_as
from .frames import Frame, kept, target_root, whole_uses
from .iteration import items_of
from .memory import Memory, Place, as_memory
from .state import builder
from .values import Thing, Value, is_number

_UNSUPPORTED: dict[type[ast.stmt], str] = {
    ast.Raise: "raise",
    ast.Try: "try",
    ast.With: "with",
    ast.Delete: "del",
    ast.Global: "global",
    ast.Nonlocal: "nonlocal",
    ast.Import: "import",
    ast.ImportFrom: "import",
    ast.ClassDef: "class",
    ast.Match: "match",
}


def run(frame: Frame, statements: list[ast.stmt], finish: Callable[[], object]) -> None:
    """Traces statements, and calls `finish` where the path that gets through them all ends."""
    pending = statements[::-1]
    while pending and frame.names is not None and not frame.escapes:
        node = pending.pop()
        frame.locate(node.lineno)
        try:
            if isinstance(node, ast.If):
                pending += reversed(_if(frame, node, lambda: run(frame, node.orelse + pending[::-1], finish)))  # noqa: B023
            else:
                _execute(frame, node)
        except Exception as error:
            raise frame.failure(error, node) from None
    if frame.names is None:
        return
    if frame.escapes:
        flow.unless_escaped(frame, lambda: run(frame, pending[::-1], finish))
    else:
        finish()


def _if(frame: Frame, node: ast.If, run_rest: Callable[[], object]) -> list[ast.stmt]:
    """Gives the statements that must come next. `run_rest` traces the else-part and all that follows it."""
    test = expressions.condition(frame, node.test)
    if isinstance(test, bool):
        return node.body if test else node.orelse
    raw, join, names = raw_as(test, types.BOOL), flow.Join(frame, node), frame.live_names()
    if not node.orelse:
        join.arrive()
    frame.names, earlier = dict(names), len(join.arrivals)
    branch = builder().branch(raw)
    flow.fill(frame, branch, lambda: run(frame, node.body, join.arrive))
    frame.names = dict(names)
    if len(join.arrivals) == earlier:
        # No path comes out of the body, so nothing need join.
        if not frame.escapes:
            return node.orelse
        flow.fill(frame, branch, run_rest, otherwise=True)
        return []
    if node.orelse:
        flow.fill(frame, branch, lambda: run(frame, node.orelse, join.arrive), otherwise=True)
    join.go_on()
    return []


def _execute(frame: Frame, node: ast.stmt) -> None:
    match node:
        case ast.Assign():
            value = expressions.evaluate(frame, node.value)
            for target in node.targets:
                assign(frame, target, value)
        case ast.AugAssign():
            _update(
                frame,
                node.target,
                lambda old: expressions.operate(node.op, old, expressions.evaluate(frame, node.value)),
            )
        case ast.AnnAssign():
            annotation = expressions.annotation_in(frame, node.annotation)
            if annotation and annotation.dtype and isinstance(node.target, ast.Name):
                frame.declared[node.target.id] = annotation
            if node.value is not None:
                value = expressions.evaluate(frame, node.value)
                assign(frame, node.target, annotation.convert(value, "the variable") if annotation else value)
        case ast.Expr():
            expressions.evaluate(frame, node.value)
        case ast.For():
            loops.for_(frame, node)
        case ast.While():
            loops.while_(frame, node)
        case ast.Break() | ast.Continue():
            loops.leave_round(frame, isinstance(node, ast.Break))
        case ast.Return():
            loops.return_(frame, node.value and expressions.evaluate(frame, node.value))
        case ast.FunctionDef():
            function: Thing = calls.Closure.of(frame, node)
            for decorator in reversed(node.decorator_list):
                function = calls.call(expressions.evaluate(frame, decorator), (function,), {})
            frame.live_names()[node.name] = function
        case ast.Assert():
            if not hosts.fix(expressions.condition(frame, node.test), "an assertion"):
                raise ValueError("this assertion fails")
        case ast.Pass():
            pass
        case _:
            raise TypeError(f"{_UNSUPPORTED.get(type(node), 'this statement')} is not supported in a kernel")


def assign(frame: Frame, target: ast.expr, value: Thing) -> None:
    if isinstance(target, ast.Name):
        bind(frame, target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        for part, one in zip(target.elts, _unpacked(target.elts, items_of(value)), strict=True):
            assign(frame, part.value if isinstance(part, ast.Starred) else part, one)
    else:
        _update(frame, target, lambda _: value)


def bind(frame: Frame, name: str, value: Thing) -> None:
    if isinstance(value, Declaration):
        frame.declared[name], value = value.annotation, 0
    if name in frame.declared:
        value = frame.declared[name].convert(value, f"'{name}'")
    (frame.copies.add if isinstance(value, Value) and value.is_copy else frame.copies.discard)(name)
    frame.live_names()[name] = kept(value)


def _unpacked(targets: list[ast.expr], items: tuple[Thing, ...]) -> tuple[Thing, ...]:
    star = next((k for k, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    if star is not None and (end := star + 1 + len(items) - len(targets)) >= star:
        return (*items[:star], items[star:end], *items[end:])
    if len(items) != len(targets):
        raise ValueError(f"{len(items)} values cannot be unpacked into {len(targets)} names")
    return items


def _update(frame: Frame, target: ast.expr, new_value: Callable[[Thing], Thing]) -> None:
    """Gives a name, element or part the value that a function makes of its old one."""
    if isinstance(target, ast.Name):
        if isinstance(old := as_memory(frame.look_up(target.id)), Memory):
            raise TypeError("a kernel cannot change a whole array; give an index for each axis, or () if it has none")
        return bind(frame, target.id, new_value(old))
    root = target_root(target)
    whole = frame.look_up(root.id) if isinstance(root, ast.Name) and root.id in frame.own_names else None
    if not isinstance(root, ast.Name) or not is_number(whole):
        return _store(frame, target, new_value)

    # A struct or vector is a value, so the name is bound to a changed copy.
    original = on_device(whole)
    copy = access.in_variable(original)
    _store(frame, target, new_value, Value(original.raw, original.type, Place(builder().refer(copy))))
    frame.live_names()[root.id] = Value(builder().refer(copy).value, original.type)
    if root.id in frame.copies:
        _refuse_lost_change(frame, root)


def _refuse_lost_change(frame: Frame, name: ast.Name) -> None:
    """In NumPy the change would reach the original, so it is a mistake unless the copy goes somewhere afterwards."""
    uses = whole_uses(frame.node, name.id)
    if not any(frame.loops or (use.lineno, use.col_offset) > (name.lineno, name.col_offset) for use in uses):
        raise TypeError(
            f"'{name.id}' is a copy of an element or argument, so this change is lost; store or return '{name.id}', "
            "change the element itself, or take a .copy() first"
        )


def _store(frame: Frame, target: ast.expr, new_value: Callable[[Thing], Thing], root: Thing = None) -> None:
    old = _reach(frame, target, root)
    if not isinstance(old, Memory) and (not isinstance(old, Value) or old.place is None):
        raise frame.failure(
            TypeError(
                "only the elements of arrays, and the parts of structs and vectors, can be changed in a kernel; "
                "for a list that changes, make an array with np.zeros(count, dtype)"
            ),
            target,
        )
    access.store(old, new_value(kept(old)))


def _reach(frame: Frame, node: ast.expr, root: Thing) -> Thing:
    """Evaluates a target, with `root`, if there is one, in place of the name that it starts with."""
    if root is None:
        return expressions.evaluate_in_place(frame, node)
    if isinstance(node, ast.Subscript):
        return access.item(_reach(frame, node.value, root), expressions.evaluate(frame, node.slice))
    return access.attribute(_reach(frame, node.value, root), node.attr) if isinstance(node, ast.Attribute) else root
