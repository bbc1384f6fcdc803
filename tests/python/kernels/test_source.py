"""Finding a function's source, and doing without."""

import ast
import doctest
import importlib.util
import linecache
import math
import os
import sys
import time

import numpy as np
import pytest
from kernels.support import assert_agree, run_cell

import treadle as tr

X = np.array([-2, 0, 3])


def test_lambdas_that_share_a_line():
    k = 5
    functions = [lambda x: 1 if x else 2, lambda x: 2 if x else 1, lambda x: k if x else 1, lambda x: True if x else 2]
    functions += [(lambda y: lambda x: y if x > 0 else 0)(7), lambda x, f=lambda x: x or 8: f(x) or 9]
    assert_agree(functions, X)


def test_notebooks_compile_each_statement_alone():
    text = "import math\n@(lambda f: f)\ndef f(x):\n    return math.floor(x / 2) if x else 9\n"
    linecache.cache["<notebook>"] = len(text), None, text.splitlines(keepends=True), "<notebook>"
    names = {}
    for statement in ast.parse(text).body:
        exec(compile(ast.Module([statement], []), "<notebook>", "exec"), names)
    assert_agree([names["f"], run_cell(text)["f"]], X)


def test_the_timing_commands_of_notebooks():
    body, line = "def f(x):\n    return x if x else 5\n", "g = lambda x: 6 if x else x"
    history = [
        f"get_ipython().run_cell_magic('time', '', {body!r})",
        f"get_ipython().run_line_magic('timeit', '-n1 -r 1 {line}')",
    ]
    names = {"_ih": history}
    exec(compile(body, "<timed exec>", "exec"), names)
    exec(compile(line, "<magic-timeit>", "exec"), names)
    assert_agree([names["f"], names["g"]], X)


def test_doctest():
    text = ">>> def f(x):\n...     return x if x > 0 else 7\n>>> print(tr.ufunc(f)([-1, 2]))\n[7 2]\n"
    test = doctest.DocTestParser().get_doctest(text, {"tr": tr}, "example", None, 0)
    assert doctest.DocTestRunner().run(test) == (0, 2)


def load(path, text):
    path.write_text(text)
    specification = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(specification)
    exec(compile(text, path, "exec"), vars(module))
    return module


def test_an_edited_file_never_gives_the_wrong_code(tmp_path):
    text = """import numpy as np, treadle as tr
def plain(x): return x + 1
def branching(x): return x + 1 if x else 0
def untouched(x): return x if x else 4
@tr.ufunc
def decorated(x): return x + 1 if x else 0
"""
    path = tmp_path / "edited.py"
    module = load(path, text.replace("@tr.ufunc", ""))
    path.write_text(text.replace("x + 1", "x + 2"))
    assert_agree([module.plain, module.untouched], X)
    with pytest.raises(TypeError, match="has changed since it was imported"):
        tr.ufunc(module.branching)(X)

    module = load(path := tmp_path / "decorated.py", text)
    path.write_text("this is no longer Python")
    linecache.checkcache()
    np.testing.assert_array_equal(module.decorated(X), [-1, 0, 4])
    module = load(path, text.replace("x + 1", "x + 300"))
    np.testing.assert_array_equal(module.decorated(X), [298, 0, 303])


def test_an_edited_annotation_is_not_trusted(tmp_path, monkeypatch):
    """The annotations of local variables leave no mark on compiled code."""
    text = "import numpy as np\ndef f(x):\n    y: np.int16 = x\n    return y\n"
    path = tmp_path / "annotated.py"
    path.write_text(text)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    specification = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    path.write_text(text.replace("int16", "int32"))
    os.utime(path, (time.time() + 5,) * 2)
    with pytest.raises(TypeError, match="has changed since it was imported"):
        tr.ufunc(module.f)(X)
    specification.loader.exec_module(module)
    assert tr.ufunc(module.f)(X).dtype == np.int32


def test_functions_without_source_are_run():
    def with_source(x):
        return x if x > 0 else 1

    names = {
        "math": math,
        "np": np,
        "tr": tr,
        "scale": 2.0,
        "table": tr.asarray([1.0, 2.0]),
        "with_source": with_source,
    }
    text = """
def f(x, shift=1):
    total = sum(k * x for k in range(3)) + max(x, 0) + (lambda v: v * scale)(with_source(x))
    return np.where(x > 0, math.sqrt(abs(x)), table[-1]) + total + shift if scale > 0 else -x
def fill(a):
    a[tr.index()] += 1.5 * get_global_id(0)
"""
    exec(text, names)
    for names["scale"] in (2.0, 3.0, -1.0):
        np.testing.assert_allclose(tr.ufunc(names["f"])(X), [float(names["f"](x)) for x in X.tolist()])
    tr.kernel(names["fill"]).over(2)(names["table"])
    np.testing.assert_array_equal(names["table"], [1, 3.5])
    with pytest.raises(TypeError, match=r'(?s)source of this function is not available.*File "<string>", line 2'):
        tr.ufunc(eval("(\nlambda x: 1 if x else 2)"))(X)


def test_a_function_may_emit_its_own_code():
    class Stream:
        seed = 3

        def draw(self, k):
            raise NotImplementedError

        draw._treadle_emit = lambda self, k: k * 10 + self.seed

    stream = Stream()
    for stream.seed in (4, 5):
        np.testing.assert_array_equal(tr.ufunc(lambda k: stream.draw(k))(X), X * 10 + stream.seed)
