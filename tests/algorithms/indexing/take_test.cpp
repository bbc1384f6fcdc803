#include "numbered.hpp"

namespace treadle::test {
namespace {

TEST(Take, ReadsEveryOtherMultipleOfThree) {
  std::vector<float> values, expected;
  std::vector<uint32_t> indices;
  for (int k = 0; k < 200000; ++k) values.push_back(static_cast<float>(3 * k));
  for (int k = 0; k < 200000; k += 2) indices.push_back(k), expected.push_back(values[k]);
  EXPECT_TRUE(holds(take(asarray(values), asarray(indices)), expected));
}

TEST(Take, AndPutMatchLoopsAtEverySize) {
  for_each_size(usual_limit(), [](int64_t size) {
    const auto values = random_numbers<int>(size, 1, 1e9);
    std::vector<int> indices = counting(static_cast<int>(size)), taken;
    std::shuffle(indices.begin(), indices.end(), std::mt19937(size));
    for (int k = 0; k < size; ++k) {
      taken.push_back(values[indices[k]]);
      if (k % 3 == 0) indices[k] -= static_cast<int>(size);
    }
    EXPECT_TRUE(holds(take(asarray(values), asarray(indices)), taken));
    const Array back = zeros(size, int32);
    put(back, asarray(indices), asarray(taken));
    EXPECT_TRUE(holds(back, values));
  });
}

TEST(Take, ReplacesAnAxisByThoseOfTheIndices) {
  const Array a = numbered({2, 3, 2});
  const Array middle = take(a, asarray({2, -3}).reshape({2, 1}), -2);
  EXPECT_EQ(middle.shape(), Shape({2, 2, 1, 2}));
  EXPECT_TRUE(holds<int>(middle, {4, 5, 0, 1, 10, 11, 6, 7}));
  EXPECT_TRUE(holds<int>(take(a, 1, 0), {6, 7, 8, 9, 10, 11}));
  EXPECT_EQ(take(a, asarray({11, 0}).reshape({1, 2})).shape(), Shape({1, 2}));
  EXPECT_EQ(take(a, zeros(0, int32), 1).shape(), Shape({2, 0, 2}));
}

TEST(Take, MovesAndChecksManyRows) {
  REQUIRE_QUICK_TILES();
  for (const int width : {3, 37}) {
    const int rows = 37000 / width;
    std::vector<int> order, expected;
    for (int row = rows - 1; row >= 0; --row) {
      order.push_back(row % 2 == 0 ? row : row - rows);
      for (const int element : counting(width, row * width)) expected.push_back(element);
    }
    const Array a = numbered({rows, width});
    EXPECT_TRUE(holds(take(a, asarray(order), 0), expected));
    setitem(a, asarray(order), a);
    EXPECT_TRUE(holds(a, expected));
    order[5] = rows;
    take(a, asarray(order), 0);
    EXPECT_ERROR(IndexError, synchronize(), "take: the index " + std::to_string(rows));
  }
}

TEST(Take, ReadsPartsOfManyShortRows) {
  REQUIRE_QUICK_COMPILER();
  const Array a = numbered({2, 4}), ones = asarray(std::vector(20000, 1));
  for (const int first : {1, 2}) {
    std::vector<int> expected;
    for (int k = 0; k < 40000; ++k) expected.push_back(4 + first + k % 2);
    EXPECT_TRUE(holds(getitem(a, {ones, Slice{first, first + 2}}), expected));
  }
}

TEST(Take, AlongAnAxisBroadcastsTheOthers) {
  REQUIRE_QUICK_TILES();
  const Array a = numbered({2, 3});
  EXPECT_TRUE(holds<int>(take_along_axis(a, asarray({2, 0, 1, -1}).reshape({2, 2})), {2, 0, 4, 5}));
  EXPECT_TRUE(holds<int>(take_along_axis(a, asarray({1, 0}).reshape({2, 1}), 0), {3, 4, 5, 0, 1, 2}));
  EXPECT_TRUE(holds<int>(take_along_axis(a.slice({1, 2}), asarray({2, 0}).reshape({2, 1}), 1), {5, 3}));
  put_along_axis(a, asarray({2, 0, 1, -1}).reshape({2, 2}), asarray({-1, -2, -3, -4}).reshape({2, 2}), 1);
  EXPECT_TRUE(holds<int>(a, {-2, 1, -1, 3, -3, -4}));
}

TEST(Take, ReadsViewsExpressionsLambdasAndStructs) {
  REQUIRE_QUICK_COMPILER();
  const Array a = numbered({2, 3}), indices = asarray({1, 9, -1, 9, 2});
  EXPECT_TRUE(holds<int>(take(a.transpose() * 2, indices.slice({{}, {}, -2})), {2, 10, 6}));
  const Source huge(int64_t{1} << 40, [](Value i) { return i + 1; });
  EXPECT_TRUE(holds<int64_t>(take(huge, Source(2, [](Value i) { return -i; })), {1, int64_t{1} << 40}));
  const std::vector<Matrix> matrices = random_matrices(3);
  EXPECT_TRUE(begins<Matrix>(take(asarray(matrices), asarray({2, 0})), {matrices[2], matrices[0]}));
}

template <class T>
void expect_refused(T index, const std::string& text) {
  const Array a = numbered(200);
  EXPECT_ERROR(IndexError, take(a, asarray<T>({0, index})).template to_vector<int>(), "take: the index " + text + " ",
               "length of 200");
  EXPECT_TRUE(holds<int>(take(a, asarray<T>({127, 0})), {127, 0}));
}

TEST(Take, RaisesForAnIndexOutOfBounds) {
  expect_refused<int>(200, "200");
  expect_refused<int>(-201, "-201");
  expect_refused<int64_t>(INT64_MIN, "-9223372036854775808");
  expect_refused<int64_t>(int64_t{1} << 32, "4294967296");
  expect_refused<uint64_t>(UINT64_MAX, "18446744073709551615");
  REQUIRE_QUICK_COMPILER();
  expect_refused<uint8_t>(255, "255");
  EXPECT_TRUE(holds<int>(take(numbered(200), asarray<int8_t>({-128, -1})), {72, 199}));
}

TEST(Take, RefusesBadArgumentsAtOnce) {
  const Array a = numbered({2, 3}), indices = asarray({0, 1});
  EXPECT_ERROR(TypeError, take(a, asarray({1.0F})), "take", "float32", "astype");
  EXPECT_ERROR(TypeError, take(a, asarray({true})), "mask");
  EXPECT_ERROR(IndexError, take(a, indices, 2), "take", "(2, 3)");
  EXPECT_ERROR(IndexError, take(zeros(0, int32), indices), "take", "length 0");
  EXPECT_ERROR(ValueError, take_along_axis(a, indices), "(2, 3)", "(2,)");
  EXPECT_ERROR(ValueError, take_along_axis(a, zeros({3, 1}, int32)), "(2, 3)", "(3, 1)");
  EXPECT_ERROR(TypeError, put(a, indices, asarray({0.5F, 1.F})), "put", "int32", "float32");
  EXPECT_ERROR(ValueError, put(zeros(2, int8), indices, 300), "put", "300");
  EXPECT_ERROR(ValueError, put(a, indices, zeros(0, int32)), "put", "(0,)", "(2,)");
  EXPECT_ERROR(ValueError, put(indices.imag(), indices, 1), "put", "read-only");
  const Device other(is_sim() ? "cpu" : "sim");
  EXPECT_ERROR(ValueError, take(a, indices.to_device(other)), "take", other.id());
  EXPECT_TRUE(holds(a, counting(6)));
}

TEST(Put, LeavesTheNeighboursOfAViewAlone) {
  const Array a = numbered(6);
  put(a.slice({2, 4}), asarray({2, 1, -3}), asarray({7, 8, 9}));
  EXPECT_ERROR(IndexError, synchronize(), "put: the index", "length of 2");
  EXPECT_TRUE(holds<int>(a, {0, 1, 2, 8, 4, 5}));
}

TEST(Put, RepeatsShortValues) {
  REQUIRE_QUICK_TILES();
  const Array a = zeros(6, int32);
  put(a, asarray({5, 0}), 7);
  put(a, asarray({1, 2, 3}), asarray({8, 9}));
  put(a, asarray({4}), asarray({3, 2, 1}));
  EXPECT_TRUE(holds<int>(a, {7, 8, 9, 8, 3, 7}));
}

TEST(Put, RepeatsALambdaOnTheDeviceOfTheArray) {
  REQUIRE_QUICK_COMPILER();
  const Device other(Device::current().id() == "cpu" ? "sim" : "cpu");
  const Array a = zeros(3, int64, other);
  put(a, asarray({2, 0, 1}, other), Source(2, [](Value i) { return i + 7; }));
  EXPECT_TRUE(holds<int64_t>(a, {8, 7, 7}));
}

TEST(Put, SeesOldElementsWhereArgumentsOverlap) {
  std::vector<int> next = counting(3000, 1), previous = counting(3000, -1);
  next.back() = 0, previous[0] = 2999;
  const Array a = asarray(next), b = asarray(next);
  put(a, a, a);
  EXPECT_TRUE(holds(a, counting(3000)));
  a.assign(gather(a, asarray(previous)));
  EXPECT_TRUE(holds(a, previous));
  b.assign(gather(b, asarray(previous)));
  EXPECT_TRUE(holds(b, counting(3000)));
}

TEST(Take, CompilesNothingForNewSizes) {
  take(numbered(5), asarray({1, 2}));
  EXPECT_EQ(new_kernels_of([] { take(numbered(5000), numbered(3000)); }), 0);
}

TEST(Take, ReachesPositionsOfMoreThan32Bits) {
  if (emulates_gpu() || !device().prefers_tiles || device().max_buffer_bytes < int64_t{5} << 30)
    GTEST_SKIP() << "it needs a large GPU";
  const Array a = zeros({5, int64_t{1} << 30}, int8), indices = asarray<int64_t>({(int64_t{1} << 32) + 5, -1});
  put(a, indices, asarray<int8_t>({3, 4}));
  EXPECT_TRUE(holds<int8_t>(take(a, asarray({5, -1}), 1), {0, 0, 0, 0, 0, 0, 0, 0, 3, 4}));
}

}  // namespace
}  // namespace treadle::test
