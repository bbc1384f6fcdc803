"""Runs an unchanged PyOpenCL program on Treadle."""

import os
import runpy
import sys

from . import install

_USAGE = "usage: python -m treadle.compat (script.py | -m module) [argument ...]"


def _main(arguments: list[str]) -> None:
    is_module = arguments[:1] == ["-m"]
    sys.argv = arguments[is_module:]
    if not sys.argv or sys.argv[0].startswith("-"):
        sys.exit(_USAGE)
    install()
    if is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        return
    if not os.path.exists(sys.argv[0]):
        sys.exit(f"treadle.compat: there is no file {sys.argv[0]!r}\n{_USAGE}")
    # Python gives a script its own folder to import from, where `-m` has put the working directory.
    if not getattr(sys.flags, "safe_path", sys.flags.isolated):
        sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    _main(sys.argv[1:])
