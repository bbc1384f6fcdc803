#include "array/settings.hpp"
#include "support/data.hpp"

namespace treadle::test {
namespace {

using detail::settings;

TEST(Laziness, AnExpressionFusesIntoASum) {
  const Array m = full(100000, 2, float32), v = full(100000, 3, float32);
  const int64_t plain_launches = launches_of([&] { sum(m); });
  Array energy;
  const auto compute = [&] { EXPECT_EQ(launches_of([&] { energy = sum(0.5F * m * v * v); }), plain_launches); };
  EXPECT_LE(peak_bytes_of(compute), peak_bytes_of([&] { sum(m); }));
  EXPECT_EQ(energy.item<float>(), 900000);
  if (device().groups_communicate) {
    EXPECT_EQ(plain_launches, 1);
  }
}

TEST(Laziness, AnUpdateInPlaceTakesOneLaunchAndNoMemory) {
  const Array x = full(100000, 2, float32), y = full(100000, 3, float32);
  EXPECT_EQ(peak_bytes_of([&] { EXPECT_EQ(launches_of([&] { y.assign(4 * x + y); }), 1); }), 0);
  EXPECT_EQ(peak_bytes_of([&] { EXPECT_EQ(launches_of([&] { y += y * x; }), 1); }), 0);
  EXPECT_TRUE(holds(y, std::vector(100000, 33.0F)));
}

TEST(Laziness, AnArrayIsComputedOnceAndOnlyWhenNeeded) {
  const Array x = arange(3, int32);
  Array y;
  EXPECT_EQ(launches_of([&] { y = x + 1, y.shape(), y.strides(), y.device(); }), 0);
  EXPECT_EQ(launches_of([&] { y.evaluate(), y.to_vector<int32_t>(); }), 1);
  const Override eager(settings().eager, true);
  EXPECT_EQ(launches_of([&] { y = x + 1; }), 1);
}

TEST(Laziness, EveryKindOfWriteComputesItsReadersFirst) {
  const std::pair<const char*, std::function<void(const Array&)>> writes[] = {
      {"assign", [](const Array& x) { x.assign(9); }},
      {"a plain copy",
       [](const Array& x) {
         x.assign(asarray({9, 9, 9, 9}));
       }},
      {"a view", [](const Array& x) { x.slice({2}).assign(9); }},
      {"a Kernel", [](const Array& x) { Kernel([](View v) { v[index()] = 9; }).over(4)(x); }},
      {"a snippet", [](const Array& x) { Elementwise("int *x", "x[i] = 9")(x); }},
      {"a copy back", [](const Array& x) { Elementwise("int *x", "x[n - 1 - i] = 9")(x.slice({.step = -1})); }},
      {"a Sink", [](const Array& x) { evaluate(arange(4, int32), [&](Value i, Value) { x[i] = 9; }); }},
      {"a capture", [](const Array& x) { for_each(1, [&](Value) { atomic_add(x[3], 6); }); }},
      {"a reduction",
       [](const Array& x) {
         reduce(asarray({4, 5}), Operator::plus(), x.select(3));
       }},
      {"the buffer",
       [](const Array& x) {
         x.buffer().write(std::array{9, 9, 9, 9}.data(), 16);
       }},
  };
  for (const auto& [name, write] : writes) {
    const Array x = arange(4, int32), reader = x + 1, indirect = reader + 1;
    const Source source = x + 3;
    write(x);
    EXPECT_EQ(x.select(3).item<int>(), 9) << name;
    EXPECT_TRUE(holds<int32_t>(reader, {1, 2, 3, 4})) << name;
    EXPECT_TRUE(holds<int32_t>(indirect, {2, 3, 4, 5})) << name;
    EXPECT_TRUE(holds<int32_t>(evaluate(source), {3, 4, 5, 6})) << name;
  }
}

TEST(Laziness, ALazyArrayCanBeWritten) {
  for (const bool is_eager : {false, true}) {
    const Override eager(settings().eager, is_eager);
    const Array x = arange(3, int32), y = x + 1, earlier = y + 1, same_type = x.astype(int32);
    const Source converted = Source(y).astype(float32);
    y.select(0).assign(9);
    same_type.assign(9);
    EXPECT_TRUE(holds<int32_t>(x, {0, 1, 2}));
    EXPECT_TRUE(holds<int32_t>(earlier, {2, 3, 4}));
    EXPECT_TRUE(holds<int32_t>(y + 1, {10, 3, 4}));
    EXPECT_TRUE(holds<float>(evaluate(converted), {9, 2, 3}));
  }
}

TEST(Laziness, AnExpressionMayBeAssignedToWhatItReads) {
  const Array x = arange(3, int32), next = x + 1;
  x.assign(next);
  x.assign(next);
  EXPECT_TRUE(holds<int32_t>(x, {1, 2, 3}));
  EXPECT_TRUE(holds<int32_t>(next, {1, 2, 3}));
}

TEST(Laziness, SharedMemoryIsReadAtOnce) {
  const Array x = arange(2, int32);
  Buffer& buffer = x.buffer();
  const Array y = x.slice({1}) + 1;
  buffer.zero();
  EXPECT_EQ(y.item<int>(), 2);
}

TEST(Laziness, LongChainsStayWithinTheRoomForArguments) {
  REQUIRE_QUICK_COMPILER();
  Array total = zeros({3, 2}, int32), squared = full(1, 3, uint32);
  for (int k = 1; k <= 100; ++k) total = total + full({2, 3}, k, int32).transpose() * k;
  EXPECT_TRUE(holds(total, std::vector(6, 100 * 101 * 201 / 6)));
  // As a tree, this would have 2^40 nodes.
  uint32_t expected = 3;
  for (int k = 0; k < 40; ++k) squared = squared * squared + 2, expected = expected * expected + 2;
  EXPECT_EQ(squared.item<uint32_t>(), expected);
}

TEST(Laziness, SeveralLargeExpressionsFitOneCall) {
  const auto large = [] {
    Array total = full(2, 1, int32);
    for (int k = 1; k < 20; ++k) total = total + full(4, 1, int32).slice({.step = 2});
    return total;
  };
  const Array out = empty(2, int32);
  Elementwise("int *out, const int *a, const int *b, const int *c, const int *d", "out[i] = a[i] + b[i] + c[i] + d[i]")(
      out, large(), large(), large(), large());
  EXPECT_TRUE(holds<int32_t>(out, {80, 80}));
  const auto add = [](Value a, Value b, Value c, Value d) { return a + b + c + d; };
  EXPECT_TRUE(holds<int32_t>(evaluate(map(add, {large(), large(), large(), large()})), {80, 80}));
}

/// Runs a seeded program of arithmetic, views and writes, and the same on the host.
void check_program(unsigned seed) {
  constexpr int n = 6;
  struct Variable {
    Array array;
    std::shared_ptr<std::vector<uint32_t>> host;
  };
  std::vector<Variable> variables;
  for (unsigned k = 0; k < 4; ++k) {
    const std::vector<uint32_t> values = random_numbers<uint32_t>(n, 0, 1e9, k);
    variables.push_back({asarray(values), std::make_shared<std::vector<uint32_t>>(values)});
  }
  std::mt19937 generator(seed);
  for (int step = 0; step < 12; ++step) {
    Variable& target = variables[generator() % 4];
    const Variable a = variables[generator() % 4];
    std::vector<uint32_t> result = *a.host;
    for (uint32_t& value : result) value *= 3;
    switch (generator() % 5) {
      case 0: target = a; break;
      case 1:
        target.array.assign(a.array * 3);
        *target.host = result;
        break;
      case 2:
        target.array.slice({1}).assign(a.array.slice({0, -1}) * 3);
        std::copy(result.begin(), result.end() - 1, target.host->begin() + 1);
        break;
      default: target = {a.array * 3, std::make_shared<std::vector<uint32_t>>(result)};
    }
  }
  for (const Variable& variable : variables) EXPECT_TRUE(holds(variable.array, *variable.host)) << "seed " << seed;
}

TEST(Laziness, RandomProgramsGiveTheSameWhetherLazyOrEager) {
  for (const bool is_eager : {false, true}) {
    const Override eager(settings().eager, is_eager);
    for (unsigned seed = 0; seed < 200; ++seed) check_program(seed);
  }
}

/// A seeded program over matrices that mixes every kind of view, lazy function and write.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : generator_(seed) {
    for (unsigned k = 0; k < 4; ++k) {
      variables_.push_back(asarray(random_numbers<int32_t>(n * n, -1000, 1000, k)).reshape({n, n}));
    }
  }

  /// Gives the final elements of all variables.
  std::vector<std::vector<int32_t>> run() {
    for (int count = 0; count < 8; ++count) step();
    std::vector<std::vector<int32_t>> results;
    for (const Array& variable : variables_) results.push_back(variable.to_vector<int32_t>());
    return results;
  }

 private:
  static constexpr int n = 4;

  int draw(int count) { return static_cast<int>(generator_() % count); }
  Array& variable() { return variables_[draw(4)]; }

  /// A variable, or a view of all of it.
  Array whole_view() {
    const Array x = variable();
    const int choice = draw(6);
    return choice == 0 ? x.transpose() : choice == 1 ? flip(x, draw(2)) : x;
  }

  /// Something that broadcasts to a matrix.
  Array operand() {
    Array x = whole_view();
    switch (draw(10)) {
      case 0: return roll(x.select(draw(n)), 1);
      case 1: return x.at({ellipsis, draw(n), newaxis});
      case 2: return broadcast_to(diagonal(x), {n, n});
      default: return x;
    }
  }

  Array expression() {
    const Array a = whole_view(), b = operand();
    const int k = draw(2 * n) - n;
    switch (draw(9)) {
      case 0: return a * k + b;
      case 1: return roll(a, k, draw(2)) - b;
      case 2: return roll(a ^ b, k);
      case 3: return if_positive(b, a, k);
      case 4: return clip(square(a), b, 1 << 20);
      case 5: return scramble_(a, b);
      case 6: return look_up_(a);
      case 7: return meshgrid({a.select(k), a.select(k, 1)})[draw(2)];
      default: return concatenate({a.slice({k}), a.slice({0, k}) + 1});
    }
  }

  void step() {
    const int choice = draw(8);
    const Array target = whole_view();
    if (choice == 0) {
      variable() = target;
    } else if (choice == 1) {
      target.assign(expression());
    } else if (choice == 2) {
      target += expression();
    } else if (choice == 3) {
      target.slice({1}).assign(variable().slice({0, -1}) * 3);
    } else if (choice == 4) {
      table_.assign(diagonal(target));
    } else {
      const Array value = expression();
      variable() = value;
    }
  }

  std::mt19937 generator_;
  std::vector<Array> variables_;
  Array table_ = asarray({5, 6, 7, 8});
  Ufunc scramble_ = [](Value a, Value b) { return (a >> 1) ^ b; };
  Ufunc look_up_ = [table = table_](Value k) { return table[k & 3] ^ k; };
};

TEST(Laziness, RandomProgramsOfViewsAndFunctionsGiveTheSameWhetherLazyOrEager) {
  // Each program needs kernels of its own, and the rules are the same on all devices. --gtest_random_seed gives others.
  const unsigned count = Device::current().id() == "cpu" ? 30 : 1, first = GTEST_FLAG_GET(random_seed) * count;
  for (unsigned seed = first; seed < first + count; ++seed) {
    const std::vector<std::vector<int32_t>> lazy = RandomProgram(seed).run();
    const Override eager(settings().eager, true);
    EXPECT_EQ(lazy, RandomProgram(seed).run()) << "seed " << seed;
  }
}

TEST(Laziness, AnArrayPassedTwiceIsOneArray) {
  const Elementwise clear_then_add("const float *x, float *y", "y[i] = 0; y[i] += x[i]");
  const Array lazy = asarray({1.0F, 2.0F}) + 1;
  clear_then_add(lazy, lazy);
  EXPECT_TRUE(holds<float>(lazy, {0, 0}));
}

TEST(Laziness, FastMathsDoesNotReachAFusedExpression) {
  const Elementwise fast("const float *x, float *y", "y[i] = x[i]", {.options = {"-cl-fast-relaxed-math"}});
  const Array a = asarray({NAN, 1e30F, 2.0F}), y = empty(3, float32);
  fast(where(a != a, 5, (1 + a) - a), y);
  EXPECT_TRUE(holds<float>(y, {5, 0, 1}));
}

}  // namespace
}  // namespace treadle::test
