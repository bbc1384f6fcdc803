#include "array/fixtures.hpp"

namespace treadle::test {
namespace {

TEST(Ufunc, BroadcastsAndFusesAndTracesOnce) {
  int traces = 0;
  const Ufunc blend = [&](Value a, Value b, Value weight) {
    ++traces;
    return a + weight * b;
  };
  const Array x = counting({2, 3}), column = asarray({10, 20}).reshape({2, 1});
  const auto step = [&](int weight) { x.assign(blend(x + 1, column, weight) - 1); };
  EXPECT_EQ(peak_bytes_of([&] { EXPECT_EQ(launches_of([&] { step(1); }), 1); }), 0);
  EXPECT_EQ(new_kernels_of([&] { step(2); }), 0);
  EXPECT_EQ(traces, 1);
  EXPECT_TRUE(is(x, {2, 3}, {30, 31, 32, 63, 64, 65}));
  EXPECT_EQ(blend(x.astype(float32), 1, 0.5).dtype(), float32);
  EXPECT_EQ(traces, 2);
}

TEST(Ufunc, GivesNumbersThePrecisionOfArraysOfTheirKind) {
  const Ufunc second = [](Value, Value number) { return number; };
  const auto type_beside = [&](DType dtype, const Scalar& number) { return second(empty(1, dtype), number).dtype(); };
  EXPECT_EQ(type_beside(float32, 0.1), float32);
  EXPECT_EQ(type_beside(complex128, 0.1F), float64);
  EXPECT_EQ(type_beside(float32, std::complex(0.0, 1.0)), complex64);
  EXPECT_EQ(type_beside(float32, 3), int32);
  EXPECT_EQ(type_beside(uint8, 3), uint8);
  EXPECT_EQ(type_beside(uint8, 300), int32);
  EXPECT_EQ(type_beside(float32, Scalar::of(0.1)), float64);
}

TEST(Ufunc, MayLoopAndGiveTuples) {
  const Ufunc halve = [](Var n) {
    Var twos = 0;
    while_([&] { return n % 2 == 0; }, [&] { n /= 2, twos += 1; });
    return tuple({n, twos});
  };
  const Array results = halve(asarray({1, 12, 40}));
  EXPECT_TRUE(holds<int32_t>(results.field("f0"), {1, 3, 5}));
  EXPECT_TRUE(holds<int32_t>(results.field("f1"), {0, 2, 3}));
}

TEST(Ufunc, SeesACapturedArrayAsItWasAtTheCall) {
  const Array table = asarray({2, 0, 1});
  const Ufunc look_up = [table](Value k) { return table[k]; };
  const Array before = look_up(counting(3)) + 10;
  table.assign(look_up(table));
  EXPECT_TRUE(holds<int32_t>(before, {12, 10, 11}));
  EXPECT_TRUE(holds<int32_t>(table, {1, 2, 0}));
}

TEST(Ufunc, IsMadeOfASnippetAndRoundsEachOperation) {
  const Ufunc axpy(Snippet(float32, "float a, float x, float y", "a * x + y"));
  const float odd = 1 + 0x1p-12F;
  EXPECT_TRUE(holds<float>(axpy(1 + 0x1p-12, asarray({odd, 0.0F}), asarray({-1, 2})), {0x1p-11, 2}));
  EXPECT_ERROR(TypeError, axpy(1, empty(1, complex64), 1), "'x'", "complex64");
}

TEST(Ufunc, RefusesMisuseAtOnce) {
  const Array x = counting(3);
  const Device other(Device::current().id() == "cpu" ? "sim" : "cpu");
  const Ufunc add([](Value a, Value b) { return a + b; }, "plus");
  EXPECT_ERROR(TypeError, add(x), "plus", "2 operands");
  EXPECT_ERROR(ValueError, add(x, counting(2)), "plus", "(3,)", "(2,)");
  EXPECT_ERROR(TypeError, Ufunc([](Value) {})(x), "return a value");
  EXPECT_ERROR(TypeError, Ufunc([&](Value k) { return x[k] = 1, k; })(x), "writes");
  EXPECT_ERROR(ValueError, Ufunc([&](Value k) { return x[k]; })(x.to_device(other)), other.id());
  EXPECT_ERROR(TypeError, Ufunc(Snippet("int a", "a")), "result type");
  EXPECT_ERROR(TypeError, Ufunc(Snippet(int32, "const int *a", "a[0]")), "'a'", "pointer");
}

}  // namespace
}  // namespace treadle::test
