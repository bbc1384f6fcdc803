// Building a tree and its interaction lists from unsorted points.

#include "spreads.hpp"

namespace bench {
namespace {

/// The pairs of particles that a list covers. `parts` has the receivers' counts and the givers', and then the receiving
/// boxes, the starts and the members.
int64_t covered_pairs(std::span<const tr::Array> parts) {
  const tr::Source by_row(parts[2].size(), [&](tr::Value row) {
    tr::Var given(tr::int64);
    tr::for_(parts[3][row], parts[3][row + 1], [&](tr::Value k) { given += parts[1][parts[4][k]]; });
    return given * parts[0][parts[2][row]];
  });
  return tr::sum(by_row).item<int64_t>();
}

void measure_tree(Run& run, const std::string& name, Spread spread, int64_t leaf_limit,
                  const std::vector<int64_t>& sizes) {
  const tr::DType dtype = tr::Device::current().capabilities().has_float64 ? tr::float64 : tr::float32;
  run.measure("tree and lists, " + name + ", leaves of " + std::to_string(leaf_limit), sizes, [=](int64_t size) {
    Work work{.inputs = {spread_points(size, spread, dtype)}};
    work.ours = [=](const Arrays& inputs, Arrays& outputs) {
      outputs.clear();
      const tr::tree::Tree tree = tr::tree::build(inputs[0], {.leaf_limit = leaf_limit});
      const tr::tree::Traversal found = tr::tree::traverse(tree);
      const tr::Array &own = tree.sources.own_counts, &all = tree.sources.cumulative_counts;
      const tr::Array &leaves = found.target_boxes.boxes, &boxes = found.targets_and_ancestors.boxes;
      outputs = {own, own, leaves, found.list1.starts, found.list1.lists,  //
                 all, all, boxes,  found.list2.starts, found.list2.lists,  //
                 own, all, leaves, found.list3.starts, found.list3.lists,  //
                 all, own, boxes,  found.list4.starts, found.list4.lists};
    };
    work.is_right = [=](const Arrays& outputs) {
      int64_t pairs = 0;
      for (size_t list = 0; list < 4; ++list) pairs += covered_pairs(std::span(outputs).subspan(5 * list, 5));
      return pairs == size * size;
    };
    return work;
  });
}

void measure_trees(Run& run) {
  const int64_t million = is_on("sim") ? 10'000 : 1'000'000;
  measure_tree(run, "uniform", Spread::uniform, 128, {10 * million, million, million / 16});
  measure_tree(run, "Plummer", Spread::plummer, 128, {10 * million, million});
  measure_tree(run, "sphere", Spread::sphere, 128, {million});
  measure_tree(run, "uniform", Spread::uniform, 32, {million});
  measure_tree(run, "Plummer", Spread::plummer, 32, {million});
}

const Suite trees_suite("trees", measure_trees);

}  // namespace
}  // namespace bench
