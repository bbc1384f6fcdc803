// Reductions and scans along the middle one of three axes, and sums of segments.

#include <cmath>
#include <numeric>

#include "axes_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

/// Whole numbers from -2 to 2, whose sums are exact in any order.
tr::Array random_values(const tr::Shape& shape) {
  return floor(5 * random_array(shape, tr::float32, 1) - 2).evaluate();
}

/// One extent is -1, and follows from the size.
tr::Shape filled(tr::Shape shape, int64_t size) {
  int64_t& open = *std::find(shape.begin(), shape.end(), -1);
  open = 1;
  open = std::max<int64_t>(size / tr::element_count(shape), 1);
  return shape;
}

/// Whether `agrees` holds for the first, a middle and the last line, given their values and their part of the result.
bool check_lines(const tr::Array& x, const tr::Array& result,
                 const std::function<bool(const std::vector<float>&, const tr::Array&)>& agrees) {
  bool is_right = true;
  for (const double place : {0.0, 0.4, 1.0}) {
    const auto outer = std::lround(place * static_cast<double>(x.shape(0) - 1));
    const auto inner = std::lround(place * static_cast<double>(x.shape(2) - 1));
    is_right &= agrees(x.select(outer).select(inner, -1).to_vector<float>(), result.select(outer).select(inner, -1));
  }
  return is_right;
}

Work along_lines(const std::string& name, const tr::Shape& shape,
                 const std::function<tr::Array(const tr::Array&)>& ours,
                 const std::function<bool(const std::vector<float>&, const tr::Array&)>& agrees) {
  const tr::Array x = random_values(shape);
  return {.inputs = {x},
          .outputs = {ours(x)},
          .ours = [=](const Arrays& in, Arrays& out) { out[0] = ours(in[0]); },
          .is_right = [=](const Arrays& out) { return check_lines(x, out[0], agrees); },
          .peers = {{"NumPy", Field::cpu, "axes.numpy_" + name}, {"PyTorch", Field::cuda, "axes.torch_" + name}}};
}

bool is_sum(const std::vector<float>& line, const tr::Array& total) {
  return total.item<double>() == std::accumulate(line.begin(), line.end(), 0.0);
}

Work sum(const tr::Shape& shape) {
  return along_lines(
      "sum", shape, [](const tr::Array& x) { return tr::sum(x, 1); }, is_sum);
}

Work transposed_sum(const tr::Shape& shape) {
  return along_lines(
      "transposed_sum", shape, [](const tr::Array& x) { return tr::sum(x.transpose(), 1).transpose(); }, is_sum);
}

Work argmax(const tr::Shape& shape) {
  const auto agrees = [](const std::vector<float>& line, const tr::Array& position) {
    return position.item<int64_t>() == std::max_element(line.begin(), line.end()) - line.begin();
  };
  return along_lines(
      "argmax", shape, [](const tr::Array& x) { return tr::argmax(x, 1); }, agrees);
}

Work cumsum(const tr::Shape& shape) {
  const auto agrees = [](std::vector<float> line, const tr::Array& sums) {
    std::partial_sum(line.begin(), line.end(), line.begin());
    return sums.to_vector<float>() == line;
  };
  return along_lines(
      "cumsum", shape, [](const tr::Array& x) { return tr::cumsum(x, 1); }, agrees);
}

/// Segments of about this length; if `is_skewed`, one more holds half of the values.
tr::Array random_offsets(int64_t size, int64_t length, bool is_skewed) {
  const int64_t count = std::max<int64_t>(size / (is_skewed ? 2 : 1) / length, 1);
  const tr::Array jitter = random_array(count + 1, tr::uint32, 2);
  return tr::evaluate(tr::Source(count + 1, [&](tr::Value k) {
    return tr::cast(tr::where(k == 0, 0, tr::where(k == count, size, k * length + jitter[k] % length)), tr::int32);
  }));
}

Work segments(int64_t size, int64_t length, bool is_skewed) {
  const tr::Array x = random_values(size), offsets = random_offsets(size, length, is_skewed);
  const int64_t count = offsets.size() - 1;
  Work work{.inputs = {x, offsets}, .outputs = {tr::zeros(count, tr::float32)}};
  work.ours = [](const Arrays& in, Arrays& out) { tr::segmented_reduce(in[0], in[1], tr::Operator::plus(), out[0]); };
  work.is_right = [=](const Arrays& out) {
    const tr::Array before = tr::zeros(size + 1, tr::float32);
    tr::scan(x, tr::Operator::plus(), before.slice({1, {}}));
    const tr::Source differences(count, [&](tr::Value k) { return before[offsets[k + 1]] - before[offsets[k]]; });
    return are_equal(out[0], tr::evaluate(differences));
  };
  work.peers.push_back({"NumPy", Field::cpu, "axes.numpy_segments"});
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::segmented_sum(pointer_to<float>(in[0]), pointer_to<int32_t>(in[1]), pointer_to<float>(out[0]),
                                 count);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

Work by_key(int64_t size, int length) {
  const tr::Array x = random_values(size), keys = tr::empty(size, tr::int32);
  tr::scan((random_array(size, tr::uint32, 2) % length == 0).astype(tr::int32), tr::Operator::plus(), keys);
  Work work{.inputs = {keys, x},
            .outputs = {tr::zeros(size, tr::int32), tr::zeros(size, tr::float32), tr::zeros({}, tr::int64)}};
  work.ours = [](const Arrays& in, Arrays& out) {
    out[2] = tr::reduce_by_key(in[0], in[1], tr::Operator::plus(), out[0], out[1]);
  };
  work.is_right = [=](const Arrays& out) {
    const auto lowest = keys.select(0).item<int64_t>(), count = keys.select(-1).item<int64_t>() - lowest + 1;
    const auto weighted = [](const tr::Array& k, const tr::Array& v) {
      return tr::sum((k % 97 * v).astype(tr::int32));
    };
    return out[2].item<int64_t>() == count && are_equal(weighted(out[0], out[1]), weighted(keys, x));
  };
  work.peers.push_back({"NumPy", Field::cpu, "axes.numpy_by_key"});
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::sum_by_key(pointer_to<int32_t>(in[0]), pointer_to<float>(in[1]), pointer_to<int32_t>(out[0]),
                              pointer_to<float>(out[1]), pointer_to<int64_t>(out[2]), size);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

void measure_axes(Run& run) {
  const std::vector<int64_t> sizes = {large_size(), 1 << 20};
  const auto measure_shapes = [&](const std::string& name, Work (*make)(const tr::Shape&),
                                  const std::vector<tr::Shape>& shapes) {
    for (const tr::Shape& shape : shapes) {
      run.measure(name + " axis 1 of " + to_string(shape), sizes,
                  [&](int64_t size) { return make(filled(shape, size)); });
    }
  };
  const std::vector<tr::Shape> shapes = {{-1, 3, 1}, {-1, 100, 1},  {-1, 4096, 1}, {5, -1, 1},
                                         {1, 3, -1}, {1, -1, 4096}, {-1, 250, 30}};
  measure_shapes("sum", sum, shapes);
  measure_shapes("sum", sum, {{1, -1, 3}});
  measure_shapes("sum .T", transposed_sum, {{1, -1, 4096}});
  measure_shapes("argmax", argmax, {{-1, 1000, 1}, {1, -1, 1000}});
  measure_shapes("cumsum", cumsum, shapes);
  // PyTorch takes minutes over longer columns.
  measure_shapes("cumsum", cumsum, {{-1, 1 << 16, 3}});
  for (const int length : {8, 300, 100000}) {
    const std::string suffix = " of about " + std::to_string(length);
    run.measure("sum segments" + suffix, sizes, [=](int64_t size) { return segments(size, length, false); });
    run.measure("sum by key, runs" + suffix, sizes, [=](int64_t size) { return by_key(size, length); });
  }
  run.measure("sum segments, one huge", sizes, [](int64_t size) { return segments(size, 300, true); });
}

const Suite axes_suite("axes", measure_axes);

}  // namespace
}  // namespace bench
