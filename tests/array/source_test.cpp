#include <thread>

#include "support/data.hpp"

namespace treadle::test {
namespace {

TEST(Source, TakesAFlatIndexOrOneForEachAxis) {
  const Source flat({2, 3}, [](Value i) { return i; });
  EXPECT_EQ(flat.dtype(), int64);
  EXPECT_EQ(evaluate(flat).shape(), (Shape{2, 3}));
  EXPECT_TRUE(holds<int64_t>(evaluate(flat), {0, 1, 2, 3, 4, 5}));
  const auto digits = [](Value i, Value j, Value k) { return 100 * i + 10 * j + k; };
  EXPECT_TRUE(holds<int64_t>(evaluate(Source({2, 1, 3}, digits)), {0, 1, 2, 100, 101, 102}));
  EXPECT_TRUE(holds<int64_t>(evaluate(Source({1, 2, 2}, digits)), {0, 1, 10, 11}));
}

TEST(Source, CapturesViewsAndExpressions) {
  const Array x = arange(6, int32).reshape({2, 3});
  const auto transposed = [](const Array& a) {
    return evaluate(Source({a.shape(1), a.shape(0)}, [&](Value i, Value j) { return a(j, i); }));
  };
  EXPECT_TRUE(holds<int32_t>(transposed(x), {0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(holds<int32_t>(transposed(x.slice({.step = -2}, 1)), {2, 5, 0, 3}));
  EXPECT_TRUE(holds<int32_t>(transposed(x + 1), {1, 4, 2, 5, 3, 6}));
}

TEST(Source, FreezesNumbersAndFollowsArrays) {
  int offset = 1;
  Array x = zeros(2, int32);
  const Source source(2, [&](Value i) { return x[i] + offset; });
  offset = 2;
  x.assign(10);
  x = Array();
  EXPECT_TRUE(holds<int32_t>(evaluate(source), {11, 11}));
}

TEST(Source, SnippetsAreSourcesAndSinks) {
  const Array x = arange(3, int32), out = zeros(3, int32);
  const Source scaled(Snippet(int32, "int k, const int *x", "k * x[i] + n"), {10, x});
  evaluate(scaled, Sink(Snippet("int *out", "out[n - 1 - i] = item"), {out}));
  EXPECT_TRUE(holds<int32_t>(out, {23, 13, 3}));
  EXPECT_TRUE(
      holds<int32_t>(evaluate(Source(3, Snippet(int32, "", "if (i == 1) return 7; return 0;"), {})), {0, 7, 0}));
}

TEST(Source, MapBroadcasts) {
  const auto digits = [](Value a, Value b, Value c) { return a * c + b; };
  const Source both = map(digits, {asarray({1, 2}).reshape({2, 1}), asarray({3, 4}), 10});
  EXPECT_EQ(both.shape(), (Shape{2, 2}));
  EXPECT_TRUE(holds<int32_t>(evaluate(both), {13, 14, 23, 24}));
  EXPECT_ERROR(ValueError, map(digits, {arange(2), arange(3), 1}), "(2,)", "(3,)");
}

TEST(Source, TuplesConvertPartByPart) {
  const Source pairs = zip({asarray<int8_t>({1, 2}), asarray({3.5F, 4.5F})});
  const Array structs = empty(2, DType::record("", {{"count", int64}, {"mass", float32}}));
  structs.assign(pairs);
  EXPECT_TRUE(holds<int64_t>(structs.field("count"), {1, 2}));
  EXPECT_TRUE(holds<float>(structs.field("mass"), {3.5, 4.5}));
  EXPECT_TRUE(holds<int32_t>(evaluate(pairs.astype(DType::vector(int32, 2))).view(int32), {1, 3, 2, 4}));
  EXPECT_ERROR(TypeError, empty(2, DType::vector(int32, 2)).assign(pairs), "astype");
  EXPECT_ERROR(TypeError, pairs.astype(DType::vector(int32, 4)), "does not convert");
  EXPECT_ERROR(TypeError, structs.astype(DType::record("", {{"mass", int64}, {"count", float32}})), "does not convert");
}

TEST(Source, ZipMakesTuplesAndUnzipTakesThemApart) {
  const Array tuples = evaluate(zip({asarray<int8_t>({1, 2}), asarray({0.5F, 1.5F})}));
  const Array first = empty(2, int64), second = zeros(2, float32);
  evaluate(tuples, unzip({first, [&](Value i, Value v) { second[1 - i] = v; }}));
  EXPECT_TRUE(holds<int64_t>(first, {1, 2}));
  EXPECT_TRUE(holds<float>(second, {1.5, 0.5}));
  EXPECT_ERROR(TypeError, evaluate(tuples, unzip({first})), "unzip", "1 Sinks");
  EXPECT_ERROR(ValueError, unzip({first, empty(3, int64)}), "(2,)", "(3,)");
}

TEST(Sink, IsTracedForEachTypeOfValue) {
  const Array out = zeros(1, float32);
  const Sink halve = [&](Value i, Value v) { out[i] = v / 2; };
  evaluate(asarray({3}), halve);
  EXPECT_EQ(out.item<float>(), 1);
  evaluate(asarray({3.0F}), halve);
  EXPECT_EQ(out.item<float>(), 1.5);
}

TEST(ForEach, VisitsEachIntegerOfARangeOnce) {
  const Array visits = zeros(8, int32);
  const auto visit = [&](Value i) { atomic_add(visits[i], 1); };
  for (const Range& range : {Range(3), Range(2, 6), Range(7, 0, -3), Range(4, 4)}) for_each(range, visit);
  EXPECT_TRUE(holds<int32_t>(visits, {1, 2, 2, 1, 2, 1, 0, 1}));
  EXPECT_ERROR(IndexError, for_each(9, [&](Value i) { visits[i] = 0; }), "reaches 8", "8 elements");
}

TEST(Kernels, NewNumbersAndSizesCompileNothingAndAreNeverStale) {
  const Elementwise add("float *x, float k", "x[i] += k");
  const auto run = [&](int n, float dt) {
    const Array x = zeros(n, float32);
    for_each(n, [&](Value i) { x[i] = n + dt; });
    x.assign(map([=](Value v) { return v - 2 * dt; }, {x}));
    x += dt;
    add(x, n);
    EXPECT_TRUE(holds(x, std::vector(n, 2.0F * n)));
  };
  run(5, 0.5F);
  EXPECT_EQ(new_kernels_of([&] {
              for (const int n : {1, 2, 16, 257, 40000}) run(n, 0.25F * n);
            }),
            0);
}

TEST(Kernels, WhatIsDecidedWhileTracingIsNeverStale) {
  const Array x = zeros(1, int32);
  for (const int k : {1, 2, 1}) {
    for_each(1, [&](Value i) { x[i] = k + 1; });
    EXPECT_EQ(x.item<int>(), k + 1);
    for_each(1, [&](Value i) { x[i] = k == 1 ? x[i] * 5 : x[i] + 5; });
    EXPECT_EQ(x.item<int>(), k == 1 ? 10 : 8);
  }
}

TEST(Kernels, ConstantsThatDifferOnlyLateGetTheirOwn) {
  using Lanes = Vector<int32_t, 4>;
  const Array first = evaluate(Source(1, [](Value) -> Value { return Scalar::of(Lanes{{1, 2, 3, 4}}); }));
  const Array second = evaluate(Source(1, [](Value) -> Value { return Scalar::of(Lanes{{1, 2, 3, 5}}); }));
  EXPECT_EQ(first.item<Lanes>()[3], 4);
  EXPECT_EQ(second.item<Lanes>()[3], 5);
}

TEST(Kernels, ManyCapturedNumbersFitAndAreNeverStale) {
  for (const int64_t last : {1, 1000}) {
    std::vector<int64_t> terms(200, 1);
    terms.back() = last;
    const auto total = [&](Value i) {
      for (const int64_t term : terms) i = i + term;
      return i;
    };
    EXPECT_EQ(evaluate(Source(1, total)).item<int>(), 199 + last);
  }
}

TEST(Kernels, ExpressionsOfTheSameOperandsGetTheirOwn) {
  const Array a = asarray({100}), b = asarray({10}), c = asarray({1});
  EXPECT_EQ(((a - b) - c).item<int>(), 89);
  EXPECT_EQ((a - (b - c)).item<int>(), 91);
  EXPECT_EQ(((a - b) - a).item<int>(), -10);
  EXPECT_EQ(((a - b) - b).item<int>(), 80);
  EXPECT_EQ((a - 1).item<int>(), 99);
  EXPECT_EQ((1 - a).item<int>(), -99);
}

TEST(Threads, ShareALazyArrayASourceAndASnippet) {
  const Array x = arange(1000, int32), lazy = x + 1;
  const Source source(1000, [&](Value i) { return x[i]; });
  const Elementwise add("int *out, const int *a, const int *b, int k", "out[i] = a[i] - b[i] + k");
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int k = 0; k < 8; ++k) {
    threads.emplace_back([&, k] {
      const Array out = empty(1000, int32);
      add(out, lazy.evaluate(), source, k);
      EXPECT_TRUE(holds(out + 1, std::vector(1000, k + 2)));
    });
  }
}

}  // namespace
}  // namespace treadle::test
