#include <set>

#include "random/draws.hpp"
#include "reference.hpp"

namespace treadle::test {
namespace {

TEST(Generator, StartsEachCallOnAFreshBlock) {
  const std::vector<float> all = Generator(1).draw(random::Uniform{}, 12, float32).to_vector<float>();
  Generator generator(1);
  EXPECT_TRUE(begins(generator.draw(random::Uniform{}, 5, float32), all));
  EXPECT_EQ(generator.draw(random::Uniform{}, 0, float32).size(), 0);
  EXPECT_EQ(generator.state().position, 2);
  EXPECT_EQ(new_kernels_of([&] { EXPECT_EQ(generator.draw(random::Uniform{}, {}, float32).item<float>(), all[8]); }),
            0);
}

TEST(Generator, HasAMethodForEachDistribution) {
  const auto drawn = [](const random::Distribution& law) {
    return Generator(1).draw(law, 9, float32).to_vector<float>();
  };
  EXPECT_TRUE(holds(Generator(1).uniform(2, 3, 9, float32), drawn(random::Uniform{.low = 2, .high = 3})));
  EXPECT_TRUE(holds(Generator(1).normal(2, 3, 9, float32), drawn(random::Normal{.loc = 2, .scale = 3})));
  EXPECT_TRUE(holds(Generator(1).gamma(2, 3, 9, float32), drawn(random::Gamma{.shape = 2, .scale = 3})));
  EXPECT_TRUE(holds(Generator(1).vonmises(2, 3, 9, float32), drawn(random::VonMises{.mu = 2, .kappa = 3})));
  EXPECT_TRUE(holds<int64_t>(Generator(1).integers(2, 3, 2), {2, 2}));
}

TEST(Generator, GivesTheSameValuesForAnyLaunch) {
  const int64_t size = is_sim() ? 40003 : 20000003;
  const Override group(detail::draw_settings().group_size, is_sim() ? 32 : 256);
  const Array all = Generator(1).draw(random::Uniform{}, size, float32);
  EXPECT_TRUE(holds(all, evaluate(Generator(1).stream(random::Uniform{}, size, float32)).to_vector<float>()));
}

TEST(Generator, FillsViewsInRowMajorOrder) {
  const Array whole = zeros({7, 10}, float32), view = whole.slice({.step = 2}, 1).transpose();
  Generator(1).fill(random::Uniform{}, view);
  EXPECT_TRUE(holds(view, Generator(1).draw(random::Uniform{}, 35, float32).to_vector<float>()));
  EXPECT_EQ(std::ranges::count(whole.to_vector<float>(), 0), 35);

  const Array line = zeros(12, float32);
  Generator(1).fill(random::Uniform{}, line.slice({1, 10}));
  EXPECT_TRUE(begins(line.slice({1, 10}), view.to_vector<float>()));
  EXPECT_EQ(std::ranges::count(line.to_vector<float>(), 0), 3);
}

TEST(Generator, SavesAndRestores) {
  Generator generator(State{Engine::threefry4x32, UINT64_MAX, 7});
  (void)generator.stream(random::Uniform{}, 9, float32);
  EXPECT_EQ(generator.save(), "treadle.random 1 threefry4x32 18446744073709551615 7 3 8dcbb7c4");
  EXPECT_EQ(Generator::restore(generator.save() + "\r\n").state(), generator.state());
}

// Every later release must pass this test as it stands. The words were worked out with big integers, from the manual.
TEST(Generator, GoesOnFromStatesOfVersion1) {
  const std::pair<const char*, uint64_t> states[] = {
      {"treadle.random 1 philox4x32 12345678901234567890 7 5000000000 f77b5874", 0xaa781088},
      {"treadle.random 1 philox4x64 12345678901234567890 7 5000000000 968cae05", 0xb9551bff1e73e2f9},
      {"treadle.random 1 threefry4x32 12345678901234567890 7 5000000000 5b00bef8", 0x346b7097},
      {"treadle.random 1 threefry4x64 12345678901234567890 7 5000000000 3af74889", 0xf451f098efc5d3c4},
      {"treadle.random 1 ranlux0 12345678901234567890 7 5000000000 f5e2fff8", 0x37d10b31},
      {"treadle.random 1 ranlux1 12345678901234567890 7 5000000000 3a7ce830", 0x66b90ae3},
      {"treadle.random 1 ranlux2 12345678901234567890 7 5000000000 b1afd629", 0x58583f9a},
      {"treadle.random 1 ranlux3 12345678901234567890 7 5000000000 7e31c1e1", 0xfc30a50e},
      {"treadle.random 1 ranlux4 12345678901234567890 7 5000000000 7d78ac5a", 0xd942fbab},
  };
  for (const auto& [text, word] : states) {
    const State state = Generator::restore(text).state();
    EXPECT_EQ(state, (State{state.engine, 12345678901234567890U, 7, 5000000000}));
    // The other engines would each cost a compilation.
    const bool is_cheap = state.engine <= Engine::ranlux0 && state.engine != Engine::threefry4x64;
    if (!is_cheap && !is_thorough()) continue;
    const bool is_wide = detail::block_size(state.engine) == 8;
    EXPECT_EQ(is_wide ? bits_of<uint64_t>(state, 1)[0] : bits_of<uint32_t>(state, 1)[0], word) << text;
  }
}

TEST(Generator, RefusesDamagedStates) {
  const std::string text = Generator(State{Engine::ranlux3, 41, 5, 1234}).save();
  for (size_t k = 0; k < text.size(); ++k) {
    EXPECT_THROW(Generator::restore(text.substr(0, k)), ValueError) << k;
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped = text;
      flipped[k] = static_cast<char>(flipped[k] ^ 1 << bit);
      EXPECT_THROW(Generator::restore(flipped), ValueError) << flipped;
    }
  }
  EXPECT_ERROR(ValueError, Generator::restore("treadle.random 1 philox4x32 1 2 3"), "damaged");
  EXPECT_ERROR(ValueError, Generator::restore(text + " 0"), "damaged");
  EXPECT_ERROR(ValueError, Generator::restore("treadle.random 2 anything"), "version 2", "newer");
  EXPECT_ERROR(ValueError, Generator::restore("\x93NUMPY"), "\\x93NUMPY", "not the state");
}

TEST(Generator, SeedsItselfAndNeverWraps) {
  std::set<uint64_t> seeds;
  for (int k = 0; k < 100; ++k) seeds.insert(Generator().state().seed);
  EXPECT_EQ(seeds.size(), 100);
  Generator generator(State{.position = UINT64_MAX - 1});
  EXPECT_ERROR(ValueError, (void)generator.stream(random::Uniform{}, 5, float32), "end of the sequence");
}

TEST(Generator, RetriesAlikeInDrawsAndStreams) {
  // Nearly half of all words are rejected, and the sizes lie around a CPU's tile.
  const random::Integers range = {0, uint64_t{1} << 63, Endpoint::included};
  std::vector<uint64_t> all = evaluate(Generator(1).stream(range, 1027, uint64)).to_vector<uint64_t>();
  for (const int size : {1027, 513, 512, 511, 1, 0}) {
    all.resize(size);
    EXPECT_TRUE(holds(Generator(1).draw(range, size, uint64), all)) << size;
  }
}

TEST(Stream, HoldsWhatADrawWould) {
  const auto expect_same = [](const random::Distribution& distribution) {
    Generator drawing(2), streaming(2);
    const std::vector<double> drawn = doubles_of(drawing.draw(distribution, {3, 101}, float32));
    const Array streamed = evaluate(streaming.stream(distribution, {3, 101}, float32));
    EXPECT_THAT(doubles_of(streamed), testing::Pointwise(testing::DoubleNear(1e-5), drawn));
    EXPECT_EQ(drawing.state(), streaming.state());
  };
  expect_same(random::Normal{});
  expect_same(random::Gamma{0.5});
}

TEST(Stream, IsCalledInLambdasAndKernels) {
  const auto reversed = [](const random::Stream& stream) {
    return evaluate(Source(50, [&](Value i) { return stream(49 - i); })).to_vector<float>();
  };
  Generator generator(3);
  const random::Stream first = generator.stream(random::Uniform{}, 50, float32);
  std::vector<float> expected = Generator(3).draw(random::Uniform{}, 50, float32).to_vector<float>();
  const Array out = empty(50, float32);
  Kernel([&](View x) { x[index()] = first(index()); }).over(50)(out);
  EXPECT_TRUE(holds(out, expected));
  std::ranges::reverse(expected);
  EXPECT_EQ(reversed(first), expected);
  EXPECT_EQ(new_kernels_of([&] { EXPECT_NE(reversed(generator.stream(random::Uniform{}, 50, float32)), expected); }),
            0);
  EXPECT_ERROR(TypeError, Source(1, [&](Value) { return first(0.5); }), "integer");
}

TEST(Stream, FusesIntoASum) {
  const int size = is_sim() ? 20000 : 4000000;
  const random::Stream units = Generator(4).stream(random::Uniform{}, size, float32);
  float total = 0;
  EXPECT_LT(peak_bytes_of([&] { total = sum(units).item<float>(); }), is_sim() ? 1 << 21 : size);
  EXPECT_NEAR(total / size, 0.5, 1.2 / std::sqrt(size));
}

TEST(Shuffle, OrdersByRandomKeys) {
  REQUIRE_QUICK_COMPILER();
  const std::vector<uint64_t> keys = bits_of<uint64_t>({.seed = 5}, 30);
  std::vector<int64_t> order(keys.size()), rows;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t k) { return keys[k]; });
  EXPECT_TRUE(holds(Generator(5).permutation(30), order));
  EXPECT_EQ(Generator(5).permutation(0).size(), 0);

  const Array table = arange(60).reshape({30, 2}).copy();
  Generator(5).shuffle(table);
  for (const int64_t row : order) rows.insert(rows.end(), {2 * row, 2 * row + 1});
  EXPECT_TRUE(holds(table, rows));
  EXPECT_ERROR(IndexError, Generator(5).shuffle(table, 2), "axis 2");
}

}  // namespace
}  // namespace treadle::test
