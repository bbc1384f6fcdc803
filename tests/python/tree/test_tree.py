"""The Python front, and the constant-one test at full size. The C++ tests compare with the definitions."""

import os
import sys

import numpy as np
import pytest

import treadle as tr

IS_THOROUGH = os.environ.get("TREADLE_TEST_ALL") == "1"
rng = np.random.default_rng(0)


def radii_for(points):
    return 2 ** rng.uniform(-10, 0, len(points))


def run_sums(values, starts, counts):
    sums = np.concatenate([[0], np.cumsum(values)])
    return sums[np.asarray(starts) + np.asarray(counts)] - sums[np.asarray(starts)]


def box_potentials(tree, lists, weights):
    """What each box's own targets receive from a fast multipole method for the kernel 1."""
    sources, parents = tree.sources, np.asarray(tree.parents)
    in_tree_order = weights[np.asarray(sources.user_ids)]
    own = run_sums(in_tree_order, sources.box_starts, sources.own_counts)
    multipoles = own.copy()
    levels = [slice(*ends) for ends in zip(tree.level_starts[1:], tree.level_starts[2:], strict=False)]
    for level in reversed(levels):
        np.add.at(multipoles, parents[level], multipoles[level])

    def received(receivers, rows, given):
        starts = np.asarray(rows.starts)
        result = np.zeros(tree.box_count)
        result[np.asarray(receivers.boxes)] = run_sums(given[np.asarray(rows.lists)], starts[:-1], np.diff(starts))
        return result

    local = received(lists.targets_and_ancestors, lists.list2, multipoles)
    local += received(lists.targets_and_ancestors, lists.list4, own)
    for level in levels:
        local[level] += local[parents[level]]
    direct = sum(
        received(lists.target_boxes, rows, own) for rows in (lists.list1, lists.list3_close, lists.list4_close)
    )
    return local + direct + received(lists.target_boxes, lists.list3, multipoles)


def shape_points(count, d):
    """A closed curve, or a torus."""
    u, v = rng.uniform(0, 2 * np.pi, (2, count))
    ring = 1 + 0.3 * np.cos(5 * u if d == 2 else v)
    return np.stack([ring * np.cos(u), ring * np.sin(u), 0.3 * np.sin(v)][:d], axis=1)


QUICK = [
    (2, 100_000, "shared", "", False),
    (3, 100_000, "shared", "", False),
    (2, 500_000, "normal", "t", True),
    (3, 50_000, "normal", "st", False),
    (3, 50_000, "shape", "s", True),
]
ALL = [
    (d, count, kind, radii, merges)
    for d in (2, 3)
    for count, kind in [(100_000, "shared"), (50_000, "normal"), (500_000, "normal"), (50_000, "shape")]
    for radii in (("", "s") if kind == "shared" else ("", "s", "t", "st"))
    for merges in ((False, True) if radii else (False,))
]


@pytest.mark.parametrize(("d", "count", "kind", "radii", "merges"), ALL if IS_THOROUGH else QUICK)
def test_every_target_receives_all_weights(d, count, kind, radii, merges):
    scale = 100 if tr.Device.current().id.startswith("sim") else 1
    count //= scale
    sources = shape_points(count, d) if kind == "shape" else rng.normal(size=(count, d))
    size = (40_000 // scale, d)
    targets = {"shared": None, "normal": rng.normal(size=size), "shape": rng.uniform(-2, 2, size)}[kind]
    tree = tr.tree.build(
        sources,
        targets,
        source_radii=radii_for(sources) if "s" in radii else None,
        target_radii=radii_for(targets) if "t" in radii else None,
        leaf_limit=30,
    )
    lists = tr.tree.traverse(tree, merge_close_lists=merges)
    assert (lists.list3_close.lists.size + lists.list4_close.lists.size > 0) == (radii != "" and not merges)
    weights = rng.normal(size=count)
    by_box = box_potentials(tree, lists, weights)

    def error(potentials):
        return np.linalg.norm(potentials - weights.sum()) / count

    potentials = by_box[np.asarray(tr.tree.owning_boxes(tree.targets))][np.asarray(tree.targets.sorted_ids)]
    assert error(potentials) < 1e-8
    if kind == "shared":
        assert np.array_equal(weights[np.asarray(tree.sources.user_ids)][np.asarray(tree.targets.sorted_ids)], weights)

    flags = rng.integers(0, 2, tree.targets.size, np.int32)
    kept = tr.tree.filter_targets(tree, flags)
    by_user, by_tree = np.zeros((2, tree.targets.size))
    rows = kept.user_ids_by_box
    by_user[np.asarray(rows.lists)] = np.repeat(by_box, np.diff(np.asarray(rows.starts)))
    by_tree[np.asarray(kept.unfiltered_ids)] = by_box[np.asarray(tr.tree.owning_boxes(kept))]
    for result in (by_user, by_tree[np.asarray(tree.targets.sorted_ids)]):
        assert error(result[flags != 0]) < 1e-8
        assert not result[flags == 0].any()


def test_options_and_fields_pass_through():
    sources, targets = rng.normal(size=(2, 500, 3))
    tree = tr.tree.build(sources, targets, leaf_limit=1, mode="uniform", min_box_extent=2, min_root_extent=16)
    assert (tree.ndim, tree.dtype, tree.level_count, tree.half_width(1)) == (3, np.float64, 4, 4)
    low = np.minimum(sources, targets).min(axis=0)
    assert np.array_equal(tree.bounding_box, [low, low + 16])
    assert np.array_equal(np.asarray(tree.targets.points.T).T, targets[np.asarray(tree.targets.user_ids)])
    assert tree.targets.radii is None
    assert repr(tree) == f"<Tree of 500 sources and 500 targets in 3 dimensions: {tree.box_count} boxes on 4 levels>"
    assert np.array_equal(np.asarray(tree.flags) & tr.tree.owns_targets != 0, np.asarray(tree.targets.own_counts) > 0)
    assert tr.tree.build(sources, source_weights=[0] * 500).box_count == 1
    assert tr.tree.build(sources, max_level=1).level_count == 2
    sticking = [tr.tree.build(sources, source_radii=np.full(500, 0.5), stick_out=rule) for rule in ("cube", "ball")]
    assert sticking[0].box_count < sticking[1].box_count


def test_queries_pass_through():
    points = rng.normal(size=(500, 3))
    tree = tr.tree.build(points, source_radii=radii_for(points))
    linked = tr.tree.link_points(tree, np.arange(501) * 2, np.repeat(points, 2, axis=0))
    assert np.array_equal(linked.cumulative_counts, 2 * np.asarray(tree.sources.cumulative_counts))
    assert np.array_equal(np.asarray(tr.tree.tight_bounds(tree, linked).low)[0], points.min(axis=0))
    lists = tr.tree.traverse(tree)
    assert np.asarray(tr.tree.list3_by_level(tree, lists)[-1].starts)[-1] == lists.list3.lists.size

    balls = (points[:200], np.full(200, 100.0))
    is_leaf = ~np.asarray(tree.children).any(axis=1)
    assert tr.tree.leaves_by_ball(tree, *balls).lists.size == 200 * is_leaf.sum()
    assert np.array_equal(np.diff(np.asarray(tr.tree.balls_by_leaf(tree, *balls).starts)), 200 * is_leaf)
    assert np.array_equal(np.asarray(tr.tree.greatest_ball_distances(tree, *balls)) > 0, is_leaf)


def test_misuse_is_refused():
    points = rng.normal(size=(500, 3))
    tree = tr.tree.build(points)
    with pytest.raises(ValueError, match="read-only"):
        tree.parents[1] = 10**9
    with pytest.raises(ValueError, match=r"mode is 'balanced'.*'level_restricted'"):
        tr.tree.build(points, mode="balanced")
    with pytest.raises(ValueError, match="leaf_limit"):
        tr.tree.build(points, leaf_limit=10**30)
    with pytest.raises(TypeError, match=r"needs a tr\.tree\.Tree, not a ndarray"):
        tr.tree.traverse(points)


@pytest.mark.parametrize(("d", "edges"), [(2, 4), (3, 12)])
def test_plot_draws_every_box(d, edges):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    tree = tr.tree.build(*rng.normal(size=(2, 500, d)))
    ax = tr.tree.plot(tree, figure.add_subplot(projection="3d" if d == 3 else None), numbers=True, color="red")
    boxes, sources, targets = ax.lines
    assert (boxes.get_color(), sources.get_label(), targets.get_label()) == ("red", "sources", "targets")
    ends = np.transpose(boxes.get_data_3d() if d == 3 else boxes.get_data()).reshape(tree.box_count, edges, 3, d)
    assert np.allclose([np.nanmin(ends[0], axis=(0, 1)), np.nanmax(ends[0], axis=(0, 1))], tree.bounding_box)
    assert np.allclose(np.nanmean(ends, axis=(1, 2)), np.asarray(tree.centers))
    assert len(ax.texts) == tree.box_count


def test_plot_names_what_it_lacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        tr.tree.plot(tr.tree.build(rng.normal(size=(500, 3))))
