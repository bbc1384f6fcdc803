#include <fmt/core.h>

#include "io/files.hpp"

namespace treadle::test {
namespace {

namespace fs = std::filesystem;
using io::load;
using io::save;
using Npy = WithFiles;

/// A file from its parts. The data starts at byte `start`, and is given in hexadecimal.
std::string npy(std::string header, std::string_view data = "", size_t start = 128, char version = 1) {
  const size_t length = start - (version == 1 ? 10 : 12);
  std::string bytes = std::string("\x93NUMPY") + version + '\0' + char(length % 256) + char(length / 256);
  bytes.resize(start - length);
  header.resize(length - 1, ' ');
  bytes += header + '\n';
  for (size_t k = 0; k < data.size(); k += 2) bytes += char(std::stoi(std::string(data.substr(k, 2)), nullptr, 16));
  return bytes;
}

std::string header(std::string_view descr, std::string_view shape, std::string_view fortran = "False") {
  return fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}", descr, fortran, shape);
}

// These are, byte for byte, what NumPy 2.4 writes.
const std::string matrix = npy(header("'<i2'", "(2, 3)"), "000001000200030004000500");
const std::string big_endian = npy(header("'>c8'", "(2,)"), "3f8000004000000080000000c0400000");
const std::string fortran = npy(header("'|u1'", "(2, 3, 2)", "True"), "00060208040a01070309050b");
const std::string packed =
    npy(header("[('id', '|i1'), ('inner', [('mass', '>f4'), ('cell', '<i2', (3,))]), ('alive', '|b1')]", "(2,)"),
        "073fc0000001000200030001ffc000000004000500060000", 192);
const std::string aligned_header = header(
    "[('id', '|i1'), ('', '|V3'), ('inner', [('mass', '<f4'), ('cell', '<i2', (3,)), ('', '|V2')]), ('alive', '|b1'), "
    "('', '|V3')]",
    "(1,)");
constexpr std::string_view aligned_data = "070000000000c03f010002000300000001000000";

TEST_F(Npy, ReadsAndWritesNumPysBytes) {
  const Array array = load(file_of(matrix));
  EXPECT_EQ(array.shape(), Shape({2, 3}));
  EXPECT_TRUE(holds<int16_t>(array, {0, 1, 2, 3, 4, 5}));
  fs::remove(path);
  save(path, array);
  EXPECT_EQ(contents(), matrix);
}

TEST_F(Npy, ReadsEveryVersion) {
  for (const char version : {1, 2, 3}) {
    EXPECT_TRUE(holds<float>(load(file_of(npy(header("'<f4'", "(2,)"), "0000c03f000000c0", 128, version))), {1.5, -2}));
  }
  const std::string python2 = npy("{\"shape\":(1L,),'fortran_order':False,'descr':'<u2'}", "0201", 80);
  EXPECT_TRUE(holds<uint16_t>(load(file_of(python2)), {258}));
}

TEST_F(Npy, KeepsEveryNumberTypeAndShape) {
  const std::pair<DType, std::string> types[] = {
      {bool_, "|b1"},   {int8, "|i1"},      {int16, "<i2"},      {int32, "<i4"},  {int64, "<i8"},
      {uint8, "|u1"},   {uint16, "<u2"},    {uint32, "<u4"},     {uint64, "<u8"}, {float32, "<f4"},
      {float64, "<f8"}, {complex64, "<c8"}, {complex128, "<c16"}};
  const std::vector<uint8_t> bits = random_numbers<uint8_t>(96, 0, 2);
  for (const auto& [dtype, code] : types) {
    for (const Shape& shape : {Shape(), Shape(0), Shape({2, 0, 3}), Shape({3, 2})}) {
      save(path, asarray(bits.data(), shape, dtype));
      const std::string data(bits.begin(), bits.begin() + element_count(shape) * dtype.size());
      EXPECT_EQ(contents(), npy(header(fmt::format("'{}'", code), to_string(shape))).append(data));
      const Array array = load(path);
      ASSERT_EQ(array.dtype(), dtype);
      ASSERT_EQ(array.shape(), shape);
      std::string loaded(data.size(), '?');
      array.read(loaded.data());
      EXPECT_EQ(loaded, data);
    }
  }
}

TEST_F(Npy, ReadsOtherOrdersOfBytesAndAxes) {
  EXPECT_TRUE(holds<std::complex<float>>(load(file_of(big_endian)), {{1, 2}, {0, -3}}));
  const Array array = load(file_of(fortran));
  EXPECT_EQ(array.shape(), Shape({2, 3, 2}));
  EXPECT_TRUE(holds<uint8_t>(array, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
}

TEST_F(Npy, RepacksStructs) {
  const Array array = load(file_of(packed));
  EXPECT_TRUE(holds<int8_t>(array.field("id"), {7, -1}));
  EXPECT_EQ(array.select(0).item().field("inner").field("mass").as<float>(), 1.5f);
  EXPECT_EQ(array.select(1).item().field("inner").field("cell")[2].as<int>(), 6);
  save(path, array.slice({0, 1}));
  EXPECT_EQ(contents(), npy(aligned_header, aligned_data, 192));
  // NumPy leaves more room after the header.
  const Array aligned = load(file_of(npy(aligned_header, aligned_data, 256)));
  EXPECT_EQ(aligned.dtype(), array.dtype());
  EXPECT_EQ(to_string(aligned.item()), to_string(array.select(0).item()));
}

TEST_F(Npy, LoadsRegisteredStructsByFieldName) {
  struct Inner {
    Vector<int16_t, 3> cell;
    float mass;
  };
  struct Outer {
    Inner inner;
    int8_t id;
  };
  const DType inner = register_struct<Inner>("NpyInner", {field("cell", &Inner::cell), field("mass", &Inner::mass)});
  const DType outer = register_struct<Outer>("NpyOuter", {field("inner", &Outer::inner), field("id", &Outer::id)});
  EXPECT_ERROR(FileError, load(file_of(packed), inner), "lacks the field 'cell'");
  save(path, load(file_of(packed), outer));
  const Outer last = load(path, outer).to_vector<Outer>().at(1);
  EXPECT_EQ(std::tuple(last.id, last.inner.mass, last.inner.cell[0], last.inner.cell[2]), std::tuple(-1, -2, 4, 6));
}

TEST_F(Npy, LanesAreTheLastAxis) {
  const Array vectors = load(file_of(matrix), DType::vector(int16, 3));
  EXPECT_EQ(vectors.shape(), Shape(2));
  EXPECT_EQ(vectors.select(1).item()[0].as<int>(), 3);
  save(path, vectors);
  EXPECT_EQ(contents(), matrix);
  EXPECT_ERROR(FileError, load(path, DType::vector(int16, 4)), "(2, 3)", "last axis of 4");
  EXPECT_ERROR(FileError, load(path, float32), "int16, not float32");
}

TEST_F(Npy, SavesViewsAndLazyArrays) {
  const Array array = load(file_of(matrix));
  save(path, array.transpose().slice({{}, {}, -1}));
  EXPECT_TRUE(holds<int16_t>(load(path), {2, 5, 1, 4, 0, 3}));
  save(path, array * array);
  EXPECT_TRUE(holds<int16_t>(load(path), {0, 1, 4, 9, 16, 25}));
}

TEST_F(Npy, MovesLargeArraysInPieces) {
  const std::vector<int64_t> numbers = random_numbers<int64_t>((1 << 20) + 3, -1e15, 1e15);
  save(path, asarray(numbers));
  EXPECT_TRUE(holds(load(path), numbers));
}

TEST_F(Npy, ReplacesTheTargetOfALinkWhole) {
  const auto mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file_of("old"), mode);
  fs::create_symlink(path.filename(), folder / "link");
  std::ifstream reader(path);
  save(folder / "link", asarray({1, 2}));
  EXPECT_EQ(std::string(std::istreambuf_iterator<char>(reader), {}), "old");
  EXPECT_TRUE(holds<int>(load(path), {1, 2}));
  EXPECT_EQ(fs::status(path).permissions(), mode);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2);
}

TEST_F(Npy, AFailedSaveLeavesTheOldFile) {
  const Array view = load(file_of(matrix)).transpose();
  view.device().release_memory();
  view.device().limit_memory(0);
  EXPECT_THROW(save(path, view), MemoryError);
  view.device().limit_memory(-1);
  EXPECT_EQ(contents(), matrix);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  EXPECT_ERROR(FileError, save(folder / "no" / "x.npy", view), "save", "x.npy", "cannot create");
  EXPECT_ERROR(FileError, save(folder, view), "cannot write");
}

TEST_F(Npy, RefusesEveryTruncation) {
  for (size_t size = 1; size < matrix.size(); ++size) {
    EXPECT_ERROR(FileError, load(file_of(matrix.substr(0, size))), "a file", "truncated");
  }
}

TEST_F(Npy, RefusesHugeClaimsBeforeAllocating) {
  const Device device = Device::current();
  device.release_memory();
  device.limit_memory(0);
  for (const auto& [descr, shape] : {std::pair{"'<f8'", "(100000000000000, 3)"},
                                     {"[('x', '<f4'), ('y', '<f4'), ('', '|V2000000000')]", "(100000,)"}}) {
    file_of(npy(header(descr, shape), "00000000"));
    EXPECT_ERROR(FileError, load(path), "promises the shape", "4 bytes follow");
    EXPECT_ERROR(FileError, io::read_points(path), "promises the shape");
  }
  device.limit_memory(-1);

  // The sum of these fields would not fit 64 bits.
  std::string fields;
  for (int k = 0; k < 5000; ++k) fields += "('a',[('b','u1'),('','V2000000000')],1000000),";
  const std::string text = header("[" + fields + "]", "(0,)");
  const auto length = static_cast<uint32_t>(text.size());
  file_of(std::string("\x93NUMPY\2\0", 8).append(reinterpret_cast<const char*>(&length), sizeof length) + text);
  EXPECT_ERROR(FileError, load(path), "one struct takes 2000000001000000 bytes");
}

TEST_F(Npy, SaysWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "empty"},
      {"1,2,3\n", "no .npy file"},
      {"PK\3\4", ".npz"},
      {npy("{}", "", 128, 4), "version 4.0"},
      {std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12), "claims 4294967295 bytes"},
      {npy(header("'<f8'", "(1000000000000000,)")), "truncated"},
      {npy(header("'<f8'", "(4294967296, 4294967296)")), "2^63"},
      {npy(header("'<f8'", "(-1,)")), "a size from 0"},
      {npy(header("'<f8'", "'3'")), "tuple of integers"},
      {npy(header("'|O'", "(1,)")), "Python objects"},
      {npy(header("'<U3'", "(1,)")), "strings"},
      {npy(header("[('name', '|S8')]", "(1,)")), "strings"},
      {npy(header("'<f2'", "(1,)")), "float16"},
      {npy(header("[('a b', '<f4')]", "(1,)")), "'a b'"},
      {npy(header("[('a', '<f4', (9999999999,))]", "(1,)")), "9999999999"},
      {npy(header("[]", "(1,)")), "0 bytes"},
      {npy("{'descr': '<f4', 'shape': ()}"), "'fortran_order'"},
      {npy("{'descr"), "closing quote"},
      {npy(std::string(100, '(')), "nests"},
  };
  for (const auto& sample : cases)
    EXPECT_ERROR(FileError, load(file_of(sample.first)), "load", "a file", sample.second);
  EXPECT_ERROR(FileError, load(folder / "missing"), "missing", "cannot open");
  EXPECT_ERROR(FileError, load(folder), "cannot read");
}

}  // namespace
}  // namespace treadle::test
