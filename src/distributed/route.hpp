#pragma once

#include "distributed/collective.hpp"

// Moving the rows of arrays between ranks.
namespace treadle::detail {

struct Stretch {
  int64_t end() const { return first + count; }

  int64_t first = 0, count = 0;
};

/// One for each rank.
using Stretches = std::vector<Stretch>;

/// Stretches of these lengths, end to end.
Stretches end_to_end(std::span<const int64_t> counts);
Stretches even_blocks(int64_t total, int ranks);
/// Whether a rank has more than one and a half times its share.
bool is_lopsided(std::span<const int64_t> counts);

/// Which rows of one array go to each rank, and which rows of another come from it.
struct Routing {
  /// For rows that are grouped by their destinations, with so many for each. They arrive in the order of their senders.
  static Routing of_counts(Collective& call, std::span<const int64_t> counts);
  /// From one way to cut an array into blocks to another.
  static Routing between(const Stretches& before, const Stretches& after, int rank);

  /// Both arrays are contiguous, and their rows are of one size on all ranks.
  void deliver(Collective& call, const Array& from, const Array& to) const;
  /// The same into a new array.
  Array deliver(Collective& call, const Array& from) const;
  int64_t arrivals() const;

  Stretches sent, received;
};

/// The values of a Source as a contiguous array, which is the Source's own if that will do.
Array dense(const Source& values);
/// Uninitialised rows like those of another array.
Array empty_rows(int64_t count, const Array& like);
/// Copies the rows at int64 indices, which are not checked, between contiguous arrays.
void copy_rows(std::string_view label, const Array& to, const Array& from, const Array& indices);
/// The same into a new array.
Array rows_at(std::string_view label, const Array& from, const Array& indices);

}  // namespace treadle::detail
