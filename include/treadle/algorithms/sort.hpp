#pragma once

#include <optional>

#include "treadle/array/source.hpp"

// Stable sorts along one axis. Keys are booleans or numbers, in numerical order: -0 equals +0, and NaN comes last in
// both directions. Complex numbers go by their real parts first. Sinks have the shape of the keys, and may be the
// arrays that are sorted.
namespace treadle {

/// The axis to sort along, and the order.
struct SortOptions {
  int axis = -1;
  bool descending = false;
  /// Integer keys count only by this many low bits. Fewer than all are read as an unsigned number, and are faster.
  std::optional<int> key_bits;
};

/// The values in order, as a new array or through a Sink.
[[nodiscard]] Array sort(Source values, const SortOptions& options = {});
void sort(Source values, const Sink& output, const SortOptions& options = {});

/// The positions along the axis that put the keys in order, as int64. An output array must be wide enough for them.
[[nodiscard]] Array argsort(Source keys, const SortOptions& options = {});
void argsort(Source keys, const Sink& output, const SortOptions& options = {});

/// Each of `values`, of any type, in the order of the keys. To get the sorted keys too, name them among the values.
[[nodiscard]] std::vector<Array> sort_by_key(Source keys, std::vector<Source> values, const SortOptions& options = {});
void sort_by_key(Source keys, std::vector<Source> values, std::span<const Sink> outputs,
                 const SortOptions& options = {});
inline void sort_by_key(Source keys, std::vector<Source> values, std::initializer_list<Sink> outputs,
                        const SortOptions& options = {}) {
  sort_by_key(std::move(keys), std::move(values), std::span(outputs), options);
}

/// Each element's position along an axis, as int64. `sort_by_key(x, {x, positions(x.shape())})` is a sort and an
/// argsort in one.
Source positions(const Shape& shape, int axis = -1);

}  // namespace treadle
