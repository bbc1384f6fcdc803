#pragma once

#include "support/data.hpp"
#include "treadle/distributed.hpp"

// Every rank runs every test, and knows the whole input. Tests use no ASSERT, which would leave other ranks waiting.
namespace treadle::test {

namespace across = treadle::distributed;

const across::Communicator& world();

inline bool is_last_rank() { return world().rank() == world().size() - 1; }

/// Ways to cut an array into blocks. `ragged` leaves the second rank without any.
enum class Cut { even, ragged, all_on_last };
inline constexpr Cut cuts[] = {Cut::even, Cut::ragged, Cut::all_on_last};

Slice own_rows(int64_t count, Cut cut = Cut::even);

template <class T>
std::vector<T> own_part(const std::vector<T>& whole, Cut cut = Cut::even) {
  const Range rows = own_rows(std::ssize(whole), cut).resolve(std::ssize(whole));
  return {whole.begin() + rows.start, whole.begin() + rows.stop};
}

/// This rank's block, in memory of its own. The host cuts it, so that takes no kernel.
Array own_block(const Array& whole, Cut cut = Cut::even);

}  // namespace treadle::test
