"""Kernels whose text and types are filled in later."""

import importlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar

import numpy as np

from ._context import Context
from ._snippets import split_declarations
from .tools import ScalarArg, dtype_to_ctype, get_or_register_dtype

_Kernel = TypeVar("_Kernel")

_MARKER = re.compile(r"//CL(?::(\w+))?//")
_MAKO_NAME = re.compile(r"\$\{\s*(\w+)\s*\}")
_MAKO_SYNTAX = re.compile(r"\$\{|</?%|^\s*(%|##)|\\$", re.MULTILINE)


def _render_mako(text: str, variables: Mapping[str, Any]) -> str:
    """Mako itself is needed only for more than `${name}`."""
    if not _MAKO_SYNTAX.search(_MAKO_NAME.sub("", text)) and set(_MAKO_NAME.findall(text)) <= set(variables):
        return _MAKO_NAME.sub(lambda name: str(variables[name[1]]), text)
    try:
        mako = importlib.import_module("mako.template")
    except ImportError:
        raise ImportError("this template does more than insert its var_values, so it needs Mako; install it") from None
    return str(mako.Template(text, strict_undefined=True).render(**variables))


class Renderer:
    """The types and variables of one build."""

    def __init__(self, processor: str | None, aliases: Iterable[Any], variables: Iterable[Any]) -> None:
        self._processor = processor
        self.aliases: dict[str, np.dtype[Any]] = {name: np.dtype(dtype) for name, dtype in dict(aliases).items()}
        self._variables = {
            name: value.replace("\n", " \\\n") if name.startswith("macro_") else value
            for name, value in dict(variables).items()
        }

    def text(self, text: str) -> str:
        processor = self._processor
        if marker := _MARKER.match(text):
            text, processor = text[marker.end() :], marker[1] or processor
        if processor in (None, "none"):
            return text
        if processor == "printf":
            return text % self._variables
        if processor == "mako":
            return _render_mako(text, self._variables)
        raise ValueError(f"a template's processor is 'none', 'printf' or 'mako', not {processor!r}")

    def alias(self, name: str) -> np.dtype[Any]:
        if name not in self.aliases:
            raise TypeError(f"build: this template needs {name!r} among its type_aliases")
        return self.aliases[name]

    def arguments(self, *lists: Any) -> list[Any]:
        items = [item for one in lists for item in split_declarations(self.text(one) if isinstance(one, str) else one)]
        return [self._argument(item) for item in items]

    def _argument(self, item: Any) -> Any:
        if isinstance(item, str):
            return re.sub(r"\w+", lambda word: self._c_name(word[0]), item)
        if isinstance(item, tuple):
            kind, name = item
            return ScalarArg(get_or_register_dtype(self._c_name(kind)) if isinstance(kind, str) else kind, name)
        return item

    def _c_name(self, word: str) -> str:
        return dtype_to_ctype(self.aliases[word]) if word in self.aliases else word

    def preamble(self, *parts: str) -> str:
        typedefs = "".join(f"typedef {self._c_name(name)} {name}; " for name in self.aliases)
        return typedefs + self.text("\n".join(parts))


class Template(ABC, Generic[_Kernel]):
    """Text that goes through a processor: "printf", "mako" or none. One that starts `//CL:mako//` names its own."""

    def __init__(self, arguments: Any, preamble: str, template_processor: str | None) -> None:
        self.arguments = arguments
        self.preamble = preamble
        self.template_processor = template_processor

    def build(
        self,
        context: Context,
        type_aliases: Iterable[tuple[str, Any]] = (),
        var_values: Iterable[tuple[str, Any]] = (),
        more_preamble: str = "",
        more_arguments: Any = (),
        declare_types: Iterable[Any] = (),
        options: Any = None,
        **keywords: Any,
    ) -> _Kernel:
        """The kernel for these (name, dtype) and (name, value) pairs. Registered structs need no `declare_types`."""
        renderer = Renderer(self.template_processor, type_aliases, var_values)
        arguments = renderer.arguments(self.arguments, more_arguments)
        return self._kernel(
            context, renderer, arguments, renderer.preamble(self.preamble, more_preamble), options, **keywords
        )

    @abstractmethod
    def _kernel(
        self, context: Context, renderer: Renderer, arguments: list[Any], preamble: str, options: Any
    ) -> _Kernel: ...
