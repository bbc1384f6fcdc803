#pragma once

#include <functional>
#include <span>

#include "treadle/lang/value.hpp"
#include "treadle/random/generator.hpp"

// The engines in traced code. Each maps a key, a block number and an attempt to a block of random words.
namespace treadle::detail {

using random::Engine;
using Words = std::vector<Value>;

/// In the order of Engine.
inline constexpr std::array<std::string_view, 9> engine_names = {
    "philox4x32", "philox4x64", "threefry4x32", "threefry4x64", "ranlux0", "ranlux1", "ranlux2", "ranlux3", "ranlux4"};

/// Throws ValueError if there is none of this name.
Engine engine_named(std::string_view name);

inline bool is_ranlux(Engine engine) { return engine >= Engine::ranlux0; }

/// In 32-bit words.
inline int block_size(Engine engine) {
  return is_ranlux(engine) ? 18 : engine == Engine::philox4x64 || engine == Engine::threefry4x64 ? 8 : 4;
}

/// What a kernel needs to know of a seed and a subsequence.
std::vector<Scalar> key_of(const random::State& state);
inline size_t key_size(Engine engine) { return is_ranlux(engine) ? 24 : 3; }

/// The uint32 words of a block. Within one work-item, block numbers must not decrease.
using Blocks = std::function<Words(const Value& block, const Value& attempt)>;
Blocks open_blocks(Engine engine, std::span<const Value> key);

// Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011), on words of 32 or 64 bits.
Words philox(Words counter, Words key);
Words threefry(Words counter, Words key);

}  // namespace treadle::detail
