#include "core/promotion.hpp"

#include <sstream>

#include "support/errors.hpp"

namespace treadle::detail {
namespace {

constexpr DType numbers[] = {bool_,  int8,   int16,   int32,   int64,     uint8,     uint16,
                             uint32, uint64, float32, float64, complex64, complex128};

/// NumPy's short name, such as "f4".
std::string code(DType type) { return "buifc"[static_cast<int>(type.kind())] + std::to_string(type.size()); }

void expect_row(Typed left, const std::string& row) {
  std::istringstream codes(row);
  for (const DType right : numbers) {
    std::string expected;
    codes >> expected;
    EXPECT_EQ(code(promote(left, {right}, Rules::arrays).dtype), expected) << code(left.dtype) << " " << code(right);
    EXPECT_EQ(code(promote({right}, left, Rules::arrays).dtype), expected) << code(right) << " " << code(left.dtype);
  }
}

// Both tables are the output of np.result_type in NumPy 2.
TEST(Promotion, OfArraysIsNumPys) {
  const char* table[] = {
      "b1  i1  i2  i4  i8  u1  u2  u4  u8  f4  f8  c8  c16", "i1  i1  i2  i4  i8  i2  i4  i8  f8  f4  f8  c8  c16",
      "i2  i2  i2  i4  i8  i2  i4  i8  f8  f4  f8  c8  c16", "i4  i4  i4  i4  i8  i4  i4  i8  f8  f8  f8  c16 c16",
      "i8  i8  i8  i8  i8  i8  i8  i8  f8  f8  f8  c16 c16", "u1  i2  i2  i4  i8  u1  u2  u4  u8  f4  f8  c8  c16",
      "u2  i4  i4  i4  i8  u2  u2  u4  u8  f4  f8  c8  c16", "u4  i8  i8  i8  i8  u4  u4  u4  u8  f8  f8  c16 c16",
      "u8  f8  f8  f8  f8  u8  u8  u8  u8  f8  f8  c16 c16", "f4  f4  f4  f8  f8  f4  f4  f8  f8  f4  f8  c8  c16",
      "f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  c16 c16", "c8  c8  c8  c16 c16 c8  c8  c16 c16 c8  c16 c8  c16",
      "c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16",
  };
  for (int row = 0; row < 13; ++row) expect_row({numbers[row]}, table[row]);
  EXPECT_EQ(result_type(int64, uint64), float64);
}

TEST(Promotion, OfLiteralsIsThatOfPythonNumbers) {
  const char* table[] = {
      "b1  i1  i2  i4  i8  u1  u2  u4  u8  f4  f8  c8  c16",
      "i8  i1  i2  i4  i8  u1  u2  u4  u8  f4  f8  c8  c16",
      "f8  f8  f8  f8  f8  f8  f8  f8  f8  f4  f8  c8  c16",
      "c16 c16 c16 c16 c16 c16 c16 c16 c16 c8  c16 c8  c16",
  };
  expect_row({bool_, true}, table[0]);
  for (const DType literal : {int32, uint64}) expect_row({literal, true}, table[1]);
  for (const DType literal : {float32, float64}) expect_row({literal, true}, table[2]);
  for (const DType literal : {complex64, complex128}) expect_row({literal, true}, table[3]);
}

TEST(Promotion, InKernelsDiffersOnlyByAvoidingDoubles) {
  for (const DType a : numbers) {
    for (const DType b : numbers) {
      DType expected = result_type(a, b);
      if (real_type(expected) == float64 && real_type(a) != float64 && real_type(b) != float64) {
        expected = a.is_floating() ? a : b.is_floating() ? b : uint64;
      }
      EXPECT_EQ(promote({a}, {b}, Rules::kernels).dtype, expected) << code(a) << " " << code(b);
    }
  }
}

TEST(Promotion, OfVectorsAndStructs) {
  const DType int4 = DType::vector(int32, 4), record = DType::record("", {{"x", int32}});
  EXPECT_EQ(result_type(int4, int64), DType::vector(int64, 4));
  EXPECT_EQ(promote({float32}, {int4}, Rules::kernels).dtype, DType::vector(float32, 4));
  EXPECT_EQ(result_type(record, record), record);
  for (const DType other : {DType::vector(int32, 2), complex64, record, DType()}) {
    EXPECT_ERROR(TypeError, result_type(int4, other), "int4", "no common type");
  }
}

TEST(Arguments, LoseNoFractionImaginaryPartOrHighBits) {
  const auto convert = [](const Scalar& value, DType to) { return convert_argument(value, to, [] { return "'a'"; }); };
  EXPECT_EQ(convert(3.0, int8).as<int>(), 3);
  EXPECT_EQ(convert(0.1, float32).as<double>(), 0.1F);
  EXPECT_EQ(convert(1, bool_).dtype(), bool_);
  EXPECT_EQ(convert(255, uint8).as<int>(), 255);
  EXPECT_ERROR(TypeError, convert(2.5, int32), "'a'", "2.5");
  EXPECT_ERROR(TypeError, convert(0x1p63, int64), "int64");
  EXPECT_ERROR(TypeError, convert(0x1p64F, uint64), "uint64");
  EXPECT_ERROR(TypeError, convert(2, bool_), "bool");
  EXPECT_ERROR(TypeError, convert(std::complex<float>(1, 1), float64), "complex64");
  EXPECT_ERROR(TypeError, convert(Scalar(), int32), "empty");
  EXPECT_ERROR(ValueError, convert(256, uint8), "256");
  EXPECT_ERROR(ValueError, convert(-1, uint64), "-1");
  EXPECT_ERROR(ValueError, convert(~uint64_t{0}, int64), "18446744073709551615");
}

}  // namespace
}  // namespace treadle::detail
