#include "array/fixtures.hpp"

namespace treadle::test {
namespace {

struct Atom {
  int32_t id;
  std::array<float, 3> position;
};

TEST(Array, DescribesItself) {
  const Array x = empty({2, 3, 4}, float32);
  EXPECT_EQ(x.dtype(), float32);
  EXPECT_EQ(x.ndim(), 3);
  EXPECT_EQ(x.size(), 24);
  EXPECT_EQ(x.shape(-1), 4);
  EXPECT_EQ(x.strides(), (Strides{12, 4, 1}));
  EXPECT_EQ(x.device(), Device::current());
  EXPECT_TRUE(x.is_contiguous());
  EXPECT_FALSE(x.transpose().is_contiguous());
}

TEST(Array, IsMadeWithItsElements) {
  EXPECT_TRUE(holds<int16_t>(zeros(3, int16), {0, 0, 0}));
  EXPECT_TRUE(holds<int32_t>(full({2, 2}, 7, int32), {7, 7, 7, 7}));
  EXPECT_TRUE(holds<int32_t>(arange({10, 0, -4}, int32), {10, 6, 2}));
  EXPECT_EQ(arange({5, 0, 1}).shape(), Shape{0});
  EXPECT_EQ(full({}, 7, int32).item<int>(), 7);
  EXPECT_TRUE(holds<bool>(asarray({true, false}), {true, false}));
  const std::vector<std::complex<double>> numbers = {{1, 2}, {-3, 1e300}};
  EXPECT_TRUE(holds(asarray(numbers), numbers));
}

TEST(Array, CopiesShareElementsUnlessAskedNotTo) {
  const Array x = counting(3), copied = x.copy();
  Array(x).assign(9);
  EXPECT_TRUE(holds<int32_t>(x, {9, 9, 9}));
  EXPECT_TRUE(holds<int32_t>(copied, {0, 1, 2}));
}

TEST(Array, MovesBetweenDevices) {
  const Device other(Device::current().id() == "cpu" ? "sim" : "cpu");
  const Array x = counting({2, 3}), there = x.transpose().to_device(other);
  EXPECT_EQ(there.device(), other);
  EXPECT_EQ(there.shape(), (Shape{3, 2}));
  EXPECT_TRUE(holds<int32_t>(there.to_device(x.device()), {0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(holds<int32_t>(x.select(1).to_device(other), {3, 4, 5}));
  EXPECT_TRUE(holds<int32_t>((x + 1).to_device(other), {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(holds<int32_t>(x.slice({0, 0}).to_device(other), {}));
  EXPECT_EQ(&x.to_device(x.device()).buffer(), &x.buffer());
}

TEST(Array, ComputesOnItsOwnDeviceRatherThanTheCurrentOne) {
  const Device other(Device::current().id() == "cpu" ? "sim" : "cpu");
  const Array doubled = arange(3, int32, other) * 2;
  EXPECT_EQ(doubled.device(), other);
  EXPECT_TRUE(holds<int32_t>(doubled, {0, 2, 4}));
}

TEST(View, SlicesAsPythonDoes) {
  const Array x = counting(10);
  const std::pair<Slice, Ints> cases[] = {{{7}, {7, 8, 9}},
                                          {{-3, -1}, {7, 8}},
                                          {{1, 100, 4}, {1, 5, 9}},
                                          {{{}, {}, -4}, {9, 5, 1}},
                                          {{3, 0, -1}, {3, 2, 1}},
                                          {{-100, 2}, {0, 1}},
                                          {{5, 2}, {}},
                                          {{-100, {}, -1}, {}},
                                          {{4, {}, INT64_MAX}, {4}}};
  for (const auto& [slice, expected] : cases) EXPECT_TRUE(holds(x.slice(slice), expected));
  EXPECT_TRUE(holds<int32_t>(x.slice({.step = -1}).slice({1, {}, 3}).slice({.step = -1}), {2, 5, 8}));
  EXPECT_EQ(x.slice({3}).offset_bytes(), 12);
}

TEST(View, SelectsAndTransposes) {
  const Array x = counting({2, 3, 2});
  EXPECT_TRUE(holds<int32_t>(x.select(-1, 1), {4, 5, 10, 11}));
  EXPECT_EQ(x.select(1).select(0).select(1).item<int>(), 7);
  EXPECT_TRUE(holds<int32_t>(x.transpose(), {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}));
  EXPECT_TRUE(holds<int32_t>(x.transpose({0, -1, 1}), {0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11}));
}

TEST(View, WritesThroughAndLeavesItsNeighbours) {
  const Array x = zeros({3, 4}, int32);
  x.slice({1}).slice({1, {}, 2}, 1).assign(asarray({5, 6}));
  EXPECT_TRUE(holds<int32_t>(x, {0, 0, 0, 0, 0, 5, 0, 6, 0, 5, 0, 6}));
}

TEST(View, ReshapesWithoutACopyWhereStridesAllow) {
  const Array x = counting({4, 6});
  const auto is_view = [&](const Array& array) { return &array.buffer() == &x.buffer(); };
  EXPECT_EQ(x.reshape({2, -1, 3}).shape(), (Shape{2, 4, 3}));
  const Array split = x.slice({0, 4}, 1).reshape({2, 2, 1, 2, 2}), merged = x.slice({.step = 2}, 1).reshape(-1);
  EXPECT_TRUE(is_view(split));
  EXPECT_TRUE(holds<int32_t>(split, {0, 1, 2, 3, 6, 7, 8, 9, 12, 13, 14, 15, 18, 19, 20, 21}));
  EXPECT_TRUE(is_view(merged));
  EXPECT_TRUE(holds<int32_t>(merged, {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22}));
  const Array flat = x.slice({0, 2}, 1).reshape(8);
  EXPECT_FALSE(is_view(flat));
  EXPECT_TRUE(holds<int32_t>(flat, {0, 1, 6, 7, 12, 13, 18, 19}));
  EXPECT_EQ(x.slice({0, 0}, 1).transpose().reshape({5, 0}).shape(), (Shape{5, 0}));
}

TEST(View, ShowsFieldsOfStructs) {
  register_struct<Atom>("Atom", {field("id", &Atom::id), field("position", &Atom::position)});
  const Array atoms = asarray(std::vector<Atom>{{1, {1, 2, 3}}, {2, {4, 5, 6}}});
  EXPECT_TRUE(holds<int32_t>(atoms.slice({.step = -1}).field("id"), {2, 1}));
  EXPECT_EQ(atoms.field("position").shape(), (Shape{2, 3}));
  atoms.field("position").select(1, 1).assign(atoms.field("id"));
  const Atom last = atoms.select(1).item<Atom>();
  EXPECT_EQ(last.id, 2);
  EXPECT_THAT(last.position, testing::ElementsAre(4, 2, 6));
  EXPECT_ERROR(TypeError, atoms.field("mass"), "mass", "Atom");
}

TEST(View, ShowsFieldsOfNestedStructs) {
  const DType pair = DType::record("", {{"a", int32}, {"b", int32}});
  const Array even = counting(8).view(DType::record("", {{"first", pair}, {"second", pair}}));
  EXPECT_TRUE(is(even.field("second").field("a"), 2, {2, 6}));

  const Array odd = counting(10).view(DType::record("", {{"id", int32}, {"pairs", DType::array(pair, 2)}}));
  EXPECT_TRUE(is(odd.field("pairs.b"), {2, 2}, {2, 4, 7, 9}));
  EXPECT_TRUE(is(odd.select(1).field("pairs").field("a"), 2, {6, 8}));
  odd.field("pairs.a").assign(-1);
  EXPECT_TRUE(holds<int32_t>(odd.view(int32), {0, -1, 2, -1, 4, 5, -1, 7, -1, 9}));
  EXPECT_ERROR(TypeError, odd.field("pairs"), "20 bytes", "pairs.a");
  EXPECT_ERROR(TypeError, odd.field("id.x"), "int32", "'x'");
}

TEST(View, TakesSubscriptsOnSeveralAxes) {
  const Array x = counting({2, 3, 4});
  EXPECT_TRUE(is(x.at({-1, Slice{.step = -2}, Slice{1, {}, 2}}), {2, 2}, {21, 23, 13, 15}));
  EXPECT_TRUE(is(x.at({ellipsis, 1}), {2, 3}, {1, 5, 9, 13, 17, 21}));
  EXPECT_TRUE(is(x.at({newaxis, 1, ellipsis, newaxis, -1}), {1, 3, 1}, {15, 19, 23}));
  EXPECT_TRUE(is(x.at({0, ellipsis, 1, size_t{2}}), {}, {6}));
  EXPECT_TRUE(is(x.at({Slice{5}, 2}), {0, 4}, {}));
  EXPECT_EQ(x.at({}).shape(), x.shape());
  EXPECT_EQ(x.at({{}, 1}).shape(), Shape({2, 4}));
  EXPECT_ERROR(IndexError, x.at({newaxis, ellipsis, -5}), "position -5", "axis 2", "(2, 3, 4)");
  EXPECT_ERROR(IndexError, x.at({0, 0, 0, 0}), "4 subscripts", "(2, 3, 4)");
  EXPECT_ERROR(IndexError, x.at({ellipsis, ellipsis}), "ellipsis");
}

TEST(View, IsAssignedToAsInNumPy) {
  const Array x = counting(6), row = counting({1, 1, 3});
  x.at({Slice{.step = 2}}).assign(9);
  EXPECT_TRUE(holds<int32_t>(x, {9, 1, 9, 3, 9, 5}));
  x.at({Slice{3}}).assign(row);
  EXPECT_TRUE(holds<int32_t>(x, {9, 1, 9, 0, 1, 2}));
  EXPECT_ERROR(ValueError, x.slice({3}).assign(counting({2, 3})), "(2, 3)", "(3,)");
  EXPECT_ERROR(ValueError, x.assign(row), "(1, 1, 3)", "(6,)");
}

TEST(View, ShowsThePartsOfComplexNumbers) {
  using Complex = std::complex<float>;
  const Array z = asarray<Complex>({{1, 2}, {3, 4}}), x = counting(2);
  z.real().assign(flip(z).imag());
  EXPECT_TRUE(holds<Complex>(z, {{4, 2}, {2, 4}}));
  EXPECT_TRUE(is(x.real(), 2, {0, 1}));
  EXPECT_TRUE(is(x.imag(), 2, {0, 0}));
  EXPECT_ERROR(ValueError, x.imag().assign(1), "read-only");
}

TEST(View, ShowsTheSameBytesAsAnotherType) {
  const Array x = counting({2, 4});
  EXPECT_TRUE(holds<uint32_t>(asarray({1.0F, -2.0F}).view(uint32), {0x3f800000, 0xc0000000}));
  EXPECT_EQ(x.view(uint8).shape(), (Shape{2, 16}));
  EXPECT_TRUE(holds<int64_t>(x.slice({2}, 1).view(int64), {2 + (3L << 32), 6 + (7L << 32)}));
  EXPECT_EQ(x.transpose().view(float32).strides(), (Strides{1, 4}));
  EXPECT_ERROR(ValueError, x.transpose().view(int64), "dense", "(4, 2)");
  EXPECT_ERROR(ValueError, x.slice({1}, 1).view(int64), "(2, 3)", "int64");
  EXPECT_ERROR(ValueError, x.slice({1, 3}, 1).view(int64), "aligned");
  EXPECT_ERROR(ValueError, counting({2, 3}).slice({0, 2}, 1).view(int64), "aligned");
}

TEST(View, FollowsFortranOrder) {
  const Array x = counting({2, 3}), columns = x.copy(Layout::fortran);
  EXPECT_EQ(columns.strides(), (Strides{1, 2}));
  EXPECT_TRUE(is(columns, {2, 3}, {0, 1, 2, 3, 4, 5}));
  EXPECT_TRUE(is(x.reshape({-1, 2}, Layout::fortran), {3, 2}, {0, 4, 3, 2, 1, 5}));
  EXPECT_TRUE(is(ravel(x, Layout::fortran), 6, {0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(asfortranarray(x).strides(), (Strides{1, 2}));
  EXPECT_EQ(launches_of([&] { asfortranarray(columns), ravel(columns, Layout::fortran), ascontiguousarray(x); }), 0);
}

TEST(View, AssigningAViewToItselfLaunchesNothing) {
  const Array x = counting({4, 4});
  EXPECT_EQ(launches_of([&] { x.select(1, 1).assign(x.select(1, 1)); }), 0);
}

TEST(View, RandomViewsAgreeWithTheirIndices) {
  const Shape whole = {7, 33, 90};
  const Array x = counting(whole);
  std::mt19937 generator(3);
  for (int trial = 0; trial < 30; ++trial) {
    Array view = x;
    std::vector<Ints> kept(3);
    for (int axis = 0; axis < 3; ++axis) {
      const int extent = static_cast<int>(whole[axis]), step = std::array{2, -1, -2}[generator() % 3];
      const int skipped = static_cast<int>(generator() % 3), start = step > 0 ? skipped : extent - 1 - skipped;
      view = view.slice({start, {}, step}, axis);
      for (int k = start; k >= 0 && k < extent; k += step)
        kept[axis].push_back(k * static_cast<int>(x.strides()[axis]));
    }
    std::vector order = {0, 1, 2};
    std::shuffle(order.begin(), order.end(), generator);
    Ints expected;
    for (const int a : kept[order[0]]) {
      for (const int b : kept[order[1]]) {
        for (const int c : kept[order[2]]) expected.push_back(a + b + c);
      }
    }
    ASSERT_TRUE(holds(view.transpose(order), expected)) << "trial " << trial;
  }
}

TEST(View, RefusesWhatIsNotThere) {
  const Array x = counting({2, 3});
  EXPECT_ERROR(IndexError, x.select(3, 1), "position 3", "(2, 3)");
  EXPECT_ERROR(IndexError, x.slice({}, 2), "axis 2");
  EXPECT_ERROR(ValueError, x.slice({.step = 0}), "step");
  EXPECT_ERROR(ValueError, x.transpose({0, 0}), "(0, 0)");
  EXPECT_ERROR(ValueError, x.reshape({4, -1}), "(2, 3)", "(4, -1)");
  EXPECT_ERROR(ValueError, x.reshape({-1, -1}), "-1");
  EXPECT_ERROR(ValueError, x.item(), "(2, 3)");
  EXPECT_ERROR(TypeError, x.to_vector<float>(), "int32", "float32");
  EXPECT_ERROR(ValueError, Array().size(), "holds nothing");
  EXPECT_ERROR(ValueError, empty({2, -3}, int32), "-3");
  EXPECT_TRUE(holds<int32_t>(x.select(1), {3, 4, 5}));
}

}  // namespace
}  // namespace treadle::test
