// A CPU gathers large outputs in blocks, which it stores whole. That must not touch what the code leaves alone.

#include "array/settings.hpp"
#include "support/data.hpp"

namespace treadle::test {
namespace {

class Streaming : public testing::Test {
 protected:
  void SetUp() override {
    if (!device().has_streaming_stores) GTEST_SKIP() << "the device has no streaming stores";
  }

  static constexpr int n = 40003;

 private:
  const Override<int64_t> always_{detail::settings().largest_cached_bytes, 0};
};

TEST_F(Streaming, StoresAtAnyAlignment) {
  const Array x = arange(n, int32);
  for (const int offset : {0, 1, 3, 16}) {
    const Array bytes = full(n + 20, -1, int8), totals = full(n + 20, -1, int64);
    bytes.slice({offset, offset + n}).assign(x);
    scan(x, Operator::plus(), totals.slice({offset, offset + n}));
    std::vector<int8_t> expected_bytes(n + 20, -1);
    std::vector<int64_t> expected_totals(n + 20, -1);
    for (int64_t i = 0; i < n; ++i) {
      expected_bytes[offset + i] = static_cast<int8_t>(i);
      expected_totals[offset + i] = i * (i + 1) / 2;
    }
    EXPECT_TRUE(holds(bytes, expected_bytes));
    EXPECT_TRUE(holds(totals, expected_totals));
  }
}

TEST_F(Streaming, KeepsElementsThatASnippetSkips) {
  std::vector<int32_t> expected(n, -1);
  for (int i = 1; i < n; i += 2) expected[i] = i;
  for (const char* statements :
       {"if (i & 1) y[i] = i", "if (!(i & 1)) TREADLE_CONTINUE; y[i] = i", "SKIP; y[i] = i", "(i & 1) && (y[i] = i)",
        "for (int k = 0; k < (i & 1); ++k) y[i] = i", "ODD y[i] = i"}) {
    const Array y = full(n, -1, int32);
    Elementwise("int *y", statements,
                {.preamble = "#define SKIP if (!(i & 1)) TREADLE_CONTINUE\n#define ODD if (i & 1)"})(y);
    EXPECT_TRUE(holds(y, expected)) << statements;
  }
}

TEST_F(Streaming, KeepsTheLanesThatASnippetSkips) {
  using Pair = Vector<int32_t, 2>;
  const Array y = full(n, 7, dtype_of<Pair>());
  Elementwise("int2 *y", "y[i].x = 1")(y);
  EXPECT_TRUE(holds(y, std::vector(n, Pair{{1, 7}})));
}

TEST_F(Streaming, ReadsWhatItUpdates) {
  const Array y = full(n, 1, int32), z = empty(n, int32);
  Elementwise("int *y", "y[i] += 1")(y);
  Elementwise("int *a, int *b, int *z", "z[i] = b[i]; a[i] = 5")(y, y, z);
  y.assign(y + z);
  y.assign(Source(n, [&](Value i) { return 2 * y[i]; }));
  EXPECT_TRUE(holds(y, std::vector(n, 14)));
}

}  // namespace
}  // namespace treadle::test
