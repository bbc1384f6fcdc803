
#include "lang/probe.hpp"

namespace treadle::test {
namespace {

TEST(Groups, ShareStaticAndSizedLocalMemory) {
  const Kernel kernel = [](View x, View bytes, View sized) {
    const View flags = local_array(3, int8), tile = local_array({group_size() / 4, 4}, int64);
    const Value k = local_index(), mirror = group_size() - 1 - k;
    if_(k < 3, [&] { flags[k] = k + 1, bytes[k] = 10 * k; });
    tile(k / 4, k % 4) = x[index()];
    sized[sized.size() - 1 - k] = k;
    barrier();
    x[index()] = tile[mirror] * 10000 + sized[sized.size() - 1 - mirror] * 100 + flags[k % 3] + bytes[k % 3];
  };
  for (const int count : {24, 1000}) {
    const Array x = counting<int64_t>(72);
    kernel.over(72, 24)(x, Local{3, uint8}, Local{count, int32});
    std::vector<int64_t> expected(72);
    for (int i = 0; i < 72; ++i)
      expected[i] = (i / 24 * 24 + 23 - i % 24) * 10000 + (23 - i % 24) * 100 + i % 3 * 11 + 1;
    EXPECT_TRUE(holds(x, expected));
  }
}

TEST(Groups, NegativeAxesCountFromTheBack) {
  const Kernel kernel = [](View x) { x[index()] = 100 * grid_size(-1) + 10 * index(-2) + index(-1); };
  const Array x = counting<int64_t>(6);
  kernel.over({2, 3})(x);
  EXPECT_TRUE(holds<int64_t>(x, {300, 301, 302, 310, 311, 312}));
}

TEST(Groups, SurplusItemsReachBarriersReadZerosAndStoreNothing) {
  const Kernel kernel = [](View x, View sums, View count) {
    const View tile = local_array(group_size(), int32);
    const Value k = local_index();
    tile[k] = x(index(0), index(1));
    for (int half = group_size() / 2; half > 0; half /= 2) {
      barrier();
      if_(k < half, [&] { tile[k] += tile[k + half]; });
    }
    barrier();
    sums(index(0), index(1)) = tile[0];
    atomic_add(count[0], 1);
  };
  const Array padded = filled({7, 12}, -1), count = filled(1, 0);
  kernel.over({5, 11}, {4, 8})(counting<int>({5, 11}), padded, count);
  std::vector<int> expected(84, -1);
  int sums[2][2] = {};
  for (int k = 0; k < 55; ++k) sums[k / 11 / 4][k % 11 / 8] += k;
  for (int k = 0; k < 55; ++k) expected[k / 11 * 12 + k % 11] = sums[k / 11 / 4][k % 11 / 8];
  EXPECT_TRUE(holds(padded, expected));
  EXPECT_TRUE(holds<int>(count, {55}));
}

TEST(Subgroups, ShuffleAnyTypeAndVote) {
  const int lanes = device().subgroup_size;
  const DType record = DType::record("", {{"small", int16}, {"flag", bool_}, {"wide", DType::vector(int64, 2)}});
  std::vector<Probe::Column> columns = {[](int row) { return static_cast<int8_t>(-row); },
                                        [](int row) { return row % 3 == 0; },
                                        [](int row) { return 0x0123456789abcdefU * row; },
                                        [](int row) { return std::complex<float>(row * 0.5F, row * -1.0F); },
                                        [&](int row) {
                                          const int64_t words[] = {row + (row % 2 << 16), 0, -row, int64_t{row} << 40};
                                          return Scalar(record, words);
                                        }};
  if (device().has_float64) columns.emplace_back([](int row) { return row / 3.0; });

  const auto body = [&](Probe& probe) {
    EXPECT_EQ(subgroup_size(), lanes);
    probe.expect("lane", lane(), [&](int row) { return row % lanes; });
    probe.expect("subgroup", subgroup_index(), [&](int row) { return row % (2 * lanes) / lanes; });
    for (const Probe::Column& at : columns) {
      const Value x = probe.input(at);
      probe.expect("reversed", shuffle(x, lanes - 1 - lane()), [&](int row) { return at(row ^ (lanes - 1)); });
      probe.expect("up", shuffle_up(x, 3), [&](int row) { return at(row % lanes < 3 ? row : row - 3); });
      probe.expect("down", shuffle_down(x, 5), [&](int row) { return at(row % lanes + 5 < lanes ? row + 5 : row); });
      probe.expect("xor", shuffle_xor(x, lanes / 2), [&](int row) { return at(row ^ lanes / 2); });
    }
    const Value i = probe.input([](int row) { return row; });
    probe.expect("a part", shuffle(tuple({i, i + 1})[1], 0), [&](int row) { return row - row % lanes + 1; });
    probe.expect("ballot", ballot(i % 3 == 1), [&](int row) {
      uint64_t votes = 0;
      for (int k = 0; k < lanes; ++k) votes |= uint64_t{(row - row % lanes + k) % 3 == 1} << k;
      return Scalar(votes).astype(lanes > 32 ? uint64 : uint32);
    });
    probe.expect("any", subgroup_any(i == 2 * lanes - 1), [&](int row) { return row / lanes == 1; });
    probe.expect("all", subgroup_all(i != 2 * lanes - 1), [&](int row) { return row / lanes != 1; });

    const View shared = local_array(group_size(), int32);
    shared[local_index()] = i;
    subgroup_barrier();
    probe.expect("shared", shared[local_index() ^ (lanes - 1)], [&](int row) { return row ^ (lanes - 1); });
  };
  Probe::run(4 * lanes, body, 2 * lanes);
}

constexpr int items = 48, sum_of_items = items * (items - 1) / 2;

/// Work-item `k` of `items` applies each atomic operation to its own cell, and notes what the first one returned.
void apply_atomics(const View& cells, const Value& k, const View& tickets) {
  const DType type = cells.dtype();
  const Value x = cast(k - 20, type);
  tickets[cast(atomic_add(cells[0], 1), int32) - 5] = 1;
  atomic_min(cells[1], x);
  atomic_max(cells[2], x);
  // Each value that was ever in the cell is either handed back once, or is the one left.
  atomic_add(cells[4], atomic_exchange(cells[3], cast(k, type)));
  if (!type.is_integer()) {
    atomic_min(cells[1], NAN);
    atomic_max(cells[2], NAN);
    return;
  }
  const Value bit = cast(1, type) << (k % 16 + static_cast<int>(8 * type.size() - 17));
  atomic_or(cells[5], bit);
  atomic_and(cells[6], ~cast(k & 4, type));
  atomic_xor(cells[7], cast(k * k, type));
  Var seen = atomic_load(cells[8]);
  while_([] { return true; },
         [&] {
           const Value expected = seen;
           seen = atomic_compare_exchange(cells[8], expected, expected + 2);
           if_(seen == expected, [] { break_(); });
         });
  fence();
  if_(k == 7, [&] { atomic_store(cells[9], 77); });
}

template <class T>
void check_cells(const Array& array) {
  SCOPED_TRACE(array.dtype().name());
  for (const int place : {0, 1}) {
    std::vector<T> cells = array.select(place).to_vector<T>(), expected(10, 5);
    cells[4] += std::exchange(cells[3], 5);
    expected[0] += items, expected[4] += 5 + sum_of_items;
    for (int k = 0; k < items; ++k) {
      expected[1] = std::min(expected[1], static_cast<T>(k - 20));
      expected[2] = std::max(expected[2], static_cast<T>(k - 20));
      if constexpr (std::is_integral_v<T>) expected[7] ^= k * k;
    }
    if constexpr (std::is_integral_v<T>) {
      expected[5] |= T{0xffff} << (8 * sizeof(T) - 17), expected[6] = 1, expected[8] += 2 * items, expected[9] = 77;
    }
    EXPECT_EQ(cells, expected) << (place == 0 ? "in device memory" : "in local memory");
  }
}

template <class Signed, class Unsigned, class Real>
void check_atomics() {
  const Kernel kernel = [](View a, View b, View c, View z, View tickets) {
    const Value k = local_index();
    int used = 0;
    const auto next_tickets = [&] {
      View part(tickets[items * used++].address(), {items});
      return part;
    };
    for (const View& cells : {a, b, c}) {
      const View shared = local_array(10, cells.dtype());
      if_(k < 10, [&] { shared[k] = 5; });
      barrier();
      apply_atomics(cells, k, next_tickets());
      apply_atomics(shared, k, next_tickets());
      barrier();
      if_(k < 10, [&] { cells(1, k) = shared[k]; });
    }
    atomic_add(z[0], complex(k, -1));
  };
  const Array a = filled<Signed>({2, 10}, 5), b = filled<Unsigned>({2, 10}, 5), c = filled<Real>({2, 10}, 5);
  const Array z = filled<std::complex<Real>>(1, 0), tickets = filled(6 * items, 0);
  kernel.over(items, items)(a, b, c, z, tickets);
  check_cells<Signed>(a), check_cells<Unsigned>(b), check_cells<Real>(c);
  EXPECT_TRUE(holds<std::complex<Real>>(z, {{sum_of_items, -items}}));
  EXPECT_TRUE(holds(tickets, std::vector<int>(6 * items, 1)));
}

TEST(Atomics, Of32Bits) { check_atomics<int32_t, uint32_t, float>(); }

TEST(Atomics, Of64Bits) {
  REQUIRE_FLOAT64();
  if (!device().has_atomics64) GTEST_SKIP() << "the device has no 64-bit atomics";
  check_atomics<int64_t, uint64_t, double>();
}

TEST(Atomics, CountAcrossGroups) {
  const int n = is_sim() ? 3000 : 300000;
  const Array counts = filled(3, 0), weights = filled(3, 0.0F);
  const Kernel histogram = [](View counts, View weights) {
    atomic_add(counts[index() % 3], 1);
    atomic_add(weights[index() % 3], 0.5);
  };
  histogram.over(n)(counts, weights);
  EXPECT_TRUE(holds(counts, std::vector<int>(3, n / 3)));
  EXPECT_TRUE(holds(weights, std::vector<float>(3, n / 6.0F)));
}

}  // namespace
}  // namespace treadle::test
