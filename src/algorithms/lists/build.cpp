#include "algorithms/lists/build.hpp"

#include "core/fail.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Stores the sums of the values before each, stopping at `limit`. The last sum also goes to `totals[position]`.
void store_offsets(Array values, const Array& offsets, int64_t limit, const Array& totals, int64_t position) {
  const int64_t last = offsets.size() - 1;
  exclusive_scan(Source(std::move(values)).astype(int64), Operator::plus(), [&](Value i, Value sum) {
    offsets[i] = minimum(sum, limit);
    if_(i == last, [&] { totals[position] = sum; });
  });
}

/// Replaces the starts by those of the objects that are not empty, of which there are at most `room`.
void eliminate_empty(List& list, int64_t room) {
  const Array all_starts = list.starts, &ranks = *list.compressed_indices;
  const int64_t objects = all_starts.size() - 1;
  list.starts = empty(room + 1, ranks.dtype(), ranks.device());
  const Array nonempty = list.nonempty_indices.emplace(empty(room, ranks.dtype(), ranks.device()));
  treadle::for_each(objects + 1, [&](Value i) {
    const Value rank = ranks[i], has_items = ranks[minimum(i + 1, objects)] > rank;
    if_(has_items | (i == objects), [&] { list.starts[rank] = all_starts[i]; });
    if_(has_items, [&] { nonempty[rank] = i; });
  });
}

class Build {
 public:
  /// Checks the options.
  Build(const ListLayout& layout, int64_t objects, const ListOptions& options)
      : layout_(layout),
        objects_(checked_objects(layout, objects, options.index_type)),
        passes_(layout, objects, options.index_type),
        is_wanted_(layout.size(), true) {
    require_indexable(objects, "there are {} objects");
    for (const std::string& name : options.omit) is_wanted_[layout.find(name)] = false;
    for (const auto& [name, capacity] : options.capacities) {
      if (capacity < 0 || !layout.is_leader(layout.find(name))) {
        fail<ValueError>("{}: '{}' is given the capacity {}; that needs a list with counts of its own, and 0 or more",
                         layout.label, name, capacity);
      }
      require_indexable(capacity, "a capacity is {}");
    }
    for (int leader = 0; leader < layout.size(); ++leader) {
      if (wanted_with(leader).empty()) continue;
      const auto given = options.capacities.find(layout[leader].name);
      counted_.push_back({leader, given == options.capacities.end() ? std::nullopt : std::optional(given->second)});
    }
  }

  Lists run(const Generator& generator) {
    if (counted_.empty()) return {};
    passes_.count(*generator({}), counted_);
    std::vector<List> shared = find_starts();
    const auto needs_size = [](const CountedList& list) { return !list.capacity; };
    const auto totals =
        std::ranges::any_of(counted_, needs_size) ? totals_.to_vector<int64_t>() : std::vector<int64_t>();

    Lists result;
    std::vector<StoredPointer> items(layout_.size());
    for (size_t k = 0; k < counted_.size(); ++k) {
      const std::optional<int64_t>& capacity = counted_[k].capacity;
      if (layout_[counted_[k].list].eliminate_empty)
        eliminate_empty(shared[k], capacity ? objects_ : totals[2 * k + 1]);
      for (const int list : wanted_with(counted_[k].list)) {
        List& added = result[layout_[list].name] = shared[k];
        added.lists = allocate(layout_[list], capacity ? *capacity : totals[2 * k]);
        items[list] = stored(added.lists.code());
      }
    }
    passes_.write(*generator(items), counted_);
    return result;
  }

 private:
  static int64_t checked_objects(const ListLayout& layout, int64_t objects, DType index_type) {
    if (index_type != int32 && index_type != int64) {
      fail<TypeError>("{}: the index type is {}; it must be int32 or int64", layout.label, index_type);
    }
    if (objects < 0) fail<ValueError>("{}: there are {} objects; that must not be negative", layout.label, objects);
    return objects;
  }

  /// `what` has a place for the number.
  void require_indexable(int64_t number, std::string_view what) const {
    if (number < passes_.largest_index()) return;
    fail<ValueError>("{}: {}, but the index type needs fewer than {}; use int64", layout_.label,
                     fmt::format(fmt::runtime(what), number), passes_.largest_index());
  }

  /// The lists in the result that have this one's counts.
  std::vector<int> wanted_with(int leader) const {
    std::vector<int> lists;
    for (int list = 0; list < layout_.size(); ++list) {
      if (is_wanted_[list] && layout_.leader_of(list) == leader) lists.push_back(list);
    }
    return lists;
  }

  /// Turns counts into starts. Returns what each counted list has in common with those that share its counts.
  std::vector<List> find_starts() {
    totals_ = empty(2 * std::ssize(counted_), int64, counted_[0].starts.device());
    std::vector<List> lists(counted_.size());
    for (int64_t k = 0; k < std::ssize(counted_); ++k) {
      List& list = lists[k] = {.starts = counted_[k].starts, .count = totals_.select(2 * k)};
      if (layout_[counted_[k].list].eliminate_empty) {
        list.num_nonempty_lists = totals_.select(2 * k + 1);
        list.compressed_indices = empty(list.starts.shape(), list.starts.dtype(), list.starts.device());
        store_offsets(list.starts > 0, *list.compressed_indices, objects_, totals_, 2 * k + 1);
      }
      store_offsets(list.starts, list.starts, counted_[k].capacity.value_or(passes_.largest_index()), totals_, 2 * k);
    }
    return lists;
  }

  Array allocate(const ListDefinition& list, int64_t size) const {
    if (size >= passes_.largest_index()) require_indexable(size, "'" + list.name + "' has at least {} items");
    try {
      return empty(size, list.dtype, totals_.device());
    } catch (const MemoryError& error) {
      fail<MemoryError>("{}: there is no room for {} or more items of '{}': {}", layout_.label, size, list.name,
                        error.what());
    }
  }

  const ListLayout& layout_;
  int64_t objects_;
  ListPasses passes_;
  std::vector<bool> is_wanted_;
  std::vector<CountedList> counted_;
  /// For each counted list: its items, and its objects that are not empty.
  Array totals_;
};

}  // namespace

Lists build_lists(const ListLayout& layout, int64_t objects, const ListOptions& options, const Generator& generator) {
  return Build(layout, objects, options).run(generator);
}

}  // namespace treadle::detail
