#pragma once

#include "array/call.hpp"
#include "treadle/algorithms/sort.hpp"

namespace treadle::detail {

/// How keys of one type are to be ordered.
struct KeyOrder {
  /// Throws unless the keys are booleans or numbers, and the options suit them.
  KeyOrder(std::string_view label, DType dtype, const SortOptions& options);

  /// That of the unsigned codes which have this order.
  DType code_type() const { return dtype.size() > 4 ? uint64 : uint32; }

  DType dtype;
  /// The low bits of a code that can be set.
  int bits;
  bool is_descending;
};

/// A KeyOrder in a call. Keys that count as equal get one code, so a sort moves the keys themselves.
class KeyCoder {
 public:
  KeyCoder(Call& call, const KeyOrder& order);

  DType code_type() const { return order_.code_type(); }
  /// Whether each key is its own code.
  bool is_identity() const { return order_.dtype.kind() <= Kind::unsigned_integer && !order_.is_descending && !mask_; }

  // While tracing.
  Value operator()(const Value& key) const;
  /// A key whose code has all bits set, which pads a tile.
  Value last_key() const;

 private:
  Value code_of_real(const Value& key) const;

  KeyOrder order_;
  /// Present if some bits of an integer do not count.
  std::optional<Call::ScalarArgument> mask_;
};

}  // namespace treadle::detail
