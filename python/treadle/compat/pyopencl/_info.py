"""`get_info`, for objects that have the answers as attributes."""

from typing import Any, ClassVar

from ._constant_classes import Constants
from ._constants import status_code
from ._errors import LogicError
from ._uncovered import NotCovered


def answer(answers: object, questions: type[Constants], param: int) -> Any:
    """The attribute of `answers` that has the lower-case name of a constant."""
    if names := questions._names_of(param):
        return getattr(answers, names[0].lower())
    raise LogicError(f"{param!r} is no {questions.__name__} that Treadle knows", status_code.INVALID_VALUE, "get_info")


class HasInfo:
    __slots__ = ()
    _questions: ClassVar[type[Constants]]

    def get_info(self, param: int) -> Any:
        """The attribute that a constant of the matching `*_info` class names."""
        return answer(self, self._questions, param)

    int_ptr = from_int_ptr = NotCovered("int_ptr, which shares objects with other OpenCL libraries")
