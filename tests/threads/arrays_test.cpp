#include "race.hpp"

namespace treadle::test {
namespace {

constexpr int length = 1000;

Array counting() { return asarray(tabulated(length, std::identity())); }

TEST(Threads, FuseViewAndComputeTheSameLazyArrays) {
  const Array x = counting();
  std::vector<Array> lazy(20);
  for (int k = 0; k < lazy.size(); ++k) lazy[k] = x + k;
  race([&](int thread) {
    for (int k = 0; k < lazy.size(); ++k) {
      if ((thread + k) % 3 == 0) {
        EXPECT_EQ(lazy[k].at({thread}).item<int32_t>(), thread + k);
      }
      EXPECT_TRUE(holds(lazy[k] + thread, tabulated(length, [=](int i) { return i + k + thread; })));
    }
  });
}

TEST(Threads, ReadLazyArraysWhileOneOverwritesTheirOperand) {
  const Array x = counting();
  std::vector<Array> lazy(20);
  for (int k = 0; k < lazy.size(); ++k) lazy[k] = x + k;
  race([&](int thread) {
    if (thread == 3) x.assign(-1);
    for (int k = 0; k < lazy.size(); ++k) {
      EXPECT_TRUE(holds(lazy[k], tabulated(length, [=](int i) { return i + k; })));
    }
  });
  EXPECT_TRUE(holds(x, Integers(length, -1)));
}

TEST(Threads, WriteTheirOwnRowsOfOneArray) {
  const Elementwise add("int *x, int k", "x[i] += k");
  const Array rows = asarray(Integers(thread_count * length)).reshape({thread_count, length});
  race([&](int thread) {
    for (int round = 0; round < 20; ++round) add(rows.at({thread}), thread);
  });
  EXPECT_TRUE(holds(rows, tabulated(thread_count * length, [](int i) { return i / length * 20; })));
}

TEST(Threads, ShareAKernelWithBarriers) {
  const Function twice = [](Value value) { return 2 * value; };
  const Kernel mirror = [&](View out, View in, Value offset) {
    const View shared = local_array(group_size(), in.dtype());
    shared[local_index()] = in[index()];
    barrier();
    out[index()] = twice(shared[group_size() - 1 - local_index()]) + offset;
  };
  const Array x = counting();
  race([&](int thread) {
    const int group = thread < 4 ? 4 : 8;
    const Array out = empty(length, int32);
    mirror.over(length, group)(out, x, thread);
    EXPECT_TRUE(holds(out, tabulated(length, [=](int i) { return 2 * (i ^ (group - 1)) + thread; })));
  });
}

TEST(Threads, ShareSnippetsUfuncsSourcesAndSinks) {
  const Array x = counting(), table = empty(length * thread_count, int32);
  const Source reversed(length, [&](Value i) { return x[length - 1 - i]; });
  const Ufunc square = [](Value value) { return value * value; };
  const Elementwise subtract("int *out, const int *a, const int *b", "out[i] = a[i] - b[i]");
  const Sink into_table = [&](Value /*i*/, Value position) { table[position] = position; };
  race([&](int thread) {
    const Array out = empty(length, int32);
    subtract(out, square(x + thread), reversed);
    EXPECT_TRUE(holds(out, tabulated(length, [=](int i) { return (i + thread) * (i + thread) - (length - 1 - i); })));
    evaluate(x + thread * length, into_table);
  });
  EXPECT_TRUE(holds(table, tabulated(length * thread_count, std::identity())));
}

TEST(Threads, DrawFromCopiesOfAGeneratorAndShareAStream) {
  const random::Generator generator(7);
  const random::Integers dice{1, 7};
  const Integers expected = random::Generator(7).draw(dice, length, int32).to_vector<int32_t>();
  const random::Stream stream = random::Generator(7).stream(dice, length, int32);
  race([&](int /*thread*/) {
    EXPECT_TRUE(holds(random::Generator(generator).draw(dice, length, int32), expected));
    const Array out = empty(length, int32);
    evaluate(Source(length, [&](Value i) { return stream(i); }), out);
    EXPECT_TRUE(holds(out, expected));
  });
}

}  // namespace
}  // namespace treadle::test
