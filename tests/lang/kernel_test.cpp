#include "lang/probe.hpp"

namespace treadle::test {
namespace {

/// Counts visits to each point, with a penalty where positions and sizes disagree.
void visit(View visits) {
  Value agrees = (grid_size() == visits.size()) & (local_index() < group_size()) & (group_index() < group_count());
  std::vector<Operand> position;
  Value flat_local = 0, flat_group = 0;
  for (int axis = 0; axis < visits.ndim(); ++axis) {
    position.emplace_back(index(axis));
    flat_local = flat_local * group_size(axis) + local_index(axis);
    flat_group = flat_group * group_count(axis) + group_index(axis);
    agrees = agrees & (grid_size(axis) == visits.shape(axis)) &
             (index(axis) == group_index(axis) * group_size(axis) + local_index(axis)) &
             (group_count(axis) == (grid_size(axis) + group_size(axis) - 1) / group_size(axis));
  }
  agrees = agrees & (flat_local == local_index()) & (flat_group == group_index());
  atomic_add(visits.at(position), where(agrees, index() + 1, -1000));
}

TEST(Kernels, VisitEachPointOfAnyGridOnce) {
  const Kernel kernel = visit;
  const std::pair<Shape, Shape> launches[] = {{0, {}},
                                              {1, {}},
                                              {1001, {}},
                                              {{3, 70}, {}},
                                              {{4, 0}, {}},
                                              {{5, 4, 7}, {2, 3, 5}},
                                              {{2, 3, 1, 5}, {}},
                                              {{3, 2, 4, 2, 3}, {2, 1, 3, 1, 2}}};
  for (const auto& [grid, group] : launches) {
    const Array visits = filled(grid, -1);
    kernel.over(grid, group)(visits);
    EXPECT_TRUE(holds(visits, counting<int>(grid).to_vector<int>())) << to_string(grid);
  }
}

TEST(Kernels, InCVisitEachPointWithTheFirstAxisFastest) {
  const Kernel kernel(R"(__kernel void visit(__global int* visits) {
    long flat = 0;
    for (int axis = get_work_dim() - 1; axis >= 0; --axis) flat = flat * get_global_size(axis) + get_global_id(axis);
    const int agrees = get_global_id(0) == get_group_id(0) * get_local_size(0) + get_local_id(0);
    atomic_add(visits + flat, agrees ? flat + 1 : -1000);
  })",
                      "visit");
  const std::pair<Shape, Shape> launches[] = {
      {0, {}}, {1, {}}, {777, {}}, {{7, 4, 5}, {4, 3, 1}}, {{3, 2, 4, 2, 3}, {}}};
  for (const auto& [grid, group] : launches) {
    const Array visits = filled(element_count(grid), -1);
    kernel.over(grid, group)(visits);
    EXPECT_TRUE(holds(visits, counting<int>(grid).to_vector<int>())) << to_string(grid);
  }
}

TEST(Kernels, RunMoreGroupsThanOneLaunchHolds) {
  if (is_sim() || (!device().prefers_tiles && Device::current().id() != "cpu")) {
    GTEST_SKIP() << "the device takes too long for each group";
  }
  constexpr int64_t groups = (int64_t{1} << 31) + 5;
  const Kernel kernel = [](View last, Value first) {
    if_(index() >= first, [&] { last[index() - first] += group_index(); });
  };
  const Array last = filled<int64_t>(8, 0);
  kernel.over(groups, 1)(last, groups - 8);
  std::vector<int64_t> expected(8);
  for (int k = 0; k < 8; ++k) expected[k] = groups - 8 + k;
  EXPECT_TRUE(holds(last, expected));
}

TEST(Kernels, IndexViewsByShapeAndStrides) {
  const Kernel kernel = [](View from, View to, View facts) {
    const Value i = index(0), j = index(1), k = index(2);
    to(i, j, k) = from(i, j, k) * 1000 + from[index()];
    if_(index() == 0, [&] {
      for (int axis = 0; axis < 3; ++axis) facts(0, axis) = from.shape(axis - 3), facts(1, axis) = from.stride(axis);
      facts(2, 0) = facts.stride(0), facts(2, 1) = facts.stride(-1), facts(2, 2) = from.size();
    });
  };
  const Array from = counting<int>({4, 5, 6}).slice({{}, {}, -2}, 2).slice({1, 3}, 0).transpose({2, 0, 1});
  const Array whole = filled({3, 2, 11}, -1), facts = filled({3, 3}, 0);
  kernel.over(from.shape())(from, whole.slice({1, {}, 2}, 2), facts);
  std::vector<int> expected(66, -1);
  for (int n = 0; n < 30; ++n) {
    const int i = n / 10, j = n / 5 % 2, k = n % 5;
    expected[i * 22 + j * 11 + 1 + 2 * k] = 1001 * ((j + 1) * 30 + k * 6 + 5 - 2 * i);
  }
  EXPECT_TRUE(holds(whole, expected));
  EXPECT_TRUE(holds<int>(facts, {3, 2, 5, -2, 30, 6, 3, 1, 30}));
}

TEST(Kernels, SeeStoresThroughAliasedArguments) {
  const Kernel traced = [](View a, View b) {
    const Value i = index();
    a[i] = 1;
    b[i] += 2;
    a[i] *= 5;
  };
  const Kernel in_c(
      "kernel void f(global int* a, global int* b) { int i = get_global_id(0); a[i] = 1; b[i] += 2; a[i] *= 5; }", "f");
  for (const Kernel& kernel : {traced, in_c}) {
    const Array x = counting<int>(4), y = counting<int>(6);
    kernel.over(4)(x, x);
    EXPECT_TRUE(holds<int>(x, {15, 15, 15, 15}));
    kernel.over(3)(x.slice({1, {}}), y.slice({{}, {}, -2}));
    EXPECT_TRUE(holds<int>(x, {15, 5, 5, 5}));
    EXPECT_TRUE(holds<int>(y, {0, 3, 2, 5, 4, 7}));
  }
}

TEST(Kernels, CompileNothingForOtherScalarsAndSizes) {
  int traces = 0;
  const Kernel bounce = [&](View x, View v, Value dt) {
    ++traces;
    const Value i = index();
    Var height = x[i] + dt * v[i];
    if_(height < 0, [&] { height = -height, v[i] *= -0.5; });
    x[i] = height;
  };
  const auto run = [&](int n, float dt) {
    const Array x = filled(n, 2.0F), v = filled(n, -1.0F);
    bounce.over(n)(x, v, dt);
    EXPECT_TRUE(holds(x, std::vector<float>(n, std::abs(2 - dt))));
    EXPECT_TRUE(holds(v, std::vector<float>(n, dt > 2 ? 0.5F : -1.0F)));
  };
  run(5, 1);
  const Statistics before = statistics();
  for (const int n : {1, 2, 256, 1000, 1024}) run(n, n / 256.0F);
  EXPECT_EQ(statistics().compiles + statistics().disk_hits, before.compiles + before.disk_hits);
  EXPECT_EQ(statistics().launches, before.launches + 5);
  EXPECT_EQ(traces, 2) << "once for grids that the groups divide, and once for the others";
}

TEST(Kernels, ShrinkAnAutomaticGroupUntilItsLocalMemoryFits) {
  const int64_t words = std::min<int64_t>(device().local_memory_bytes, 1 << 24) / 4 / 24;
  int traces = 0;
  const Kernel kernel = [&](View sizes) {
    ++traces;
    const View rows = local_array({group_size(), words}, int32);
    rows(local_index(), words - 1) = group_size();
    sizes[index()] = rows(local_index(), words - 1);
  };
  const Array sizes = filled(100, 0);
  kernel.over(100)(sizes);
  EXPECT_TRUE(holds(sizes, std::vector<int>(100, 16)));
  traces = 0;
  kernel.over(100)(sizes);
  EXPECT_EQ(traces, 0);
  EXPECT_ERROR(Error, kernel.over(100, 32)(sizes), "local memory");
}

TEST(Kernels, ReinterpretAndPrefetch) {
  const Kernel kernel = [](View x, View bits) {
    const View quads = x.reinterpret(DType::vector(float32, 4));
    const Value i = index();
    prefetch(x[i + 1024]);
    quads[i] = quads[i] * 2 + quads.size();
    x[4 * i + 1] += 0.5;
    bits[i] = x.reinterpret(uint32)[4 * i + 1];
  };
  const Array x = counting<float>(9), bits = filled(2, 0U);
  kernel.over(2)(x, bits);
  EXPECT_TRUE(holds<float>(x, {2, 4.5, 6, 8, 10, 12.5, 14, 16, 8}));
  EXPECT_TRUE(holds<uint32_t>(bits, {0x40900000, 0x41480000}));
}

TEST(Kernels, Print) {
  const Kernel kernel = [](Value x, Value big) {
    if_(index() >= 2, [&] {
      tr::printf("%d: %5.2f %d %x %d%% \"%c\" %d %d\n", index(), x, big, big, cast(-3, int8), 65, x > 0,
                 cast(-1, uint32));
    });
    barrier();
  };
  testing::internal::CaptureStdout();
  kernel.over(3, 4)(1.5F, int64_t{1} << 40);
  synchronize();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "2:  1.50 1099511627776 10000000000 -3% \"A\" 1 4294967295\n");
}

}  // namespace
}  // namespace treadle::test
