#include <cmath>

#include "support/errors.hpp"
#include "treadle/core.hpp"

namespace treadle {
namespace {

static_assert(dtype_of<bool>() == bool_ && dtype_of<signed char>() == int8 && dtype_of<long long>() == int64);
static_assert(dtype_of<uint16_t>() == uint16 && dtype_of<size_t>() == uint64 && dtype_of<float>() == float32);
static_assert(dtype_of<std::complex<double>>() == complex128 && !Number<long double>);

struct Cell {
  int8_t tag;
  Vector<float, 3> position;
  int16_t grid[2][3];
};

struct Block {
  bool is_live;
  std::array<Cell, 2> cells;
  double mass;
};

DType block_type() {
  register_struct<Cell>("Cell",
                        {field("tag", &Cell::tag), field("position", &Cell::position), field("grid", &Cell::grid)});
  return register_struct<Block>(
      "Block", {field("is_live", &Block::is_live), field("cells", &Block::cells), field("mass", &Block::mass)});
}

TEST(DTypes, AreFoundByEitherName) {
  EXPECT_EQ(DType::find("int8"), int8);
  EXPECT_EQ(DType::find("ulong"), uint64);
  EXPECT_EQ(DType::find("cfloat_t"), complex64);
  EXPECT_EQ(DType::find("ushort16"), DType::vector(uint16, 16));
  for (const char* name : {"", "float5", "bool2", "cfloat_t2", "Nothing"}) EXPECT_FALSE(DType::find(name)) << name;
  EXPECT_EQ(complex128.element(), float64);
  EXPECT_EQ(complex128.alignment(), 16);
}

TEST(DTypes, EveryVectorHasANameOfItsOwn) {
  for (const DType lane : {int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64}) {
    for (const int lanes : {2, 3, 4, 8, 16}) {
      const DType type = DType::vector(lane, lanes);
      EXPECT_EQ(type.size(), lane.size() * (lanes == 3 ? 4 : lanes));
      EXPECT_EQ(type.alignment(), type.size());
      EXPECT_EQ(DType::find(type.name()), type) << type.name();
    }
  }
  EXPECT_ERROR(TypeError, DType::vector(float32, 5), "5 lanes");
  EXPECT_ERROR(TypeError, DType::vector(complex64, 2), "complex64");
}

TEST(DTypes, NestedStructsAreLaidOutAsInC) {
  const DType block = block_type(), cell = dtype_of<Cell>();
  EXPECT_EQ(cell.field("position").offset, 16);
  EXPECT_EQ(cell.field("grid").offset, 32);
  EXPECT_EQ(cell.field("grid").dtype.name(), "short[2][3]");
  EXPECT_EQ(cell.size(), 48);
  EXPECT_EQ(block.field("cells").dtype, DType::array(cell, 2));
  EXPECT_EQ(block.field("mass").offset, 112);
  EXPECT_EQ(block.size(), 128);
  EXPECT_EQ(block.alignment(), 16);
  EXPECT_EQ(DType::find("Block"), block);
  EXPECT_EQ(block_type(), block);
  EXPECT_ERROR(TypeError, block.field("charge"), "'charge'", "mass: float64");
}

TEST(DTypes, AStructsNameHasOneMeaning) {
  EXPECT_EQ(DType::record("", {{"a", int32}}), DType::record("", {{"a", int32}}));
  EXPECT_NE(DType::record("", {{"a", int32}}), DType::record("", {{"b", int32}}));
  EXPECT_NE(DType::record("", {{"a", int64}}), DType::record("", {{"a", DType::vector(int32, 8)}}));
  EXPECT_NE(DType::record("", {{"a", int8}}), DType::record("", {{"a", DType::vector(int32, 8)}}));
  DType::record("Taken", {{"a", int32}});
  EXPECT_ERROR(TypeError, DType::record("Taken", {{"a", uint32}}), "already {a: int32}");
  for (const char* name : {"float4", "class", "2d", "int32"}) {
    EXPECT_ERROR(TypeError, DType::record(name, {{"a", int32}}), name);
  }
  EXPECT_ERROR(TypeError, DType::record("Twice", {{"a", int32}, {"a", int32}}), "used once");
  EXPECT_ERROR(TypeError, DType::record("Empty", {}), "0 bytes");
  EXPECT_ERROR(TypeError, DType::array(int32, 0), "0 elements");
}

TEST(DTypes, AHostStructMustMatchTheDevices) {
  struct Wave {
    float weight;
    std::complex<float> amplitude;
  };
  struct Pair {
    int first, second;
  };
  const Field first = field("first", &Pair::first), second = field("second", &Pair::second);
  EXPECT_ERROR(TypeError,
               register_struct<Wave>("Wave", {field("weight", &Wave::weight), field("amplitude", &Wave::amplitude)}),
               "'amplitude'", "byte 4", "alignas(8)");
  EXPECT_ERROR(TypeError, register_struct<Pair>("Pair", {second, first}), "'second'", "in order");
  EXPECT_ERROR(TypeError, register_struct<Pair>("Pair", {first}), "8 bytes on the host and 4");
  EXPECT_ERROR(TypeError, dtype_of<Pair>(), "register_struct");
  EXPECT_EQ(register_struct<Pair>("Pair", {first, second}).size(), 8);
}

TEST(Scalars, ConvertAsKernelsDo) {
  EXPECT_EQ(Scalar(300).as<uint8_t>(), 44);
  EXPECT_EQ(Scalar(-1).as<uint64_t>(), UINT64_MAX);
  EXPECT_EQ(Scalar(-2.9).as<int>(), -2);
  EXPECT_EQ(Scalar(-2.9).as<uint32_t>(), 0);
  EXPECT_EQ(Scalar(0x1p31F).as<int32_t>(), INT32_MAX);
  EXPECT_EQ(Scalar(0x1p63 - 1024).as<int64_t>(), INT64_MAX - 1023);
  EXPECT_EQ(Scalar(-INFINITY).as<int64_t>(), INT64_MIN);
  EXPECT_EQ(Scalar(NAN).as<int16_t>(), 0);
  EXPECT_TRUE(Scalar(NAN).as<bool>());
  EXPECT_TRUE(Scalar(std::complex<float>(0, 1)).as<bool>());
  EXPECT_EQ(Scalar(std::complex<double>(2.5, 1)).as<float>(), 2.5);
  EXPECT_EQ(Scalar(7).as<std::complex<float>>(), 7.0F);
  EXPECT_EQ(Scalar(bool_, "\x02").as<int>(), 1);
  EXPECT_EQ(to_string(Scalar(2.5).astype(DType::vector(int8, 3))), "(2, 2, 2)");
  EXPECT_ERROR(TypeError, Scalar::of(Vector<int, 2>{}).as<int>(), "int2", "int32");
  EXPECT_ERROR(TypeError, Scalar().as<int>(), "no type");
}

TEST(Scalars, AreWeakOnlyAsCxxNumbers) {
  EXPECT_TRUE(Scalar(1.5).is_weak());
  EXPECT_FALSE(Scalar::of(1.5).is_weak());
  EXPECT_FALSE(Scalar(1.5).astype(float64).is_weak());
}

TEST(Scalars, HoldStructs) {
  block_type();
  const Scalar block = Scalar::of(Block{true, {{{}, {-3, {{1, 2, 0.1F}}, {{1, 2, 3}, {4, 5, 6}}}}}, 2.5});
  EXPECT_EQ(to_string(block.field("cells")[1]), "(-3, (1, 2, 0.1), ((1, 2, 3), (4, 5, 6)))");
  EXPECT_EQ(block.as<Block>().mass, 2.5);
  EXPECT_ERROR(IndexError, block[3], "Block", "3");
}

}  // namespace
}  // namespace treadle
