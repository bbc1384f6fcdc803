#include "computations/support.hpp"

namespace treadle::test {
namespace {

using Complex = std::complex<float>;

tc::Transformation sum_of_two() {
  return {{tc::output("sum", row), tc::input("x", row), tc::input("y", row)},
          [](Value i, View sum, View x, View y) { sum[i] = x[i] + y[i]; }};
}

tc::Computation named(const tc::Signature& signature) {
  return {signature, [](const tc::Arguments&) {}};
}

TEST(Trees, ListNamesDepthFirst) {
  const tc::Computation four =
      named({tc::input("a", row), tc::input("b", row), tc::input("c", row), tc::output("d", row)});
  const tc::Computation fed = four.connect("a", sum_of_two(), "sum", {{"x", "a2"}, {"y", "c"}});
  EXPECT_EQ(outline(fed.signature()), "a2:i b:i c:i d:o");
  EXPECT_EQ(outline(four.signature()), "a:i b:i c:i d:o");
  EXPECT_EQ(fed["a2"].type, row);
  EXPECT_ERROR(ValueError, fed["a"], "no parameter 'a'");
  const tc::Computation deep =
      fed.connect("a2", standard::add(row, float32), "output", {{"input", "p"}, {"value", "k"}})
          .connect("d", standard::add(row, float32), "input", {{"output", "q"}, {"value", "k"}})
          .connect("c", sum_of_two(), "sum", {{"x", "r"}, {"y", "b"}});
  EXPECT_EQ(outline(deep.signature()), "p:i k:s b:i r:i q:o");
}

TEST(Trees, ConnectEachDirectionOfAnInOutParameter) {
  const tc::Computation twice = tc::pure_parallel({tc::inout("z", row)}, [](Value i, View z) { z[i] += 1, z[i] *= 2; });
  const tc::Computation fed = twice.connect("z", standard::add(row, 1), "output", {{"input", "x"}});
  EXPECT_EQ(outline(fed.signature()), "z:o x:i");
  const auto drained = [&](const std::string& name) {
    return fed.connect("z", standard::multiply(row, -1), "input", {{"output", name}});
  };
  EXPECT_EQ(outline(drained("y").signature()), "y:o x:i");
  const tc::Compiled run = drained("x").compile();
  EXPECT_EQ(outline(run.signature()), "x:io");
  const Array x = counting(row);
  EXPECT_EQ(launches_of([&] { run(x); }), 1);
  EXPECT_TRUE(holds<float>(x, {-4, -6, -8, -10, -12, -14}));
}

/// Runs a computation of an in-out "z", which is fed with 1 to 6, and whose result is negated.
void expect_between(const tc::Computation& plain, const Floats& expected, int64_t launches) {
  const tc::Compiled run = plain.connect("z", standard::add(row, 1), "output", {{"input", "x"}})
                               .connect("z", standard::multiply(row, -1), "input", {{"output", "y"}})
                               .compile();
  const Array y = empty(6, float32);
  run(y, counting(row));
  EXPECT_TRUE(holds(y, expected));
  EXPECT_EQ(run.launches(), launches);
}

TEST(Trees, GiveAnInOutParameterMemoryOnlyIfItIsReadBack) {
  const tc::Signature signature = {tc::inout("z", row)};
  const auto doubling = [&](int times) {
    return tc::Computation(signature, [times](const tc::Arguments& p) {
      for (int k = 0; k < times; ++k) axpy()(p["z"], p["z"], p["z"]);
    });
  };
  expect_between(doubling(1), {-2, -4, -6, -8, -10, -12}, 1);
  expect_between(doubling(2), {-4, -8, -12, -16, -20, -24}, 4);

  const auto running_sum = [](Value /*only*/, View z) { for_(1, 6, [&](Value k) { z[k] += z[k - 1]; }); };
  expect_between(tc::pure_parallel(signature, running_sum, 1), {-1, -3, -6, -10, -15, -21}, 3);
  expect_between(tc::pure_parallel(signature, [](Value i, View z) { atomic_add(z[i], 1); }), {-2, -3, -4, -5, -6, -7},
                 3);

  const auto launching = [&](const Kernel& kernel, bool in_place) {
    return tc::Computation(signature, [=](const tc::Arguments& p) { kernel.over(6)(p["z"]); }, {.in_place = in_place});
  };
  const Kernel once = [](View z) { if_(index() == 0, [&] { z[0] = 9; }).else_([&] { z[index()] *= 2; }); };
  const Kernel twice = [](View z) { z[index()] += 1, z[index()] *= 2; };
  expect_between(launching(once, true), {-9, -4, -6, -8, -10, -12}, 1);
  expect_between(launching(twice, false), {-4, -6, -8, -10, -12, -14}, 3);
  EXPECT_ERROR(TypeError, expect_between(launching(twice, true), {}, 0), "read 'z' after writing");
}

TEST(Trees, RefuseBadConnections) {
  const tc::Transformation copy = standard::copy(row), scale = standard::multiply(row, int32);
  const auto connect = [](const tc::Computation& to, const char* parameter, const tc::Transformation& transformation,
                          const char* connector, const std::map<std::string, std::string>& names) {
    return to.connect(parameter, transformation, connector, names);
  };
  const tc::Computation base = axpy(), fed = connect(base, "a", copy, "output", {{"input", "x"}});
  EXPECT_ERROR(TypeError, connect(base, "a", standard::copy(table), "output", {{"input", "x"}}), "'a'", "(2, 3)");
  EXPECT_ERROR(TypeError, connect(base, "a", standard::cast(row, int32), "output", {{"input", "x"}}), "'a'", "int32");
  EXPECT_ERROR(TypeError, connect(base, "a", scale, "output", {{"input", "x"}, {"value", "factor"}}), "'factor'");
  EXPECT_ERROR(TypeError, connect(base, "a", copy, "input", {{"output", "x"}}), "'a' is an input", "'input'");
  EXPECT_ERROR(TypeError, connect(base, "out", copy, "output", {{"input", "x"}}), "'out' is an output");
  EXPECT_ERROR(TypeError, connect(base, "factor", copy, "output", {{"input", "x"}}), "'factor' is a scalar");
  EXPECT_ERROR(ValueError, connect(base, "c", copy, "output", {{"input", "x"}}), "no parameter 'c'");
  EXPECT_ERROR(ValueError, connect(base, "a", copy, "result", {}), "transformation", "'result'");
  EXPECT_ERROR(ValueError, connect(base, "a", copy, "output", {{"input", "x"}, {"more", "y"}}), "'more'");
  EXPECT_ERROR(ValueError, connect(base, "a", copy, "output", {}), "'input' needs a name");
  EXPECT_ERROR(ValueError, connect(fed, "a", copy, "output", {{"input", "y"}}), "'a' is hidden");
  EXPECT_ERROR(ValueError, connect(fed, "b", copy, "output", {{"input", "a"}}), "'a' is hidden");
  EXPECT_ERROR(ValueError, connect(base, "a", copy, "output", {{"input", "a"}}), "'a' is hidden");
  const tc::Computation two = named({tc::output("p", row), tc::output("q", row)});
  EXPECT_ERROR(ValueError, connect(two, "p", copy, "input", {{"output", "q"}}), "'q' would have two writers");

  const tc::Signature& ends = copy.signature();
  const tc::Transformation gather(ends, [](Value i, View out, View in) { out[i] = in[5 - i]; });
  const tc::Transformation scatter(ends, [](Value i, View out, View in) { out[5 - i] = in[i]; });
  const tc::Transformation grouped(ends, [](Value i, View out, View) { out[i] = local_index(); });
  const tc::Transformation fork({tc::output("x", row), tc::output("y", row)}, [](Value i, View x, View) { x[i] = 0; });
  EXPECT_ERROR(TypeError, connect(base, "out", gather, "input", {{"output", "y"}}), "load its connector 'input'");
  EXPECT_ERROR(TypeError, connect(base, "a", scatter, "output", {{"input", "x"}}), "store its connector 'output'");
  EXPECT_ERROR(TypeError, connect(base, "a", grouped, "output", {{"input", "x"}}), "needs a Kernel");
  EXPECT_ERROR(TypeError, connect(base, "a", fork, "x", {{"y", "y"}}), "cannot also write 'y'");
  EXPECT_ERROR(TypeError, tc::Transformation({tc::inout("z", row)}, [](Value, View) {}), "'z' is in-out");
}

TEST(Transformations, LoadAndStoreAnywhereInOneLaunch) {
  const Array signs = asarray<float>({1, 1, 1, 1, -1, 1});
  const tc::Transformation pad({tc::output("padded", row), tc::input("short", {4, float32})},
                               [signs](Value i, View padded, View in) {
                                 if_((i == 0) | (i == 5), [&] {
                                   padded[i] = 9;
                                   return_();
                                 });
                                 padded[i] = in[i - 1] * signs[i];
                               });
  const tc::Transformation deal({tc::input("all", row), tc::output("even", {3, float32}), tc::output("large", row)},
                                [](const tc::Position& i, View all, View even, View large) {
                                  if_(i % 2 == 0, [&] { even[2 - i / 2] = all.at(i.indices()); });
                                  if_(all[i] > 5, [&] { large[i] = all[i]; });
                                });
  const tc::Compiled run = axpy()
                               .connect("a", pad, "padded", {{"short", "x"}})
                               .connect("b", standard::fill(row, float32), "output", {{"value", "factor"}})
                               .connect("out", deal, "all", {{"even", "even"}, {"large", "large"}})
                               .connect("large", standard::multiply(row, -1), "input", {{"output", "negated"}})
                               .compile();
  EXPECT_EQ(outline(run.signature()), "even:o negated:o x:i factor:s");
  const Array even = empty(3, float32), negated = counting(row), x = counting({4, float32});
  EXPECT_EQ(launches_of([&] { run(even, negated, x, 2); }), 1);
  EXPECT_EQ(run.temporary_bytes(), 0);
  // The sums are 13, 4, 5, 6, 1, 13.
  EXPECT_TRUE(holds<float>(even, {1, 5, 13}));
  EXPECT_TRUE(holds<float>(negated, {-13, 1, 2, -6, 4, -13}));
}

TEST(Transformations, OfTheStandardSetFormOneKernel) {
  const tc::ArrayType waves(table.shape, complex64), columns(table.shape, float32, {1, 2});
  const tc::Compiled run =
      tc::pure_parallel(standard::divide(waves, Complex(0, 2)))
          .connect("input", standard::combine_complex(waves), "output", {{"real", "re"}, {"imag", "im"}})
          .connect("re", standard::abs_power(table, float32), "output", {{"input", "base"}, {"value", "p"}})
          .connect("base", standard::broadcast({{2, 1}, float32}, table.shape), "output", {{"input", "column"}})
          .connect("im", standard::cast({table.shape, int32}, float32), "output", {{"input", "whole"}})
          .connect("output", standard::split_complex(waves), "input", {{"real", "dense"}, {"imag", "power"}})
          .connect("dense", standard::copy(columns), "input", {{"output", "strided"}})
          .compile();
  const Array strided = empty({3, 2}, float32), power = empty(table.shape, float32);
  const std::vector<int32_t> whole = {0, 2, 4, 6, 8, 10};
  run(strided.transpose(), power, asarray<float>({-2, 4}).reshape({2, 1}), 3, asarray(whole).reshape({2, 3}));
  EXPECT_TRUE(holds<float>(strided, {0, 3, 1, 4, 2, 5}));
  EXPECT_THAT(power.to_vector<float>(), testing::Pointwise(testing::FloatEq(), Floats{-4, -4, -4, -32, -32, -32}));
  EXPECT_EQ(run.launches(), 1);

  const tc::Computation real_part =
      tc::pure_parallel(standard::split_complex(waves)).connect("imag", standard::discard(table), "input");
  EXPECT_EQ(outline(real_part.signature()), "real:o input:i");
  real_part(power, Source(waves.shape, [](Value i) { return complex(cast(i, float32), 1.0F); }));
  EXPECT_TRUE(holds<float>(power, {0, 1, 2, 3, 4, 5}));
}

namespace typed = tc::typed;

TEST(TypedArithmetic, DividesProductsExactlyInEveryType) {
  std::vector<DType> types = {int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, complex64};
  if (device().has_float64) types.insert(types.end(), {float64, complex128});
  const Array errors = evaluate(Source(56, [&](Value i) {
    Value error = cast(0, float32);
    for (const DType type : types) {
      const Value a = typed::cast(i / 7, type), b = typed::cast(i % 7 + 1, type);
      const Value back = typed::div(typed::mul({a, b}), b, type);
      EXPECT_EQ(back.dtype(), type);
      error = error + cast(abs(back - a), float32);
    }
    return error;
  }));
  EXPECT_TRUE(holds(errors, Floats(56, 0)));
}

TEST(TypedArithmetic, FollowsNumPysTypesUnlessOneIsChosen) {
  const Source traced(1, [](Value i) {
    const Value n = cast(i, int32), x = cast(i, float32), z = cast(i, complex64), small = cast(i, int8);
    EXPECT_EQ(typed::div(z, n).dtype(), complex128);
    EXPECT_EQ(typed::div(small, small).dtype(), float64);
    EXPECT_EQ(typed::add({small, cast(i, uint8), 1}).dtype(), int16);
    EXPECT_EQ(typed::mul({x, small, 0.5}).dtype(), float32);
    EXPECT_EQ(typed::pow(n, 2).dtype(), int32);
    EXPECT_EQ(typed::exp(n).dtype(), float64);
    EXPECT_EQ(typed::norm(z).dtype(), float32);
    EXPECT_EQ(typed::conj(n).dtype(), int32);
    EXPECT_EQ(typed::polar(n, x).dtype(), complex128);
    EXPECT_EQ(typed::polar_unit(x).dtype(), complex64);
    EXPECT_ERROR(TypeError, typed::add({}), "operand");
    EXPECT_ERROR(TypeError, typed::exp(tuple({x, x})), "no number");
    testing::internal::CaptureStderr();
    EXPECT_EQ(typed::mul({z, x}, float32).dtype(), float32);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("drops the imaginary part"));
    return i;
  });
}

/// None of this needs float64, which some devices lack.
TEST(TypedArithmetic, MixesKindsInTheChosenPrecision) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Array in = asarray<Complex>({{3, 4}, {1, -0.0F}, {1, infinity}, {3e30F, 4e30F}}), out = empty(10, complex64);
  for_each(1, [&](Value i) {
    const Value two = cast(i + 2, int32), z = in[0], half = typed::div(1, two, float32);
    int k = 0;
    for (const Value& value :
         {typed::add({two, in[1], half}, complex64), typed::div(in[2], two, complex64), typed::div(z, two, complex64),
          typed::div(in[3], conj(in[3])), typed::div(z, complex(two, half)), typed::pow(z, two, complex64),
          typed::pow(-two * two, half, complex64), typed::polar(two, half, complex64), typed::exp(typed::conj(z)),
          typed::norm(z, complex64)})
      out[k++] = value;
  });
  const std::vector<Complex> got = out.to_vector<Complex>();
  EXPECT_TRUE(got[0].real() == 3.5F && std::signbit(got[0].imag()));
  EXPECT_EQ(got[1], Complex(0.5F, infinity));
  const Complex expected[] = {{1.5F, 2}, {-0.28F, 0.96F},        {32.0F / 17, 26.0F / 17}, {-7, 24},
                              {0, 2},    std::polar(2.0F, 0.5F), std::exp(Complex(3, -4)), {25, 0}};
  for (int k = 0; k < 8; ++k) EXPECT_LE(std::abs(got[k + 2] - expected[k]), 1e-6F * std::abs(expected[k])) << k;
}

}  // namespace
}  // namespace treadle::test
