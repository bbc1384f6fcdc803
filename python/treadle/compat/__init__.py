"""Fronts with the interfaces of other libraries. `treadle.compat.pyopencl` is PyOpenCL's."""

import importlib
import importlib.abc
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

__all__ = ["install"]


class _Redirection(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers for `pyopencl` and its submodules with the front's own module objects."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "pyopencl":
            return None
        if importlib.util.find_spec(f"{__name__}.{name}") is None:
            raise ModuleNotFoundError(f"Treadle's PyOpenCL front does not cover the module {name}", name=name)
        return ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        # An import gives whatever its loader leaves in sys.modules.
        sys.modules[module.__name__] = importlib.import_module(f"{__name__}.{module.__name__}")


_REDIRECTION = _Redirection()


def install() -> None:
    """Makes `import pyopencl`, and imports of its submodules, give `treadle.compat.pyopencl` in this process.

    Raises ImportError if PyOpenCL itself is already imported, since the objects of the two do not mix.
    """
    present = sys.modules.get("pyopencl")
    if present is not None and present.__name__ != f"{__name__}.pyopencl":
        raise ImportError(
            "treadle.compat.install: PyOpenCL itself is already imported; call install() before anything imports it, "
            "or run the program with `python -m treadle.compat`"
        )
    if _REDIRECTION not in sys.meta_path:
        sys.meta_path.insert(0, _REDIRECTION)
