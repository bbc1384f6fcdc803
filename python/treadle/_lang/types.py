"""The types of values. Beyond the rules of the C++ kernel language, Python's own numbers stay weak at run time."""

from typing import NamedTuple

from .. import _core
from .._core import DType, Kind
from .state import FLOAT32, FLOAT64, current

BOOL, INT32, INT64, UINT64 = map(DType.of, ("bool", "int32", "int64", "uint64"))
_COMPLEX = {FLOAT32: DType.of("complex64"), FLOAT64: DType.of("complex128")}

#: The categories of type. Each category of number can hold those before it.
BOOLEAN, INTEGER, REAL, COMPLEX, COMPOSITE = range(5)
_CATEGORIES = {
    Kind.boolean: BOOLEAN,
    Kind.unsigned_integer: INTEGER,
    Kind.signed_integer: INTEGER,
    Kind.real: REAL,
    Kind.complex: COMPLEX,
}


class Type(NamedTuple):
    dtype: DType
    #: That of a Python number, which takes the precision of the typed values that it meets.
    is_weak: bool = False
    #: The bounds of an integer. They let a weak one take 32 bits where that is surely enough.
    low: int = 0
    high: int = 0
    #: Whether the host has the number, and so can check that it fits another type.
    is_checked: bool = False

    @property
    def category(self) -> int:
        return category(self.dtype)

    def fits(self, dtype: DType) -> bool:
        low, high = limits(dtype)
        return low <= self.low and self.high <= high


def lane_of(dtype: DType) -> DType:
    return dtype.element if dtype.kind == Kind.vector else dtype


def real_part_of(dtype: DType) -> DType:
    return dtype.element if dtype.kind == Kind.complex else dtype


def category(dtype: DType) -> int:
    """A vector has that of its lanes."""
    return _CATEGORIES.get(lane_of(dtype).kind, COMPOSITE)


def part_types(dtype: DType) -> list[DType]:
    return [part for _, (part, _) in dtype.fields] or [dtype.element] * dtype.count


def limits(dtype: DType) -> tuple[int, int]:
    lane = lane_of(dtype)
    if category(lane) != INTEGER:
        return 0, 1
    count = 1 << 8 * lane.size
    return (0, count - 1) if lane.kind == Kind.unsigned_integer else (-count // 2, count // 2 - 1)


def typed(dtype: DType) -> Type:
    return Type(dtype, False, *limits(dtype))


def weak_integer(low: int, high: int) -> Type:
    """Bounds beyond 64 bits mean that it may wrap."""
    bounded = Type(INT32, True, low, high)
    if bounded.fits(INT32):
        return bounded
    return bounded._replace(dtype=INT64) if bounded.fits(INT64) else Type(INT64, True, *limits(INT64))


ANY_INTEGER = weak_integer(*limits(INT64))
#: A Python integer that may be too large for int64, and so is never negative.
ANY_WORD = typed(UINT64)._replace(is_weak=True)


def weak_floating(wanted: int = REAL) -> Type:
    real = current().real
    return Type(real if wanted <= REAL else _COMPLEX[real], True)


def note_precision(dtype: DType) -> None:
    if dtype.kind == Kind.real:
        current().precisions.add(dtype)
    elif dtype.count:
        for part in set(part_types(dtype)):
            note_precision(part)


def common(a: Type, b: Type) -> Type:
    """The type in which two operands meet."""
    if b.is_weak and (not a.is_weak or a.category < b.category):
        a, b = b, a
    if not a.is_weak or b.category == COMPOSITE:
        return _promoted(a.dtype, b.dtype)
    if a.category == INTEGER and (b.dtype == BOOL or (b.is_weak and b.category == INTEGER)):
        is_unsigned = UINT64 in (a.dtype, b.dtype)
        return ANY_WORD if is_unsigned else weak_integer(min(a.low, b.low), max(a.high, b.high))
    if b.is_weak or (b.category < REAL <= a.category and b.dtype.kind != Kind.vector):
        return weak_floating(max(a.category, b.category))
    if a.category > b.category:
        return _promoted(b.dtype, _COMPLEX[FLOAT32] if a.category == COMPLEX else a.dtype)
    # Where NumPy would find at run time that an integer is too large, it widens the result. Unsigned words wrap.
    if b.category == INTEGER and not (a.is_checked or a.fits(b.dtype) or (_is_word(b.dtype) and a.dtype != UINT64)):
        return _promoted(a.dtype, b.dtype)
    return typed(b.dtype)


def joined(a: Type, b: Type, accumulates: bool = False) -> Type:
    """The type of a variable that holds values of both. One that `accumulates` from a Python integer is not narrow."""
    if b.is_weak:
        a, b = b, a
    if not (a.is_weak and not b.is_weak and a.category == b.category == INTEGER):
        return common(a, b)
    is_open_word = a.is_checked and a.low < a.high and _is_word(b.dtype)
    holds_both = (a.fits(b.dtype) or is_open_word) and not (accumulates and b.dtype.size < 4)
    return typed(b.dtype) if holds_both else _promoted(a.dtype, b.dtype)


def _is_word(dtype: DType) -> bool:
    return lane_of(dtype).kind == Kind.unsigned_integer and lane_of(dtype).size >= 4


def _promoted(a: DType, b: DType) -> Type:
    dtype = _core.Builder.promote(a, b)
    if dtype is None:
        raise TypeError(f"{a.name} and {b.name} have no common type")
    return typed(dtype)
