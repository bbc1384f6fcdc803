import csv
import random

import numpy as np
import pytest

import treadle as tr

VALUES = [[0.5, -2, 30], [4, 1500.25, 6e-7]]
XYZ = ["x", "y", "z"]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "table"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tr.io.read_table(path, **options)

    return read


def rows(table):
    return np.asarray(table.values).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z\n0.5,-2,30\n4,1500.25,6e-7\n",
        "x, y, z\r0.5, -2, +30\r4, 1500.25, 6e-7",
        "x;y;z;\r\n0,5;-2;30;\r\n;;;\r\n4;1500,25;6E-07\r\n",
        "sep=|\nx|y|z\n0.5|-2|30\n4|1500.25|6e-7\n",
        "x\ty\tz\n0,5\t-2\t30\n4\t1.500,25\t6e-7\n",
        "x\ty\tz\n0.5\t\t-2\t30\n4\t1500.25\t6e-7\n",
        "x y z\n0.5 -2\t30\n4\t1500.25 6e-7\n",
        "x y z\n0,5 -2 30\n4 1500,25 6,0e-7\n",
        "  x   y  z\n---- --- ---\n .5D0 -2. 0.3Q+2 # first\n\n 4 1500.25 0.6d-6\n\x1a",
        '"x","y","z"\n"0,5","-2","30"\n"4","1500,25","6e-7"\n',
        'x,y,z\n0.5,\N{MINUS SIGN}2,\N{NO-BREAK SPACE}30\n4,"1,500.25",6e-7\n',
        "x;y;z\n0,5;-2;30\n4;1 500,25;6e-7\n",
        "Run 12 of 2024,,\nTemperature,300,\n,,\nx,y,z\n0.5,-2,30\n# lost,1,2\n4,1500.25,6e-7\n",
        "Sample A, second try\n2\nx y z\n0.5 -2 30\n4 1500.25 6e-7\n",
        "x,y,z\n-,-,-\n0.5,-2,30\n4,1500.25,6e-7\n",
        "atom x y z\nCA 0.5 -2 30\n1HB 4 1500.25 6e-7\n",
        "Position,,Height\nx,y,z\n0.5,-2,30\n4,1500.25,6e-7\n",
        "# made by hand\n# x y z\n# more to come\n0.5,-2,30\n4,1500.25,6e-7\n",
        "% columns: x y z\n0.5 -2 30\n4 1500.25 6e-7\n",
        'note,x,,y,z\n"a, ""b""\nc",0.5,,-2,30\nrun #2,4,,1500.25,6e-7\n',
        "x\tnote\ty\tz\n0.5\tatom 1 of 2\t-2\t30\n4\t\t1500.25\t6e-7\n",
    ],
)
def test_forms_of_one_table(read, text):
    table = read(text)
    assert (table.names, rows(table)) == (XYZ, VALUES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_encodings(read, encoding):
    table = read("\ufeffx (Å)\t\N{GRINNING FACE}\r\n1\t2\r\n".encode(encoding))
    assert (table.names, table.units, rows(table)) == (["x", "\N{GRINNING FACE}"], ["Å", ""], [[1, 2]])


@pytest.mark.parametrize(
    "header",
    ["x (nm),y[nm],z/ps", "x in nm,'y [nm]',\"z, ps\"", "x,y,z\nnm,nm,ps", "Title\nx,y,z\n[nm],(nm),[ps]"],
)
def test_units(read, header):
    table = read(header + "\n1,2,3\n")
    assert (table.names, table.units, rows(table)) == (XYZ, ["nm", "nm", "ps"], [[1, 2, 3]])


def test_names_with_blanks(read):
    assert read("x [nm] y [nm]\n1 2\n").units == ["nm", "nm"]
    assert read("pos x  pos y\n1 2\n").names == ["pos x", "pos y"]
    assert read("Run 12 at 300 K, cooled\n1 2\n3 4\n").names == ["", ""]


def test_choosing_columns(read):
    text = "id,X (nm),Y,name,y\n7,1,2,a,3\n8,4,5,b,\n"
    assert rows(read(text, columns=["Y", "x", np.int64(0), -4])) == [[2, 1, 7, 1], [5, 4, 8, 4]]
    assert rows(read(text, columns="x (NM)", dtype=np.float32)) == [[1], [4]]
    for columns, message in [
        ("w", 'no column "w"; it has "id", "X", "Y"'),
        (5, "no column 5"),
        ("name", ':2: column "name" is "a"'),
        (None, ':3: column "y" is empty.*`columns`'),
    ]:
        with pytest.raises(tr.FileError, match=message):
            read(text, columns=columns)


@pytest.mark.parametrize(
    ("text", "message", "options", "meant"),
    [
        ("1,5\n2,5\n", ":1: .*two numbers, or one", {"decimal": ","}, [[1.5], [2.5]]),
        ("1,5\n2,5\n", "`delimiter` or `decimal`", {"delimiter": ","}, [[1, 5], [2, 5]]),
        ("a;b\n1,234;2\n", ":2: .*decimals or thousands", {"decimal": ","}, [[1.234, 2]]),
        ("a;b\n1.234;2\n", ":2: .*decimals or thousands", {"decimal": ","}, [[1234, 2]]),
        ('a,b\n0.5,1\n"1,234",2\n', ':3: .*line 2 has "0.5"', {"decimal": "."}, [[0.5, 1], [1234, 2]]),
        ("0,1\n0.5,1.5\n", ":1: .*`header`", {"header": True}, [[0.5, 1.5]]),
        ("0,1\n0.5,1.5\n", ":1: .*`header`", {"header": False}, [[0, 1], [0.5, 1.5]]),
        ("x,2020\n1,2\n3,4\n", ":1: .*`skiprows`", {"header": True}, [[1, 2], [3, 4]]),
        ("2\n1 2\n3 4\n", ":1: .*`skiprows` to 1", {"skiprows": 1}, [[1, 2], [3, 4]]),
        ("9 9\nx y\n1 2\n", ":2: .*`max_rows` to 1", {"skiprows": 1}, [[1, 2]]),
        ("a,1\nb,2\nTotal,3\n", ":3: .*`max_rows` to 2", {"max_rows": 2}, [[1], [2]]),
        ("1 2\n3 4\nThe end of it\n", ":3: .*`max_rows` to 2", {"max_rows": 2}, [[1, 2], [3, 4]]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, text, message, options, meant):
    with pytest.raises(tr.FileError, match=message):
        read(text)
    assert rows(read(text, **options)) == meant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("x,y,z\n", "no rows"),
        ("x,y\n1,5,2,5\n", ":1: .*looks like a header"),
        ("x y\n1 2 3\n", ":1: .*looks like a header"),
        ("x,y\n1.5,2\n3\n", ":3: .*1 cell between commas, but the table has 2"),
        ("x,y\n1.5,2\n3,4,5\n5,6\n", ":3: .*3 cells"),
        ("x,y\n1.5 nm,2 nm\n", ':2: column "x" is "1.5 nm"'),
        ("x,y\n1,2\n3,4 Å\n", ':3: column "y" is "4 Å", which is not a number$'),
        ("x,y\nabc,def\n1,2\n", ":2: .*follows the header"),
        ("x,y\n1,2\n#N/A,3\n", ':3: column "x" is "#N/A"'),
        ("x\ty\tz\n1\t\t3\n\t2\t3\n", ':2: column "y" is empty'),
        ("NA,NA\n1.5,2\n", ':1: .*"NA"'),
        ("1.5 abc def\n1 2 3\n4 5 6\n", ':1: .*"abc"'),
        ("**** 1 2\n**** 3 4\n", r':1: .*"\*\*\*\*"'),
        ("[1.5 2 3 ]\n", r':1: .*"\[1.5"'),
        ("x;y\n1,5;2.5\n", ':2: column "y" is "2.5"'),
        ('x,y\n1,2\n"3,4\n5,6\n', ":3: a quote"),
        ("x y\n1e999 2\n", ":2: .*not a number"),
        (b"PK\3\4", "save a workbook as CSV"),
        ("1 2\n".encode("utf-16-le"), ":1: it has a zero byte"),
        ("1 2\n".encode("utf-16")[:-1], "cut short"),
    ],
)
def test_a_broken_file_gives_the_line_and_the_cause(read, text, message):
    with pytest.raises(tr.FileError, match=message):
        read(text)


def test_extreme_numbers(read):
    np.testing.assert_array_equal(read("0.1-100 1e-999 nan -inf\n").values, [[1e-101, 0, np.nan, -np.inf]])
    with pytest.raises(tr.FileError, match="too large for float32"):
        read("1e60\n", dtype=np.float32)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"delimiter": "ab"}, ValueError),
        ({"delimiter": "1"}, ValueError),
        ({"decimal": ";"}, ValueError),
        ({"skiprows": -1}, ValueError),
        ({"max_rows": -1}, ValueError),
        ({"columns": []}, ValueError),
        ({"columns": [1.5]}, TypeError),
        ({"header": 0}, TypeError),
        ({"dtype": int}, TypeError),
    ],
)
def test_bad_options(read, options, error):
    with pytest.raises(error):
        read("1 2\n", **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_the_sample_and_the_buffer(read, encoding):
    values = np.random.default_rng(1).normal(size=(7000, 2))
    text = "".join(f"{a!r};{b!r};\N{GRINNING FACE}\r\n" for a, b in values.tolist()).replace(".", ",")
    np.testing.assert_array_equal(read(text.encode(encoding)).values, values)
    with pytest.raises(tr.FileError, match=":7001: "):
        read((text + "1.5;2;a").encode(encoding))


def test_what_the_csv_module_writes(tmp_path):
    choose = random.Random(1).choice
    for seed in range(150):
        shape = choose([1, 2, 9]), choose([2, 3, 5])
        values = np.random.default_rng(seed).normal(size=shape) * choose([1e-9, 1, 1e4])
        mark, has_header, label = choose(".,"), choose([True, False]), choose([[], ["C"], ["a; b, c"]])
        with open(tmp_path / "table", "w", newline="") as file:
            quoting = choose([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            writer = csv.writer(file, delimiter=choose(",;\t "), quoting=quoting, lineterminator=choose("\r\n"))
            writer.writerows([["name"] * len(label) + [f"c{k}" for k in range(shape[1])]] * has_header)
            writer.writerows(label + [repr(value).replace(".", mark) for value in row] for row in values.tolist())
        assert rows(tr.io.read_table(tmp_path / "table")) == values.tolist(), (tmp_path / "table").read_text()
