// What a replay computes, and what it costs.

#include <thread>

#include "support/inputs.hpp"

namespace treadle::test {
namespace {

using Integers = std::vector<int32_t>;

Array integers(int64_t count, unsigned seed) { return asarray(random_numbers<int32_t>(count, -50, 50, seed)); }

/// Three steps, which is enough for a graph.
void advance(const Array& x, const Array& v, const Scalar& dt) {
  x.assign(x + dt * v);
  v.assign(v + dt * x);
  x.assign(x + dt * v);
}

void advance_on_host(Integers& x, Integers& v, int32_t dt) {
  for (size_t i = 0; i < x.size(); ++i) x[i] += dt * v[i], v[i] += dt * x[i], x[i] += dt * v[i];
}

TEST(Plan, RecordsWithoutRunning) {
  const Array x = integers(100, 1), v = integers(100, 2);
  const Integers before = x.to_vector<int32_t>();
  EXPECT_EQ(launches_of([&] { EXPECT_EQ(Plan(advance, x, v, 1).launches(), 3); }), 0);
  EXPECT_TRUE(holds(x, before));
}

TEST(Plan, ReplaysOnNewArraysAndScalars) {
  for (const int64_t count : {0, 1, 1025}) {
    const Plan plan(advance, empty(count, int32), empty(count, int32), 0);
    const Array pairs[2][2] = {{integers(count, 1), integers(count, 2)}, {integers(count, 3), integers(count, 4)}};
    // Only the arrays change, then only the scalar, then nothing.
    for (const auto& [pair, dt] : {std::pair(0, 2), {1, 2}, {1, -1}, {1, -1}, {0, 3}}) {
      const auto& [x, v] = pairs[pair];
      Integers host_x = x.to_vector<int32_t>(), host_v = v.to_vector<int32_t>();
      advance_on_host(host_x, host_v, dt);
      EXPECT_EQ(launches_of([&, dt = dt, &x = x, &v = v] { plan(x, v, dt); }), count > 0 ? 3 : 0);
      EXPECT_TRUE(holds(x, host_x));
      EXPECT_TRUE(holds(v, host_v));
    }
  }
}

TEST(Plan, ReplaysAlgorithmsWithoutAllocatingOrCompiling) {
  const int64_t count = 20'000;
  const auto body = [](const Array& x, const Array& out, const Array& total) {
    const Selection positive = copy_if(x, x > 0);
    out.assign(cumsum(x).astype(int32));
    total.assign(sum(out) + positive.count);
  };
  const Array out = empty(count, int32), total = empty({}, int64);
  const Plan plan(body, empty(count, int32), out, total);
  for (const unsigned seed : {1, 2, 3}) {
    Integers expected = random_numbers<int32_t>(count, -50, 50, seed);
    const Array x = asarray(expected);
    const int64_t kept = std::ranges::count_if(expected, [](int32_t value) { return value > 0; });
    std::partial_sum(expected.begin(), expected.end(), expected.begin());

    Device::current().reset_peak_memory();
    const int64_t in_use = Device::current().memory_usage().in_use;
    EXPECT_EQ(new_kernels_of([&] { plan(x, out, total); }), 0);
    EXPECT_EQ(Device::current().memory_usage().peak, in_use);
    EXPECT_TRUE(holds(out, expected));
    EXPECT_EQ(total.item<int64_t>(), std::accumulate(expected.begin(), expected.end(), kept));
    // Calls between replays share the queue's signals with them.
    EXPECT_EQ(sum(out).item<int64_t>() + kept, total.item<int64_t>());
  }
}

/// Adds 1 in each of `links` steps, each into a new temporary.
void chain(const Array& x, int links) {
  Array link = x;
  for (int k = 0; k < links; ++k) link = (link + 1).evaluate();
  x.assign(link);
}

TEST(Plan, PacksTemporariesByLifetime) {
  const Array x = zeros(1024, int32);
  const Plan plan([](const Array& array) { chain(array, 10); }, x);
  EXPECT_EQ(plan.temporary_bytes(), 2 * 4096);
  plan(x);
  EXPECT_TRUE(holds(x, Integers(1024, 10)));
}

TEST(Plan, SharesOneArenaWithOthersAndGivesItBack) {
  const auto in_use = [] { return Device::current().memory_usage().in_use; };
  const auto body = [](const Array& array) { chain(array, 3); };
  const Array small = zeros(1024, int32), large = zeros(1 << 14, int32);
  const int64_t before = in_use();
  {
    const Plan first(body, small);
    first(small);
    {
      const Plan second(body, large);
      second(large), first(small);
      EXPECT_EQ(in_use() - before, second.temporary_bytes());
    }
    first(small);
    EXPECT_EQ(in_use() - before, first.temporary_bytes());
  }
  EXPECT_EQ(in_use(), before);
  EXPECT_TRUE(holds(small, Integers(1024, 9)));
  EXPECT_TRUE(holds(large, Integers(1 << 14, 3)));
}

TEST(Plan, ReturnsNewArrays) {
  const Array outside = asarray({7, 8});
  const auto body = [&](const Array& x) -> std::vector<Array> {
    const Array next = (x + 1).evaluate();
    return {next, next.slice({1, 2}), x, outside, asarray({5}), x.slice({0, 0})};
  };
  const Plan plan(body, empty(2, int32));
  const Array x = asarray({1, 2});
  const std::vector<Array> first = plan(x), second = plan(asarray({3, 4}));
  EXPECT_TRUE(holds(first[0], Integers{2, 3}));
  EXPECT_TRUE(holds(second[0], Integers{4, 5}));
  for (const Array& result : first) result.assign(0);
  EXPECT_TRUE(holds(x, Integers{1, 2}));
  const std::vector<Integers> expected = {{4, 5}, {5}, {3, 4}, {7, 8}, {5}, {}};
  for (size_t k = 0; k < expected.size(); ++k) EXPECT_TRUE(holds(second[k], expected[k])) << k;
  second[1].assign(9);
  EXPECT_TRUE(holds(second[0], Integers{4, 9}));
}

TEST(Plan, StartsEachReplayFromWhatWasUploadedOrCleared) {
  const auto body = [](const Array& x) -> std::vector<Array> {
    const Array uploaded = asarray({10, 20}), cleared = zeros(2, int32), before = uploaded.copy();
    uploaded.assign(uploaded + x);
    cleared.assign(cleared + x);
    return {before, uploaded, cleared};
  };
  const Plan plan(body, empty(2, int32));
  for (int k = 0; k < 2; ++k) {
    const std::vector<Array> results = plan(asarray({1, k}));
    EXPECT_TRUE(holds(results[0], Integers{10, 20}));
    EXPECT_TRUE(holds(results[1], Integers{11, 20 + k}));
    EXPECT_TRUE(holds(results[2], Integers{1, k}));
  }
}

TEST(Plan, KeepsWhatItCapturedAndRespectsLaziness) {
  const Array total = zeros(2, int32), x = asarray({1, 2});
  std::optional<Array> step = asarray({10, 20});
  // It must keep these values, whatever happens to `step`.
  const Array frozen = *step + 1;
  const Plan plan([&](const Array& y) { total.assign(total + *step), y.assign(y + frozen); }, x);
  step->assign(100);
  step.reset();
  Device::current().release_memory();
  const Array old_total = total + 1, old_x = x + 1;
  plan(x), plan(x);
  EXPECT_TRUE(holds(total, Integers{200, 200}));
  EXPECT_TRUE(holds(x, Integers{23, 44}));
  EXPECT_TRUE(holds(old_total, Integers{1, 1}));
  EXPECT_TRUE(holds(old_x, Integers{2, 3}));
}

TEST(Plan, TakesViewsAtAnyOffset) {
  const Plan plan(advance, empty(33, int32), empty(66, int32).slice({.step = -2}), 1);
  const Array xs = integers(5 * 33, 1), vs = integers(70, 2);
  for (int row = 0; row < 5; ++row) {
    const Array x = xs.reshape({5, 33}).select(row), v = vs.slice({row, row + 66}).slice({.step = -2});
    Integers all_x = xs.to_vector<int32_t>(), all_v = vs.to_vector<int32_t>();
    Integers host_x = x.to_vector<int32_t>(), host_v = v.to_vector<int32_t>();
    advance_on_host(host_x, host_v, 1);
    for (int i = 0; i < 33; ++i) all_x[33 * row + i] = host_x[i], all_v[row + 65 - 2 * i] = host_v[i];
    plan(x, v, 1);
    EXPECT_TRUE(holds(xs, all_x)) << row;
    EXPECT_TRUE(holds(vs, all_v)) << row;
  }
}

TEST(Plan, FollowsTheOverlapOfItsExamples) {
  const Array example = empty(4, int32), x = asarray({1, 2, 3, 4, 5});
  const Plan shift([](const Array& to, const Array& from) { to.assign(from + 1); }, example.slice({1, 4}),
                   example.slice({0, 3}));
  shift(x.slice({2, 5}), x.slice({1, 4}));
  EXPECT_TRUE(holds(x, Integers{1, 2, 3, 4, 5}));
  shift(x.slice({1, 4}), x.slice({0, 3}));
  x.assign(x + x);
  shift(x.slice({1, 4}), x.slice({0, 3}));
  EXPECT_TRUE(holds(x, Integers{2, 3, 5, 7, 10}));
}

TEST(Plan, PassesScalarsEverywhere) {
  const Kernel kernel = [](const View& x, const Value& a) { x[1] = a; };
  const Elementwise snippet("float *x, short a", "x[i] = a;");
  const auto body = [&](const Array& x, const Scalar& a, const Scalar& n) {
    x.assign(a);
    kernel.over(1)(x, derive([](float value, int count) { return value / static_cast<float>(count); }, a, n));
    snippet(x.slice({2, 3}), n);
    for_each(1, [&](const Value& i) { x[i + 3] = x[0] * a + n; });
  };
  const Array x = empty(4, float32);
  const Plan plan(body, x, 1.0f, 1);
  plan(x, 3, 2);
  EXPECT_TRUE(holds(x, std::vector{3.0f, 1.5f, 2.0f, 11.0f}));
  plan(x, -0.5, 4);
  EXPECT_TRUE(holds(x, std::vector{-0.5f, -0.125f, 4.0f, 4.25f}));
  EXPECT_ERROR(ValueError, plan(x, 1, 1 << 20), "int16", "cannot hold 1048576");
  EXPECT_TRUE(holds(x, std::vector{-0.5f, -0.125f, 4.0f, 4.25f}));
}

TEST(Plan, NestsWithinAnother) {
  const Array x = zeros(1024, int32), v = full(1024, 1, int32);
  const Plan step(advance, x, v, 1), count([](const Array&array) { chain(array, 2); }, x);
  const auto body = [&](const Array& position, const Array& velocity, const Scalar& dt) {
    count(position);
    step(position, velocity, dt);
    step(position, velocity, derive([](int value) { return -2 * value; }, dt));
    count(velocity);
  };
  const Plan outer(body, x, v, 1);
  EXPECT_EQ(outer.launches(), 2 * (step.launches() + count.launches()));
  EXPECT_EQ(outer.temporary_bytes(), count.temporary_bytes());
  Integers host_x(1024, 2), host_v(1024, 1);
  advance_on_host(host_x, host_v, 3), advance_on_host(host_x, host_v, -6);
  for (int32_t& value : host_v) value += 2;
  outer(x, v, 3);
  EXPECT_TRUE(holds(x, host_x));
  EXPECT_TRUE(holds(v, host_v));
  step(x, v, 1), advance_on_host(host_x, host_v, 1);
  EXPECT_TRUE(holds(x, host_x));
}

TEST(Plan, ServesSeveralThreadsAndQueues) {
  const Device device = Device::current();
  const auto body = [](const Array& array) { chain(array, 3); };
  const Plan plans[] = {Plan(body, empty(64, int32)), Plan(body, empty(64, int32))};
  std::vector<Array> arrays;
  for (int k = 0; k < 4; ++k) arrays.push_back(full(64, 1000 * k, int32));
  {
    std::vector<std::jthread> threads;
    for (int k = 0; k < 4; ++k) {
      threads.emplace_back([&, k] {
        const Use use(k < 3 ? Queue::current(device) : Queue(device));
        for (int round = 0; round < 20; ++round) plans[k % 2](arrays[k]);
      });
    }
  }
  for (int k = 0; k < 4; ++k) EXPECT_TRUE(holds(arrays[k], Integers(64, 1000 * k + 60)));
}

TEST(Plan, ShowsItsKernelsInProfiles) {
  const Array x = zeros(8, int32), v = full(8, 1, int32);
  const Plan plan(advance, x, v, 0);
  plan(x, v, 0);
  {
    const Profile profile;
    plan(x, v, 1);
    EXPECT_EQ(profile.rows().at(0).launches, 3);
  }
  // The graph must have heard of the new scalar.
  plan(x, v, 1);
  EXPECT_TRUE(holds(x, Integers(8, 12)));
}

TEST(Plan, AdvancesItsGenerators) {
  for (const random::Engine engine : {random::Engine::philox4x32, random::Engine::ranlux0}) {
    random::Generator recorded(random::State{engine, 7}), direct = recorded;
    const auto draw = [](random::Generator& generator, const Scalar& high) -> std::vector<Array> {
      const Array filled = generator.draw(random::Uniform{0, high}, 5, float32);
      const random::Stream stream = generator.stream(random::Uniform{}, 3, float32);
      return {filled, evaluate(Source(3, [&](const Value& i) { return stream(i); }))};
    };
    const Plan inner([&](const Scalar& high) { return draw(recorded, high); }, 1.0);
    const Plan outer([&](const Scalar& high) { return inner(high); }, 1.0);
    EXPECT_EQ(recorded.state(), direct.state());
    for (int round = 0; round < 4; ++round) {
      if (round == 2) recorded = direct = random::Generator(random::State{engine, 8, 1, 100});
      const std::vector<Array> expected = draw(direct, 1.0 + round), results = (round % 2 ? outer : inner)(1 + round);
      for (int k = 0; k < 2; ++k) EXPECT_TRUE(holds(results[k], expected[k].to_vector<float>()));
      EXPECT_EQ(recorded.state(), direct.state());
    }
    EXPECT_ERROR(ValueError, inner(-1), "high");
    EXPECT_EQ(recorded.state(), direct.state());
  }
}

TEST(Plan, LeavesTheTablesOfTransformsFitForOtherCalls) {
  const Array impulse = asarray(std::vector<std::complex<float>>{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  const Plan plan([](const Array& x) { return fft::fft(x); }, impulse);
  const std::vector<std::complex<float>> direct = fft::fft(impulse).to_vector<std::complex<float>>();
  for (const std::complex<float> bin : direct) EXPECT_LT(std::abs(bin - 1.0f), 1e-6);
  EXPECT_TRUE(holds(plan(impulse)[0], direct));
}

}  // namespace
}  // namespace treadle::test
