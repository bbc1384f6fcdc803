import numpy as np
import pytest
from hypothesis import strategies as st
from numerics.oracle import NUMBERS, agree, dense, sweep, views

import treadle as tr


def counting(*shape):
    return dense(np.arange(np.prod(shape), dtype=np.float32).reshape(shape) % 7 - 3)


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ij,jk", [(2, 3), (3, 4)]),
        ("ba", [(2, 3)]),
        ("iji->ji", [(2, 3, 2)]),
        ("...i, ...i -> ...", [(2, 3), (1, 3)]),
        ("i,j,ij", [(2,), (3,), (2, 3)]),
        ("bij,bkj->kbi", [(2, 3, 4), (2, 5, 4)]),
        ("ij,jk", [(2, 0), (0, 4)]),
    ],
)
def test_the_usual_forms(subscripts, shapes):
    agree("einsum", subscripts, *(counting(*shape) for shape in shapes), scale=0)


@pytest.mark.parametrize(
    "subscripts", ["i", "ijk", "ii", "ij,j", "ij->k", "ij->ii", "i.j", "...j->j", "i1", "ij->i->j"]
)
def test_bad_subscripts_are_refused(subscripts):
    with pytest.raises(ValueError, match="einsum: "):
        tr.einsum(subscripts, tr.empty((2, 3), np.float32))
    agree("einsum", subscripts, counting(2, 3))


def test_extents_and_types_must_fit():
    agree("einsum", "ij,ij", counting(2, 3), counting(2, 4))
    agree("einsum", "ij->i", counting(2, 3), dtype=np.int32)
    agree("einsum", "ij->ji", counting(2, 3), out=counting(3, 2))


def test_a_diagonal_is_a_view():
    a = tr.zeros((2, 2), np.float32)
    np.einsum("ii->i", a)[...] = 1
    assert a.tolist() == [[1, 0], [0, 1]]


@sweep(2, 150)
def test_any_subscripts(data):
    extents = {label: data.draw(st.sampled_from([2, 3, 1, 2, 0])) for label in "abcD"}
    terms = data.draw(st.lists(st.text("abcD", max_size=3), min_size=1, max_size=4))
    dtypes, operands = [data.draw(st.sampled_from(NUMBERS))], []
    for term in terms:
        own = {label: data.draw(st.sampled_from([extent] * 4 + [1])) for label, extent in extents.items()}
        leading = data.draw(st.sampled_from([(), (), (2,), (3, 1)]))
        operands.append(data.draw(views(dtypes, (*leading, *(own[label] for label in term)), special=False)))
    output = data.draw(st.none() | st.permutations(sorted(set("".join(terms)))).map(lambda some: "".join(some[1:])))
    subscripts = ",".join("..." + term for term in terms) + ("" if output is None else f"->{output}...")
    agree("einsum", subscripts, *operands, scale=0)
