"""Branches, loops and jumps, against the same functions in plain Python."""

import random
from typing import NamedTuple

import numpy as np
import pytest
from conftest import IS_THOROUGH
from kernels.support import assert_agree, pairs, run_cell


def collatz(a, b):
    n, steps = abs(a) + 1, 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
        if steps == b:
            return -1
    return steps


def first_assigned_in_a_branch(a, b):
    if a > b:
        size = a - b
    elif a == b:
        size, _ = 100, None
    else:
        size = b
    return size


def carried_from_the_last_round(a, b):
    total = 0
    for j in range(abs(a) + 1):
        if j > 0:
            total += j * before  # noqa: F821
        before = j + b  # noqa: F841
    return total + j


def fibonacci(a, b):
    x, y = 0, 1
    for _ in range(a, b + 9, 2):
        x, y = y, x + y
    return x


def steps_of_any_sign(a, b):
    total = 0
    for j in range(a, -a, b):
        total = total * 3 + j
    for k, j in enumerate(reversed(range(a, 10, 4)), 1):
        total += k * j
    return total


def leaves_nested_loops(a, b):
    for i in range(5):
        for j in (1, 2, 3):
            for k in range(j):
                if i * j + k == a:
                    return i * 100 + j * 10 + k
            if j == b:
                break
        if i == b:
            continue
        a -= 1
    return -a


def unrolled(a, b):
    total = 0
    for k, (weight, function) in enumerate(
        zip([2, 3, a], reversed((abs, lambda v: v * v, lambda v: v + a)), strict=True)
    ):
        if weight == b:
            continue
        total += weight * function(b) + k
        if total > 20:
            break
    return total


def unrolled_where_needed(a, b):
    functions, total = (abs, lambda v: -v, lambda v: v + b), 0
    for k in range(len(functions)):
        total = total * 5 + functions[2 - k](a)
    return total


def walrus(a, b):
    while (gap := a - b) > 1 and (half := gap // 2):
        a -= half
    return gap + (c if (c := a * b) > 3 else -c)


def endless(a, b):
    while True:
        a += 3
        if a % 5:
            continue
        if a > b:
            break
    return a


class Span(NamedTuple):
    low: int
    high: int = 9


def ordered(a, b):
    if a == b:
        return Span(a)
    return Span(a, b) if a < b else Span(high=a, low=b)


def tuples(a, b):
    span, (first, *rest) = ordered(a, b), (a, b, 3)
    best = (0, 0)
    for j in range(span.low, span.high):
        if j % 3 > best[0]:
            best = j % 3, j
    return span.high - span[0] + first * sum(rest) + best[1]


def nested_functions(a, b):
    def scaled(v, by=2, *more, offset=b, **others):
        if v < 0:
            return offset
        return v * by + scale + sum(more) + others["extra"] if others else v * by + scale

    scale = 1
    for _ in range(abs(a)):
        scale += scaled(a) % 3
    return scaled(b, 3, 4, 5, offset=7, extra=a) + (lambda: scale)()


@pytest.mark.every_device
def test_written_functions():
    functions = [collatz, first_assigned_in_a_branch, carried_from_the_last_round, fibonacci, steps_of_any_sign]
    functions += [leaves_nested_loops, unrolled, unrolled_where_needed, walrus, endless, tuples, nested_functions]
    assert_agree(functions, *pairs([-6, -1, 0, 2, 3, 7], [-2, 1, 2, 3, 7], np.int64))


def test_variables_widen():
    def mean(x, n):
        total = count = 0
        for j in range(n):
            total += x * j
            count += 1
        return total / count if count else count

    def chain(x, n):
        a = b = c = 0
        for _ in range(n):
            a, b, c = b, c, x
        return a

    def doubling(x, n):
        power = 1
        for _ in range(n * 9):
            power *= 2
        return power

    assert_agree([mean, chain, doubling], np.array([0.25, 1.5, 2.75]), np.int8([0, 3, 5]), dtype=float, rtol=1e-15)


def test_a_long_chain_of_branches_and_a_long_sum():
    branches = "".join(f"    {'el' * bool(k)}if a == {k}:\n        r = {k * k}\n" for k in range(60))
    returns = "".join(f"    if a == {k}:\n        return {k + 1}\n" for k in range(60))
    text = f"def f(a):\n    r = -1\n{branches}    return r\ndef g(a):\n{returns}    return {' + '.join('a' * 600)}\n"
    cell = run_cell(text)
    assert_agree([cell["f"], cell["g"]], np.array([0, 31, 59, 60]))


class ProgramWriter:
    """Writes functions of random control flow over the integers a, b and c."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def number(self, depth=2):
        pick, part = self.random.choice, lambda: self.number(depth - 1)
        if depth == 0 or self.random.random() < 0.3:
            return pick([*"abcabc", "1", "3", "-2", "t[0]", "t[1]"])
        return pick(
            [
                lambda: f"({part()} {pick('+-^&')} {part()})",
                lambda: f"({part()} * {part()} % 11)",
                lambda: f"({part()} if {self.test(depth - 1)} else {part()})",
                lambda: f"({part()} {pick(['and', 'or'])} abs({part()}) // 2)",
                lambda: f"({pick('abc')} := {part()})",
                lambda: f"helper({part()}, {part()})",
            ]
        )()

    def test(self, depth=1):
        first = f"{self.number(depth)} {self.random.choice(['<', '>=', '!='])} {self.number(depth)}"
        return first + self.random.choice(["", "", f" and {self.number(depth)} % 3", f" < {self.number(depth)}"])

    def block(self, depth, in_loop):
        return [f"    {line}" for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, in_loop)]

    def statement(self, depth, in_loop):
        pick = self.random.choice
        kind = pick(
            ["set", "set", "swap", "tuple", "jump"] + ["if", "if", "else", "range", "unrolled", "while"] * bool(depth)
        )
        if kind in ("if", "else"):
            otherwise = ["else:", *self.block(depth - 1, in_loop)] if kind == "else" else []
            return [f"if {self.test()}:", *self.block(depth - 1, in_loop), *otherwise]
        if kind == "while":
            return [
                f"n{depth} = 0",
                f"while n{depth} < 3 and {self.test()}:",
                f"    n{depth} += 1",
                *self.block(depth - 1, True),
            ]
        if kind in ("range", "unrolled"):
            items = f"range({self.number(1)} % 4)" if kind == "range" else f"({self.number(1)}, 2)"
            return [f"for {pick('abc_')} in {items}:", *self.block(depth - 1, True)]
        if kind == "jump":
            jump = pick([f"return {self.number()}"] + ["break", "continue"] * 2 * in_loop)
            return [f"if {self.test()}:", f"    {jump}"] if self.random.random() < 0.8 else [jump]
        simple = {"swap": "a, b, c = b, c, a", "tuple": f"t = t[1], {self.number()}"}
        return [simple.get(kind, f"{pick('abc')} {pick(['=', '+=', '-='])} {self.number()}")]

    def function(self):
        body = [*self.block(3, False), *self.block(2, False)]
        lines = ["def f(a, b):", "    c, t = 0, (1, b)", *body, "    return a + 7 * b + 49 * c + 5 * t[0] - t[1]"]
        return run_cell("\n".join(lines) + "\n", helper=helper)["f"]


def helper(a, b):
    for k in range(3):
        if a + k == b:
            return k
    return a % 5


@pytest.mark.parametrize("seed", range(40 if IS_THOROUGH else 3))
def test_random_functions(seed):
    writer = ProgramWriter(seed)
    assert_agree([writer.function() for _ in range(10)], *pairs(range(-3, 5), range(-2, 4), np.int64))
