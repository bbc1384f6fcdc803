#include "support/data.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

/// After each test, the arguments must be unchanged and the next call must work.
class Errors : public testing::Test {
 protected:
  void TearDown() override {
    Device::current().limit_memory(-1);
    axpy(2, x, y);
    EXPECT_TRUE(holds<float>(x, {1, 2, 3}));
    EXPECT_TRUE(holds<float>(y, {12, 24, 36}));
  }

  const Elementwise axpy{"float a, const float *x, float *y", "y[i] += a * x[i]", {.name = "axpy"}};
  const Array x = asarray({1.0F, 2.0F, 3.0F}), y = asarray({10.0F, 20.0F, 30.0F});
};

TEST_F(Errors, ASyntaxErrorQuotesTheLine) {
  const Elementwise broken("float *y", "float t = 1;\ny[i] = t +* 2;", {.name = "broken"});
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_ERROR(CompileError, broken(y), "broken", "line 2", "y[i] = t +* 2;");
  }
  EXPECT_ERROR(CompileError, Elementwise("float *y", "y[i] = f()", {.preamble = "float f() { return oops; }"})(y),
               "preamble", "return oops;");
}

TEST_F(Errors, AWrongDtypeNamesTheParameter) {
  EXPECT_ERROR(TypeError, axpy(2, zeros(3, float64), y), "axpy", "'x'", "float32", "float64");
  EXPECT_ERROR(TypeError, axpy(std::complex(1.0, 1.0), x, y), "'a'", "float32");
  EXPECT_ERROR(ValueError, Elementwise("char c, float *y", "y[i] = c")(300, y), "'c'", "300");
}

TEST_F(Errors, AWrongKindOfArgumentNamesTheParameter) {
  EXPECT_ERROR(TypeError, axpy(x, x, y), "'a'", "scalar");
  EXPECT_ERROR(TypeError, axpy(Source(x.slice({1})), x, y), "'a'", "scalar");
  EXPECT_ERROR(TypeError, axpy(2, 1, y), "'x'", "array");
  EXPECT_ERROR(TypeError, axpy(2, x, Source(y)), "'y'", "Source");
  EXPECT_ERROR(TypeError, axpy(2, x, Source(y * 2)), "'y'", "Source");
  EXPECT_ERROR(TypeError, axpy(2, x, Sink([](Value) {})), "'y'", "Sink");
}

TEST_F(Errors, AWriteThroughConstNamesTheParameter) {
  EXPECT_ERROR(Error, Elementwise("const float *x", "x[i] = 0")(x), "'x'", "const");
  EXPECT_ERROR(Error, Elementwise("const float *x", "x[n - 1 - i]++")(x), "'x'", "const");
}

TEST_F(Errors, ABadDeclarationIsRefused) {
  for (const char* declaration : {"float **x", "__local float *x", "__constant float *x", "quaternion *x"}) {
    EXPECT_ERROR(Error, Elementwise(declaration, ""), declaration);
  }
}

TEST_F(Errors, AWrongArgumentCountGivesBoth) {
  EXPECT_ERROR(TypeError, axpy(x, y), "axpy", "3 arguments", "got 2");
  EXPECT_ERROR(TypeError, axpy.over(3)(2, x, y, y), "3 arguments", "got 4");
  EXPECT_ERROR(TypeError, evaluate(x, [](Value, Value, Value) {}), "Sink", "3");
}

TEST_F(Errors, TooShortAnArrayIsNamed) {
  EXPECT_ERROR(IndexError, axpy(2, x, y.slice({1})), "'y'", "2 elements");
  EXPECT_ERROR(IndexError, axpy.over(4)(2, x, y), "reaches 3");
  EXPECT_ERROR(IndexError, axpy.over({-1, 2})(2, x, y), "reaches -1");
}

TEST_F(Errors, MismatchedShapesAreBothNamed) {
  EXPECT_ERROR(ValueError, x + zeros({3, 2}, float32), "(3,)", "(3, 2)");
  EXPECT_ERROR(ValueError, y.assign(zeros({2, 3}, float32)), "(3,)", "(2, 3)");
  EXPECT_ERROR(ValueError, y.assign(Source(4, [](Value i) { return i; })), "(3,)", "(4,)");
}

TEST_F(Errors, AnArrayOfAnotherDeviceIsRefused) {
  const std::string here = Device::current().id(), there = here == "cpu" ? "sim" : "cpu";
  const Array far = x.to_device(Device(there));
  EXPECT_ERROR(ValueError, y + far, here, there, "copy one");
  EXPECT_ERROR(ValueError, y.assign(far), here, there);
  EXPECT_ERROR(ValueError, axpy(2, far, y), here, there);
  EXPECT_ERROR(ValueError, for_each(3, [&](Value i) { y[i] = far[i]; }), here, there);
}

TEST_F(Errors, ExhaustedMemoryLosesNothing) {
  const Array big = full(1 << 16, 1, int32), reader = big + 1;
  const Device current = Device::current();
  current.limit_memory(current.memory_usage().in_use + 4096);
  EXPECT_ERROR(MemoryError, reader.evaluate(), current.id());
  EXPECT_ERROR(MemoryError, big.assign(0), current.id());
  EXPECT_ERROR(MemoryError, big.assign(big.slice({.step = -1})), current.id());
  EXPECT_ERROR(MemoryError, empty({1 << 30, 1 << 30, 4}, float32), "2^63");
  current.limit_memory(-1);
  EXPECT_TRUE(holds(big, std::vector(1 << 16, 1)));
  big.assign(0);
  EXPECT_TRUE(holds(reader, std::vector(1 << 16, 2)));
}

TEST_F(Errors, AMissingFloat64IsNamed) {
  if (device().has_float64) GTEST_SKIP() << "the device has float64";
  EXPECT_ERROR(DeviceError, y.assign(x * Scalar::of(0.1)), "float64", "float32");
}

TEST(Compiler, AMissingOneIsNamedAndTheNextCallWorks) {
  if (Device::current().id() != "cpu") GTEST_SKIP() << "the device brings its own compiler";
  if (!is_child()) {
    Child({{"TREADLE_CXX", "/missing/c++"}}).output();
    return;
  }
  const Array next = asarray({1, 2}) + 1;
  EXPECT_ERROR(DeviceError, next.evaluate(), "/missing/c++", "TREADLE_CXX");
  unsetenv("TREADLE_CXX");
  EXPECT_TRUE(holds<int32_t>(next, {2, 3}));
}

TEST_F(Errors, ASourceThatWritesIsRefused) {
  EXPECT_ERROR(TypeError, Reduction({.dtype = float32, .parameters = "float *x", .map = "x[i] *= 2"})(x), "the map",
               "'x'");
  const auto writes = [&](Value i) {
    x[i] = 0;
    return i;
  };
  EXPECT_ERROR(TypeError, sum(Source(3, writes)), "sum", "writes to an array");
}

TEST_F(Errors, AKernelCannotWriteToASource) {
  const Kernel clear = [](View out) { out[index()] = 0; };
  EXPECT_ERROR(TypeError, clear.over(3)(Source(x + 1)), "argument 1", "Source");
}

TEST_F(Errors, AReductionChecksTheArraysOfItsSink) {
  const Array none = empty(0, float32);
  EXPECT_ERROR(IndexError, reduce(x, Operator::plus(), [&](Value i, Value total) { none[i] = total; }), "0 elements");
  EXPECT_ERROR(IndexError, reduce(x, Operator::plus(), Sink(Snippet("float *o", "o[i] = item"), {none})), "'o'");
}

TEST_F(Errors, ASourceThatWasMovedFromIsNamed) {
  Source source = x;
  evaluate(std::move(source), x);
  EXPECT_ERROR(ValueError, sum(source), "moved from");  // NOLINT(bugprone-use-after-move): that is the test
}

}  // namespace
}  // namespace treadle::test
