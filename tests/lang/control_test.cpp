#include "lang/probe.hpp"

namespace treadle::test {
namespace {

/// A digest of the counters of Python's `range`, which depends on their order.
uint32_t digest(int64_t start, int64_t stop, int64_t step) {
  uint32_t sum = 1;
  for (int64_t k = start; step > 0 ? k < stop : step < 0 && k > stop; k += step) sum = sum * 31 + k;
  return sum;
}

Value traced_digest(const Value& start, const Value& stop, const Value& step, Loop hint = Loop::plain) {
  Var sum = 1U;
  for_(hint, start, stop, step, [&](Value k) { sum = sum * 31 + cast(k, uint32); });
  return sum;
}

TEST(Control, Loops) {
  Probe::run(9, [](Probe& probe) {
    const Value n = probe.input([](int row) { return row; }), step = n - 4;
    probe.expect("up", traced_digest(2, n, 1), [](int n) { return digest(2, n, 1); });
    probe.expect("down", traced_digest(n, -5, -3, Loop::rolled), [](int n) { return digest(n, -5, -3); });
    probe.expect("any step", traced_digest(n, 12 - 3 * n, -step), [](int n) { return digest(n, 12 - 3 * n, 4 - n); });
    probe.expect("step 0", traced_digest(0, 9, step), [](int n) { return digest(0, 9, n - 4); });
    probe.expect("unsigned", traced_digest(cast(n, uint32), 0, -2), [](int n) { return digest(n, 0, -2); });
    probe.expect("uint64", traced_digest(cast(n + 5, uint64), 1, step), [](int n) { return digest(n + 5, 1, n - 4); });
    probe.expect("narrow", traced_digest(cast(n, uint8), 255, 100), [](int n) { return digest(n, 255, 100); });
    probe.expect(traced_digest(0, 7, 2, Loop::unrolled), digest(0, 7, 2));
    probe.expect(traced_digest(0, int64_t{1} << 33, int64_t{1} << 31), digest(0, int64_t{1} << 33, int64_t{1} << 31));

    Var bound = n, rounds = 0;
    for_(bound, [&](Value) { bound += 1, rounds += 1; });
    probe.expect("a bound is read once", rounds, [](int n) { return n; });

    Var sum = 0;
    for_(n, [&](Value i) {
      if_(i == 2, [] { continue_(); });
      for_(10, [&](Value j) {
        if_(j > i, [] { break_(); });
        sum += j;
      });
      if_(i == 6, [] { break_(); });
    });
    probe.expect("jumps", sum, [](int n) { return std::array{0, 0, 1, 1, 7, 17, 32, 53, 53}[n]; });

    Var x = n + 1, halvings = 0;
    while_([&] { return x != 1; },
           [&] {
             if_(x % 2 == 1, [&] {
               x = 3 * x + 1;
               continue_();
             });
             x /= 2, halvings += 1;
           });
    probe.expect("Collatz", halvings, [](int n) { return std::array{0, 1, 5, 2, 4, 6, 11, 3, 13}[n]; });
  });
}

TEST(Control, BranchesEvaluateOnlyWhatTheyNeed) {
  Probe::run(6, [](Probe& probe) {
    const Value n = probe.input([](int row) { return row; });
    Var tests = 0, taken = 0;
    const auto counted = [&](int limit) {
      return [&, limit] {
        tests += 1;
        return n < limit;
      };
    };
    if_(n < 1, [&] { taken = 10; })
        .elif_(counted(2), [&] { taken = 20; })
        .elif_(counted(4), [&] { if_(n == 2, [&] { taken = 30; }).else_([&] { taken = 40; }); })
        .else_([&] { taken = 50; });
    probe.expect("chain", taken + tests, [](int n) { return std::array{10, 21, 32, 42, 52, 52}[n]; });

    tests = 0;
    probe.expect("and_", and_(n > 1, counted(4)), [](int n) { return n > 1 && n < 4; });
    probe.expect("tests of and_", tests, [](int n) { return n > 1 ? 1 : 0; });
    tests = 0;
    probe.expect("or_", or_(n > 3, counted(1)), [](int n) { return n > 3 || n < 1; });
    probe.expect("tests of or_", tests, [](int n) { return n > 3 ? 0 : 1; });
    if_(cast(n, float32) / 8, [&] { taken = -1; });
    probe.expect("a real condition", taken, [](int n) { return n != 0 ? -1 : 10; });
  });
}

TEST(Control, LoadsHappenWhereTheyAreWrittenAndReturnLeavesTheKernel) {
  const Array x = counting<int>({3, 2});
  const Kernel kernel = [](View x) {
    const Value i = index(), first = x(i, 0);
    x(i, 0) = x(i, 1);
    for_(5, [&](Value k) { if_((i == 1) & (k == 3), [] { return_(); }); });
    x(i, 1) = first;
  };
  kernel.over(3)(x);
  EXPECT_TRUE(holds<int>(x, {1, 0, 3, 3, 5, 4}));
}

TEST(Functions, ReturnEarlyAndInACommonType) {
  const Function first_factor = [](Value n) {
    for_(2, n, [&](Value k) { if_(n % k == 0, [&] { return_(k); }); });
    return n;
  };
  const Function mixed = [](Value n) {
    if_(n < 2, [] { return_(0); }).elif_([&] { return n < 4; }, [&] { return_(n); }).else_([&] { return_(n * 0.5F); });
  };
  const Function twice = [](auto x) { return x + x; };
  const Function nested = [&](Value n) { return tuple({twice(first_factor(n)), n > 4}); };
  const Function takes_var = [](Var n) {
    n += 1;
    return n;
  };
  Probe::run(10, [&](Probe& probe) {
    const Value n = probe.input([](int row) { return row; });
    probe.expect("nested", nested(n)[0], [](int n) { return 2 * std::array{0, 1, 2, 3, 2, 5, 2, 7, 2, 3}[n]; });
    probe.expect("mixed", mixed(n), [](int n) { return n < 2 ? 0.0F : n < 4 ? n * 1.0F : n * 0.5F; });
    probe.expect(twice(probe.input(1.25F)), 2.5F);
    probe.expect(twice(probe.input(uint8_t{200})), uint8_t{144});
    const Var kept = probe.input(5);
    const Value more = takes_var(kept);
    probe.expect(more * 10 + kept, 65);

    Var total = 0, history(DType::array(int32, 4));
    const Function peek = [&] { return total + n; };
    const Function add = [&](Value k) {
      if_(k < 0, [] { return_(); });
      total += k;
      history[k] = peek() + cast(index(), int32);
    };
    const Value before = peek();
    add(1), add(-1);
    if_(n > 4, [&] { add(3); });
    probe.expect("before", before, [](int n) { return n; });
    probe.expect("after", peek(), [](int n) { return n + (n > 4 ? 4 : 1); });
    probe.expect("history", history[1] + history[3], [](int n) { return 1 + 2 * n + (n > 4 ? 4 + 2 * n : 0); });
  });
}

TEST(Functions, TakeViewsOfAnyLayoutAndMemory) {
  const Function corner = [](View m) { return m(m.shape(0) - 1, 0) * 100 + m[1]; };
  const Function set = [](View m, Value k, Value value) { m[k] = value; };
  const Kernel kernel = [&](View dense, View strided, View out) {
    const View tile = local_array({2, 2}, int32);
    for (int k = 0; k < 4; ++k) set(tile, k, 5 + k);
    const Function captures = [&](Value k) { out[k] = strided(k, 1) + tile[k]; };
    set(out, 0, corner(dense)), set(out, 1, corner(strided)), set(out, 2, corner(tile));
    captures(3);
  };
  const Array matrix = counting<int>({3, 4}), out = filled(4, 0);
  kernel.over(1, 1)(matrix, matrix.transpose(), out);
  EXPECT_TRUE(holds<int>(out, {801, 304, 706, 15}));
}

}  // namespace
}  // namespace treadle::test
