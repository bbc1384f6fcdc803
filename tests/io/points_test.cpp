#include "io/files.hpp"

// The forms that files take are tested in Python, which only forwards to these functions.
namespace treadle::test {
namespace {

using testing::ElementsAre;
using Tables = WithFiles;

TEST_F(Tables, GiveTheChosenColumns) {
  file_of("skip 1 2\nid;Mass [kg];note\n1;2,5;a\n2;3,5;b\n3;?;c\n");
  const io::Table table =
      io::read_table(path, {.columns = {"mass", 0}, .dialect = {.skiprows = 1, .max_rows = 2}, .dtype = float32});
  EXPECT_EQ(table.values.shape(), Shape({2, 2}));
  EXPECT_TRUE(holds<float>(table.values, {2.5, 1, 3.5, 2}));
  EXPECT_THAT(table.names, ElementsAre("Mass", "id"));
  EXPECT_THAT(table.units, ElementsAre("kg", ""));
  EXPECT_ERROR(FileError, io::read_table(path), "read_table", "a file:5: column \"Mass\" is \"?\"");
}

TEST_F(Tables, KeepTheirLineNumbersWhereALineEndMeetsTheBuffersEnd) {
  for (const int shortfall : {0, 1, 2, 3}) {
    file_of(std::string((1 << 18) - shortfall, '#') + "\r\n1 2\r\n3 x\r\n5 6");
    EXPECT_ERROR(FileError, io::read_table(path), "a file:3: ");
  }
}

TEST_F(Tables, DoNotGiveTheFacesOfAMeshAsPoints) {
  EXPECT_ERROR(FileError, io::read_points(file_of("v 0 0 .5\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")), "Wavefront");
  EXPECT_EQ(io::read_points(file_of("V 0 0 .5\nV 1 0 0\nF 1 2 3\n")).positions.shape(), Shape({3, 3}));
}

TEST_F(Tables, GivePoints) {
  const io::Points points = io::read_points(file_of("y x w\n1 2 3\n"), {.radii = "w", .dtype = float32});
  EXPECT_TRUE(holds<float>(points.positions, {2, 1}));
  EXPECT_TRUE(holds<float>(points.radii.value_or(Array()), {3}));
  EXPECT_FALSE(points.charges);
  EXPECT_THAT(points.origin, ElementsAre(0, 0));
}

}  // namespace
}  // namespace treadle::test
