#pragma once

#include "algorithms/lists/layout.hpp"
#include "array/call.hpp"

// The two runs of a generator over all objects.
namespace treadle::detail {

/// Where one object stands in a leader, in traced code. Its slots are those from `begin` to `end`. The count pass only
/// moves `next`. In the write pass, an append that finds no room leaves `next` at `end + 1`.
struct ListPlace {
  Var next;
  Value begin, end;
};

/// A place for each list, as one value. Only those of leaders mean anything.
Value pack_places(const std::vector<ListPlace>& places);
std::vector<ListPlace> unpack_places(const Value& packed);

/// Makes the code of one pass, which is bound as a Sink. It is given an object's packed places, and returns them as its
/// appends leave them. `items` is empty for the count pass; else it has each list's array, or null for an omitted one.
using Generator = std::function<CodePointer(const std::vector<StoredPointer>& items)>;

/// A leader that is wanted, for itself or for a list that shares its counts.
struct CountedList {
  int list;
  std::optional<int64_t> capacity;
  /// One entry for each object and one more: first counts, then starts.
  Array starts;
};

class ListPasses {
 public:
  ListPasses(const ListLayout& layout, int64_t objects, DType index_type)
      : layout_(layout), objects_(objects), index_type_(index_type) {}

  /// Allocates and fills `starts`, on the generator's device, with counts that stop at largest_index. The last entry
  /// is left as it is.
  void count(const Code& generator, std::span<CountedList> lists) const;
  void write(const Code& generator, std::span<const CountedList> lists) const;

  int64_t largest_index() const;

 private:
  Port bind(Call& call, const Code& generator, DType place_type) const;
  /// Places without room.
  std::vector<ListPlace> empty_places(DType place_type) const;

  const ListLayout& layout_;
  Shape objects_;
  DType index_type_;
};

}  // namespace treadle::detail
