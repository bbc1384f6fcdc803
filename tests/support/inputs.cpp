#include "support/inputs.hpp"

#include <set>

#include "array/settings.hpp"

namespace treadle::test {
namespace {

DType summary_type() {
  register_struct<Bounds>("Bounds", {field("low", &Bounds::low), field("high", &Bounds::high)});
  return register_struct<Summary>("Summary", {field("parity", &Summary::parity), field("bounds", &Summary::bounds),
                                              field("total", &Summary::total)});
}

void check_sizes(const std::set<int64_t>& sizes, int64_t limit, const std::function<void(int64_t)>& check) {
  for (const int64_t size : sizes) {
    if (size > limit || testing::Test::HasFailure()) return;
    SCOPED_TRACE("size " + std::to_string(size));
    check(size);
  }
}

}  // namespace

int64_t usual_limit() { return emulates_gpu() ? 20011 : device().prefers_tiles ? (1 << 21) + 4099 : 140009; }

int64_t full_limit() { return emulates_gpu() ? (1 << 20) + 1 : (1 << 23) + 3; }

void for_each_size(int64_t limit, const std::function<void(int64_t)>& check) {
  std::set<int64_t> sizes = {10, 1019, 1029, 4091, 4101, 786437, (1 << 20) + 1, limit};
  if (!emulates_gpu()) sizes.insert(786432);
  for (int power = 0; power <= (emulates_gpu() ? 14 : 21); ++power) {
    for (const int side : {-1, 0, 1}) sizes.insert((int64_t{1} << power) + side);
  }
  check_sizes(sizes, limit, check);
}

void for_each_scan_size(int64_t limit, const std::function<void(int64_t)>& check) {
  for_each_size(limit, check);
  if (!device().prefers_tiles) return;
  // A scan's tiles are not powers of two, so their edges come from the settings.
  detail::Settings& tuning = detail::settings();
  const auto edges = [&](int bytes_per_item) {
    std::set<int64_t> sizes;
    for (const int item_bytes : {4, 8, 16}) {
      for (const int side : {-1, 0, 1}) sizes.insert(tuning.scan.group_size * bytes_per_item / item_bytes + side);
    }
    return sizes;
  };
  check_sizes(edges(16 * tuning.scan_batch_rounds), limit, check);
  SCOPED_TRACE("in large tiles");
  const Override large(tuning.least_large_scan_tiles, 1);
  check_sizes(edges(tuning.scan.bytes_per_item), limit, check);
  check_sizes({std::min<int64_t>(limit, 140009)}, limit, check);
}

DType matrix_type() {
  return register_struct<Matrix>(
      "Matrix", {field("a", &Matrix::a), field("b", &Matrix::b), field("c", &Matrix::c), field("d", &Matrix::d)});
}

Operator matrix_product() {
  matrix_type();
  const auto product = [](Value m, Value n) {
    return make(m.dtype(), {m[0] * n[0] + m[1] * n[2], m[0] * n[1] + m[1] * n[3], m[2] * n[0] + m[3] * n[2],
                            m[2] * n[1] + m[3] * n[3]});
  };
  return {product, Scalar::of(identity)};
}

std::vector<Matrix> random_matrices(int64_t count) {
  matrix_type();
  std::mt19937 generator(2);
  std::vector<Matrix> matrices(count);
  for (Matrix& matrix : matrices) {
    const uint32_t upper = generator(), lower = generator();
    matrix = Matrix{1, upper, 0, 1} * Matrix{1, 0, lower, 1};
  }
  return matrices;
}

Operator summary_sum() {
  summary_type();
  const auto add = [](Value a, Value b) {
    const Value bounds = make(dtype_of<Bounds>(), {minimum(a[1][0], b[1][0]), maximum(a[1][1], b[1][1])});
    return make(a.dtype(), {a[0] ^ b[0], bounds, a.field("total") + b.field("total")});
  };
  return {add, Scalar::of(no_summary)};
}

std::vector<Summary> random_summaries(int64_t count) {
  summary_type();
  std::vector<Summary> summaries;
  for (const int16_t x : random_numbers<int16_t>(count, -30000, 30000)) {
    summaries.push_back({static_cast<uint8_t>(x), {x, x}, x * (int64_t{1} << 24)});
  }
  return summaries;
}

Source digit_counts(int64_t count) {
  const auto digits = [](Value i) -> Value {
    Var rest = i, found = 0;
    while_([&] { return rest > 0; }, [&] { rest >>= 1, found += 1; });
    return found;
  };
  return {count, digits};
}

}  // namespace treadle::test
