"""Finding the syntax tree of a function.

A definition counts only if compiling it gives the function's own code. That tells apart the lambdas of one line, and
keeps a file that was edited after its import from giving the wrong code.
"""

import __future__

import ast
import contextlib
import copy
import functools
import linecache
import re
import struct
import warnings
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any, TypeAlias

from .. import _snapshots

FunctionNode: TypeAlias = ast.FunctionDef | ast.Lambda


@dataclass(frozen=True, eq=False)
class Definition:
    code: CodeType
    node: FunctionNode
    lines: tuple[str, ...]


_MOST_DEFINITIONS = 1024

#: By the identities of code objects, since those of different sources can be equal.
_definitions: dict[int, tuple[CodeType, Definition | None]] = {}


def find_definition(function: FunctionType) -> Definition | None:
    code = function.__code__
    known = _definitions.get(id(code))
    if known is None:
        if len(_definitions) >= _MOST_DEFINITIONS:
            _definitions.clear()
        known = _definitions[id(code)] = code, _search(code, function.__globals__)
    return known[1]


def _search(code: CodeType, module: dict[str, Any]) -> Definition | None:
    is_doubtful = False
    for lines, written in _versions_of(code, module):
        node = _find_in(lines, code)
        # Annotations within a function leave no mark on its code.
        has_annotations = node and any(isinstance(part, ast.AnnAssign) for part in ast.walk(node))
        if node and not (has_annotations and _was_edited(written, module.get("__cached__"))):
            return Definition(code, node, lines)
        is_doubtful |= bool(node)
    if is_doubtful:
        raise TypeError(f"the file of {code.co_name} has changed since it was imported; import it again")
    return None


def _versions_of(code: CodeType, module: dict[str, Any]) -> Iterator[_snapshots.Version]:
    """The texts that the code may have been compiled from, with the times when their files were last written."""
    file = code.co_filename
    linecache.lazycache(file, module)
    yield from reversed(_snapshots.versions.get(file, ()))
    yield from [_snapshots.cached(file), _snapshots.read(file)][::-1]
    # From Python 3.13 on, this has what was typed at the prompt.
    if typed := getattr(linecache, "_getlines_from_code", None):
        yield tuple(typed(code)), None
    if file.startswith(("<timed ", "<magic-timeit")):
        yield from ((tuple(text.splitlines(keepends=True)), None) for text in _timed_in(module.get("_ih", [])))


def _timed_in(history: list[str]) -> Iterator[str]:
    """What IPython's `%time` and `%timeit` have run. Only its history has that, as the arguments of calls."""
    for cell in reversed(history):
        for match in re.finditer(r"\.run_(?:line|cell)_magic(\('time(?:it)?', .*\))$", cell, re.MULTILINE):
            with contextlib.suppress(SyntaxError, ValueError):
                yield re.sub(r"^(-[a-z] ?\d* +)*", "", ast.literal_eval(match[1])[-1])


def _was_edited(written: float | None, compiled_file: str | None) -> bool:
    """Whether a text was written while this process ran, and is not the one that its module was last compiled from."""
    if written is None or written < _snapshots.STARTED or not compiled_file:
        return False
    try:
        with open(compiled_file, "rb") as file:
            _, has_hash, compiled_from = struct.unpack("<3I", file.read(12))
    except (OSError, struct.error):
        return False
    return not has_hash and compiled_from != int(written) & 0xFFFFFFFF


def _find_in(lines: tuple[str, ...], code: CodeType) -> FunctionNode | None:
    functions, imported = _parse(lines)
    for node, class_name in functions.get(code.co_firstlineno, ()):
        if getattr(node, "name", "<lambda>") != code.co_name:
            continue
        # A call of a module's function compiles differently in a notebook, which compiles the import apart from it.
        for imports in (imported, frozenset()):
            if _fingerprint(_compile(node, class_name, imports, code)) == _fingerprint(code):
                return _mangled(node, class_name)
    return None


@functools.lru_cache(maxsize=16)
def _parse(lines: tuple[str, ...]) -> tuple[dict[int, list[tuple[FunctionNode, str]]], frozenset[str]]:
    """The functions that start on each line, with their classes; and the names that the module imports."""
    functions: dict[int, list[tuple[FunctionNode, str]]] = {}
    imported: set[str] = set()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            pending: list[tuple[ast.AST, str, bool]] = [(ast.parse("".join(lines)), "", True)]
    except (SyntaxError, ValueError):
        pending = []
    while pending:
        node, class_name, is_global = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            functions.setdefault(first, []).append((node, class_name))
        elif isinstance(node, ast.alias) and is_global:
            imported.add(node.asname or node.name.partition(".")[0])
        is_global &= not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        inner_class = node.name if isinstance(node, ast.ClassDef) else class_name
        pending += ((child, inner_class, is_global) for child in ast.iter_child_nodes(node))
    return functions, frozenset(imported - {"*"})


def _compile(node: FunctionNode, class_name: str, imports: frozenset[str], model: CodeType) -> CodeType | None:
    """Compiles a definition alone, within a function that has the model's free variables."""
    is_global = isinstance(node, ast.FunctionDef) and node.name not in model.co_freevars
    text = "".join(f"import {name}\n" for name in imports)
    text += f"class {class_name or '_'}:\n def _({', '.join(model.co_freevars)}):\n"
    module = ast.parse(text + (f"  global {model.co_name}" if is_global else "  pass"))
    bare = copy.copy(node)
    bare.args = copy.copy(node.args)
    bare.args.defaults, bare.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(bare, ast.FunctionDef):
        bare.decorator_list, bare.type_params = [], []  # type: ignore[attr-defined, unused-ignore]
    statement = bare if isinstance(bare, ast.FunctionDef) else ast.copy_location(ast.Return(bare), bare)
    module.body[-1].body[0].body.append(statement)  # type: ignore[attr-defined]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            flags = model.co_flags & __future__.annotations.compiler_flag
            code: CodeType = compile(module, model.co_filename, "exec", flags, dont_inherit=True)
    except SyntaxError:
        return None
    for _ in ("class", "outer function", "definition"):
        code = [constant for constant in code.co_consts if isinstance(constant, CodeType)][-1]
    return code


def _fingerprint(part: object) -> Hashable:
    if isinstance(part, CodeType):
        names = part.co_names, part.co_varnames, part.co_freevars, part.co_cellvars
        counts = part.co_argcount, part.co_posonlyargcount, part.co_kwonlyargcount
        return part.co_code, names, counts, tuple(map(_fingerprint, part.co_consts))
    if isinstance(part, str):
        # Python 3.10 has the qualified names of inner functions among the constants.
        return part.rpartition(".<locals>.")[2]
    return frozenset(map(repr, part)) if isinstance(part, frozenset) else (repr(part),)


def _mangled(node: FunctionNode, class_name: str) -> FunctionNode:
    """Gives private attributes the names that they have outside their class."""
    if not class_name.strip("_"):
        return node
    node = copy.deepcopy(node)
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and part.attr.startswith("__") and not part.attr.endswith("__"):
            part.attr = f"_{class_name.lstrip('_')}{part.attr}"
    return node
