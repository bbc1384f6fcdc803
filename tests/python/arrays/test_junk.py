"""No argument crashes or hangs a public function, or a method of Array."""

import contextlib
import inspect
import itertools
import warnings

import numpy as np
import pytest
from conftest import IS_THOROUGH

import treadle as tr

EXPECTED = (TypeError, ValueError, LookupError, ArithmeticError, MemoryError, AttributeError)
EXPECTED += (BufferError, tr.CompileError, tr.DeviceError, tr.FileError)


@pytest.fixture(autouse=True)
def work_in_a_folder(tmp_path, monkeypatch):
    """Some junk is a good name for a file."""
    monkeypatch.chdir(tmp_path)


def junk():
    circular = []
    circular.append(circular)
    values = [None, "junk", b"", object(), int, {}, (), [[], [1]], [None], circular, slice(None), iter("ab")]
    values += [10**400, -(10**400), tr.Array.__new__(tr.Array), np.array(["a"]), tr.empty((0, 0), [("field", "i4")])]
    # These are good operands for most functions, and so cost kernels.
    return values + [2**63, -(2**63), float("nan"), tr.zeros((), np.int32), tr.empty((0, 0), np.int32)] * IS_THOROUGH


def calls_of(function):
    """Lists of arguments with junk in one place, and keywords with junk."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        parameters = []
    positional = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    required = sum(p.default is p.empty for p in positional)
    names = [p.name for p in parameters if p.default is not p.empty and p.kind != p.POSITIONAL_ONLY]
    counts = [required] if positional else range(1, 3)
    empty = tr.empty(0, np.int32)
    for value, filled in itertools.product(junk(), [(empty, empty), (empty, 0)]):
        for count in counts:
            for place in range(count):
                yield [value if k == place else filled[min(k, 1)] for k in range(count)], {}
        for name in names:
            yield [filled[min(k, 1)] for k in range(required)], {name: value}


def survive(function, *args, **kwargs):
    """Whether it raised."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            function(*args, **kwargs)
        except EXPECTED:
            return True
        finally:
            with contextlib.suppress(IndexError):
                tr.synchronize()
    return False


def public_functions():
    for module in (tr, tr.linalg):
        for name in module.__all__:
            value = getattr(module, name)
            if callable(value) and value.__module__.startswith("treadle"):
                yield pytest.param(value, id=name)
    for name in ("reduce", "accumulate", "outer", "at"):
        yield pytest.param(getattr(tr.add, name), id=f"add.{name}")


@pytest.mark.parametrize("function", list(public_functions()))
def test_functions_survive(function):
    for args, kwargs in calls_of(function):
        survive(function, *args, **kwargs)
    assert survive(function, *[object()] * 20, nonsense=1) or isinstance(function, type)


@pytest.mark.parametrize("name", sorted(set(dir(tr.Array)) - set(dir(object)) | {"__eq__", "__repr__", "__format__"}))
def test_methods_survive(name):
    unmade = tr.Array.__new__(tr.Array)
    for array in (tr.empty((0, 2), np.int32), unmade):
        if survive(getattr, array, name) or not callable(method := getattr(array, name)):
            for value in junk():
                survive(setattr, array, name, value)
            continue
        survive(method)
        for args, kwargs in calls_of(method):
            survive(method, *args, **kwargs)
    assert survive(np.asarray, unmade)
