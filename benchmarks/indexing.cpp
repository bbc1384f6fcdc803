// Histograms, gathers, scatter-add and binary search.

#include <algorithm>

#include "indexing_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

Peer numpy(const std::string& work) { return {"NumPy", Field::cpu, "indexing.numpy_" + work}; }

tr::Array random_indices(int64_t size, int64_t bound) { return random_array(size, tr::uint32, 2) % bound; }

template <class T>
std::vector<int64_t> counts_of(const std::vector<T>& values, int64_t bins, double scale = 1) {
  std::vector<int64_t> counts(bins);
  for (const double value : values) ++counts[static_cast<size_t>(value * scale)];
  return counts;
}

/// The number of bins is a power of two, so that all contenders have the same edges.
Work histogram(const tr::Array& x, int bins) {
  Work work{
      .inputs = {x, tr::asarray({bins})}, .outputs = {tr::zeros(bins, tr::uint32)}, .peers = {numpy("histogram")}};
  work.ours = [=](const Arrays& in, Arrays& out) { out[0] = tr::histogram(in[0], bins, {.range = {{0, 1}}}).counts; };
  work.is_right = [=](const Arrays& out) {
    return out[0].astype(tr::int64).to_vector<int64_t>() == counts_of(x.to_vector<float>(), bins, bins);
  };
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::histogram(pointer_to<float>(in[0]), pointer_to<uint32_t>(out[0]), bins, x.size());
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

Work bincount(int64_t size) {
  constexpr int64_t bins = 1000;
  const tr::Array x = random_indices(size, bins);
  Work work{.inputs = {x}, .outputs = {tr::zeros(bins, tr::int64)}, .peers = {numpy("bincount")}};
  work.ours = [](const Arrays& in, Arrays& out) { out[0] = tr::bincount(in[0]); };
  work.is_right = [=](const Arrays& out) {
    return out[0].to_vector<int64_t>() == counts_of(x.to_vector<uint32_t>(), bins);
  };
  return work;
}

Work take(const tr::Array& indices) {
  const int64_t size = indices.size();
  const tr::Array x = random_array(size, tr::float32, 1);
  Work work{.inputs = {x, indices}, .outputs = {tr::zeros(size, tr::float32)}, .peers = {numpy("take")}};
  work.ours = [](const Arrays& in, Arrays& out) { out[0] = tr::take(in[0], in[1]); };
  work.is_right = [=](const Arrays& out) {
    return are_equal(out[0], tr::evaluate(tr::Source(size, [&](tr::Value i) { return x[indices[i]]; })));
  };
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::take(pointer_to<float>(in[0]), pointer_to<uint32_t>(in[1]), pointer_to<float>(out[0]), size);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

Work take_rows(int64_t size) {
  constexpr int64_t width = 64;
  const tr::Array x = random_array({size / width, width}, tr::float32, 1),
                  rows = random_indices(x.shape(0), x.shape(0));
  Work work{.inputs = {x, rows}, .outputs = {tr::zeros(x.shape(), tr::float32)}, .peers = {numpy("take")}};
  work.ours = [](const Arrays& in, Arrays& out) { out[0] = tr::take(in[0], in[1], 0); };
  work.is_right = [=](const Arrays& out) {
    return are_equal(out[0],
                     tr::evaluate(tr::Source(x.shape(), [&](tr::Value i, tr::Value j) { return x(rows[i], j); })));
  };
  return work;
}

/// The terms are ones, so that their sums are exact.
Work add_at(int64_t size) {
  const int64_t bins = size / 4;
  const tr::Array indices = random_indices(size, bins);
  Work work{.inputs = {indices, tr::full(size, 1, tr::float32)},
            .outputs = {tr::zeros(bins, tr::float32)},
            .peers = {numpy("add_at")}};
  work.ours = [=](const Arrays& in, Arrays& out) {
    out[0].assign(0);
    tr::add_at(out[0], in[0], in[1]);
  };
  work.is_right = [=](const Arrays& out) {
    return out[0].astype(tr::int64).to_vector<int64_t>() == counts_of(indices.to_vector<uint32_t>(), bins);
  };
  return work;
}

Work searchsorted(int64_t size) {
  constexpr int64_t length = 1 << 16;
  const tr::Array x = random_array(size, tr::float32, 1), sorted = tr::arange(length, tr::float32) / length;
  Work work{.inputs = {sorted, x}, .outputs = {tr::zeros(size, tr::int64)}, .peers = {numpy("searchsorted")}};
  work.ours = [](const Arrays& in, Arrays& out) { tr::searchsorted(in[0], in[1], out[0]); };
  work.is_right = [=](const Arrays& out) { return are_equal(out[0], tr::ceil(x * length).astype(tr::int64)); };
  return work;
}

void measure_indexing(Run& run) {
  const std::vector<int64_t> sizes = usual_sizes();
  for (const int bins : {256, 4096, 65536}) {
    run.measure("histogram f32, " + std::to_string(bins) + " bins", sizes,
                [=](int64_t size) { return histogram(random_array(size, tr::float32, 1), bins); });
  }
  run.measure("histogram f32, all in one bin", sizes,
              [](int64_t size) { return histogram(tr::full(size, 0.5, tr::float32), 256); });
  run.measure("bincount u32, 1000 bins", sizes, bincount);
  run.measure("take f32, random", sizes, [](int64_t size) { return take(random_indices(size, size)); });
  run.measure("take f32, in order", sizes, [](int64_t size) { return take(tr::arange(size, tr::uint32)); });
  run.measure("take f32, rows of 64", sizes, take_rows);
  run.measure("add_at f32, 4 items a bin", sizes, add_at);
  run.measure("searchsorted f32 in 2^16", sizes, searchsorted);
}

const Suite indexing_suite("indexing", measure_indexing);

}  // namespace
}  // namespace bench
