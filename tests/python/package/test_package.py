"""What a user's tools see of the package."""

import inspect
from pathlib import Path

import treadle as tr

PUBLIC = {name: value for name, value in vars(tr).items() if not name.startswith("_")}


def is_ours(value):
    return callable(value) and (getattr(value, "__module__", None) or "").startswith("treadle")


def test_every_public_function_class_and_method_has_a_docstring():
    items = {name: value for name, value in PUBLIC.items() if is_ours(value)}
    for owner in [value for value in items.values() if inspect.isclass(value)]:
        members = {name: value for name, value in vars(owner).items() if not name.startswith("_")}
        items |= {f"{owner.__name__}.{name}": value for name, value in members.items() if is_ours(value)}
    assert len(items) > 300
    assert [name for name, value in items.items() if not inspect.getdoc(value)] == []


def test_no_foreign_or_private_module_is_public():
    modules = [value.__name__ for value in PUBLIC.values() if inspect.ismodule(value)]
    assert [name for name in modules if not name.startswith("treadle.") or "._" in name] == []


def test_the_package_is_typed():
    folder = Path(tr.__file__).parent
    assert (folder / "py.typed").is_file()
    assert "class ArrayBase" in (folder / "_core.pyi").read_text()
