// Sorts of short rows, of segments, and in a user's order.

#include <algorithm>
#include <cmath>
#include <random>

#include "comparison_sorts_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

/// Whether `sorted` rises within each of the runs that `starts` marks, and has the same sum of hashes in all.
bool is_sorted_copy(const tr::Array& sorted, const tr::Array& x, const tr::Array& starts) {
  const auto checksum = [](const tr::Array& values) {
    const auto hash = [](tr::Value v) {
      const tr::Value bits = tr::cast(tr::bit_cast(v, v.dtype().size() == 4 ? tr::uint32 : tr::uint64), tr::uint64);
      return (bits ^ bits >> 29) * (bits | 1);
    };
    return tr::sum(tr::map(hash, {values})).item<uint64_t>();
  };
  const tr::Source falls(x.size() - 1, [&](tr::Value i) { return (sorted[i + 1] < sorted[i]) & !starts[i + 1]; });
  return tr::sum(falls).item<int64_t>() == 0 && checksum(sorted) == checksum(x);
}

tr::Array row_starts(int64_t size, int64_t length) {
  return tr::evaluate(tr::Source(size, [&](tr::Value i) { return i % length == 0; }));
}

Work sort_rows(int64_t size, int64_t length, bool with_positions) {
  const tr::Array x = random_array({size / length, length}, tr::float32, 1);
  Work work{.inputs = {x}, .outputs = {x}};
  if (with_positions) {
    work.outputs.push_back(tr::zeros(x.shape(), tr::int64));
    work.peers = {{"PyTorch", Field::cuda, "comparison_sorts.torch_sort"},
                  {"NumPy's argsort", Field::cpu, "comparison_sorts.numpy_argsort"}};
  } else {
    work.peers = {{"NumPy", Field::cpu, "comparison_sorts.numpy_sort"}};
  }
  work.ours = [=](const Arrays& in, Arrays& out) {
    if (!with_positions) return tr::sort(in[0], out[0]);
    tr::sort_by_key(in[0], {in[0], tr::positions(x.shape())}, {out[0], out[1]});
  };
  work.is_right = [=](const Arrays& out) {
    if (!is_sorted_copy(out[0], x, row_starts(x.size(), length))) return false;
    const auto named = [&](tr::Value i) -> tr::Value { return x[i - i % length + out[1][i]]; };
    return !with_positions || are_equal(out[0], tr::evaluate(tr::Source(x.shape(), named)));
  };
  return work;
}

/// The host's best stable sort of each segment, on one thread.
template <class T>
Peer stable_sort_peer(const std::vector<int64_t>& offsets) {
  const auto prepare = [=](const Arrays& in, const Arrays& out) {
    return [=, x = pointer_to<T>(in[0]), sorted = pointer_to<T>(out[0])] {
      std::copy_n(x, offsets.back(), sorted);
      for (size_t k = 1; k < offsets.size(); ++k) std::stable_sort(sorted + offsets[k - 1], sorted + offsets[k]);
    };
  };
  return {.name = "std::stable_sort", .field = Field::cpu, .prepare = prepare};
}

template <class T>
Work merge_sort(int64_t size) {
  const tr::Array x = random_array(size, tr::dtype_of<T>(), 2);
  const tr::Comparison less = [](tr::Value a, tr::Value b) { return a < b; };
  Work work{.inputs = {x}, .outputs = {x}, .peers = {stable_sort_peer<T>({0, size})}};
  work.ours = [=](const Arrays& in, Arrays& out) { tr::merge_sort(in[0], less, out[0]); };
  work.is_right = [=](const Arrays& out) { return is_sorted_copy(out[0], x, row_starts(size, size)); };
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::merge_sort(pointer_to<T>(in[0]), pointer_to<T>(out[0]), size);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

using Lengths = std::function<int64_t(std::mt19937_64&)>;

/// The keys are below `key_limit`, as the indices in a neighbour list are.
Work segmented_sort(int64_t size, const Lengths& next_length, uint32_t key_limit) {
  std::mt19937_64 generator(size);
  std::vector<int64_t> offsets = {0};
  while (offsets.back() < size) offsets.push_back(std::min(offsets.back() + next_length(generator), size));
  const tr::Array x = (random_array(size, tr::uint32, 3) % key_limit).evaluate(), ends = tr::asarray(offsets);
  Work work{.inputs = {x, ends}, .outputs = {x}, .peers = {stable_sort_peer<uint32_t>(offsets)}};
  work.ours = [](const Arrays& in, Arrays& out) { tr::segmented_sort(in[0], in[1], out[0]); };
  work.is_right = [=](const Arrays& out) {
    const tr::Array starts = tr::zeros(size + 1, tr::bool_);
    tr::for_each(ends.size(), [&](tr::Value k) { starts[ends[k]] = true; });
    return is_sorted_copy(out[0], x, starts);
  };
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::segmented_sort(pointer_to<uint32_t>(in[0]), pointer_to<uint32_t>(out[0]), size,
                                  pointer_to<int64_t>(in[1]), in[1].size() - 1);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

void measure_comparison_sorts(Run& run) {
  const int64_t large = large_size();
  for (const int length : {8, 100, 512, 1000}) {
    const std::string name = "sort rows of " + std::to_string(length) + ", f32";
    const std::vector<int64_t> sizes = length == 512 ? usual_sizes() : std::vector{large};
    run.measure(name, sizes, [=](int64_t size) { return sort_rows(size, length, false); });
    run.measure(name + ", indices", sizes, [=](int64_t size) { return sort_rows(size, length, true); });
  }

  // std::stable_sort takes a second for some millions of items.
  const bool is_gpu = tr::Device::current().capabilities().prefers_tiles;
  const std::vector<int64_t> sizes = is_gpu ? usual_sizes() : std::vector<int64_t>{large / 7, 1 << 16};
  run.measure("merge sort, u32", sizes, merge_sort<uint32_t>);
  if (tr::Device::current().capabilities().has_float64) run.measure("merge sort, f64", {sizes[0]}, merge_sort<double>);

  const int64_t size = large / 7;
  const auto segments = [&](const std::string& name, const Lengths& lengths, uint32_t key_limit) {
    run.measure("sort segments, " + name, {size}, [&](int64_t n) { return segmented_sort(n, lengths, key_limit); });
  };
  constexpr uint32_t any_key = 0xffffffff;
  segments("neighbours", std::poisson_distribution<int64_t>(41), 1'000'000);
  segments("tiny", std::uniform_int_distribution<int64_t>(0, 8), any_key);
  segments("huge", std::uniform_int_distribution<int64_t>(size / 16, size / 4), any_key);
  segments(
      "mixed",
      [](std::mt19937_64& generator) { return std::llround(std::lognormal_distribution(3.0, 2.0)(generator)); },
      any_key);
}

const Suite comparison_sorts_suite("comparison sorts", measure_comparison_sorts);

}  // namespace
}  // namespace bench
