"""What a function reads on the host is never stale, and changing it compiles as little as it can."""

import dataclasses
import enum
import functools
import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest
from kernels.support import assert_agree, run_cell, run_once

import treadle as tr
from treadle._lang import Tracing

X = np.array([1.0, 2.0, 3.0])


@pytest.fixture
def traces(monkeypatch):
    """It gets an item whenever a function is walked."""
    seen, rehearse = [], Tracing.rehearse
    monkeypatch.setattr(Tracing, "rehearse", lambda *arguments: seen.append(None) or rehearse(*arguments))
    return seen


def through_kernel(function, x):
    out = tr.empty_like(x)
    tr.kernel(lambda f, x, out: store(out, tr.index(), f(x[tr.index()]))).over(x.size)(function, x, out)
    return out


def store(array, i, value):
    array[i] = value


ROUTES = {"kernel": through_kernel, "ufunc": lambda f, x: tr.ufunc(f)(x), "map": lambda f, x: tr.evaluate(tr.map(f, x))}

CELL = """
class Settings:
    gain = 2.0
scale, count, weights, table, settings = 1.5, 2, [1.0, 2.0], {"k": 3.0}, Settings()
def callee(x): return x + 1
def make(offset):
    def f(x, power=2.0, *, floor=0.0):
        for _ in range(count):
            x = callee(x) * scale
        for weight in weights:
            x += weight
        return max(x ** power + offset + settings.gain + table["k"], floor)
    return f
f = make(0.25)
"""
NEW_NUMBERS = [
    "scale = -0.5",
    "count = 3",
    "weights[1] = 7.0",
    "table['k'] = 4.0",
    "Settings.gain = 3.0",
    "settings.gain = 5.0",
    "settings = Settings()",
    "f.__closure__[0].cell_contents = 9.0",
    "f.__defaults__ = (3.0,)",
    "f.__kwdefaults__['floor'] = 600.0",
    "f = make(1.0)",
]
NEW_CODE = [
    "def callee(x): return x - 2",
    "callee.__code__ = (lambda x: x * 3).__code__",
    "weights.append(4)",
    "max = min",
]


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_changes_are_seen(route, traces):
    cell, x = run_cell(CELL), tr.asarray(X)

    def check():
        np.testing.assert_allclose(route(cell["f"], x), [cell["f"](one) for one in X], rtol=1e-14)

    check()
    traces.clear()
    for change in NEW_NUMBERS:
        exec(change, cell)
        x = tr.asarray(X)
        check()
        assert not traces, change
    for change in NEW_CODE:
        exec(change, cell)
        check()


def test_what_is_needed_while_compiling_is_not_stale():
    class Mode(enum.Enum):
        LOW, HIGH = 1, 2

    def function(x):
        window = np.zeros(size)
        pick = np.floor if choice > 0 else np.ceil
        return window.size + pick(x / 2) + (extra(x) if extra is not None else 0) + (mode is Mode.LOW) + (name == "a")

    for settings in [(2, 1, None, Mode.LOW, "a"), (3, -1, None, Mode.LOW, "b"), (3, -1, abs, Mode.HIGH, "b")]:
        size, choice, extra, mode, name = settings
        np.testing.assert_array_equal(tr.ufunc(function)(X), [function(one) for one in X])


def test_more_numbers_than_a_kernel_has_room_for():
    weights = [float(k) for k in range(60)]
    total = tr.ufunc(lambda x: sum(weight * x for weight in weights))

    @tr.ufunc
    def looped(x):
        result = 0
        for weight in weights:
            result += weight * x
        return result

    for weights[-1] in (0.0, 5.0):
        np.testing.assert_array_equal(total(X), sum(weights) * X)
        np.testing.assert_array_equal(looped(X), sum(weights) * X)


@dataclasses.dataclass
class Spring:
    stiffness: float
    rest: object
    __hidden = 0.5

    @property
    def half(self):
        return self.stiffness * self.__hidden

    def energy(self, x, k=0):
        return self.half * (x - self.rest[k]) ** 2 + self.unit() + self.__hidden

    @staticmethod
    def unit():
        return 1

    def __call__(self, x):
        return self.energy(x, k=1)


class Stiffer(Spring):
    def energy(self, x, k=0):
        return 2 * super().energy(x, k)


class Pair(NamedTuple):
    first: object
    second: object

    def both(self, x):
        return self.first(x) + self.second(x)


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords) + 1

    return wrapper


def test_objects_methods_and_partials():
    def line(a, x, b=0.0):
        return a * x + b

    spring = Spring(3.0, np.array([0.5, 1.5]))
    functions = [spring, spring.energy, Stiffer(1, [2, 4]), Pair(spring, abs).both, logged(logged(spring))]
    functions += [functools.partial(line, 2, b=1.5), functools.partial(spring.energy, k=1), tr.ufunc(lambda x: -x)]
    assert_agree(functions[:-1], X, dtype=float, rtol=1e-15)
    found = tr.evaluate(tr.zip(*(tr.map(function, X) for function in functions)))
    np.testing.assert_allclose(found, [[function(float(x)) for x in X] for function in functions])
    np.testing.assert_array_equal(tr.evaluate(tr.map(functools.partial(line, a=3), X)), 3 * X)


def test_kernels_as_methods_and_properties_of_the_device(traces):
    class Field:
        def __init__(self, values):
            self.values = tr.asarray(values)

        @property
        def own(self):
            return self.values[tr.index()]

        @tr.kernel
        def scale(self, by=2.0):
            """Multiplies."""
            self.values[tr.index()] = self.own * by

    first, second = Field(X), Field(X + 1)
    first.scale.over(3)()
    traces.clear()
    second.scale.over(3)()
    assert not traces
    second.scale.over(2)(by=0.5)
    assert (np.asarray(first.values).tolist(), np.asarray(second.values).tolist()) == ([2, 4, 6], [2, 3, 8])
    assert (Field.scale.__name__, Field.scale.__doc__) == ("scale", "Multiplies.")


def test_captured_arrays_follow_their_names_and_contents():
    read = tr.Source(3, lambda i: table[i] * factor)
    factor = tr.asarray(2.0)
    for table in (tr.asarray(X), tr.asarray(X)[::-1], tr.asarray(X) + 1, X.copy(), X.tolist()):
        np.testing.assert_array_equal(tr.evaluate(read), 2 * np.asarray(table))
        table[0] = 9.0
        np.testing.assert_array_equal(tr.evaluate(read), 2 * np.asarray(table))


def test_a_lazy_result_keeps_the_values_of_its_call():
    table, scale = tr.asarray(X), 2.0
    result = tr.ufunc(lambda k: table[k] * scale)([2, 0])
    scale, table[...] = 3.0, 0
    np.testing.assert_array_equal(result, [6, 2])


def test_work_in_place_copies_nothing():
    x = tr.asarray(X)

    def double(i):
        x[i] *= 2

    tr.for_each(3, double)
    with tr.Profile() as profile:
        tr.evaluate(tr.Source(3, lambda i: x[i] + 1), out=x)
    assert sum(row.launches for row in profile.rows()) == 1
    np.testing.assert_array_equal(x, 2 * X + 1)


def test_caches_keep_no_array_alive():
    def use():
        x = tr.asarray(X)

        class Holder:
            def get(self, k):
                return x[k]

        holder = Holder()
        run_once(lambda out, holder: store(out, 0, holder.get(1)), x, holder)
        tr.evaluate(tr.Source(3, lambda i: holder.get(i)))
        return weakref.ref(x)

    def branching(x):
        if x[0] > 0:
            x[0] = abs(x[1]) if x[2] else 0

    reference = use()
    gc.collect()
    assert reference() is None
    gc.disable()
    try:
        run_once(branching, x := tr.asarray(X))
        reference, x = weakref.ref(x), None
        assert reference() is None
    finally:
        gc.enable()


def test_threads_share_a_function():
    barrier = threading.Barrier(4)

    def work(k):
        barrier.wait()
        return [
            np.asarray(route(lambda x: x * k + 0.125, tr.asarray(X))) for route in ROUTES.values() for _ in range(10)
        ]

    with ThreadPoolExecutor(4) as pool:
        for k, results in enumerate(pool.map(work, range(4))):
            np.testing.assert_array_equal(results, [X * k + 0.125] * 30)
