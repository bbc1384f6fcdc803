"""The stages of the fast multipole method, for expansions of one's own."""

import abc
from typing import Any

from .. import _core
from .._array import Array
from .._numerics._arguments import arrays_of
from .._operands import ArrayLike
from ..tree import BoxSet, Rows, Traversal, Tree


class Expansion(abc.ABC):
    """What `drive` runs. P stands for particles, M for multipole expansions and L for local ones.

    It keeps its weights, expansions and results where it likes, on the device or the host. Each stage adds to what is
    there. Row `k` of `lists` holds the boxes that give to box `k` of `boxes`, and a box's particles are those it owns.
    """

    @abc.abstractmethod
    def start(self, weights: Any) -> None:
        """Puts the weights in tree order, and sets all expansions and results to zero."""

    @abc.abstractmethod
    def p2m(self, boxes: BoxSet) -> None:
        """From the sources of each box into its multipole expansion."""

    @abc.abstractmethod
    def m2m(self, level: int, boxes: Array) -> None:
        """From their children into some boxes of one level."""

    @abc.abstractmethod
    def p2p(self, boxes: BoxSet, lists: Rows) -> None:
        """From the sources of the listed boxes to the targets of each box."""

    @abc.abstractmethod
    def m2l(self, boxes: BoxSet, lists: Rows) -> None:
        """From the multipole expansions of the listed boxes into the local expansion of each box."""

    @abc.abstractmethod
    def m2p(self, boxes: BoxSet, lists: Rows) -> None:
        """From the multipole expansions of the listed boxes to the targets of each box."""

    @abc.abstractmethod
    def p2l(self, boxes: BoxSet, lists: Rows) -> None:
        """From the sources of the listed boxes into the local expansion of each box."""

    @abc.abstractmethod
    def l2l(self, level: int, boxes: Array) -> None:
        """From their parents into some boxes of one level."""

    @abc.abstractmethod
    def l2p(self, boxes: BoxSet) -> None:
        """From the local expansion of each box to its targets."""

    @abc.abstractmethod
    def finish(self) -> Any:
        """The results, in the user's order."""


class ConstantOne(Expansion):
    """The expansion of the kernel 1, coincident pairs included: every target gets the sum of all weights.

    With integers that is exact, so it shows any pair that a traversal misses or counts twice.
    """

    def __init__(self, tree: Tree) -> None:
        if not isinstance(tree, Tree):
            raise TypeError(f"fmm.ConstantOne: it needs a tr.tree.Tree, not a {type(tree).__name__}")
        self._tree = tree
        self._handle = _core.FmmConstantOne(tree._handle)

    def start(self, weights: ArrayLike) -> None:
        """Takes one number for each source. Booleans and integers are summed as int64."""
        self._handle.start(arrays_of(self._tree.levels, weights)[1])

    def p2m(self, boxes: BoxSet) -> None:
        self._handle.p2m(boxes._handle)

    def m2m(self, level: int, boxes: Array) -> None:
        self._handle.m2m(level, boxes)

    def p2p(self, boxes: BoxSet, lists: Rows) -> None:
        self._handle.p2p(boxes._handle, lists._handle)

    def m2l(self, boxes: BoxSet, lists: Rows) -> None:
        self._handle.m2l(boxes._handle, lists._handle)

    def m2p(self, boxes: BoxSet, lists: Rows) -> None:
        self._handle.m2p(boxes._handle, lists._handle)

    def p2l(self, boxes: BoxSet, lists: Rows) -> None:
        self._handle.p2l(boxes._handle, lists._handle)

    def l2l(self, level: int, boxes: Array) -> None:
        self._handle.l2l(level, boxes)

    def l2p(self, boxes: BoxSet) -> None:
        self._handle.l2p(boxes._handle)

    def finish(self) -> Array:
        return self._handle.finish()


def _public(argument: object) -> object:
    if isinstance(argument, _core.TreeBoxSet):
        return BoxSet._of(argument)
    return Rows._of(argument) if isinstance(argument, _core.TreeRows) else argument


def drive(traversal: Traversal, expansion: Expansion, weights: Any) -> Any:
    """Runs the stages in the order in which `Expansion` has them, but for those with no boxes or empty lists.

    `m2m` goes from the deepest level up and `l2l` from the top down, and `p2p` gets list 1 and each of the close lists.
    """
    if not isinstance(traversal, Traversal):
        raise TypeError(f"fmm.drive: it needs a tr.tree.Traversal, not a {type(traversal).__name__}")

    def run_stage(stage: str, *arguments: object) -> None:
        getattr(expansion, stage)(*([weights] if stage == "start" else map(_public, arguments)))

    _core.drive_fmm(traversal._handle, run_stage)
    return expansion.finish()
