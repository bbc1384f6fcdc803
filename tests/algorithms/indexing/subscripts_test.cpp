#include "numbered.hpp"

namespace treadle::test {
namespace {

struct Case {
  const char* text;
  Subscripts subscripts;
  Shape shape;
  std::vector<int> elements;
};

/// What NumPy gives for `arange(24).reshape(2, 3, 4)[text]`.
std::vector<Case> cases() {
  const Array i = asarray({1, 0}), j = asarray({2, -3}).reshape({2, 1});
  const Array m = asarray({false, true, false, true, false, true}).reshape({2, 3});
  const Array r = asarray({true, false, false, true}), yes = asarray({true}).reshape({});
  const Slice all;
  return {
      {"1, :, i", {1, all, i}, {2, 3}, {13, 17, 21, 12, 16, 20}},
      {"m", m, {3, 4}, {4, 5, 6, 7, 12, 13, 14, 15, 20, 21, 22, 23}},
      {":, j, i", {all, j, i}, {2, 2, 2}, {9, 8, 1, 0, 21, 20, 13, 12}},
      {"i, ::-2, i", {i, Slice{{}, {}, -2}, i}, {2, 2}, {21, 13, 8, 0}},
      {":, -1, i", {{}, -1, i}, {2, 2}, {9, 8, 21, 20}},
      {":, i, ..., i", {all, i, ellipsis, i}, {2, 2}, {5, 17, 0, 12}},
      {"i, None, i", {i, newaxis, i}, {2, 1, 4}, {16, 17, 18, 19, 0, 1, 2, 3}},
      {"None, ..., i", {newaxis, ellipsis, i}, {1, 2, 3, 2}, {1, 0, 5, 4, 9, 8, 13, 12, 17, 16, 21, 20}},
      {"m, 1:3", {m, Slice{1, 3}}, {3, 2}, {5, 6, 13, 14, 21, 22}},
      {"m, j", {m, j}, {2, 3}, {6, 14, 22, 5, 13, 21}},
      {":, j, r", {all, j, r}, {2, 2, 2}, {8, 11, 0, 3, 20, 23, 12, 15}},
      {"True, 1", {yes, 1}, {1, 3, 4}, counting(12, 12)},
  };
}

TEST(Subscripts, ReadWhatNumPyReads) {
  REQUIRE_QUICK_TILES();
  std::vector<Case> all = cases();
  for (const Case& c : std::span(all).first(compiles_slowly() ? 3 : all.size())) {
    const Array result = getitem(numbered({2, 3, 4}), c.subscripts);
    EXPECT_EQ(result.shape(), c.shape) << c.text;
    EXPECT_TRUE(holds(result, c.elements)) << c.text;
  }
}

TEST(Subscripts, WriteWhatTheyRead) {
  REQUIRE_QUICK_COMPILER();
  std::vector<Case> all = cases();
  for (const Case& c : std::span(all).first(3)) {
    const Array a = numbered({2, 3, 4});
    std::vector<int> expected = counting(24);
    for (size_t k = 0; k < c.elements.size(); ++k) expected[c.elements[k]] = 100 + static_cast<int>(k);
    setitem(a, c.subscripts, asarray(counting(static_cast<int>(c.elements.size()), 100)).reshape(c.shape));
    EXPECT_TRUE(holds(a, expected)) << c.text;
  }
}

TEST(Subscripts, BroadcastTheValues) {
  REQUIRE_QUICK_COMPILER();
  const Array a = numbered({3, 2});
  setitem(a, asarray({2, 0}), asarray({7, 8}).reshape({1, 1, 2}));
  EXPECT_TRUE(holds<int>(a, {7, 8, 2, 3, 7, 8}));
}

TEST(Subscripts, WithoutArraysGiveViews) {
  const Array a = numbered({2, 3});
  getitem(a, {1}).assign(asarray({7, 8, 9}));
  setitem(a, {0, Slice{1, {}}}, asarray({5, 6}));
  EXPECT_TRUE(holds<int>(a, {0, 5, 6, 7, 8, 9}));
}

TEST(Masks, SelectAndAssign) {
  REQUIRE_QUICK_TILES();
  const Array a = numbered({2, 3});
  EXPECT_TRUE(holds<int>(getitem(a, a > 3), {4, 5}));
  EXPECT_EQ(getitem(a, a > 9).shape(), Shape(0));
  EXPECT_EQ(launches_of([&] { setitem(a, a > 3, -1); }), 1);
  EXPECT_TRUE(holds<int>(a, {0, 1, 2, 3, -1, -1}));
  REQUIRE_QUICK_COMPILER();
  setitem(a, a > 1, asarray({8, 9}));
  EXPECT_TRUE(holds<int>(a, {0, 1, 8, 9, -1, -1}));
  setitem(a, asarray({false, true}), a.select(0));
  EXPECT_TRUE(holds<int>(a, {0, 1, 8, 0, 1, 8}));
}

TEST(Masks, AssignStructs) {
  REQUIRE_QUICK_COMPILER();
  const std::vector<Matrix> matrices = random_matrices(3);
  const Array a = asarray(matrices);
  setitem(a, asarray({true, false, false}), Scalar::of(identity));
  setitem(a, asarray({false, true, false}), a.slice({2, 3}));
  EXPECT_TRUE(begins<Matrix>(a, {identity, matrices[2], matrices[2]}));
}

TEST(Subscripts, RefuseWhatDoesNotFit) {
  const Array a = numbered({2, 3}), two = asarray({0, 1}), three = asarray({0, 1, 1}),
              mask = asarray({true, false, true});
  EXPECT_ERROR(IndexError, getitem(a, {two, three}), "getitem", "(2,)", "(3,)");
  EXPECT_ERROR(IndexError, getitem(a, {two, 0, 0}), "3 axes", "(2, 3)");
  EXPECT_ERROR(IndexError, getitem(a, {ellipsis, two, ellipsis}), "one ellipsis");
  EXPECT_ERROR(IndexError, getitem(a, {two, -4}), "position -4", "(2, 3)");
  EXPECT_ERROR(IndexError, getitem(a, mask), "(3,)", "(2, 3)");
  EXPECT_ERROR(IndexError, setitem(a, mask, 0), "setitem", "(3,)", "(2, 3)");
  EXPECT_ERROR(IndexError, setitem(a, zeros({2, 3, 1}, bool_), 0), "(2, 3, 1)");
  EXPECT_ERROR(TypeError, getitem(a, asarray({0.F})), "float32");
  EXPECT_ERROR(ValueError, setitem(a, two, two), "setitem", "(2,)", "(2, 3)");
  EXPECT_ERROR(TypeError, setitem(a, a > 0, 0.5), "setitem", "0.5");
  EXPECT_TRUE(holds(a, counting(6)));
}

TEST(Subscripts, CheckEachAxisByItself) {
  REQUIRE_QUICK_TILES();
  const Array a = numbered({2, 3});
  setitem(a, {asarray({0}), asarray({3})}, -1);
  EXPECT_ERROR(IndexError, synchronize(), "setitem: the index 3 ", "length of 3");
  EXPECT_TRUE(holds(a, counting(6)));
}

}  // namespace
}  // namespace treadle::test
