#include "pairs_file.hpp"

#include "core/fail.hpp"
#include "io/npy_host.hpp"
#include "runtime/interrupt.hpp"

namespace treadle::cli {
namespace {

/// So many pairs are on the host at a time.
constexpr int64_t pairs_per_piece = 1 << 18;

int64_t shift_count(const particles::NeighborList& list) { return list.shifts ? list.shifts->shape(1) : 0; }

std::vector<Field> pair_columns(const particles::NeighborList& list) {
  std::vector<Field> columns = {{"i", int64}, {"j", int64}};
  for (int64_t axis = 0; axis < shift_count(list); ++axis)
    columns.push_back({fmt::format("shift_{}", static_cast<char>('a' + axis)), int64});
  if (list.distances) columns.push_back({"distance", float64});
  return columns;
}

std::string pairs_header(const particles::NeighborList& list, bool is_npy) {
  const std::vector<Field> columns = pair_columns(list);
  if (is_npy && list.distances) return detail::npy_header(DType::record("", columns), list.indices.size());
  if (is_npy) return detail::npy_header(int64, {list.indices.size(), std::ssize(columns)});
  std::string line;
  for (const Field& column : columns) line += column.name + ",";
  line.back() = '\n';
  return line;
}

template <class Real>
std::string encode_pairs(const particles::NeighborList& list, const std::vector<int64_t>& starts, int64_t first,
                         bool is_npy) {
  const Slice piece{first, first + pairs_per_piece};
  const auto indices = list.indices.slice(piece).to_vector<int32_t>();
  const auto shifts = list.shifts ? list.shifts->slice(piece).to_vector<int32_t>() : std::vector<int32_t>();
  const auto distances = list.distances ? list.distances->slice(piece).to_vector<Real>() : std::vector<Real>();
  const int64_t width = shift_count(list);

  RowEncoder rows{is_npy, {}};
  int64_t i = std::ranges::upper_bound(starts, first) - starts.begin() - 1;
  for (int64_t k = 0; k < std::ssize(indices); ++k) {
    while (starts[i + 1] <= first + k) ++i;
    rows.add(i);
    rows.add(indices[k]);
    for (int64_t axis = 0; axis < width; ++axis) rows.add(shifts[k * width + axis]);
    if (list.distances) rows.add(distances[k]);
    rows.end_row();
  }
  return std::move(rows.bytes);
}

}  // namespace

void save_pairs(ResultFile& file, const particles::NeighborList& list) {
  const auto starts = list.starts.to_vector<int64_t>();
  const auto encode = list.distances && list.distances->dtype() == float32 ? encode_pairs<float> : encode_pairs<double>;
  file.write(pairs_header(list, file.is_npy()));
  for (int64_t first = 0; first < list.indices.size(); first += pairs_per_piece) {
    file.write(encode(list, starts, first, file.is_npy()));
    detail::check_interrupt();
  }
  file.commit();
}

}  // namespace treadle::cli
