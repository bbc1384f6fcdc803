#include "io/files.hpp"

namespace treadle::test {
namespace {

using io::read_pqr;
using io::read_xyz;
using testing::ElementsAre;
using Edges = std::vector<std::vector<double>>;
using Xyz = WithFiles;
using Pqr = WithFiles;

TEST_F(Xyz, ReadsWhatProgramsAndEditorsWrite) {
  for (const char* text : {
           "2\nwater\nO 0.1 -2 30\nH 4 5 6\n",
           "\xef\xbb\xbf 2 \r\n water\r\nO\t+0.1\t-2.\t3e1\r\nH 4 5 6\r\n\r\n",
           "2\rwater\rO 1.0D-01 -0.2d+01 .3E2\rH 4 5 6",
           "\n2\n\nO 0.1 -2 30 0.5 a\n\nH 4 5 6 0.5 b\n",
           "2\npbc=\"T T T\" Properties=id:I:1:pos:R:3:species:S:1\n1 0.1 -2 30 O\n2 4 5 6 H\n",
       }) {
    SCOPED_TRACE(text);
    const io::XyzFrame frame = read_xyz(file_of(text));
    EXPECT_EQ(frame.positions.shape(), Shape({2, 3}));
    EXPECT_TRUE(holds<double>(frame.positions, {0.1, -2, 30, 4, 5, 6}));
    EXPECT_THAT(frame.names, ElementsAre("O", "H"));
  }
  EXPECT_EQ(read_xyz(file_of("0\nnothing\n")).positions.shape(), Shape({0, 3}));
}

TEST_F(Xyz, ReadsTheCellInEveryNotation) {
  for (const std::string comment : {
           R"(Lattice="2 0 0 1 3 0 0 0 4" Origin="-1 -2 0" pbc="T T F")",
           R"(pbc = '1 1 0' note="say \"pbc=no\"" origin={-1 -2 0} lattice = '2 0 0 1 3 0 0 0 4')",
           R"(Lattice=[[2, 0, 0], [1, 3, 0], [0, 0, 4]] Origin=[-1,-2,0] pbc=[True, true, FALSE])",
       }) {
    SCOPED_TRACE(comment);
    const io::XyzFrame frame = read_xyz(file_of("1\n" + comment + "\nH 1 2 3\n"));
    EXPECT_EQ(frame.cell, (Edges{{2, 0, 0}, {1, 3, 0}, {0, 0, 4}}));
    EXPECT_THAT(frame.origin, ElementsAre(-1, -2, 0));
    EXPECT_EQ(frame.pbc, std::vector({true, true, false}));
  }
  EXPECT_EQ(read_xyz(file_of("0\nLattice=\"1 2 3\"\n")).pbc, std::vector(3, true));
  EXPECT_EQ(read_xyz(file_of("0\nBob's lattice = fcc, 5\" wide\n")).pbc, std::vector(3, false));
}

TEST_F(Xyz, ReadsPropertiesOfEveryType) {
  const io::XyzFrame frame = read_xyz(file_of("2\nProperties=Z:I:1:pos:R:3:v:R:2:fixed:L:1:note:S:1 step=5 relaxed\n"
                                              "8 1 2 3 0.5 1.5 T \"a b\"\n"
                                              "1 4 5 6 2.5 3.5 False c\n"),
                                      {.dtype = float32});
  EXPECT_THAT(frame.names, ElementsAre("8", "1"));
  EXPECT_TRUE(holds<int64_t>(frame.properties.at("Z"), {8, 1}));
  EXPECT_EQ(frame.properties.at("v").shape(), Shape({2, 2}));
  EXPECT_TRUE(holds<float>(frame.properties.at("v"), {0.5, 1.5, 2.5, 3.5}));
  EXPECT_EQ(frame.properties.at("fixed").to_vector<bool>(), std::vector({true, false}));
  EXPECT_THAT(frame.labels.at("note"), ElementsAre("a b", "c"));
  EXPECT_EQ(frame.info, (std::map<std::string, std::string>{{"relaxed", "T"}, {"step", "5"}}));
}

TEST_F(Xyz, GivesFloat32OnRequest) {
  EXPECT_TRUE(holds<float>(read_xyz(file_of("1\n\nH 0.1 2 3"), {.dtype = float32}).positions, {0.1f, 2, 3}));
  EXPECT_ERROR(TypeError, read_xyz(path, {.dtype = int32}), "int32", "float32");
  EXPECT_ERROR(FileError, read_xyz(file_of("1\n\nH 1 1e60 3"), {.dtype = float32}), ":3: y is 1e60", "float64");
}

TEST_F(Xyz, SeveralFramesNeedAChoice) {
  file_of("1\na\nH 1 1 1\n2\nb\nH 2 2 2\nH 2 2 2\n1\nc\nH 3 3 3\n");
  EXPECT_ERROR(FileError, read_xyz(path), "3 frames", "`frame`");
  for (int k = -3; k < 3; ++k) EXPECT_EQ(read_xyz(path, {.frame = k}).comment, std::string(1, "abcabc"[k + 3]));
  EXPECT_ERROR(FileError, read_xyz(path, {.frame = 3}), "no frame 3");
  EXPECT_ERROR(FileError, read_xyz(path, {.frame = -4}), "no frame -4");
  EXPECT_ERROR(FileError, read_xyz(file_of("1\n\nH 1 1 1\nH 2 2 2\n"), {.frame = 0}), "too small");
}

TEST_F(Xyz, SaysWhereAndWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {"", ": it holds no atoms"},
      {"H 1 2 3\n", ":1: expected the number of atoms"},
      {"-1\n\n", ":1: expected the number of atoms"},
      {"999999999999\n\nH 1 2 3\n", ":3: the file ends after 1 atoms"},
      {"1\n\nH 1 2 3\nH 1 2 3\n", ":4: expected the number of atoms"},
      {"2\n\nH 1 2 3\n1\n\nH 1 2 3\n", ":4: expected \"name x y z\""},
      {"2\n\nH 1 2 3\nH 1 000 2 3\n", ":4: it has 5 columns"},
      {"1\n\nH 1,5 2 3\n", ":3: x is \"1,5\""},
      {"1\n\nH 1 2 nan\n", ":3: z is \"nan\""},
      {"1\nProperties=species:S:1:velo:R:3\nH 1 2 3\n", ":2: Properties is"},
      {"1\nProperties=pos:R:3:a:X:1\n1 2 3 4\n", ":2: Properties is"},
      {"1\nProperties=pos:R:3:a:I:1\n1 2 3\n", ":3: it has 3 columns, but Properties describes 4"},
      {"1\nProperties=pos:R:3:a:I:1\n1 2 3 4.5\n", ":3: \"a\" is \"4.5\""},
      {"1\nLattice=\"1 2 3 4\"\nH 1 2 3\n", ":2: Lattice is"},
      {"1\nLattice=1 0 0 0 1 0 0 0 1\nH 1 2 3\n", ":2: Lattice is"},
      {"1\nLattice=\"1 2 3\nH 1 2 3\n", ":2: a quote"},
      {"1\nLattice=\"1 2 3\" pbc=\"T T\"\nH 1 2 3\n", ":2: pbc is"},
      {"1\nLattice=\"1 2 3\" lattice=\"4 5 6\"\nH 1 2 3\n", ":2: the comment gives lattice twice"},
      {"1\n\n0.5 1 2 3\n", ":3: the name is \"0.5\""},
      {std::string("\x31\0", 2), ":1: it has a zero byte"},
      {"\x1f\x8b\x08", ": it is compressed"},
  };
  for (const auto& sample : cases) EXPECT_ERROR(FileError, read_xyz(file_of(sample.first)), "a file" + sample.second);
}

TEST_F(Pqr, ReadsEveryLayoutOfFields) {
  const io::PqrFrame frame =
      read_pqr(file_of("\xef\xbb\xbfREMARK   1 made by hand\r\n"
                       "CRYST1   10.000   10.000   10.000  90.00  90.00  90.00 P 1\n"
                       "ATOM      1  N   ALA     1       1.000   2.000   3.000 -0.500 1.100\r\n"
                       "ATOM 2 CA ALA A -1 4 5 6 1.0D-01 1.2 C\n"
                       "TER\n"
                       "HETATM10003  O   HOH B1000    -100.500-200.250-300.125 -0.8000 1.3000\n"
                       "ATOM      4 HG11AVAL A  52A   1000.5002000.2503000.125  0.2500 0.0000\n"
                       "ATOM      5 HG12BVAL A  52       7.000   8.000   9.000  0.2500 1.5000           H\n"
                       "END\n"));
  EXPECT_THAT(frame.names, ElementsAre("N", "CA", "O", "HG11", "HG12"));
  EXPECT_EQ(frame.positions.shape(), Shape({5, 3}));
  EXPECT_TRUE(holds<double>(frame.positions,
                            {1, 2, 3, 4, 5, 6, -100.5, -200.25, -300.125, 1000.5, 2000.25, 3000.125, 7, 8, 9}));
  EXPECT_TRUE(holds<double>(frame.charges, {-0.5, 0.1, -0.8, 0.25, 0.25}));
  EXPECT_TRUE(holds<double>(frame.radii, {1.1, 1.2, 1.3, 0, 1.5}));
}

TEST_F(Pqr, ReadsTheCrystal) {
  const auto cell_of = [&](const std::string& numbers) {
    return read_pqr(file_of("CRYST1 " + numbers + " P 1\nATOM 1 I ION 1 0 0 0 1 2\n"), {.dtype = float32}).cell;
  };
  EXPECT_EQ(cell_of("2 3 4 90 90 90"), (Edges{{2, 0, 0}, {0, 3, 0}, {0, 0, 4}}));
  EXPECT_THAT(cell_of("1 1 1 90 90 90"), testing::IsEmpty());
  // These edges are those of a regular tetrahedron.
  EXPECT_THAT(cell_of("2 2 2 60 60 60")[2],
              testing::Pointwise(testing::DoubleNear(1e-14), {1.0, std::sqrt(1.0 / 3), std::sqrt(8.0 / 3)}));
  EXPECT_ERROR(FileError, cell_of("2 2 2 10 10 90"), ":1: no cell has");
}

TEST_F(Pqr, SeveralModelsNeedAChoice) {
  file_of("MODEL 1\nATOM 1 I ION 1 0 0 0 1 2\nENDMDL\nMODEL 2\nATOM 1 I ION 1 0 0 0 -1 2\nENDMDL\nEND\n");
  EXPECT_ERROR(FileError, read_pqr(path), "2 frames");
  EXPECT_TRUE(holds<double>(read_pqr(path, {.frame = 0}).charges, {1}));
  EXPECT_TRUE(holds<float>(read_pqr(path, {.dtype = float32, .frame = -1}).charges, {-1}));
}

TEST_F(Pqr, SaysWhereAndWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {"", ": it holds no atoms"},
      {"ATOM", ":2: expected"},
      {"ATOM      1  N   ALA A   1       1.000   2.000   3.000 -0.500", ":2: expected"},
      {"ATOM      1  N   ALA     1       1.000   2.000   3.000 -0.500 1.100 7.0", ":2: expected"},
      {"ATOM 1 N ALA 1 1.0 2.0 3.0 0,5 1.1", ":2: the charge is \"0,5\""},
      {"ATOM 1 N ALA 1 1.0 2.0 3.0 1.1 -0.5", ":2: the radius is -0.5"},
      {"TOM 1 N ALA 1 1.0 2.0 3.0 0.5 1.1", ":2: \"TOM 1"},
      {"ATOM      1  N   ALA A   1       1.000   2.000   3.000  1.00 20.00           N", ": it is a PDB file"},
  };
  for (const auto& sample : cases) {
    EXPECT_ERROR(FileError, read_pqr(file_of("REMARK\n" + sample.first)), "read_pqr", "a file" + sample.second);
  }
}

}  // namespace
}  // namespace treadle::test
