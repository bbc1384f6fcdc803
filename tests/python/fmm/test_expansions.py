"""Expansions of one's own, and the constant-one test."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as tr
from treadle import fmm

rng = np.random.default_rng(0)
POINTS, WEIGHTS = rng.normal(size=(2000, 3)), rng.integers(-1000, 1000, 2000)


@pytest.fixture(scope="module")
def tree():
    return tr.tree.build(POINTS, leaf_limit=30)


class Totals(fmm.Expansion):
    """The kernel 1, on the host."""

    def __init__(self, tree):
        self.parents, self.children = np.asarray(tree.parents), np.asarray(tree.children)
        self.owners = np.asarray(tr.tree.owning_boxes(tree.sources))[np.asarray(tree.sources.sorted_ids)]

    def start(self, weights):
        self.own = np.bincount(self.owners, weights, len(self.parents))
        self.multipoles, self.locals, self.received = np.zeros((3, len(self.parents)))

    @staticmethod
    def add(to, boxes, lists, given):
        np.add.at(to, np.asarray(boxes.boxes).repeat(np.diff(np.asarray(lists.starts))), given[np.asarray(lists.lists)])

    def p2m(self, boxes):
        self.multipoles[np.asarray(boxes.boxes)] += self.own[np.asarray(boxes.boxes)]

    def m2m(self, level, boxes):
        children = self.children[np.asarray(boxes)]
        self.multipoles[np.asarray(boxes)] += np.where(children > 0, self.multipoles[children], 0).sum(axis=1)

    def p2p(self, boxes, lists):
        self.add(self.received, boxes, lists, self.own)

    def m2l(self, boxes, lists):
        self.add(self.locals, boxes, lists, self.multipoles)

    def m2p(self, boxes, lists):
        self.add(self.received, boxes, lists, self.multipoles)

    def p2l(self, boxes, lists):
        self.add(self.locals, boxes, lists, self.own)

    def l2l(self, level, boxes):
        self.locals[np.asarray(boxes)] += self.locals[self.parents[np.asarray(boxes)]]

    def l2p(self, boxes):
        self.received[np.asarray(boxes.boxes)] += self.locals[np.asarray(boxes.boxes)]

    def finish(self):
        return self.received[self.owners]


@pytest.mark.parametrize("kind", [fmm.ConstantOne, Totals])
def test_each_target_gets_the_sum_of_all_weights(tree, kind):
    assert_array_equal(fmm.drive(tr.tree.traverse(tree), kind(tree), WEIGHTS), np.full(2000, WEIGHTS.sum()))


def test_an_error_in_a_stage_reaches_the_caller(tree):
    class Broken(Totals):
        def m2l(self, boxes, lists):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        fmm.drive(tr.tree.traverse(tree), Broken(tree), WEIGHTS)


def test_misuse(tree):
    with pytest.raises(TypeError, match="Traversal"):
        fmm.drive(tree, Totals(tree), WEIGHTS)
    with pytest.raises(TypeError, match="Tree"):
        fmm.ConstantOne(POINTS)
    with pytest.raises(ValueError, match="2000 sources"):
        fmm.drive(tr.tree.traverse(tree), fmm.ConstantOne(tree), WEIGHTS[1:])
