#include "lang/probe.hpp"

namespace treadle::test {
namespace {

struct Inner {
  bool flag;
  int16_t cells[2][3];
  bool marks[2];
  uint8_t bytes[2];
};

struct Outer {
  int8_t tag;
  Vector<float, 3> position;
  Inner inner[2];
  alignas(8) std::complex<float> phase;
  int64_t id;
};

DType outer_type() {
  register_struct<Inner>("Inner", {field("flag", &Inner::flag), field("cells", &Inner::cells),
                                   field("marks", &Inner::marks), field("bytes", &Inner::bytes)});
  return register_struct<Outer>(
      "Outer", {field("class", &Outer::tag), field("position", &Outer::position), field("inner", &Outer::inner),
                field("phase", &Outer::phase), field("id", &Outer::id)});
}

constexpr Outer sample{-3,
                       {{1, 2, 4}},
                       {{true, {{1, 2, 3}, {4, 5, 6}}, {false, true}, {7, 8}},
                        {false, {{-1, -2, -3}, {-4, -5, -6}}, {true, false}, {9, 200}}},
                       {0.5, -2},
                       int64_t{1} << 40};

template <class T, class... Lanes>
Scalar vector_of(Lanes... lanes) {
  return Scalar::of(Vector<T, sizeof...(Lanes)>{{static_cast<T>(lanes)...}});
}

TEST(Vectors, ActLaneByLane) {
  Probe::run(1, [](Probe& probe) {
    const Value a = probe.input(vector_of<float>(1, -2, 3, 4.5)), n = probe.input(vector_of<int>(7, -8, 0, 2));
    const Value two = probe.input(2);
    probe.expect(a * 2 + n, vector_of<float>(9, -12, 6, 11));
    probe.expect(15 / n, vector_of<int>(2, -1, 0, 7));
    probe.expect(n << two, vector_of<int>(28, -32, 0, 8));
    probe.expect(maximum(-a, floor(a)), vector_of<float>(1, 2, 3, 4));
    probe.expect(cast(a * 100, DType::vector(uint8, 4)), vector_of<uint8_t>(100, 0, 255, 255));
    probe.expect(cast(two, DType::vector(int64, 3)), vector_of<int64_t>(2, 2, 2));
    probe.expect(where(two > 5, a, n), vector_of<float>(7, -8, 0, 2));
    probe.expect(make(DType::vector(int16, 2), {two, 5}), vector_of<int16_t>(2, 5));
    probe.expect(a[3] + a[two], 7.5F);
    probe.expect(a + vector_of<float>(1, 2, 3, 4), vector_of<float>(2, 0, 6, 8.5));

    Var wide = probe.input(vector_of<int8_t>(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 127));
    wide[two + 8] = -1;
    wide[12] *= 2;
    wide += 1;
    probe.expect(wide, vector_of<int8_t>(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0, 12, 25, 14, 15, -128));
  });
}

TEST(Structs, PartsOfValuesAndVars) {
  const DType type = outer_type();
  Probe::run(1, [&](Probe& probe) {
    const Value s = probe.input(Scalar::of(sample)), one = probe.input(1);
    probe.expect(s, Scalar::of(sample));
    probe.expect(Scalar::of(sample), Scalar::of(sample));
    probe.expect(s.field("class"), int8_t{-3});
    probe.expect(s.field("inner")[1].field("cells")[0][2], int16_t{-3});
    probe.expect(s.field("inner")[one].field("cells")[one][one + 1], int16_t{-6});
    probe.expect(s.field("inner")[0].field("marks")[one], true);
    probe.expect(s.field("phase")[1] * s[1][2], -8.0F);
    probe.expect(Var(type), Scalar(type, nullptr));

    Var changed = s;
    const Var before = changed;  // NOLINT(performance-unnecessary-copy-initialization): a new variable
    changed.field("inner")[0] = changed.field("inner")[one];
    changed.field("inner")[one].field("cells")[0] = s.field("inner")[0].field("cells")[1];
    changed.field("position")[one] += 10;
    changed.field("phase")[0] = one;
    Outer expected = sample;
    expected.inner[0] = sample.inner[1];
    std::copy_n(sample.inner[0].cells[1], 3, expected.inner[1].cells[0]);
    expected.position[1] = 12, expected.phase.real(1);
    probe.expect(changed, Scalar::of(expected));
    probe.expect(where(one == 1, before, changed), Scalar::of(sample));

    const Value parts = tuple({(one > 0) & (one < 5), s.field("inner")[1].field("bytes"), tuple({one, 2.5F})});
    probe.expect(parts[0], true);
    probe.expect(parts[1][one], uint8_t{200});
    probe.expect(parts[2][1], 2.5F);
    // The braces of a struct must not split the arguments of a macro.
    probe.expect(bit_cast(tuple({one, cast(one, float32)})[1], int32), 0x3f800000);
  });
}

TEST(Structs, StoresToPartsOfElementsLeaveTheRest) {
  const DType type = outer_type();
  const Array items = asarray(std::vector<Outer>(5, sample));
  const Kernel change = [](View items, Value other) {
    const Value i = index();
    items[i].field("inner")[i % 2].field("cells")[1][i % 3] = i;
    items[i].field("position")[i % 3] = other.field("phase")[1];
    items[i].field("id") += items[i].field("inner")[1].field("bytes")[1];
    // With a barrier, the surplus work-items run all of the above.
    barrier();
  };
  change.over(5, 4)(items, Scalar::of(sample));
  const std::vector<Outer> actual = items.to_vector<Outer>();
  for (int16_t i = 0; i < 5; ++i) {
    Outer expected = sample;
    expected.inner[i % 2].cells[1][i % 3] = i, expected.position[i % 3] = -2, expected.id += 200;
    EXPECT_EQ(to_string(Scalar(type, &actual[i])), to_string(Scalar::of(expected)));
  }
}

TEST(Vars, ChangeWhileValuesDoNot) {
  Probe::run(1, [](Probe& probe) {
    const Value three = probe.input(3);
    Var a = three;
    const Value early = a, sum = a + 1;
    Var copy = a;
    a *= 5, a -= 1, a /= 2, a <<= 2, a |= 1, a %= 16, a ^= 6;
    probe.expect(a, 11);
    probe.expect(early * 100 + sum * 10 + copy, 343);
    copy = a;
    a = 0;
    probe.expect(copy, 11);
    swap(a, copy);
    probe.expect(a * 100 + copy, 1100);
    Var spare = 0;
    EXPECT_ERROR(TypeError, std::swap(spare, copy), "empty");

    Value rebound = three;
    for (int k = 0; k < 3; ++k) rebound = rebound * 2;
    probe.expect(rebound, 24);
    std::vector<Var> many;
    for (int k = 0; k < 5; ++k) many.emplace_back(three + k);  // NOLINT(performance-*): growing moves the Vars
    many[0] += many[4];
    probe.expect(many[0], 10);

    Var table(DType::array(DType::array(int32, 4), 100));
    for_(three, [&](Value k) { table[k * 40][k] = k + 1; });
    const Var saved = table[80];
    table[80][2] = 9;
    probe.expect(saved[2] * 100 + table[80][three - 1] * 10 + table[40][1] + table[99][three], 392);
    Var flags = Var::uninitialized(DType::array(bool_, 2));
    flags[0] = three > 5, flags[1] = true;
    probe.expect(flags[three - 2] & !flags[0], true);
  });
}

}  // namespace
}  // namespace treadle::test
