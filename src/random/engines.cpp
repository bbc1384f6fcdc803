#include "random/engines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fail.hpp"
#include "lang/access.hpp"
#include "random/ranlux.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {
namespace {

/// The high and the low half of a product.
std::pair<Value, Value> full_product(const Value& word, uint64_t factor) {
  if (word.dtype() == uint64) return {mul_hi(word, factor), word * factor};
  const Value product = cast(word, uint64) * factor;
  return {cast(product >> 32, uint32), cast(product, uint32)};
}

void mix_pair(Value& a, Value& b, int rotation) {
  a = a + b;
  b = (b << rotation | b >> (static_cast<int>(8 * b.dtype().size()) - rotation)) ^ a;
}

Words counted_block(Engine engine, std::span<const Value> key, const Value& block, const Value& attempt) {
  const DType word = block_size(engine) == 8 ? uint64 : uint32;
  const auto field = [&](const Value& value) { return cast(cast(value, uint32), word); };
  const Words counter = {field(block), field(block >> 32), field(key[2]), field(attempt)};
  const Value zero = constant(word, 0, Location());
  Words words = engine == Engine::philox4x32 || engine == Engine::philox4x64
                    ? philox(counter, {field(key[0]), field(key[1])})
                    : threefry(counter, {field(key[0]), field(key[1]), zero, zero});
  if (word == uint32) return words;
  Words halves;
  for (const Value& whole : words) halves.insert(halves.end(), {cast(whole, uint32), cast(whole >> 32, uint32)});
  return halves;
}

}  // namespace

Words philox(Words counter, Words key) {
  struct Constants {
    uint64_t factors[2], key_steps[2];
  };
  static constexpr Constants narrow = {{0xD2511F53, 0xCD9E8D57}, {0x9E3779B9, 0xBB67AE85}};
  static constexpr Constants wide = {{0xD2E7470EE14C6C93, 0xCA5A826395121157},
                                     {0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B}};
  const Constants& constants = key[0].dtype() == uint64 ? wide : narrow;
  for (int round = 0; round < 10; ++round) {
    const auto [high0, low0] = full_product(counter[0], constants.factors[0]);
    const auto [high1, low1] = full_product(counter[2], constants.factors[1]);
    counter = {high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0};
    key = {key[0] + constants.key_steps[0], key[1] + constants.key_steps[1]};
  }
  return counter;
}

Words threefry(Words counter, Words key) {
  struct Constants {
    uint64_t parity;
    int rotations[8][2];
  };
  static constexpr Constants narrow = {0x1BD11BDA,
                                       {{10, 26}, {11, 21}, {13, 27}, {23, 5}, {6, 20}, {17, 11}, {25, 10}, {18, 20}}};
  static constexpr Constants wide = {0x1BD11BDAA9FC1A22,
                                     {{14, 16}, {52, 57}, {23, 40}, {5, 37}, {25, 33}, {46, 12}, {58, 22}, {32, 32}}};
  const Constants& constants = key[0].dtype() == uint64 ? wide : narrow;
  key.push_back(key[0] ^ key[1] ^ key[2] ^ key[3] ^ constants.parity);
  const auto inject_key = [&](int step) {
    for (int k = 0; k < 4; ++k) counter[k] = counter[k] + (key[(step + k) % 5] + (k == 3 ? step : 0));
  };
  inject_key(0);
  for (int round = 0; round < 20; ++round) {
    mix_pair(counter[0], counter[round % 2 == 0 ? 1 : 3], constants.rotations[round % 8][0]);
    mix_pair(counter[2], counter[round % 2 == 0 ? 3 : 1], constants.rotations[round % 8][1]);
    if (round % 4 == 3) inject_key(round / 4 + 1);
  }
  return counter;
}

Engine engine_named(std::string_view name) {
  const auto* found = std::ranges::find(engine_names, name);
  if (found == engine_names.end()) {
    fail<ValueError>("Generator: there is no engine '{}'; choose from {}", name,
                     fmt::format("{}", fmt::join(engine_names, ", ")));
  }
  return static_cast<Engine>(found - engine_names.begin());
}

std::vector<Scalar> key_of(const random::State& state) {
  if (is_ranlux(state.engine)) return ranlux_key(state);
  return {Scalar::of(static_cast<uint32_t>(state.seed)), Scalar::of(static_cast<uint32_t>(state.seed >> 32)),
          Scalar::of(state.subsequence)};
}

Blocks open_blocks(Engine engine, std::span<const Value> key) {
  if (is_ranlux(engine)) return ranlux_blocks(engine, key);
  return [engine, key = Words(key.begin(), key.end())](const Value& block, const Value& attempt) {
    return counted_block(engine, key, block, attempt);
  };
}

}  // namespace treadle::detail
