#include "treadle/lang/declaration.hpp"

#include "support/errors.hpp"

namespace treadle {
namespace {

/// Such as "const float32* x, int32 n".
std::string describe(const Declaration& declaration) {
  std::string text;
  for (const Declared& parameter : declaration.parameters()) {
    text += text.empty() ? "" : ", ";
    text += (parameter.is_const ? "const " : "") + std::string(parameter.dtype.name());
    text += (parameter.is_array ? "* " : " ") + parameter.name;
  }
  return text;
}

TEST(Declaration, TellsArraysFromScalars) {
  EXPECT_EQ(describe("float* out, const float *in"), "float32* out, const float32* in");
  EXPECT_EQ(describe("float z, __global float *x, double y[], const int k"),
            "float32 z, float32* x, float64* y, int32 k");
  EXPECT_EQ(describe(" /* nothing */ "), "");
  // As in C, an extent says nothing.
  EXPECT_EQ(describe("float x[1000000000000000]"), "float32* x");
}

TEST(Declaration, DropsQualifiersAndKeepsConstElements) {
  EXPECT_EQ(describe("__global const ulong* restrict g"), "const uint64* g");
  EXPECT_EQ(describe("global volatile int const * __restrict__ a, int *const b"), "const int32* a, int32* b");
}

TEST(Declaration, KnowsEverySpellingOfAType) {
  EXPECT_EQ(describe("char a, unsigned char b, short int c, unsigned d, long unsigned int e, long long f, signed g"),
            "int8 a, uint8 b, int16 c, uint32 d, uint64 e, int64 f, int32 g");
  EXPECT_EQ(describe("size_t a, bool b, int32_t c, uint8_t d, cfloat_t e, cdouble_t f, float4 g"),
            "uint64 a, bool b, int32 c, uint8 d, complex64 e, complex128 f, float4 g");
  DType::record("DeclaredBox", {{"low", float32}});
  EXPECT_EQ(describe("DeclaredBox a, struct DeclaredBox *b"), "DeclaredBox a, DeclaredBox* b");
}

TEST(Declaration, ReadsInt8AsAVectorAsOpenClDoes) {
  const Declaration declaration("int8 a, uint16 b");
  EXPECT_EQ(declaration.parameters()[0].dtype, DType::vector(int32, 8));
  EXPECT_EQ(declaration.parameters()[1].dtype, DType::vector(uint32, 16));
}

TEST(Declaration, AcceptsNamesThatOnlyLookReserved) {
  EXPECT_EQ(describe("float constant_k, int n, int *new"), "float32 constant_k, int32 n, int32* new");
}

TEST(Declaration, RefusesWhatItCannotPass) {
  EXPECT_ERROR(TypeError, Declaration("real *x"), "'real' is unknown");
  EXPECT_ERROR(TypeError, Declaration("float32 x"), "'float32' is unknown");
  EXPECT_ERROR(TypeError, Declaration("float **x"), "float **x", "pointers to pointers");
  EXPECT_ERROR(TypeError, Declaration("__local float *x"), "__local");
  EXPECT_ERROR(TypeError, Declaration("constant float *x"), "__constant");
  EXPECT_ERROR(TypeError, Declaration("float x, int x"), "'x' is used twice");
  EXPECT_ERROR(TypeError, Declaration("float tr_x"), "'tr_x' is reserved");
  EXPECT_ERROR(TypeError, Declaration("float while"), "'while' is reserved");
  EXPECT_ERROR(TypeError, Declaration({Declared{DType(), "x"}}), "'x' has no type");
}

TEST(Declaration, RefusesMalformedText) {
  for (const char* text :
       {"float", "x", "float x,", "float *x float *y", "float x = 1", "float x[", "float &x", "/*"}) {
    EXPECT_ERROR(TypeError, Declaration{text}, "declaration") << text;
  }
}

}  // namespace
}  // namespace treadle
