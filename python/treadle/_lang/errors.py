"""Errors that point at the user's code."""

import ast
import re
from collections.abc import Sequence

_KEPT_TYPES = (IndexError, KeyError, NameError, AttributeError, OverflowError, ValueError, MemoryError)


class Abandoned(Exception):
    """No path goes on from here."""


class Failure(Exception):
    """An error, with the places that led to it from the outermost on."""

    def __init__(self, cause: Exception, place: str) -> None:
        self.cause, self.places = cause, [place]

    def for_user(self) -> Exception:
        kind = next((kind for kind in _KEPT_TYPES if isinstance(self.cause, kind)), TypeError)
        # The C++ library starts its messages with the file and line.
        message = re.sub(r"^\S*:\d+: ", "", str(self.cause))
        if isinstance(self.cause, KeyError):
            kind, message = IndexError, f"there is no key {message}"
        if isinstance(self.cause, RecursionError):
            message = "this code is nested too deeply to compile"
        return kind("\n".join([message, *self.places]))


def show_line(file: str, line: int, function: str) -> str:
    return f'  File "{file}", line {line}, in {function}'


def show_node(file: str, lines: Sequence[str], function: str, node: ast.expr | ast.stmt) -> str:
    """Quotes the node's first line, and underlines it as a traceback does."""
    encoded = lines[node.lineno - 1].rstrip().encode()
    end = node.end_col_offset if node.end_lineno == node.lineno else None
    before = encoded[: node.col_offset].decode().lstrip()
    marks = "^" * len(encoded[node.col_offset : end].decode())
    return f"{show_line(file, node.lineno, function)}\n    {encoded.decode().lstrip()}\n    {' ' * len(before)}{marks}"
