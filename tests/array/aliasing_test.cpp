// A call that overwrites its own input acts as if that had been copied.

#include "support/data.hpp"

namespace treadle::test {
namespace {

/// Several tiles and chunks, so that a missing copy shows in any order of execution.
constexpr int n = 40000;

std::vector<int32_t> table(const std::function<int(int)>& element, int count = n) {
  std::vector<int32_t> elements(count);
  for (int i = 0; i < count; ++i) elements[i] = element(i);
  return elements;
}

const SnippetOptions with_getter{.preamble = "int get(__global int *p, long k) { return p[k]; }"};

TEST(Aliasing, AssignmentShiftsEitherWay) {
  const Array x = arange(n, int32), y = x.copy();
  x.slice({1}).assign(x.slice({0, -1}));
  EXPECT_TRUE(holds(x, table([](int i) { return std::max(i - 1, 0); })));
  y.slice({0, -1}).assign(y.slice({1}));
  EXPECT_TRUE(holds(y, table([](int i) { return std::min(i + 1, n - 1); })));
}

TEST(Aliasing, AssignmentReversesAndTransposes) {
  const Array x = arange(n, int32), square = x.copy().reshape({200, 200});
  x.assign(x.slice({.step = -1}));
  EXPECT_TRUE(holds(x, table([](int i) { return n - 1 - i; })));
  square += square.transpose();
  EXPECT_TRUE(holds(square, table([](int i) { return 201 * (i / 200 + i % 200); })));
}

TEST(Aliasing, ABroadcastElementKeepsItsOldValue) {
  const Array x = arange({1, n + 1}, int32);
  x += x.select(0);
  EXPECT_TRUE(holds(x, table([](int i) { return i + 2; })));

  const Array row = arange(200, int32);
  evaluate(zeros({200, 1}, int32) + row,
           [&](Value i, Value value) { if_(i < 200, [&] { row[i] = -1; }).else_([&] { x[i] = value; }); });
  EXPECT_TRUE(holds(x.slice({200}), table([](int i) { return i % 200; }, n - 200)));
}

TEST(Aliasing, InterleavedViewsNeedNoCopy) {
  const Array pairs = arange(n, int32).reshape({-1, 2});
  EXPECT_EQ(peak_bytes_of([&] { pairs.select(0, 1).assign(pairs.select(1, 1)); }), 0);
  EXPECT_TRUE(holds(pairs, table([](int i) { return i | 1; })));
}

TEST(Aliasing, BlocksOfColumnsNeedACopyOnlyIfTheyMeet) {
  const Array rows = arange(n, int32).reshape({-1, 8});
  EXPECT_EQ(peak_bytes_of([&] { rows.slice({0, 4}, 1).assign(rows.slice({4, 8}, 1)); }), 0);
  EXPECT_TRUE(holds(rows, table([](int i) { return i | 4; })));
  EXPECT_GT(peak_bytes_of([&] { rows.slice({3, 7}, 1).assign(rows.slice({0, 4}, 1)); }), 0);
  EXPECT_TRUE(holds(rows, table([](int i) { return i % 8 < 3 || i % 8 == 7 ? i | 4 : (i - 3) | 4; })));
}

TEST(Aliasing, OneCallSiteServesEveryAliasing) {
  const Elementwise add("int *out, int *a, int *b", "out[i] = a[i] + 2 * b[i]");
  for (int pattern = 0; pattern < 8; ++pattern) {
    const Array arrays[] = {full(n, 1, int32), full(n, 10, int32)};
    add(arrays[pattern & 1], arrays[pattern >> 1 & 1], arrays[pattern >> 2]);
    const int expected = ((pattern & 2) != 0 ? 10 : 1) + ((pattern & 4) != 0 ? 20 : 2);
    EXPECT_TRUE(holds(arrays[pattern & 1], std::vector(n, expected))) << pattern;
  }
  const Array x = arange(n, int32);
  add(x.slice({1}), x.slice({0, -1}), x.slice({1}));
  EXPECT_TRUE(holds(x, table([](int i) { return i == 0 ? 0 : 3 * i - 1; })));
}

TEST(Aliasing, SnippetsAndLambdasReadOldElementsAnywhere) {
  const Array x = arange(n, int32);
  Elementwise("int *out, int *in", "out[i] = in[n - 1 - i]")(x, x);
  EXPECT_TRUE(holds(x, table([](int i) { return n - 1 - i; })));
  x.assign(Source(n, [&](Value i) { return x[n - 1 - i]; }));
  EXPECT_TRUE(holds(x, table([](int i) { return i; })));
  evaluate(x, [&](Value i, Value value) { x[n - 1 - i] = value; });
  EXPECT_TRUE(holds(x, table([](int i) { return n - 1 - i; })));
}

TEST(Aliasing, UnzipSwapsTwoArrays) {
  const Array a = arange(n, int32), b = zeros(n, int32);
  evaluate(zip({a, b}), unzip({b, a}));
  EXPECT_TRUE(holds(a, std::vector(n, 0)));
  EXPECT_TRUE(holds(b, table([](int i) { return i; })));
}

TEST(Aliasing, ASourceOnlyReadsEvenThroughAPointerThatIsNotConst) {
  const Snippet mirrored(int32, "int *x", "get(x, n - 1 - i)", with_getter);
  const Array x = arange(n, int32), reversed = arange(n, int32).slice({.step = -1});
  x.assign(Source(mirrored, {x}));
  EXPECT_TRUE(holds(x, table([](int i) { return n - 1 - i; })));
  reversed.assign(Source(mirrored, {reversed}));
  EXPECT_TRUE(holds(reversed, table([](int i) { return i; })));
}

TEST(Aliasing, CopyingBackKeepsWhatWasWrittenByAnotherName) {
  const Elementwise next("int *out, int *in", "out[i] = get(in, i) + 1", with_getter);
  const Array x = arange(n, int32), even = x.slice({.step = 2});
  next(even, even);
  EXPECT_TRUE(holds(x, table([](int i) { return i | 1; })));

  const Array halves = zeros({2, 4}, int32);
  Elementwise("int *a, int *b", "a[n - 1 - i] = i; b[n - 1 - i] = -i")(halves.slice({0, 2}, 1), halves.slice({2}, 1));
  EXPECT_TRUE(holds<int32_t>(halves, {3, 2, -3, -2, 1, 0, -1, 0}));
}

}  // namespace
}  // namespace treadle::test
