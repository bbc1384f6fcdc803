#pragma once

#include "array/call.hpp"

namespace treadle::detail {

struct SelectSettings {
  int group_size = 256;
  /// The bytes of local memory that each work-item fills, at most.
  int bytes_per_item = 144;
  /// The loads that a work-item has in flight, and the bytes of neighbouring items that one of them takes.
  int batch_loads = 3, load_bytes = 16;
  /// Tiles shrink until there are this many.
  int least_tiles = 128;
  /// The bytes that a CPU's thread gathers before it writes them out.
  int chunk_bytes = 64 << 10;
};

SelectSettings& select_settings();

/// What a selection is asked to do.
struct SelectRequest {
  enum class Keep : uint8_t { where_true, where_false, first_of_equals };

  std::string_view label;
  CodePointer values, predicate;
  Keep keep = Keep::where_true;
};

/// Gives the kept values to one Sink, and the others to `rejected` if that is not null. Returns how many are kept.
Array run_selection(const SelectRequest& request, const Code& kept, const Code* rejected = nullptr);

/// That of the arrays that the request reads; else the current one.
Device device_for(const SelectRequest& request);

/// A selection as its schedules see it. They gather the kept items of a tile in local memory, learn how many came
/// before the tile, and write them out in one run.
class SelectJob {
 public:
  /// A Sink and the number of values that it takes.
  struct Output {
    Port port;
    Call::ScalarArgument capacity;
  };

  struct Item {
    /// What waits in local memory: the value, or the index of a large one.
    Value staged;
    Value is_kept;
  };

  SelectJob(Call& call, const SelectRequest& request, const Code& kept, const Code* rejected);

  /// Whether an item is compared with the one before it.
  bool looks_behind() const { return keep_ == SelectRequest::Keep::first_of_equals; }
  bool stages_values() const { return values_.code->dtype == staged_type; }
  /// How many items are kept.
  const Array& count() const { return count_; }

  /// Where groups cannot wait for each other, one launch counts the items that each tile keeps, and this sums them.
  class TileCounts {
   public:
    TileCounts(Call& call, int64_t tiles);
    void accumulate() const;
    /// While tracing: the count of a group's tile; and, once accumulated, that of all earlier tiles.
    Ref own() const;

   private:
    Array counts_;
    Call::ArrayArgument argument_;
  };

  // While tracing.
  /// Code that surely does not run at index 0 can be simpler.
  Item read(const Index& index, bool may_be_first = true) const;
  /// How many of `count` items fit from position `first` on, as an int32.
  static Value fitting(const Output& output, const Value& first, const Value& count);
  void write(const Output& output, const Value& position, const Value& staged) const;
  void write_count(const Value& count) const { count_argument_()[0] = count; }

  Call& call;
  const DType staged_type;
  /// The narrowest type that holds any count.
  const DType count_type;
  Output kept;
  std::optional<Output> rejected;

 private:
  Output bind_output(const Code& sink, DType dtype);

  SelectRequest::Keep keep_;
  Port values_, predicate_;
  Array count_;
  Call::ArrayArgument count_argument_;
};

void select_tiled(const SelectJob& job);
void select_chunked(const SelectJob& job);

}  // namespace treadle::detail
