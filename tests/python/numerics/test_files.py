import os

import numpy as np
import pytest
from numerics.oracle import assert_same, on_device, on_host, sweep, views

import treadle as tr


@sweep(3, 30)
def test_numpy_reads_our_files_and_we_read_its(tmp_path, data):
    a = data.draw(views(special_complex=True))
    tr.io.save(tmp_path / "ours", on_device(a))
    np.testing.assert_array_equal(np.load(tmp_path / "ours"), on_host(a), strict=True)
    np.save(tmp_path / "theirs.npy", on_host(a))
    assert_same(tr.io.load(str(tmp_path / "theirs.npy")), on_host(a))


@pytest.mark.every_device
def test_only_the_top_level_save_adds_a_suffix(tmp_path):
    tr.save(tmp_path / "a", [1, 2])
    tr.save(os.fsencode(tmp_path / "b.npy"), [3])
    tr.io.save(tmp_path / "c", [4])
    assert sorted(os.listdir(tmp_path)) == ["a.npy", "b.npy", "c"]
    assert_same(tr.load(tmp_path / "a.npy"), np.array([1, 2]))


def test_vectors_and_structs(tmp_path):
    np.save(tmp_path / "rows.npy", np.arange(8, dtype=np.float32).reshape(2, 4))
    assert np.asarray(tr.load(tmp_path / "rows.npy", dtype="float4"))["w"].tolist() == [3, 7]
    structs = np.array([(1, 2.5), (3, 4.5)], [("tag", "i1"), ("mass", "f8")])
    tr.save(tmp_path / "structs", structs)
    assert np.load(tmp_path / "structs.npy").tolist() == structs.tolist()
    assert np.asarray(tr.load(tmp_path / "structs.npy")).tolist() == structs.tolist()


def test_xyz(tmp_path):
    path = tmp_path / "frames.xyz"
    path.write_bytes(b"1\nfirst\nH 0 0 0\n2\n10 \xc5\nO 1 2 3\nH 4 5 6.5\n")
    last = tr.io.read_xyz(path, frame=-1, dtype=np.float32)
    assert_same(last.positions, np.float32([[1, 2, 3], [4, 5, 6.5]]))
    assert (last.names, last.comment) == (["O", "H"], "10 \N{REPLACEMENT CHARACTER}")
    with pytest.raises(tr.FileError, match="frame"):
        tr.io.read_xyz(path)


def test_pqr(tmp_path):
    path = tmp_path / "ions.pqr"
    path.write_text("ATOM 1 NA ION 1 0.0 0.0 0.0 1.0 1.87\nATOM 2 CL ION 2 2.8 0.0 0.0 -1.0 2.51\n")
    ions = tr.io.read_pqr(path)
    expected = np.array([[0, 0, 0], [2.8, 0, 0]]), np.array([1.0, -1.0]), np.array([1.87, 2.51])
    assert_same((ions.positions, ions.charges, ions.radii), expected)
    assert ions.names == ["NA", "CL"]


@pytest.mark.parametrize("use", [tr.load, tr.io.read_xyz, tr.io.read_pqr, lambda path: tr.save(path, [1])])
def test_bad_paths(tmp_path, use):
    with pytest.raises(tr.FileError, match="missing"):
        use(tmp_path / "missing" / "file")
    with pytest.raises(ValueError, match="null"):
        use(f"{tmp_path}/a\0b")
    for not_a_path in (None, 3):
        with pytest.raises(TypeError):
            use(not_a_path)
