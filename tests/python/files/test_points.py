import os
import signal

import numpy as np
import pytest

import treadle as tr

POSITIONS = [[0.5, 2, 3], [4, 5, 6.5]]


@pytest.fixture
def read(tmp_path):
    def read(contents, **options):
        with open(tmp_path / "points", "wb") as file:
            file.write(contents.encode()) if isinstance(contents, str) else np.save(file, contents)
        return tr.io.read_points(tmp_path / "points", **options)

    return read


def listed(array):
    return None if array is None else np.asarray(array).tolist()


@pytest.mark.parametrize(
    ("contents", "charges", "names"),
    [
        ("2\nwater\nO 0.5 2 3\nH 4 5 6.5\n", None, ["O", "H"]),
        ("2\nProperties=Charge:I:1:pos:R:3\n-2 0.5 2 3\n1 4 5 6.5\n", [-2, 1], []),
        ("REMARK\nATOM 1 O W 1 0.5 2 3 -2 1.5\nATOM 2 H W 1 4 5 6.5 1 1\n", [-2, 1], ["O", "H"]),
        ("# three test points\n0.5 2 3\n4 5 6.5\n", None, []),
        ("O 0.5 2 3\nH 4 5 6.5\n", None, ["O", "H"]),
        ("Z,z,Element,Y,q (e),x\n8,3,O,2,-2,0.5\n1,6.5,H,5,1,4\n", [-2, 1], ["O", "H"]),
        ("vx;Position X;y_nm;zpos\n0;0,5;2;3\n0;4;5;6,5\n", None, []),
        ('"Points:0","Points:1","Points:2"\n0.5,2,3\n4,5,6.5\n', None, []),
        (np.array(POSITIONS, ">f4"), None, []),
        (np.asfortranarray(POSITIONS), None, []),
        (
            np.array([(-2, 3, 2, 0.5), (1, 6.5, 5, 4)], [("q", "i1"), ("z", "f4"), ("y", "u2"), ("x", "f8")]),
            [-2, 1],
            [],
        ),
    ],
)
def test_every_format(read, contents, charges, names):
    points = read(contents)
    assert (listed(points.positions), listed(points.charges), points.names) == (POSITIONS, charges, names)
    assert (points.cell, points.pbc, points.positions.dtype) == (None, (False,) * 3, np.float64)


def test_two_dimensions_and_no_points(read):
    points = read("x,y,vx,Radius\n1,2,3,4\n", dtype=np.float32)
    assert (listed(points.positions), listed(points.radii), points.pbc) == ([[1, 2]], [4], (False, False))
    assert points.radii.dtype == np.float32
    assert read(np.zeros((0, 2))).positions.shape == (0, 2)


@pytest.mark.parametrize(
    ("contents", "message", "options"),
    [
        ("7 0.5 2 3\n8 4 5 6.5\n", "4 columns of numbers, without names", {"columns": [1, 2, 3]}),
        (np.c_[POSITIONS, [1, 1]], "4 columns", {"charges": -1}),
        ("a,b,c\n0.5,2,3\n4,5,6.5\n", 'no column is named x.*"a", "b", "c"', {"columns": ["a", "b", "c"]}),
        ("x,y,height\n0.5,2,3\n4,5,6.5\n", '"height" may be meant', {"columns": range(3)}),
        ("x,x,y,z\n0,0.5,2,3\n0,4,5,6.5\n", "both .* may be x", {"columns": [1, "y", "z"]}),
        ("x/nm,y/nm,z/m\n0.5,2,3\n4,5,6.5\n", 'x is in "nm", but', {"columns": ["x", "y", "z"]}),
        ("x,y,z,q,charge\n0.5,2,3,0,0\n4,5,6.5,0,0\n", "choose with `charges`", {"charges": "q"}),
        ("2\n\n0.5 2 3 0\n4 5 6.5 0\n", ":3: .*`skiprows`", {"skiprows": 2, "radii": 3}),
        ("1\n\nH 0 0 0\n2\n\nO 0.5 2 3\nH 4 5 6.5\n", "2 frames", {"frame": -1}),
    ],
)
def test_doubt_names_the_option_that_settles_it(read, contents, message, options):
    with pytest.raises(tr.FileError, match=message):
        read(contents)
    assert listed(read(contents, **options).positions) == POSITIONS


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("1 0.5 0.5\n2 0.25 0.5\n", "may number the rows"),
        ("x y\n1 2\n3 nan\n", ':3: column "y" is "nan"'),
        ("0.5\n1.5\n", "two or three columns"),
        (np.array([[1, 2], [3, np.inf]]), "point 1 .* is inf"),
        (np.zeros(6), r"shape \(6,\)"),
        (np.zeros((2, 3), complex), "complex128"),
        ('one\nLattice="1 0 0 0 1 0 0 0 1"\nH 1 2 3\n', ":1: expected the number of atoms"),
    ],
)
def test_what_is_no_points(read, contents, message):
    with pytest.raises(tr.FileError, match=message):
        read(contents)


@pytest.mark.parametrize(
    "options", [{"columns": [1, 2, 3]}, {"columns": [1]}, {"format": "xyz", "skiprows": 1}, {"format": "pdb"}]
)
def test_options_are_never_ignored(read, options):
    with pytest.raises(ValueError, match="`"):
        read("1\n\nH 1 2 3\n", **options)


def test_extended_xyz(tmp_path):
    path = tmp_path / "a.xyz"
    path.write_text('1\nLattice="1 0 0 2 3 0 0 0 4" pbc="T F T" Properties=pos:R:3:id:I:1:kind:S:1 t=2\n1 2 3 7 a\n')
    frame, points = tr.io.read_xyz(path), tr.io.read_points(path)
    for found in (frame, points):
        assert (found.cell.tolist(), found.pbc) == ([[1, 0, 0], [2, 3, 0], [0, 0, 4]], (True, False, True))
    assert (listed(frame.properties["id"]), frame.labels, frame.info) == ([7], {"kind": ["a"]}, {"t": "2"})


@pytest.mark.filterwarnings("ignore")
def test_what_ase_writes(tmp_path):
    ase, extxyz = pytest.importorskip("ase"), pytest.importorskip("ase.io.extxyz")
    random = np.random.default_rng(0)
    frames = []
    for pbc, cell in [(True, random.random((3, 3))), ([1, 1, 0], [3, 4, 0]), (False, None)]:
        atoms = ase.Atoms("H2ONa", random.random((4, 3)), cell=cell, pbc=pbc, charges=random.random(4), tags=range(4))
        atoms.set_momenta(random.random((4, 3)))
        atoms.new_array("fixed", np.array([True, False, True, True]))
        atoms.info = {"note": 'a "b" pbc=c', "origin": "a book", "nested": {"Lattice": [1, 2]}, "energy0": -1.5}
        frames.append(atoms)
    with open(tmp_path / "a.xyz", "w") as file:
        extxyz.write_xyz(file, frames)
    for k, atoms in enumerate(frames):
        frame = tr.io.read_xyz(tmp_path / "a.xyz", frame=k)
        assert (frame.names, frame.pbc) == (atoms.get_chemical_symbols(), tuple(atoms.pbc))
        assert listed(frame.cell) == (atoms.cell.tolist() if atoms.cell.any() else None)
        assert (frame.info["note"], frame.info["origin"], frame.info["energy0"]) == ('a "b" pbc=c', "a book", "-1.5")
        for name, array in [("positions", frame.positions), *frame.properties.items()]:
            assert array.dtype == atoms.arrays[name].dtype
            np.testing.assert_allclose(np.asarray(array), atoms.arrays[name], rtol=0, atol=1e-8)
        assert len(frame.properties) == 4
        charges = tr.io.read_points(tmp_path / "a.xyz", frame=k).charges
        assert listed(charges) == listed(frame.properties["initial_charges"])


def test_a_signal_does_not_break_the_wait_for_a_pipe():
    reading, writing = os.pipe()

    def feed(*_):
        os.write(writing, b"1 2 3\n")
        os.close(writing)

    previous = signal.signal(signal.SIGALRM, feed)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        assert tr.io.read_points(f"/dev/fd/{reading}").positions.tolist() == [[1, 2, 3]]
    finally:
        signal.signal(signal.SIGALRM, previous)
        os.close(reading)
