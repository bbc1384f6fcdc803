// Lays out the box sets and the lists. All lie in one allocation, so that one scan and one wait serve them all.

#include "treadle/algorithms/scan.hpp"
#include "tree/step.hpp"
#include "tree/walk.hpp"

namespace treadle::tree {
namespace {

/// The box set whose members are the rows of each list.
int rows_of(int list) {
  return list == Part::list2 || list == Part::list4 ? Part::targets_and_ancestors : Part::target_boxes;
}

/// Where the items of each part and level start, on the host.
class Directory {
 public:
  Directory(const Tree& tree, const Array& all_offsets) : marks_(tree.level_count() + 1) {
    const Array table = empty(Part::count * marks_, int64, tree.device());
    Step step("tree_directory", tree.box_count());
    const auto levels = step.table(tree.levels, "levels"), offsets = step.table(all_offsets, "offsets");
    const auto starts = step.table(table, "starts");
    const auto marks = step.integer(marks_);
    // The last box of each level tells where that ends.
    step.run([&](const Value& box) {
      const Value box_count = levels.size(), level = levels[box];
      if_(or_(box + 1 == box_count, [&] { return levels[box + 1] != level; }), [&] {
        for_(Part::count, [&](const Value& part) {
          if_(box == 0, [&] { starts[part * marks()] = offsets[part * box_count]; });
          starts[part * marks() + level + 1] = offsets[part * box_count + box + 1];
        });
      });
    });
    starts_ = table.to_vector<int64_t>();
  }

  int64_t total() const { return starts_.back(); }
  Slice range(int part) const { return {starts_[part * marks_], starts_[(part + 1) * marks_ - 1]}; }
  std::vector<int64_t> level_starts(int part) const {
    std::vector<int64_t> starts(marks_);
    for (int level = 0; level < marks_; ++level)
      starts[level] = starts_[part * marks_ + level] - starts_[part * marks_];
    return starts;
  }

 private:
  int marks_;
  std::vector<int64_t> starts_;
};

/// Stores the members of the box sets. Returns the starts of all lists, with `stride` places for each.
Array store_rows(const Tree& tree, const Array& all_offsets, const Array& all_items, int64_t stride) {
  Array result = empty((Part::count - Part::first_list) * stride, int64, tree.device());
  Step step("tree_rows", tree.box_count() + 1);
  const auto offsets = step.table(all_offsets, "offsets"), items = step.table(all_items, "items");
  const auto starts = step.table(result, "starts");
  const auto box_count = step.integer(tree.box_count()), places = step.integer(stride);

  step.run([&](const Value& box) {
    const auto offset = [&](int part, const Value& at) -> Value { return offsets[part * box_count() + at]; };
    const auto before = [&](int part) { return offset(part, box) - offset(part, 0); };
    const Value is_end = box == box_count();
    for (int set = 0; set < Part::first_list; ++set) {
      const Value is_member = offset(set, box + 1) > offset(set, box);
      if_(is_member & !is_end, [&] { items[offset(set, box)] = box; });
      if_(is_member | is_end, [&] {
        for (int list = Part::first_list; list < Part::count; ++list) {
          if (rows_of(list) == set) starts[(list - Part::first_list) * places() + before(set)] = before(list);
        }
      });
    }
  });
  return result;
}

}  // namespace

Traversal traverse(const Tree& tree, const TraversalOptions& options) {
  const Array neighbors = find_neighbors(tree);
  const ListWalk walk(tree, neighbors, (tree.sources.radii || tree.targets.radii) && !options.merge_close_lists);
  const Array offsets = walk.count();
  exclusive_scan(offsets);
  const Directory directory(tree, offsets);

  const Array items = empty(directory.total(), int32, tree.device());
  walk.fill(offsets, items);
  const int64_t stride = tree.box_count() + 1;
  const Array starts = store_rows(tree, offsets, items, stride);

  const auto set = [&](int part) { return BoxSet{items.slice(directory.range(part)), directory.level_starts(part)}; };
  const auto list = [&](int part) {
    const int64_t first = (part - Part::first_list) * stride, rows = directory.level_starts(rows_of(part)).back();
    return Rows{starts.slice({first, first + rows + 1}), items.slice(directory.range(part))};
  };
  return {.source_boxes = set(Part::source_boxes),
          .target_boxes = set(Part::target_boxes),
          .source_ancestors = set(Part::source_ancestors),
          .targets_and_ancestors = set(Part::targets_and_ancestors),
          .list1 = list(Part::list1),
          .list2 = list(Part::list2),
          .list3 = list(Part::list3),
          .list4 = list(Part::list4),
          .list3_close = list(Part::list3_close),
          .list4_close = list(Part::list4_close),
          .neighbors = neighbors};
}

}  // namespace treadle::tree
