#include "array/fixtures.hpp"

namespace treadle::test {
namespace {

TEST(Manipulation, RearrangesAxes) {
  const Array x = empty({2, 1, 3, 1, 5}, int32);
  EXPECT_EQ(squeeze(x).shape(), (Shape{2, 3, 5}));
  EXPECT_EQ(squeeze(x, -2).shape(), (Shape{2, 1, 3, 5}));
  EXPECT_EQ(expand_dims(squeeze(x), {-1, 0}).shape(), (Shape{1, 2, 3, 5, 1}));
  EXPECT_EQ(swapaxes(x, 0, -1).strides(), (Strides{1, 15, 5, 5, 15}));
  EXPECT_EQ(moveaxis(x, 0, -1).shape(), (Shape{1, 3, 1, 5, 2}));
  EXPECT_EQ(moveaxis(x, {4, 0}, {1, 2}).shape(), (Shape{1, 5, 2, 3, 1}));
  EXPECT_TRUE(is(moveaxis(counting({2, 1, 3}), -1, 0), {3, 2, 1}, {0, 3, 1, 4, 2, 5}));
  EXPECT_ERROR(ValueError, squeeze(x, 2), "axis 2", "(2, 1, 3, 1, 5)");
  EXPECT_ERROR(IndexError, expand_dims(x, 6), "axis 6");
  EXPECT_ERROR(ValueError, expand_dims(x, {0, -7}), "twice");
  EXPECT_ERROR(ValueError, moveaxis(x, {0, 1}, {2, -3}), "twice");
  EXPECT_ERROR(ValueError, moveaxis(x, {0, 1}, 2), "2 axes", "1 places");
}

TEST(Manipulation, FlipsAndReverses) {
  const Array x = counting({2, 3}), reversed = reverse(x);
  EXPECT_TRUE(is(flip(x, -1), {2, 3}, {2, 1, 0, 5, 4, 3}));
  flip(x).select(0).assign(9);
  EXPECT_TRUE(is(x, {2, 3}, {0, 1, 2, 9, 9, 9}));
  EXPECT_TRUE(is(reversed, {2, 3}, {5, 4, 3, 2, 1, 0}));
  std::vector<float> backwards;
  for (int k = 5000; k-- > 0;) backwards.push_back(k);
  EXPECT_TRUE(holds(reverse(arange(5000, float32)), backwards));
  EXPECT_TRUE(ravel(x.slice({.step = 3}, 1)).is_contiguous());
}

TEST(Manipulation, ShowsDiagonals) {
  const Array x = counting({3, 4});
  const std::pair<int64_t, Ints> cases[] = {{0, {0, 5, 10}}, {2, {2, 7}},     {-2, {8}},
                                            {4, {}},         {INT64_MIN, {}}, {INT64_MAX, {}}};
  for (const auto& [offset, expected] : cases) EXPECT_TRUE(holds(diagonal(x, offset), expected)) << offset;
  EXPECT_TRUE(is(diagonal(counting({2, 2, 3}), -1, 2, 0), {2, 2}, {1, 8, 4, 11}));
  EXPECT_ERROR(ValueError, diagonal(x, 0, 1, -1), "twice");
  EXPECT_ERROR(IndexError, diagonal(counting(3)), "axis 1");
}

TEST(Manipulation, Broadcasts) {
  const Array column = counting({2, 1}), wide = broadcast_to(column, {2, 2, 3});
  EXPECT_EQ(wide.strides(), (Strides{0, 1, 0}));
  column.assign(broadcast_to(column, {2, 1}) + 1);
  EXPECT_TRUE(is(wide.reshape({2, 6}), {2, 6}, {1, 1, 1, 2, 2, 2, 1, 1, 1, 2, 2, 2}));
  EXPECT_TRUE(wide.copy().is_writeable());
  EXPECT_TRUE(is(broadcast_to(column, {2, 0}), {2, 0}, {}));
  EXPECT_ERROR(ValueError, broadcast_to(column, 2), "(2, 1)", "(2,)");
  EXPECT_ERROR(ValueError, broadcast_to(column, {2, -1}), "negative");
}

TEST(Manipulation, RefusesEveryKindOfWriteToABroadcastArray) {
  const Array x = counting(3), wide = broadcast_to(x, {2, 3}), other = counting({2, 3});
  EXPECT_FALSE(wide.select(0).is_writeable());
  EXPECT_ERROR(ValueError, wide.assign(9), "read-only", "(2, 3)");
  EXPECT_ERROR(ValueError, wide.select(0).assign(other.select(1)), "read-only");
  EXPECT_ERROR(ValueError, Kernel([](View v) { v[index()] = 9; }).over(4)(wide), "read-only");
  EXPECT_ERROR(ValueError, Elementwise("int *x, int *y", "y[i] = x[n - 1 - i] = 9")(wide, other), "read-only");
  EXPECT_ERROR(ValueError, for_each(3, [&](Value i) { wide[i] = 9; }), "read-only");
  EXPECT_TRUE(holds<int32_t>(x, {0, 1, 2}));
  EXPECT_TRUE(holds<int32_t>(other, {0, 1, 2, 3, 4, 5}));
}

/// Rolls `counting(shape)` on the host, with a shift for each axis.
Ints rolled_indices(const Shape& shape, const Shape& shifts) {
  Ints result(element_count(shape));
  for (int flat = 0; flat < result.size(); ++flat) {
    int64_t place = 0, stride = 1;
    for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
      place += (flat / stride + shifts[axis] % shape[axis] + shape[axis]) % shape[axis] * stride;
    }
    result[place] = flat;
  }
  return result;
}

TEST(Roll, MovesAlongAnyAxesByAnyShifts) {
  std::mt19937_64 generator(5);
  for (const Shape& shape : {Shape{1, 1, 1}, Shape{3, 0, 2}, Shape{2, 1, 257}, Shape{7, 33, 90}, Shape{4, 64, 1}}) {
    const Array x = counting(shape);
    for (const int64_t shift : {0L, 1L, -1L, INT64_MIN, INT64_MAX, static_cast<int64_t>(generator())}) {
      const auto other = static_cast<int64_t>(generator());
      EXPECT_TRUE(is(roll(x, shift), shape, rolled_indices(x.size(), shift)));
      EXPECT_TRUE(is(roll(x, shift, 1), shape, rolled_indices(shape, {0, shift, 0})));
      EXPECT_TRUE(is(roll(x, {shift, other}, {-1, 0}), shape, rolled_indices(shape, {other, 0, shift})));
    }
  }
}

TEST(Roll, PairsShiftsWithAxesAsNumPyDoes) {
  const Array x = counting({2, 3});
  EXPECT_TRUE(holds<int32_t>(roll(x, 1, {0, 1}), {5, 3, 4, 2, 0, 1}));
  EXPECT_TRUE(holds<int32_t>(roll(x, {1, 4}, 1), {1, 2, 0, 4, 5, 3}));
  EXPECT_TRUE(holds<int32_t>(roll(x, 1, {1, -1}), {1, 2, 0, 4, 5, 3}));
  EXPECT_EQ(roll(x.at({1, 1}), 3).item<int>(), 4);
  EXPECT_ERROR(ValueError, roll(x, {1, 2, 3}, {0, 1}), "3 shifts", "2 axes");
  EXPECT_ERROR(IndexError, roll(x, 1, 2), "axis 2", "(2, 3)");
}

TEST(Roll, FusesAndCompilesOnce) {
  const Array u = asarray({1, 4, 9, 16, 25}), out = empty(5, int32);
  const auto stencil = [&](int reach) { out.assign(roll(u, reach) + roll(u, -reach) - 2 * u); };
  EXPECT_EQ(peak_bytes_of([&] { EXPECT_EQ(launches_of([&] { stencil(1); }), 1); }), 0);
  EXPECT_TRUE(holds<int32_t>(out, {27, 2, 2, 2, -33}));
  EXPECT_EQ(new_kernels_of([&] { stencil(0), stencil(2); }), 0);
  EXPECT_TRUE(holds<int32_t>(out, {23, 33, 8, -27, -37}));
}

TEST(Roll, WorksInPlace) {
  const Array x = counting({70, 301});
  x.assign(roll(x, {33, -5}, {0, 1}));
  EXPECT_TRUE(holds(x, rolled_indices(x.shape(), {33, -5})));
}

TEST(Roll, FillsStridedViewsOfLargeArrays) {
  const Shape shape = {3, 70, 101};
  const Array x = counting(shape), out = empty({101, 70, 3}, int32).transpose();
  for (const int64_t shift : {5, 2 * 70 * 101}) {
    out.assign(roll(x, shift));
    EXPECT_TRUE(holds(out, rolled_indices(x.size(), shift)));
  }
  out.assign(roll(x, {1, 0, -7}, {0, 1, 2}));
  EXPECT_TRUE(holds(out, rolled_indices(shape, {1, 0, -7})));
}

TEST(Roll, TakesViewsAndLambdasAndBroadcasts) {
  const Array x = counting({2, 3});
  EXPECT_TRUE(holds<int32_t>(roll(x.transpose() + x.at({0, Slice{0, 2}}), 1), {6, 0, 4, 1, 5, 2}));
  EXPECT_TRUE(holds<int32_t>(roll(x.select(0), 1) + x, {2, 1, 3, 5, 4, 6}));
  const Source table({2, 3}, [](Value i, Value j) { return cast(10 * i + j, int32); });
  EXPECT_TRUE(holds<int32_t>(evaluate(roll(roll(table, 1, 1), 1, 0)), {12, 10, 11, 2, 0, 1}));
}

TEST(Roll, HandlesMoreThan32BitsOfIndex) {
  // A summary computes only what it shows, so any device can afford this.
  const Array column = asarray<int32_t>({10, 20, 30}).reshape({3, 1}), row = counting(70001);
  const Array huge = expand_dims(column, 1) + broadcast_to(row, {70003, 70001});
  EXPECT_THAT(to_string(roll(huge, {1, 2}, {0, 2}), {.edgeitems = 1}),
              testing::AllOf(testing::StartsWith("[[[70029 ... 70028]"), testing::EndsWith("[70019 ... 70018]]]")));
}

TEST(Join, ConcatenatesAlongAnyAxis) {
  const Array x = counting({2, 3}), none = x.slice({0, 0}, 1);
  EXPECT_TRUE(is(concatenate({x, x.slice({1})}), {3, 3}, {0, 1, 2, 3, 4, 5, 3, 4, 5}));
  EXPECT_TRUE(is(concatenate({none, x.slice({2}, 1), x * 10}, -1), {2, 4}, {2, 0, 10, 20, 5, 30, 40, 50}));
  EXPECT_TRUE(is(concatenate({none, none}), {4, 0}, {}));
  const Array alone = concatenate({x});
  alone.assign(9);
  EXPECT_TRUE(holds<int32_t>(x, {0, 1, 2, 3, 4, 5}));
}

TEST(Join, StacksAlongANewAxis) {
  const Array x = counting({2, 2}), y = (x + 4).evaluate();
  EXPECT_TRUE(is(stack({x, y}), {2, 2, 2}, {0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_TRUE(is(stack({x, y}, 1), {2, 2, 2}, {0, 1, 4, 5, 2, 3, 6, 7}));
  EXPECT_TRUE(is(stack({x, y}, -1), {2, 2, 2}, {0, 4, 1, 5, 2, 6, 3, 7}));
  EXPECT_TRUE(is(stack({7, 8, x.at({1, 1})}), 3, {7, 8, 3}));
  const Source squares(3, [](Value i) { return cast(i * i, int32); });
  EXPECT_TRUE(is(stack({squares, counting(3)}, 1), {3, 2}, {0, 0, 1, 1, 4, 2}));
}

TEST(Join, PromotesAsNumPyDoes) {
  const auto of = [](DType dtype) { return empty(0, dtype); };
  EXPECT_EQ(concatenate({of(int8), of(uint8)}).dtype(), int16);
  EXPECT_EQ(concatenate({of(int16), of(uint16), of(float32)}).dtype(), float32);
  EXPECT_EQ(stack({of(int32), of(complex64)}).dtype(), complex128);
  EXPECT_TRUE(holds<float>(concatenate({asarray({true}), asarray({0.5F})}), {1, 0.5}));
}

TEST(Join, TakesManyPartsInFewLaunches) {
  // Parts of several sizes, some too large to share a launch.
  std::vector<Array> parts;
  Ints rows[2];
  for (int k = 0; k < 322; ++k) {
    const int width = k == 160 || k == 321 ? 40000 : 1 + k % 7;
    const Ints values = random_numbers<int32_t>(2 * width, 0, 1e6, k);
    parts.push_back(asarray(values).reshape({2, width}));
    for (int j = 0; j < values.size(); ++j) rows[j / width].push_back(values[j]);
  }
  Array joined;
  EXPECT_EQ(launches_of([&] { joined = concatenate(parts, 1); }), 320 / 16 + 2);
  for (const int row : {0, 1}) EXPECT_TRUE(holds(joined.select(row), rows[row]));
}

TEST(Join, KeepsStridedPartsWithinTheRoomForArguments) {
  REQUIRE_QUICK_COMPILER();
  const Array whole = counting({15, 2, 3, 2});
  std::vector<Array> parts;
  for (int k = 0; k < 15; ++k) parts.push_back(whole.select(k).transpose());
  EXPECT_TRUE(holds(stack(parts, -1), whole.transpose().to_vector<int32_t>()));
}

TEST(Join, RefusesPartsThatDoNotFit) {
  const Array x = counting({2, 3}), records = empty({2, 3}, DType::record("", {{"a", int32}}));
  const Device other(Device::current().id() == "cpu" ? "sim" : "cpu");
  EXPECT_ERROR(ValueError, concatenate({x, x.transpose()}), "part 1", "(3, 2)", "(2, 3)");
  EXPECT_ERROR(ValueError, concatenate({x, counting(3)}), "(3,)", "(2, 3)");
  EXPECT_ERROR(ValueError, stack({x, x.slice({1})}), "(1, 3)", "(2, 3)");
  EXPECT_ERROR(ValueError, concatenate({}), "one part");
  EXPECT_ERROR(ValueError, stack({x, x.to_device(other)}), "stack", other.id());
  EXPECT_ERROR(IndexError, concatenate({x}, 2), "axis 2");
  EXPECT_ERROR(IndexError, stack({x}, -4), "axis -4");
  EXPECT_ERROR(TypeError, concatenate({x, records}), "int32", "common type");
}

}  // namespace
}  // namespace treadle::test
