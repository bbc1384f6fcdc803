// Matrix products, and elementwise work on transposed, strided and broadcast arrays.

#include <bit>
#include <cmath>

#include "matrices_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

using cuda::Products;

/// Compares some hundred elements of a product with sums made on the host.
template <class T>
bool is_product(const Products& shape, const std::vector<T>& a, const std::vector<T>& b, const std::vector<T>& c) {
  const int64_t m = shape.rows, n = shape.columns, terms = shape.inner;
  for (int64_t flat = std::ssize(c) - 1; flat >= 0; flat -= std::ssize(c) / 300 + 7) {
    const int64_t matrix = flat / (m * n), i = flat / n % m, j = flat % n;
    double sum = 0;
    for (int64_t k = 0; k < terms; ++k) {
      sum += a[matrix * m * terms + (shape.transpose_a ? k * m + i : i * terms + k)] *
             b[matrix * terms * n + (shape.transpose_b ? j * terms + k : k * n + j)];
    }
    if (!(std::abs(c[flat] / sum - 1) < (sizeof(T) == 4 ? 2e-5 : 1e-13))) return false;
  }
  return true;
}

template <class T>
Work product(const Products& shape) {
  const auto operand = [&](int64_t height, int64_t width, bool is_transposed, uint64_t seed) {
    return random_array({shape.count, is_transposed ? width : height, is_transposed ? height : width},
                        tr::dtype_of<T>(), seed);
  };
  const tr::Array a = operand(shape.rows, shape.inner, shape.transpose_a, 1);
  const tr::Array b = operand(shape.inner, shape.columns, shape.transpose_b, 2);
  const std::string peer =
      std::string("matrices.numpy_") + (shape.transpose_a ? "at_" : "a_") + (shape.transpose_b ? "bt" : "b");
  Work work{.inputs = {a, b},
            .outputs = {tr::zeros({shape.count, shape.rows, shape.columns}, a.dtype())},
            .peers = {{"NumPy (OpenBLAS)", Field::cpu, peer}}};
  work.ours = [=](const Arrays& in, Arrays& out) {
    tr::matmul(in[0], in[1], out[0], {shape.transpose_a, shape.transpose_b});
  };
  work.is_right = [=](const Arrays& out) {
    return is_product(shape, a.to_vector<T>(), b.to_vector<T>(), out[0].to_vector<T>());
  };
  if constexpr (cuda::is_built) {
    const auto cublas = [=](const Arrays& in, const Arrays& out) {
      return cuda::matmul(shape, pointer_to<T>(in[0]), pointer_to<T>(in[1]), pointer_to<T>(out[0]));
    };
    work.peers.push_back({.name = "cuBLAS", .field = Field::cuda, .prepare = cublas});
  }
  return work;
}

/// A row's size is the `n` in its name.
template <class T>
void measure_products(Run& run, const std::string& name) {
  const int side = is_on("sim") ? 256 : tr::Device::current().capabilities().prefers_tiles ? 4096 : 2048;
  const auto large = static_cast<int>(large_size());
  const auto measure = [&](const char* detail, const std::vector<int64_t>& sizes, Products (*shape)(int)) {
    run.measure(name + detail, sizes, [=](int64_t n) { return product<T>(shape(static_cast<int>(n))); });
  };
  measure(", n x n", {side, side - 95, side / 4}, [](int n) { return Products{1, n, n, n}; });
  measure(", n x n, a.T", {side}, [](int n) { return Products{1, n, n, n, true}; });
  measure(", n x n, b.T", {side}, [](int n) { return Products{1, n, n, n, false, true}; });
  measure(", n of 50 x 50", {large >> 14}, [](int n) { return Products{n, 50, 50, 50}; });
  measure(", n of 3 x 3", {large >> 6}, [](int n) { return Products{n, 3, 3, 3}; });
  measure(", n x 296 x 296", {large >> 10}, [](int n) { return Products{1, n, 296, 296}; });
  measure(", n x n by vector", {2 * side}, [](int n) { return Products{1, n, 1, n}; });
}

/// Work that reads and writes each element of a matrix once, beside a plain copy of as many bytes.
struct Pass {
  std::string name, numpy;
  tr::Shape shape;
  tr::Array (*expression)(const tr::Array& a);
  /// The result's element (i, j), in traced code.
  tr::Value (*expected)(const tr::Array& a, const tr::Value& i, const tr::Value& j);
};

void measure_pass(Run& run, const Pass& pass) {
  run.measure(pass.name, {tr::element_count(pass.shape)}, [&](int64_t size) {
    const tr::Array a = random_array(pass.shape, tr::float32, 3),
                    result = tr::zeros(pass.expression(a).shape(), a.dtype());
    Work work{.inputs = {a}, .outputs = {result}, .peers = {{"NumPy", Field::cpu, "matrices.numpy_" + pass.numpy}}};
    work.ours = [&](const Arrays& in, Arrays& out) { out[0].assign(pass.expression(in[0])); };
    work.is_right = [&, a, size](const Arrays& out) {
      const int64_t width = out[0].shape(1);
      return holds_for_all(size, [&](tr::Value k) { return out[0][k] == pass.expected(a, k / width, k % width); });
    };

    // A copy gives another result, so it is timed apart from the peers.
    Arrays outputs = work.outputs;
    const auto finish = [] { tr::synchronize(); };
    const std::vector<double> times =
        time_in_turns({{"Treadle", [&] { work.ours(work.inputs, outputs); }, finish},
                       {"copy", [&] { result.reshape(a.shape()).assign(a + 0); }, finish}});
    run.report.add({pass.name, size, times[0], "a dense copy", times[1]});
    result.assign(0);
    return work;
  });
}

void measure_passes(Run& run) {
  const int64_t size = large_size(), side = int64_t{1} << std::countr_zero<uint64_t>(size) / 2;
  const auto transposed = [](const tr::Array& a) { return a.transpose(); };
  const auto mirrored = [](const tr::Array& a, const tr::Value& i, const tr::Value& j) -> tr::Value { return a(j, i); };
  const auto plus_row = [](const tr::Array& a) { return a + a.select(0); };
  const auto with_row = [](const tr::Array& a, const tr::Value& i, const tr::Value& j) { return a(i, j) + a(0, j); };
  const std::vector<Pass> passes = {
      {"transpose f32, square", "transpose", {side, side}, transposed, mirrored},
      {"transpose f32, odd", "transpose", {side - 383, side + 1}, transposed, mirrored},
      {"transpose f32, (n, 3)", "transpose", {size / 3, 3}, transposed, mirrored},
      {"transpose f32, (3, n)", "transpose", {3, size / 3}, transposed, mirrored},
      {"a + row f32, square", "plus_row", {side, side}, plus_row, with_row},
      {"a + row f32, (n, 3)", "plus_row", {size / 3, 3}, plus_row, with_row},
      {"a + a.T f32",
       "plus_transpose",
       {side, side},
       [](const tr::Array& a) { return a + a.transpose(); },
       [](const tr::Array& a, const tr::Value& i, const tr::Value& j) { return a(i, j) + a(j, i); }},
  };
  for (const Pass& pass : passes) measure_pass(run, pass);
}

void measure_matrices(Run& run) {
  measure_products<float>(run, "matmul f32");
  if (tr::Device::current().capabilities().has_float64) measure_products<double>(run, "matmul f64");
  measure_passes(run);
}

const Suite matrices_suite("matrices", measure_matrices);

}  // namespace
}  // namespace bench
