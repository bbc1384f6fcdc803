// Splits boxes, one level at a time.

#include "algorithms/indexing/search.hpp"
#include "tree/skeleton.hpp"

namespace treadle::tree {
namespace {

Skeleton plant(const Input& input) {
  const int64_t size = input.size();
  const Device device = input.device();
  // Most trees fit without a copy.
  const int64_t room = 64 + std::min(size / 8, 8 * size / input.options.leaf_limit);
  Skeleton skeleton{.boxes = empty({room, BoxTable::width}, int64, device),
                    .level_starts = {0, 1},
                    .order = empty(size, int32, device),
                    .keys = empty(size, uint64, device),
                    .tallies = empty(size + 1, int64, device),
                    .weight_sums = empty(input.weights.size() > 0 ? size + 1 : 0, int64, device)};
  std::array<int64_t, BoxTable::width> root{};
  root[BoxTable::end_column] = size;
  memory_of(skeleton.boxes).write(root.data(), sizeof root);
  return skeleton;
}

void make_room(Skeleton& skeleton, int64_t boxes) {
  if (boxes > most_items)
    fail<ValueError>("tree.build: the tree needs more than {} boxes; raise leaf_limit", most_items);
  if (boxes <= skeleton.boxes.shape(0)) return;
  const Array larger = empty({boxes + boxes / 2, BoxTable::width}, int64, skeleton.boxes.device());
  memory_of(larger).copy_from(memory_of(skeleton.boxes), skeleton.level_starts.back() * BoxTable::width * int64.size());
  skeleton.boxes = larger;
}

/// Finds the ranges that the children of the last level's boxes would have. Returns a count for each box, and a 0: the
/// low half has the children that it gets, and the high half whether it calls for another level.
Array count_children(const Input& input, const Skeleton& skeleton, const Array& forced_splits) {
  const int d = input.dimensions(), children = 1 << d, descended = skeleton.last_level() + 1 - skeleton.layout.first;
  Array result = empty(skeleton.level_size() + 1, int64, input.device());
  Step step("tree_count_children", result.size(), d);
  const BoxTable boxes(step, skeleton.boxes, d);
  const auto keys = step.table(skeleton.keys, "keys"), tallies = step.table(skeleton.tallies, "tallies");
  const auto weight_sums = step.table(skeleton.weight_sums, "weight_sums");
  const auto forced = step.table(forced_splits, "forced"), counts = step.table(result, "counts");
  const auto first_box = step.integer(skeleton.level_begin()), limit = step.integer(input.options.leaf_limit);
  const auto splits_all = step.integer(input.options.mode == Mode::uniform, int32);
  const auto least_stop = step.integer(descended, uint64);
  const auto shift = step.integer(KeyLayout::stop_bits + d * (skeleton.layout.depth - descended), uint64);

  step.run([&](const Value& k) {
    Var count(int64);
    if_(k + 1 < counts.size(), [&] {
      const Value box = first_box() + k, begin = boxes.begin(box), end = boxes.end(box);
      const Value mask = (cast(children, uint64) << shift()) - 1;
      Var least_keys(DType::array(uint64, children));
      for (int child = 0; child < children; ++child) least_keys[child] = cast(child, uint64) << shift() | least_stop();
      const Var before = detail::count_before([&](const Value& i) { return keys[begin + i] & mask; }, end - begin,
                                              least_keys, Side::left);
      for (int child = 0; child < children; ++child) {
        boxes.child_begin(box, child) = begin + before[child];
        count += cast(before[child] < (child + 1 < children ? before[child + 1] : end - begin), int64);
      }

      const Value first = begin + before[0];
      Var weight = end - first;
      if_(weight_sums.size() > 0, [&] { weight = weight_sums[end] - weight_sums[first]; });
      const Value is_too_full =
          and_(weight > limit(), [&] { return changes_in(tallies[end]) > changes_in(tallies[first + 1]); });
      const Value must_split = is_too_full | (element_or(forced.argument(), k, 0) != 0);
      count = where(must_split | (splits_all() != 0), count, 0) | cast(must_split & (count > 0), int64) << 32;
    });
    counts[k] = count;
  });
  return result;
}

/// Stores the next level. `ranks` are the sums of the counts above.
void add_children(const Skeleton& skeleton, const Array& ranks, int d) {
  Step step("tree_add_children", skeleton.level_size(), d);
  const BoxTable boxes(step, skeleton.boxes, d);
  const auto before = step.table(ranks, "ranks");
  const auto first_box = step.integer(skeleton.level_begin()), first_new = step.integer(skeleton.level_starts.back());

  step.run([&](const Value& k) {
    if_(before[k + 1] != before[k], [&] {
      const Value box = first_box() + k, level = boxes.level(box) + 1;
      const Cell cell = boxes.cell(box);
      std::vector<Value> bounds = {boxes.child_begin(box, 0)};
      for (int child = 0; child < 1 << d; ++child) bounds.push_back(boxes.child_end(box, child));
      Var next = first_new() + (before[k] & 0xffffffffU), mask(int64);
      boxes.first_child(box) = next;
      for (int child = 0; child < 1 << d; ++child) {
        if_(bounds[child] < bounds[child + 1], [&] {
          boxes.begin(next) = bounds[child];
          boxes.end(next) = bounds[child + 1];
          boxes.parent(next) = box;
          boxes.level(next) = level;
          boxes.child_mask(next) = 0;
          boxes.first_child(next) = 0;
          for (int axis = 0; axis < d; ++axis) boxes.cell(next, axis) = 2 * cell[axis] + bit_of(child, axis, d);
          mask |= 1 << child;
          next += 1;
        });
      }
      boxes.child_mask(box) = mask;
    });
  });
}

}  // namespace

Skeleton grow(const Input& input, const Balance* balance) {
  Skeleton skeleton = plant(input);
  sort_particles(input, skeleton);
  const Array none_forced = empty(0, int32, input.device());
  while (input.size() > 0 && skeleton.last_level() < input.max_level) {
    if (skeleton.last_level() == skeleton.layout.first + skeleton.layout.depth) sort_particles(input, skeleton);
    const Array counts = count_children(input, skeleton, balance ? balance->forced_splits(skeleton) : none_forced);
    const int64_t total = scan_to_total(counts);
    if (total >> 32 == 0) break;
    const int64_t box_count = skeleton.level_starts.back() + (total & 0xffffffff);
    make_room(skeleton, box_count);
    add_children(skeleton, counts, input.dimensions());
    skeleton.level_starts.push_back(box_count);
  }
  return skeleton;
}

}  // namespace treadle::tree
