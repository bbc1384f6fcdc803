"""The record of what a trace reads on the host. The compiled module repeats its steps at each call."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from .._core import Check, Read

#: The slots that every record starts with.
FUNCTION, ARGUMENTS, KEYWORDS = range(3)


class Step(NamedTuple):
    """How to get an object from those in earlier slots, and what the trace relies on about it."""

    read: Read
    sources: tuple[int, ...]
    key: Any
    check: Check
    expected: Any


class Reads:
    """Each object is read once, so that all passes over a function see the same."""

    def __init__(self, objects: list[Any], steps: Sequence[Step]) -> None:
        self.objects, self.steps = objects, list(steps)
        first = len(objects) - len(steps)
        self._slots = {_identify(*step[:3]): slot for slot, step in enumerate(steps, first)}

    def add(
        self,
        read: Read,
        sources: tuple[int, ...],
        key: Any,
        get: Callable[[], object],
        check_for: Callable[[Any], tuple[Check, object]],
    ) -> int:
        """The slot of a step's object. Nothing in a step may keep a user's array alive."""
        identity = _identify(read, sources, key)
        if identity not in self._slots:
            found = get()
            self.steps.append(Step(read, sources, key, *check_for(found)))
            self._slots[identity] = len(self.objects)
            self.objects.append(found)
        return self._slots[identity]

    def constant(self, value: object) -> int:
        return self.add(Read.key, (), value, lambda: value, lambda _: (Check.nothing, None))

    def require(self, slot: int, check: Check, expected: object) -> None:
        self.add(Read.same, (slot,), check, lambda: self.objects[slot], lambda _: (check, expected))


def _identify(read: Read, sources: tuple[int, ...], key: object) -> Hashable:
    """Keys such as 0, 0.0, -0.0 and False are equal, but not the same."""
    return read, sources, repr(key) if isinstance(key, int | float | complex | str | tuple) else id(key)
