#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace treadle::detail {

/// A 128-bit digest of a sequence of words and texts. Equal keys are taken to mean equal sequences.
struct Key {
  uint64_t low = 0x243f6a8885a308d3, high = 0x13198a2e03707344;

  /// Two Feistel rounds: cheap enough for a warm launch, and one-to-one in the state for each word.
  Key& add(uint64_t word) {
    high ^= fold(low ^ word, 0x9e3779b97f4a7c15);
    low = (low ^ word) + fold(high, 0xd6e8feb86659fd93);
    return *this;
  }
  Key& add(const Key& other) { return add(other.low).add(other.high); }
  Key& add(std::string_view text);

  std::string hex() const;
  bool operator==(const Key&) const = default;

  struct Hash {
    size_t operator()(const Key& key) const noexcept { return key.low; }
  };

 private:
  static uint64_t fold(uint64_t a, uint64_t b) {
    __extension__ const auto product = static_cast<unsigned __int128>(a) * b;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }
};

}  // namespace treadle::detail
