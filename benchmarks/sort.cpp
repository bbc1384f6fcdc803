// The radix sort of whole arrays, on keys of several types and distributions.

#include "sort_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

/// A sum of mixed bits, which does not depend on the order of the keys.
uint64_t fingerprint(const tr::Array& keys) {
  const auto mixed = [](tr::Value key) {
    const tr::Value bits = tr::cast(tr::bit_cast(key, key.dtype().size() == 4 ? tr::uint32 : tr::uint64), tr::uint64);
    const tr::Value product = bits * 0x9e3779b97f4a7c15;
    return product ^ product >> 29;
  };
  return tr::sum(tr::map(mixed, {keys})).item<uint64_t>();
}

bool is_sorted_form(const tr::Array& sorted, const tr::Array& keys) {
  return tr::sum(sorted.slice({1, {}}) < sorted.slice({0, -1})).item<int64_t>() == 0 &&
         fingerprint(sorted) == fingerprint(keys);
}

/// Whether `order` takes the keys to ascending ones, with equal ones in their first order.
bool sorts_stably(const tr::Array& order, const tr::Array& keys) {
  const tr::Source is_wrong(keys.size() - 1, [&](tr::Value i) {
    const tr::Value a = order[i], b = order[i + 1];
    return (keys[a] > keys[b]) | ((keys[a] == keys[b]) & (a >= b));
  });
  return tr::sum(is_wrong).item<int64_t>() == 0;
}

template <class Key>
Work sort(const tr::Array& keys) {
  Work work{.inputs = {keys.evaluate()}, .outputs = {keys}, .peers = {{"NumPy", Field::cpu, "sort.numpy_sort"}}};
  if (std::is_same_v<Key, uint32_t>) work.peers.push_back({"PyOpenCL", Field::opencl_cpu, "sort.pyopencl_sort"});
  work.ours = [](const Arrays& in, Arrays& out) { tr::sort(in[0], out[0]); };
  work.is_right = [=](const Arrays& out) { return is_sorted_form(out[0], keys); };
  if constexpr (cuda::is_built) {
    const auto cub = [](const Arrays& in, const Arrays& out) {
      return cuda::sort_keys(pointer_to<Key>(in[0]), pointer_to<Key>(out[0]), in[0].size());
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

tr::Array random_keys(int64_t size, uint64_t seed = 5) { return random_array(size, tr::uint32, seed); }

Work sort_pairs(int64_t size) {
  const tr::Array keys = random_keys(size), values = tr::arange(size, tr::uint32);
  Work work{.inputs = {keys, values}, .outputs = {keys, values}, .peers = {{"NumPy", Field::cpu, "sort.numpy_pairs"}}};
  work.ours = [](const Arrays& in, Arrays& out) { tr::sort_by_key(in[0], {in[0], in[1]}, {out[0], out[1]}); };
  work.is_right = [=](const Arrays& out) { return is_sorted_form(out[0], keys) && sorts_stably(out[1], keys); };
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::sort_pairs(pointer_to<uint32_t>(in[0]), pointer_to<uint32_t>(in[1]), pointer_to<uint32_t>(out[0]),
                              pointer_to<uint32_t>(out[1]), size);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

Work argsort(int64_t size) {
  const tr::Array keys = random_array(size, tr::float32, 6);
  Work work{.inputs = {keys},
            .outputs = {tr::zeros(size, tr::int64)},
            .peers = {{"NumPy", Field::cpu, "sort.numpy_argsort"}, {"PyTorch", Field::cuda, "sort.torch_argsort"}}};
  work.ours = [](const Arrays& in, Arrays& out) { tr::argsort(in[0], out[0]); };
  work.is_right = [=](const Arrays& out) { return sorts_stably(out[0], keys); };
  return work;
}

void measure_sort(Run& run) {
  const std::vector<int64_t> large = {large_size()};
  run.measure("sort u32", usual_sizes(), [](int64_t size) { return sort<uint32_t>(random_keys(size)); });
  run.measure("sort u32 pairs", usual_sizes(), sort_pairs);
  run.measure("sort u64", usual_sizes(),
              [](int64_t size) { return sort<uint64_t>(random_array(size, tr::uint64, 5)); });
  run.measure("sort f32", large, [](int64_t size) { return sort<float>(random_array(size, tr::float32, 5) - 0.5F); });
  run.measure("sort f64", large, [](int64_t size) { return sort<double>(random_array(size, tr::int64, 5) * 0x1p-63); });
  run.measure("sort u64, 1000 of each", large, [](int64_t size) {
    return sort<uint64_t>(random_array(size, tr::uint64, 5) % (size / 1000) * 0x9e3779b97f4a7c15);
  });
  run.measure("argsort f32", large, argsort);

  const std::pair<std::string, std::function<tr::Array(int64_t)>> kinds[] = {
      {"sorted", [](int64_t size) { return tr::sort(random_keys(size)); }},
      {"constant", [](int64_t size) { return tr::full(size, 123456789, tr::uint32); }},
      {"16 values", [](int64_t size) { return (random_keys(size) >> 28) * 0x9e3779b9U; }},
      {"below 1000", [](int64_t size) { return random_keys(size) % 1000; }},
      {"skewed", [](int64_t size) { return random_keys(size) & random_keys(size, 6) & random_keys(size, 7); }},
  };
  for (const auto& kind : kinds)
    run.measure("sort u32, " + kind.first, large, [&](int64_t size) { return sort<uint32_t>(kind.second(size)); });
}

const Suite sort_suite("sort", measure_sort);

}  // namespace
}  // namespace bench
