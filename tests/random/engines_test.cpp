#include "random/ranlux.hpp"
#include "reference.hpp"

namespace treadle::test {
namespace {

struct KnownAnswer {
  Engine engine;
  std::vector<uint64_t> counter, key, output;
};

// From the file tests/kat_vectors of Random123, https://github.com/DEShawResearch/random123, at commit 9545ff64.
// Copyright 2010-2012 D. E. Shaw Research, under the BSD 3-clause licence.
std::vector<KnownAnswer> known_answers() {
  return {
      {Engine::philox4x32, {0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {Engine::philox4x32,
       {0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
       {0xffffffff, 0xffffffff},
       {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {Engine::philox4x32,
       {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
       {0xa4093822, 0x299f31d0},
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
      {Engine::philox4x64,
       {0, 0, 0, 0},
       {0, 0},
       {0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b}},
      {Engine::philox4x64,
       {0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff},
       {0xffffffffffffffff, 0xffffffffffffffff},
       {0x87b092c3013fe90b, 0x438c3c67be8d0224, 0x9cc7d7c69cd777b6, 0xa09caebf594f0ba0}},
      {Engine::philox4x64,
       {0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89},
       {0x452821e638d01377, 0xbe5466cf34e90c6c},
       {0xa528f45403e61d95, 0x38c72dbd566e9788, 0xa5a1610e72fd18b5, 0x57bd43b5e52b7fe6}},
      {Engine::threefry4x32, {0, 0, 0, 0}, {0, 0, 0, 0}, {0x9c6ca96a, 0xe17eae66, 0xfc10ecd4, 0x5256a7d8}},
      {Engine::threefry4x32,
       {0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
       {0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
       {0x2a881696, 0x57012287, 0xf6c7446e, 0xa16a6732}},
      {Engine::threefry4x32,
       {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
       {0xa4093822, 0x299f31d0, 0x082efa98, 0xec4e6c89},
       {0x59cd1dbb, 0xb8879579, 0x86b5d00c, 0xac8b6d84}},
      {Engine::threefry4x64,
       {0, 0, 0, 0},
       {0, 0, 0, 0},
       {0x09218ebde6c85537, 0x55941f5266d86105, 0x4bd25e16282434dc, 0xee29ec846bd2e40b}},
      {Engine::threefry4x64,
       {0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff},
       {0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff},
       {0x29c24097942bba1b, 0x0371bbfb0f6f4e11, 0x3c231ffa33f83a1c, 0xcd29113fde32d168}},
      {Engine::threefry4x64,
       {0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89},
       {0x452821e638d01377, 0xbe5466cf34e90c6c, 0xbe5466cf34e90c6c, 0xc0ac29b7c97c50dd},
       {0xa7e8fde591651bd9, 0xbaafd0c30138319b, 0x84a5c1a729e685b9, 0x901d406ccebc1ba4}},
  };
}

/// What an engine's function gives on the device.
std::vector<uint64_t> block_for(const KnownAnswer& given) {
  const DType word = detail::block_size(given.engine) == 8 ? uint64 : uint32;
  const Array counters = asarray(given.counter), keys = asarray(given.key), output = empty(4, uint64);
  for_each(1, [&](Value) {
    detail::Words counter, key;
    for (int k = 0; k < 4; ++k) counter.push_back(cast(counters[k], word));
    for (int k = 0; k < given.key.size(); ++k) key.push_back(cast(keys[k], word));
    const detail::Words block = key.size() == 2 ? detail::philox(counter, key) : detail::threefry(counter, key);
    for (int k = 0; k < 4; ++k) output[k] = block[k];
  });
  return output.to_vector<uint64_t>();
}

/// The values of RANLUX in its words.
std::vector<uint32_t> unpacked(const std::vector<uint32_t>& words) {
  std::vector<uint32_t> values(words.size() / 3 * 4);
  for (size_t k = 0; k < values.size(); ++k)
    std::memcpy(&values[k], reinterpret_cast<const char*>(words.data()) + 3 * k, 3);
  return values;
}

/// The residue of a default-constructed std::ranlux24_base or ranlux48_base, which are seeded as [rand.eng.sub] says.
/// The two have the same modulus: a value of 48 bits is two digits, and a step is two steps.
std::vector<uint32_t> standard_residue(int bits) {
  std::linear_congruential_engine<uint32_t, 40014, 0, 2147483563> seeds(19780503);  // NOLINT(cert-msc51-cpp)
  std::vector<uint32_t> digits;
  while (digits.size() < 24) {
    uint64_t value = seeds();
    if (bits == 48) value += uint64_t{seeds()} << 32;
    for (int shift = 0; shift < bits; shift += 24) digits.push_back(value >> shift & 0xFFFFFF);
  }
  const std::vector<uint32_t> words = digits;
  uint32_t borrow = 0;
  for (int k = 0; k < 24; ++k) {
    const uint32_t difference = words[k] - (k < 10 ? words[14 + k] : 0) - borrow;
    digits[k] = difference & 0xFFFFFF;
    borrow = difference >> 31;
  }
  return digits;
}

/// One block of a level, from the standard's state.
std::vector<uint32_t> standard_block(Engine engine, uint64_t block, int bits = 24) {
  const Array start = asarray(standard_residue(bits)), output = empty(18, uint32);
  const Array number = asarray({block});
  Kernel([engine](View digits, View wanted, View words) {
    detail::Words key;
    for (int k = 0; k < 24; ++k) key.push_back(digits[k]);
    const detail::Words found = detail::ranlux_blocks(engine, key)(wanted[0], cast(0, uint32));
    for (int k = 0; k < 18; ++k) words[k] = found[k];
  }).over(1)(start, number, output);
  return unpacked(output.to_vector<uint32_t>());
}

/// The value that a standard engine's recurrence gives after some steps.
uint64_t standard_value(int bits, int steps) {
  const int digit = steps * bits / 24;
  const std::vector<uint32_t> block = standard_block(Engine::ranlux0, digit / 24, bits);
  return block[digit % 24] | (bits == 48 ? uint64_t{block[digit % 24 + 1]} << 24 : 0);
}

TEST(Engines, GiveTheKnownAnswers) {
  for (const KnownAnswer& known : known_answers()) EXPECT_EQ(block_for(known), known.output);

  // The C++ standard gives the 10000th values of its engines in [rand.predef].
  EXPECT_EQ(bits_of<uint32_t>({.seed = 20111115}, 10000).back(), 1955073260);
  EXPECT_EQ(bits_of<uint64_t>({Engine::philox4x64, 20111115}, 10000).back(), 3409172418970261260);
  EXPECT_EQ(standard_value(24, 9999), 7937952);
  EXPECT_EQ(standard_value(48, 9999), 61839128582725);
  // std::ranlux24 keeps 23 of each 223, and std::ranlux48 11 of each 389.
  EXPECT_EQ(standard_value(24, 9999 / 23 * 223 + 9999 % 23), 9901578);
  EXPECT_EQ(standard_value(48, 9999 / 11 * 389 + 9999 % 11), 249142670248501);
}

TEST(Engines, TakeTheirCountersAndKeysFromTheState) {
  const State state = {Engine::threefry4x32, 0x1122334455667788, 9, 0xFFFFFFFF};
  const std::vector<uint32_t> words = bits_of<uint32_t>(state, 8);
  const std::vector<uint64_t> key = {0x55667788, 0x11223344, 0, 0};
  EXPECT_EQ(std::vector<uint64_t>(words.begin(), words.begin() + 4),
            block_for({state.engine, {0xFFFFFFFF, 0, 9, 0}, key}));
  EXPECT_EQ(std::vector<uint64_t>(words.begin() + 4, words.end()), block_for({state.engine, {0, 1, 9, 0}, key}));
}

TEST(Engines, RetryARejectedDrawInItsPlace) {
  // With this count, nearly half of all words are rejected.
  const uint64_t count = 0x80000001;
  std::vector<uint32_t> expected;
  for (uint64_t k = 0; k < 24; ++k) {
    for (uint64_t attempt = 0; expected.size() == k; ++attempt) {
      const uint64_t product = block_for({Engine::philox4x32, {k / 4, 0, 0, attempt}, {5, 0}})[k % 4] * count;
      if (product % (1UL << 32) >= (1UL << 32) % count) expected.push_back(product >> 32);
    }
  }
  EXPECT_TRUE(holds(Generator(5).draw(random::Integers{0, count}, 24, uint32), expected));
}

TEST(Ranlux, LevelsKeep24OfTheirSteps) {
  const int steps[] = {24, 48, 100, 224, 404};
  for (int level = is_thorough() ? 0 : 4; level < 5; ++level) {
    std::ranlux24_base reference;  // NOLINT(cert-msc51-cpp)
    reference.discard(37ULL * steps[level]);
    std::vector<uint32_t> expected(24);
    std::ranges::generate(expected, std::ref(reference));
    EXPECT_EQ(standard_block(static_cast<Engine>(static_cast<int>(Engine::ranlux0) + level), 37), expected);
  }
}

TEST(Ranlux, PiecesJoinIntoOneRecurrence) {
  const State state = {Engine::ranlux0, 3, 1, uint64_t{1} << 40};
  const std::vector<uint32_t> values = unpacked(bits_of<uint32_t>(state, is_sim() ? 18 * 130 : 18 * 5000));
  uint32_t borrow = (values[14] - values[0] - values[24]) & 0xFFFFFF;
  for (size_t k = 24; k < values.size(); ++k) {
    const uint32_t difference = values[k - 10] - values[k - 24] - borrow;
    ASSERT_EQ(values[k], difference & 0xFFFFFF) << k;
    borrow = difference >> 31;
  }
  const std::vector<uint32_t> first = bits_of<uint32_t>(state, 20);
  EXPECT_TRUE(std::equal(values.begin(), values.begin() + 24, unpacked(first).begin()));
  EXPECT_NE(first, bits_of<uint32_t>({state.engine, 4, 1, state.position}, 20));
  EXPECT_NE(first, bits_of<uint32_t>({state.engine, 3, 2, state.position}, 20));
}

}  // namespace
}  // namespace treadle::test
