#include "support/data.hpp"

namespace treadle::test {
namespace {

TEST(Elementwise, CombinesTwoArrays) {
  const std::vector<float> x = random_numbers<float>(50, 0, 1, 1), y = random_numbers<float>(50, 0, 1, 2);
  const Array z = empty(50, float32);
  const Elementwise combine("float a, __global float *x, float b, const float y[], float* z", "z[i]=a*x[i]+b*y[i]");
  combine(5, asarray(x), 6, asarray(y), z);
  const std::vector<float> found = z.to_vector<float>();
  double error = 0;
  for (int k = 0; k < 50; ++k) error = std::hypot(error, found[k] - (5.0 * x[k] + 6.0 * y[k]));
  EXPECT_LT(error, 1e-5);
}

TEST(Elementwise, TakesOptionsAndPreprocessorLines) {
  const char* statements = "out[i] = in[i]\n#ifdef ADD_ONE\n + 1\n#endif\n;";
  const Array in = asarray({1.0F, 2.0F}), out = empty(2, float32);
  Elementwise("float* out, const float *in", statements, {.options = {"-D", "ADD_ONE"}})(out, in);
  EXPECT_TRUE(holds<float>(out, {2, 3}));
  Elementwise("float* out, const float *in", statements)(out, in);
  EXPECT_TRUE(holds<float>(out, {1, 2}));
}

TEST(Elementwise, TellsPreamblesApart) {
  const Array x = arange(2, int32);
  for (const char* preamble : {"int f(int v) { return v + 5; }", "int f(int v) { return v * 3; }"}) {
    Elementwise("int *x", "x[i] = f(x[i])", {.preamble = preamble})(x);
  }
  EXPECT_TRUE(holds<int32_t>(x, {15, 18}));
}

TEST(Elementwise, RunsOverSlicesAndRanges) {
  const Elementwise seven("int *x", "x[i] += 7");
  const std::pair<Slice, Range> cases[] = {{{5, 20000}, {5, 20000}},        {{5, 20000, 17}, {5, 20000, 17}},
                                           {{3000, 5, -1}, {3000, 5, -1}},  {{1000, -1}, {1000, 49999}},
                                           {{.step = -3}, {49999, -1, -3}}, {{60000}, {9, 2}}};
  for (const auto& [slice, range] : cases) {
    std::vector<int32_t> expected(50000);
    for (int64_t i = range.start; range.step > 0 ? i < range.stop : i > range.stop; i += range.step) expected[i] = 7;
    const Array sliced = zeros(50000, int32), ranged = zeros(50000, int32);
    seven.over_slice(slice)(sliced);
    seven.over(range)(ranged);
    EXPECT_TRUE(holds(sliced, expected));
    EXPECT_TRUE(holds(ranged, expected));
  }
}

TEST(Elementwise, RangesAreLiteralAndIndicesHave64Bits) {
  const Elementwise record("long *out", "out[(i - start) / step] = i + (i < 0 ? 0 : stop)");
  const Array out = zeros(2, int64);
  record.over({-5, -1, 2})(out);
  EXPECT_TRUE(holds<int64_t>(out, {-5, -3}));
  constexpr int64_t big = int64_t{1} << 40;
  record.over({big, 0, -big / 2})(out);
  EXPECT_TRUE(holds<int64_t>(out, {big, big / 2}));
  EXPECT_ERROR(CompileError, Elementwise("long *out", "out[i] = n").over(2)(out), "out[i] = n");
}

TEST(Elementwise, SkipsElements) {
  const Array x = zeros(5, int32);
  Elementwise("int *x", "for (int k = 0; k < 3; ++k) { if (k == i) TREADLE_CONTINUE; } x[i] = n;")(x);
  EXPECT_TRUE(holds<int32_t>(x, {0, 0, 0, 5, 5}));
}

TEST(Elementwise, TakesAwkwardNames) {
  const Array out = zeros(2, float32);
  const Elementwise awkward("float *out, __global const ulong* restrict g, float constant_k, int n",
                            "out[i] = g[i] * constant_k + n", {.name = "float"});
  awkward(out, asarray<uint64_t>({2, 4}), 0.5, 10);
  EXPECT_TRUE(holds<float>(out, {11, 12}));
}

TEST(Elementwise, ReadsAScalarFromAnArrayWithNoAxes) {
  const Elementwise scale("long k, int *x", "x[i] *= k");
  const Array x = asarray({1, 2, 3});
  scale(x.select(1), x);
  EXPECT_TRUE(holds<int32_t>(x, {2, 4, 6}));
  EXPECT_ERROR(TypeError, scale(zeros({}, float32), x), "'k' is int64", "float32");
  EXPECT_ERROR(TypeError, scale(zeros(1, int64), x), "'k' is a scalar");
}

TEST(Elementwise, KnowsAStructByItsFields) {
  const auto nested = [](const char* outer, const char* inner, const char* field, DType dtype) {
    return DType::record(outer, {{"ends", DType::array(DType::record(inner, {{field, dtype}}), 2)}});
  };
  nested("Edge", "End", "node", int32);
  const Elementwise join("Edge *edges, Edge first", "edges[i].ends[1].node = first.ends[0].node + i");
  const int32_t nodes[] = {7, 8};
  const Scalar first(nested("Link", "", "node", int32), nodes);
  const Array unnamed = zeros(2, nested("", "", "node", int32));
  join(unnamed, first);
  EXPECT_TRUE(holds<int32_t>(unnamed.view(int32), {0, 7, 0, 8}));
  EXPECT_ERROR(TypeError, join(zeros(2, nested("", "", "node", float32)), first), "'edges' is an array of Edge");
  EXPECT_ERROR(TypeError, join(zeros(2, nested("", "", "vertex", int32)), first), "'edges' is an array of Edge");
}

TEST(Elementwise, ConvertsScalarsAndAcceptsTheOtherSign) {
  const DType pair = DType::record("Pair", {{"low", int8}, {"high", int64}});
  const Array out = zeros(1, int64);
  const Elementwise gather({"unsigned long int *out, const uint *x, char c, bool flag, float4 v, cfloat_t z, Pair p"},
                           "out[i] = x[i] + (long)c + flag + (long)(v.w + z.imag) + p.high");
  const int64_t bytes[] = {0, 5000};
  gather(out, asarray({-1}), -3, true, Vector<float, 4>{{0, 0, 0, 20}}, std::complex(0.0, 400.0), Scalar(pair, bytes));
  EXPECT_EQ(out.item<int64_t>(), int64_t{UINT32_MAX} + 5418);
}

TEST(Elementwise, TakesRecordsForADeclaration) {
  const Array x = arange(2, int32);
  Elementwise(std::vector<Declared>{{int32, "k"}, {int32, "x", true}}, "x[i] += k")(4, x);
  EXPECT_TRUE(holds<int32_t>(x, {4, 5}));
}

TEST(Elementwise, IndexesViewsInRowMajorOrder) {
  const Elementwise add("int *out, const int *x", "out[i] += x[i]");
  const Array out = zeros({2, 3}, int32), x = arange(8, int32);
  add(out.transpose(), x.slice({2}));
  EXPECT_TRUE(holds<int32_t>(out, {2, 4, 6, 3, 5, 7}));
  add(out.select(1), x.slice({.step = -1}));
  EXPECT_TRUE(holds<int32_t>(out, {2, 4, 6, 10, 11, 12}));
  add.over({1, 3})(out.transpose(), x + 100);
  EXPECT_TRUE(holds<int32_t>(out, {2, 106, 6, 111, 11, 12}));
}

TEST(Elementwise, CopiesViewsInAndBackForAPointer) {
  const Elementwise differences("int *out, const int *x", "if (i > 0) out[i - 1] = x[i] - x[i - 1]");
  const Array out = full(6, -1, int32), squares = asarray({0, 1, 4, 9, 16});
  differences(out.slice({.step = 2}), squares.slice({.step = -2}));
  EXPECT_TRUE(holds<int32_t>(out, {-12, -1, -4, -1, -1, -1}));
  differences(out.slice({3}), squares.slice({2}));
  EXPECT_TRUE(holds<int32_t>(out, {-12, -1, -4, 5, 7, -1}));
}

TEST(Elementwise, FusesSourcesAndSinks) {
  const Elementwise keep_odd("const int *x, const long *y, int *out", "if (x[i] & 1) out[i] = x[i] + y[i]");
  const Array x = arange(4, int32), out = full(4, -1, int32);
  const auto call = [&] {
    keep_odd(x * 3, Source(4, [](Value i) { return 100 * i; }), Sink([&](Value i, Value v) { out[3 - i] = v; }));
  };
  EXPECT_EQ(peak_bytes_of([&] { EXPECT_EQ(launches_of(call), 1); }), 0);
  EXPECT_TRUE(holds<int32_t>(out, {309, -1, 103, -1}));
}

TEST(Elementwise, ComputesASourceThatIsReadElsewhere) {
  const Array out = empty(3, int64);
  Elementwise("long *out, const long *x", "out[i] = x[2 - i]")(out, Source(3, [](Value i) { return 100 * i; }));
  EXPECT_TRUE(holds<int64_t>(out, {200, 100, 0}));
}

}  // namespace
}  // namespace treadle::test
