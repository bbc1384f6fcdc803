"""The public names and signatures are those in surface/, so that any change to them shows in review.

After a deliberate change, `TREADLE_WRITE_SURFACE=1 pytest tests/python/package/test_surface.py` writes the lists anew.
"""

import ast
import dataclasses
import functools
import importlib
import inspect
import os
from pathlib import Path

import pytest

MODULES = ["", ".computations", ".computations.transformations", ".computations.typed", ".distributed", ".fft", ".fmm"]
MODULES += [".io", ".linalg", ".particles", ".pde", ".random", ".tree"]
#: The special methods that are listed. They need no docstrings.
PROTOCOLS = ("__call__", "__contains__", "__enter__", "__getitem__", "__len__", "__setitem__")


@pytest.fixture(params=["treadle" + name for name in MODULES])
def module(request):
    if request.param == "treadle.distributed":
        pytest.importorskip("mpi4py").rc.initialize = False
        pytest.importorskip("mpi4py.MPI", exc_type=(ImportError, RuntimeError))
    return importlib.import_module(request.param)


def is_ours(value):
    return (getattr(value, "__module__", None) or "").partition(".")[0] == "treadle"


def is_compiled(function):
    return hasattr(function, "__nb_signature__")


def signature_of(function):
    """Without annotations, which each release of Python prints in its own way."""
    if is_compiled(function):
        arguments = ast.parse(f"def {function.__doc__.splitlines()[0]}: ...").body[0].args
        for argument in ast.walk(arguments):
            argument.annotation = None
        return f"({ast.unparse(arguments)})"
    parameters = [one.replace(annotation=one.empty) for one in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(parameters))


def docstring_of(value):
    """Without the signatures that nanobind, dataclasses and named tuples make up."""
    text = inspect.getdoc(value) or ""
    is_made_up = is_compiled(value) or (inspect.isclass(value) and text.startswith(f"{value.__name__}("))
    return text.partition("\n")[2].strip() if is_made_up else text


def members_of(kind):
    """Each line, and what must have a docstring, if anything. A class's own describes its fields."""
    fields = getattr(kind, "_fields", ())
    if dataclasses.is_dataclass(kind):
        fields = [one.name for one in dataclasses.fields(kind)]
    names = {name for base in kind.__mro__ if is_ours(base) for name in vars(base)}
    names |= {name for base in kind.__mro__ if is_ours(base) for name in inspect.get_annotations(base)}
    for name in [*fields, *sorted(names - set(fields))]:
        if name.startswith("_") and name not in PROTOCOLS:
            continue
        member = None if name in fields else getattr(kind, name, None)
        if callable(member):
            yield name + signature_of(member), None if name in PROTOCOLS else member
        else:
            yield name, member if isinstance(member, property | functools.cached_property) else None


def constructor_of(kind):
    """Nothing for a class that only Treadle makes, of the objects of its compiled module."""
    if hasattr(kind, "_fields"):
        return signature_of(kind)
    make = kind.__init__
    if is_compiled(make):
        return signature_of(make)
    if not inspect.isfunction(make):
        return ""
    first = list(inspect.signature(make).parameters.values())[1:2]
    is_private = any(one.name[0] == "_" or ": treadle._core." in str(one) for one in first)
    return "" if is_private else signature_of(make)


def surface_of(module):
    for name in sorted(module.__all__):
        value = getattr(module, name)
        if not callable(value) or not is_ours(value):
            yield name, None
        elif inspect.isclass(value):
            yield f"class {name}{constructor_of(value)}", value
            yield from ((f"  {line}", member) for line, member in members_of(value))
        else:
            yield name + signature_of(value), value
            if name == "add" and not inspect.isfunction(value):
                yield from ((f"  {line}", member) for line, member in members_of(type(value)))


def test_the_names_and_signatures_are_as_listed(module):
    listing = Path(__file__).parent / "surface" / f"{module.__name__}.txt"
    lines = [line for line, _ in surface_of(module)]
    if os.environ.get("TREADLE_WRITE_SURFACE") == "1":
        listing.write_text("\n".join(lines) + "\n")
    assert lines == listing.read_text().splitlines()


def test_each_has_a_docstring(module):
    assert module.__doc__
    assert [line for line, value in surface_of(module) if value is not None and not docstring_of(value)] == []


def test_nothing_else_is_public(module):
    others = {name: value for name, value in vars(module).items() if name[0] != "_" and name not in module.__all__}
    homes = {name: getattr(value, "__name__", None) for name, value in others.items()}
    assert homes == {name: f"{module.__name__}.{name}" for name in others}


def test_pickles_and_tracebacks_name_classes_by_their_public_module(module):
    classes = [value for value in vars(module).values() if inspect.isclass(value) and is_ours(value)]
    assert [kind for kind in classes if kind.__module__ != module.__name__] == []
