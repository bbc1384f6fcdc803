"""The walk over expressions."""

import ast
import functools
import operator
from collections.abc import Callable, Iterator

from . import access, calls, flow, hosts, statements, types
from .annotations import Annotation, annotation_of
from .arithmetic import apply, both, choose, either, negation, truth
from .conversion import fixed_integer, raw_as
from .frames import Frame, assigned_names, kept
from .iteration import items_of
from .memory import Memory, to_number
from .printing import Formatted, Text
from .state import builder
from .values import Number, Thing, Value, is_number, is_on_host, type_of

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "left_shift",
    ast.RShift: "right_shift",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.USub: "negative",
    ast.Invert: "invert",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
}
#: Expressions of these alone touch no memory and cost little, so they need no branch to skip them.
_CHEAP = (ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp, ast.Load, ast.boolop, ast.cmpop)
_CHEAP_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor, ast.unaryop)

_UNSUPPORTED = {ast.Set: "a set", ast.SetComp: "a set", ast.DictComp: "a dict comprehension", ast.Await: "await"}


def evaluate(frame: Frame, node: ast.expr) -> Thing:
    return kept(evaluate_in_place(frame, node))


def evaluate_in_place(frame: Frame, node: ast.expr) -> Thing:
    """An element comes with its place."""
    try:
        return _evaluate(frame, node)
    except Exception as error:
        raise frame.failure(error, node) from None


def condition(frame: Frame, node: ast.expr) -> Thing:
    """A constant, or a boolean on the host or the device."""
    try:
        if isinstance(node, ast.BoolOp):
            return _short_circuit(frame, node, node.values, condition)
        return truth(_evaluate(frame, node))
    except Exception as error:
        raise frame.failure(error, node) from None


def annotation_in(frame: Frame, node: ast.expr | None) -> Annotation | None:
    """One that stands within a function, and so is evaluated by the walker."""
    if not isinstance(node, ast.Name | ast.Attribute | ast.Constant):
        return None
    return annotation_of(hosts.fix(evaluate(frame, node), "an annotation"))


def operate(operation: ast.AST, *operands: Thing) -> Thing:
    if type(operation) not in OPERATORS:
        raise TypeError("the operator @ is not supported in a kernel; write the sum as a loop")
    return apply(OPERATORS[type(operation)], *operands)


def _evaluate(frame: Frame, node: ast.expr) -> Thing:
    match node:
        case ast.Constant():
            return node.value
        case ast.Name():
            return frame.look_up(node.id)
        case ast.BinOp():
            return _chain(frame, node)
        case ast.UnaryOp(op=ast.Not()):
            return negation(condition(frame, node.operand))
        case ast.UnaryOp(op=ast.UAdd()):
            return apply("multiply", evaluate(frame, node.operand), 1)
        case ast.UnaryOp():
            return operate(node.op, evaluate(frame, node.operand))
        case ast.BoolOp():
            return _short_circuit(frame, node, node.values, evaluate)
        case ast.Compare():
            return _compare(frame, node, evaluate(frame, node.left), 0)
        case ast.IfExp():
            sides = (functools.partial(evaluate, frame, side) for side in (node.body, node.orelse))
            return _decide(frame, node, condition(frame, node.test), _is_cheap(node.body, node.orelse), *sides)
        case ast.Subscript():
            return access.item(evaluate_in_place(frame, node.value), evaluate(frame, node.slice))
        case ast.Attribute():
            frame.call = node
            return calls.attribute(evaluate_in_place(frame, node.value), node.attr)
        case ast.Call():
            return _call(frame, node)
        case ast.Tuple() | ast.List():
            return kept(_spread(frame, node.elts))
        case ast.Dict():
            return _mapping(frame, [key and hosts.fix(evaluate(frame, key), "a key") for key in node.keys], node.values)
        case ast.Slice():
            ends = (end and evaluate(frame, end) for end in (node.lower, node.upper, node.step))
            return slice(*(end if end is None else fixed_integer(end, "the end of a slice") for end in ends))
        case ast.NamedExpr() if frame.is_comprehension:
            raise TypeError(":= is not supported within a comprehension; use a for loop")
        case ast.NamedExpr():
            statements.assign(frame, node.target, evaluate(frame, node.value))
            return frame.look_up(node.target.id)
        case ast.Lambda():
            return calls.Closure.of(frame, node)
        case ast.ListComp() | ast.GeneratorExp():
            return _comprehension(frame, node)
        case ast.JoinedStr():
            return Text([_evaluate(frame, part) for part in node.values])
        case ast.FormattedValue():
            parts = [] if node.format_spec is None else _evaluate(frame, node.format_spec).parts
            return Formatted(evaluate(frame, node.value), "".join(parts))
    raise TypeError(f"{_UNSUPPORTED.get(type(node), 'this expression')} is not supported in a kernel")


def _chain(frame: Frame, last: ast.BinOp) -> Thing:
    """Generated formulas have sums that are too long for recursion."""
    links = [last]
    while isinstance(links[-1].left, ast.BinOp):
        links.append(links[-1].left)
    result = evaluate(frame, links[-1].left)
    for link in reversed(links):
        try:
            right = evaluate(frame, link.right)
            if _is_reciprocal(link) and isinstance(right, Value) and type_of(to_number(result)).category < types.REAL:
                result = apply("multiply", result, 1.0)
            result = operate(link.op, result, right)
        except Exception as error:
            raise frame.failure(error, link) from None
    return result


def _is_reciprocal(node: ast.BinOp) -> bool:
    """`2 ** -k` asks for a fraction, whatever is known of `k`."""
    return isinstance(node.op, ast.Pow) and isinstance(node.right, ast.UnaryOp) and isinstance(node.right.op, ast.USub)


def _is_cheap(*nodes: ast.AST) -> bool:
    """Whether these may be evaluated where Python would skip them, which spares a branch."""
    return all(
        _is_extent(node) or (isinstance(node, _CHEAP + _CHEAP_OPERATORS) and _is_cheap(*ast.iter_child_nodes(node)))
        for node in nodes
    )


def _is_extent(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(ast.Name(), "size") | ast.Subscript(ast.Attribute(ast.Name(), "shape"), ast.Constant()):
            return True
    return False


def _decide(frame: Frame, node: ast.expr, test: Thing, is_cheap: bool, *sides: Callable[[], Thing]) -> Thing:
    """The result of the first side if the test holds, and else that of the second."""
    if isinstance(test, bool):
        return sides[not test]()
    if is_cheap:
        results = [side() for side in sides]
        if all(map(is_number, results)):
            if isinstance(results[1], bool) and not results[1] and type_of(results[0]).dtype == types.BOOL:
                return both(test, results[0])
            if isinstance(results[0], bool) and results[0] and type_of(results[1]).dtype == types.BOOL:
                return either(test, results[1])
            return choose(test, *results)

    join, names = flow.Join(frame, node), frame.take_names()

    def follow(side: Callable[[], Thing]) -> None:
        frame.names = dict(names)
        result = side()
        frame.live_names()[flow.RESULT] = result
        join.arrive()

    branch = builder().branch(raw_as(test, types.BOOL))
    for otherwise, side in enumerate(sides):
        flow.fill(frame, branch, functools.partial(follow, side), bool(otherwise))
    join.go_on()
    return flow.read(frame.live_names().pop(flow.RESULT))


def _short_circuit(
    frame: Frame, node: ast.BoolOp, operands: list[ast.expr], value_of: Callable[[Frame, ast.expr], Thing]
) -> Thing:
    first = value_of(frame, operands[0])
    if len(operands) == 1:
        return first
    is_and, test = isinstance(node.op, ast.And), truth(first)
    if is_number(first) and type_of(first).dtype == types.BOOL:
        first = not is_and
    sides = [lambda: first, lambda: _short_circuit(frame, node, operands[1:], value_of)]
    return _decide(frame, node, test, _is_cheap(*operands[1:]), *(reversed(sides) if is_and else sides))


def _compare(frame: Frame, node: ast.Compare, left: Thing, position: int) -> Thing:
    operation, right = node.ops[position], evaluate(frame, node.comparators[position])
    if isinstance(operation, ast.Is | ast.IsNot | ast.In | ast.NotIn):
        test = _is(left, right) if isinstance(operation, ast.Is | ast.IsNot) else _contains(right, left)
        test = negation(test) if isinstance(operation, ast.IsNot | ast.NotIn) else test
    else:
        test = operate(operation, left, right)
    if not (rest := node.comparators[position + 1 :]):
        return test
    sides = (lambda: _compare(frame, node, right, position + 1)), (lambda: False)
    return _decide(frame, node, truth(test), _is_cheap(*rest), *sides)


def _is(a: Thing, b: Thing) -> Thing:
    if any(isinstance(x, bool) for x in (a, b)) and all(
        is_number(x) and type_of(x).dtype == types.BOOL for x in (a, b)
    ):
        return apply("equal", a, b)
    if is_on_host((a, b)) and a is not None and b is not None:
        return hosts.fix(hosts.compute(operator.is_, a, b))
    return a is b


def _contains(whole: Thing, part: Thing) -> Thing:
    if isinstance(whole, dict):
        return hosts.fix(part, "the key") in whole
    if is_on_host((whole, part)) and not isinstance(part, Number) and not isinstance(to_number(whole), Memory):
        return hosts.fix(hosts.compute(operator.contains, whole, part))
    return functools.reduce(either, (apply("equal", part, one) for one in items_of(whole)), False)


def _spread(frame: Frame, nodes: list[ast.expr]) -> tuple[Thing, ...]:
    things: list[Thing] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            things += items_of(evaluate(frame, node.value))
        else:
            things.append(evaluate_in_place(frame, node))
    return tuple(things)


def _mapping(frame: Frame, keys: list[Thing], nodes: list[ast.expr]) -> dict[Thing, Thing]:
    """A key of None stands for `**`."""
    mapping: dict[Thing, Thing] = {}
    for key, node in zip(keys, nodes, strict=True):
        value = evaluate(frame, node)
        mapping.update(calls.keywords_of(value) if key is None else {key: value})
    return mapping


def _call(frame: Frame, node: ast.Call) -> Thing:
    callee, arguments = evaluate(frame, node.func), _spread(frame, node.args)
    keywords = _mapping(frame, [keyword.arg for keyword in node.keywords], [keyword.value for keyword in node.keywords])
    given = (*arguments, *keywords.values())
    frame.call, frame.temporaries = (
        node,
        _temporaries(frame, [*node.args, *(one.value for one in node.keywords)], given),
    )
    result = calls.call(callee, arguments, keywords)
    frame.temporaries = ()
    frame.locate(frame.line)
    return result


def _temporaries(frame: Frame, nodes: list[ast.expr], arguments: tuple[Thing, ...]) -> tuple[Thing, ...]:
    """The values that a call or an operator has just made. A call may also give back an element, or a variable."""
    if len(nodes) != len(arguments) or any(isinstance(node, ast.Starred) for node in nodes):
        return ()
    return tuple(
        value
        for node, value in zip(nodes, arguments, strict=True)
        if isinstance(node, ast.Call | ast.BinOp | ast.UnaryOp)
        and isinstance(value, Value)
        and not (value.is_copy or any(value is named for named in frame.live_names().values()))
    )


def _comprehension(outer: Frame, node: ast.ListComp | ast.GeneratorExp) -> tuple[Thing, ...]:
    """It is unrolled into a tuple."""
    own_names = frozenset(assigned_names([generator.target for generator in node.generators]))
    frame = Frame(outer.function, outer.definition, node, outer, own_names, outer.key_for(node), line=outer.line)

    def run(scope: Frame, generators: list[ast.comprehension]) -> Iterator[Thing]:
        if not generators:
            yield evaluate(frame, node.elt)
            return
        for one in items_of(evaluate(scope, generators[0].iter)):
            statements.assign(frame, generators[0].target, one)
            if all(hosts.fix(condition(frame, test), "a comprehension's condition") for test in generators[0].ifs):
                yield from run(frame, generators[1:])

    outer.call = None
    with frame.entered():
        return tuple(run(outer, node.generators))
