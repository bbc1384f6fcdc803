"""What the compiler knows during one pass over a function.

The builder only appends, so a variable's type must be known before the code that decides it. The function is therefore
rehearsed, in traces that are thrown away, until a pass learns nothing new.
"""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _core
from .._core import DType
from .errors import Failure
from .reads import Reads

if TYPE_CHECKING:
    from .frames import Frame

FLOAT32, FLOAT64 = DType.of("float32"), DType.of("float64")


class Leaf(NamedTuple):
    """A run-time argument: the array in a slot, or the number there as one type."""

    slot: int
    dtype: DType
    is_view: bool


@dataclass
class Facts:
    """What earlier passes have learnt. It only grows."""

    #: For each join, the types of the names that must pass it in variables.
    joins: dict[Hashable, dict[str, Any]] = field(default_factory=dict)
    variables: dict[Hashable, DType] = field(default_factory=dict)
    #: The joins that some paths must skip code to reach.
    flagged: set[Hashable] = field(default_factory=set)
    #: The loops whose counters are needed while compiling.
    unrolled: set[Hashable] = field(default_factory=set)


class Block:
    """The body of a branch or loop. A value is valid while the block that made it is open."""

    is_open = True


@dataclass
class State:
    reads: Reads
    facts: Facts
    #: The real types of the arrays and typed values seen so far, in any pass.
    precisions: set[DType]
    #: Whether conditions that the host can decide are decided while compiling.
    fixes_conditions: bool
    #: The run-time arguments; a rehearsal makes up its own.
    given: dict[Leaf, Any] | None

    builder: _core.Builder = field(default_factory=_core.Builder)
    block: Block = field(default_factory=Block)
    frames: list["Frame"] = field(default_factory=list)
    leaves: dict[Leaf, Any] = field(default_factory=dict)
    addresses: dict[Hashable, _core.Value] = field(default_factory=dict)
    #: An error counts only in a pass that learns nothing, since it may come of a type that is still too narrow.
    failures: list[Failure] = field(default_factory=list)
    has_learnt: bool = False
    has_host_conditions: bool = False
    assumed_reals: set[DType] = field(default_factory=set)
    #: Whether the innermost function is being run rather than walked.
    is_running: bool = False
    #: How often such a function has branched on a number from the host, and how many have been called from none.
    decisions: int = 0
    roots: int = 0

    @property
    def real(self) -> DType:
        """The type in which the device computes with Python's floats, until they meet a typed value."""
        real = FLOAT32 if self.precisions == {FLOAT32} else FLOAT64
        self.assumed_reals.add(real)
        return real

    @property
    def is_kernel(self) -> bool:
        return self.builder.group_shape() is not None

    def next_root(self) -> int:
        self.roots += 1
        return self.roots

    def leaf(self, leaf: Leaf, make_up: Callable[[], Any]) -> Any:
        if leaf not in self.leaves:
            self.leaves[leaf] = make_up() if self.given is None else self.given[leaf]
        return self.leaves[leaf]


CURRENT: ContextVar[State] = ContextVar("state")


def current() -> State:
    state = CURRENT.get(None)
    if state is None:
        raise TypeError("this value belongs to a kernel whose trace has ended")
    return state


def builder() -> _core.Builder:
    return current().builder
