"""Loops, and the jumps out of them."""

import ast
import functools
from collections.abc import Callable, Hashable

from .. import _core
from . import expressions, flow, statements, types
from .arithmetic import negation
from .conversion import raw_as
from .flow import Join
from .frames import Frame, Loop, assigned_names
from .iteration import Indexed, Range, as_counted, as_unrolled
from .memory import is_long_table, table_of
from .state import builder, current
from .values import Thing, Value, describe, is_on_host, type_of


def for_(frame: Frame, node: ast.For) -> None:
    _refuse_else(node)
    iterable, key = expressions.evaluate(frame, node.iter), frame.key_for(node.iter)
    if is_long_table(iterable):
        iterable = table_of(iterable)
    counted = None if key in current().facts.unrolled else as_counted(iterable)
    if counted is None:
        _unroll(frame, node, as_unrolled(iterable))
    elif isinstance(counted, Range):
        _count(frame, node, key, counted, lambda counter: counter)
    else:
        _count(frame, node, key, Range(0, counted.length, 1), counted.at)


def while_(frame: Frame, node: ast.While) -> None:
    _refuse_else(node)
    is_endless = False

    def body(top: Join) -> None:
        nonlocal is_endless
        test = expressions.condition(frame, node.test)
        is_endless = test is True
        if test is False:
            return leave_round(frame, is_break=True)
        if not is_endless:
            names = dict(frame.live_names())
            flow.fill(frame, builder().branch(raw_as(negation(test), types.BOOL)), lambda: leave_round(frame, True))
            frame.names = names
        statements.run(frame, node.body, top.arrive)

    loop = _loop(
        frame, node, [node.test, *node.body], lambda top: flow.fill(frame, builder().forever(), lambda: body(top))
    )
    if is_endless and not loop.is_broken:
        frame.names = None


def leave_round(frame: Frame, is_break: bool) -> None:
    loop = frame.loops[-1]
    loop.is_broken |= is_break
    join = loop.exit if is_break else loop.next
    join.jump()
    if loop.is_unrolled:
        frame.escapes.add(join)
    elif is_break:
        builder().break_()
    else:
        builder().continue_()


def return_(frame: Frame, result: Thing) -> None:
    if frame.exit is None:
        if result is not None:
            raise TypeError(f"a kernel returns nothing, but this is {describe(result)}; store it in an array")
        frame.take_names()
        builder().return_()
        return
    if frame.result is not None and result is not None:
        result = frame.result.convert(result, "the result")
    frame.live_names()[flow.RESULT] = result
    frame.exit.jump()
    _head_for_exit(frame, builder().break_)


def _head_for_exit(frame: Frame, break_out: Callable[[], object]) -> None:
    """Leaves the innermost loop of the device on the way to the function's end; past the last, code is skipped."""
    assert frame.exit is not None
    loop = next((loop for loop in reversed(frame.loops) if not loop.is_unrolled), None)
    if loop is None:
        frame.escapes.add(frame.exit)
    else:
        loop.is_crossed = True
        break_out()


def _refuse_else(node: ast.For | ast.While) -> None:
    if node.orelse:
        raise TypeError("a loop's else is not supported in a kernel; set a flag before the break")


def _loop(frame: Frame, node: ast.stmt, repeated: list[ast.stmt | ast.expr], trace: Callable[[Join], object]) -> Loop:
    top = Join(frame, node)
    top.begin_loop(assigned_names(repeated, with_parts=True))
    loop = Loop(top, top, is_unrolled=False)
    with frame.within(loop):
        trace(top)
    top.end_loop()
    if loop.is_crossed and (exit := frame.exit):
        has_returned = exit.was_jumped_to()
        _head_for_exit(frame, lambda: builder().fill(builder().branch(has_returned), False, builder().break_))
    return loop


def _count(frame: Frame, node: ast.For, key: Hashable, bounds: Range, item_at: Callable[[Value], Thing]) -> None:
    ends = bounds.start, bounds.stop, bounds.step
    if all(isinstance(end, int) for end in ends) and not range(*ends):
        return
    start, stop, step = map(type_of, ends)
    low = start.low if step.low > 0 else min(start.low, stop.low + 1)
    high = start.high if step.high < 0 else max(start.high, stop.high - 1)
    if step.low > 0 or step.high < 0:
        low, high = (low, max(low, stop.high - 1)) if step.low > 0 else (min(high, stop.low + 1), high)
    # The counter must also hold the value that ends the loop.
    overshoot = types.weak_integer(low + min(step.low, 0), high + max(step.high, 0))
    is_narrow = all(type.fits(types.INT32) for type in (overshoot, start, stop, step))
    first, last, by = (raw_as(end, types.INT32 if is_narrow else types.INT64) for end in ends)
    can_unroll = all(is_on_host(end) or end.counters for end in ends)

    def body(top: Join, raw: _core.Value) -> None:
        type = types.weak_integer(low, high)
        counter = Value(builder().cast(raw, type.dtype), type, counters=frozenset([key] if can_unroll else ()))
        try:
            statements.assign(frame, node.target, item_at(counter))
        except Exception as error:
            raise frame.failure(error, node) from None
        statements.run(frame, node.body, top.arrive)

    def trace(top: Join) -> None:
        builder().count(first, last, by, lambda raw: flow.within_block(frame, lambda: body(top, raw)))

    _loop(frame, node, [node.target, *node.body], trace)


def _unroll(frame: Frame, node: ast.For, items: Indexed) -> None:
    exit, outer_rounds = Join(frame, node), frame.rounds

    def body(round: int, next: Join) -> None:
        statements.assign(frame, node.target, items.at(round))
        statements.run(frame, node.body, next.arrive)

    try:
        for round in range(items.length):
            if frame.names is None:
                break
            frame.rounds = (*outer_rounds, round)
            with frame.within(Loop(exit, next := Join(frame, node), is_unrolled=True)):
                flow.unless_escaped(frame, functools.partial(body, round, next))
            next.go_on()
    finally:
        frame.rounds = outer_rounds
    if frame.names is not None:
        flow.unless_escaped(frame, exit.arrive)
    exit.go_on()
