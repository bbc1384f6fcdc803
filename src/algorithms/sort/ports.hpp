#pragma once

#include "algorithms/sort/job.hpp"

namespace treadle::detail {

/// A SortJob in a call, for sorts that move only keys and their origins, and fetch the carried values at the end.
/// All keys of a line must be read before any of its items is delivered.
class SortPorts {
 public:
  SortPorts(Call& call, const SortJob& job);

  // While tracing.
  Value key(const Value& flat) const { return keys_.at(flat); }
  Value precedes(const Value& a, const Value& b) const;

  /// What goes to the outputs for one item.
  using Cargo = std::vector<Var>;
  Cargo empty_cargo() const;
  /// Gathers the cargo of the item that had this flat index, position in its line and key.
  void fetch(Cargo& cargo, const Value& flat, const Value& position, const Value& key) const;
  void deliver(const Value& flat, const Cargo& cargo) const;
  /// Both at once.
  void move(const Value& from, const Value& position, const Value& key, const Value& to) const;

  /// Where may_go_bare holds: whether key_of gives this key back from its code.
  Value is_told_by_code(const Value& key) const;
  Value key_of(const Value& code) const;

  const KeyOrder order;
  const KeyCoder coder;
  /// Whether only the keys are wanted, and their codes are single words in which all their bits count.
  const bool may_go_bare;

 private:
  enum class Takes : uint8_t { key, position, value };
  struct Output {
    Takes takes;
    DType dtype;
    Port values, sink;
  };

  Port keys_;
  bool is_segmented_;
  std::vector<Output> outputs_;
};

}  // namespace treadle::detail
