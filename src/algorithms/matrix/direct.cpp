// Thin products: a matrix and a vector, or a batch of tiny matrices. There are no more columns than rows.

#include <bit>

#include "algorithms/matrix/product.hpp"
#include "core/layout.hpp"

namespace treadle::detail::matrix {
namespace {

/// Sums in traced memory, each part of them in a row of its own.
class Sums {
 public:
  Sums(const Product& product, int count)
      : product_(product), count_(count), memory_(local_array(count * product.out.parts, product.lane)) {}

  Parts get(const Value& slot) const {
    Parts sum;
    for (int part = 0; part < product_.out.parts; ++part) sum.push_back(memory_[slot + part * count_]);
    return sum;
  }
  void set(const Value& slot, const Parts& sum) const {
    for (int part = 0; part < sum.size(); ++part) memory_[slot + part * count_] = sum[part];
  }
  void clear(const Value& count) const {
    for_(count, [&](Value slot) { set(slot, Parts(product_.out.parts, cast(0, product_.lane))); });
  }
  void fold(const Value& slot, const Value& other) const {
    Parts sum = get(slot);
    const Parts added = get(other);
    for (size_t part = 0; part < sum.size(); ++part) sum[part] = sum[part] + added[part];
    set(slot, sum);
  }

 private:
  const Product& product_;
  int count_;
  View memory_;
};

Parts add_term(const Product& product, const Place& place, const Parts& sum) {
  const Parts a = product.read(product.left, place.index(product.left.port));
  return multiply_add_parts(a, product.read(product.right, place.index(product.right.port)), sum);
}

/// The sum of every `step`th term of an element.
Parts sum_terms(const Product& product, const Place& element, const Value& begin, const Value& end, int step) {
  std::vector<Var> sum;
  for (int part = 0; part < product.out.parts; ++part) sum.emplace_back(product.lane);
  for_(begin, end, step, [&](Value k) {
    const Parts added = add_term(product, element.at(inner, k), {sum.begin(), sum.end()});
    for (size_t part = 0; part < sum.size(); ++part) sum[part] = added[part];
  });
  return {sum.begin(), sum.end()};
}

bool runs_down(const Product& product) { return product.favours(product.left, rows, inner); }

/// How many work-items share a sum: enough to read whole lines of memory, and to keep a group busy.
int team_size(const Product& product, int64_t elements, int threads) {
  const int64_t terms = product.size(inner);
  if (terms < 32 || (runs_down(product) && elements >= int64_t{8} * threads * product.device.compute_units)) return 1;
  if (terms >= 4 * threads && elements < (runs_down(product) ? 16 : 8 * product.device.compute_units)) return threads;
  return runs_down(product) || terms < 256 ? 8 : 32;
}

/// A team of work-items takes each element.
void multiply_in_teams(Product& product) {
  Call& call = product.call;
  const int threads = std::min(256, product.device.max_group_size);
  const int team = std::min(team_size(product, call.size(), threads), threads), teams = threads / team;
  const bool is_team_fastest = !runs_down(product);
  call.mix(2 * team + is_team_fastest);

  const int64_t groups_of_split = divide_up(call.size(), teams);
  const int64_t shares = product.split(16 * product.device.compute_units / groups_of_split,
                                       matrix_settings().least_tiled_stretch * team / 4);
  const int64_t elements = shares * product.size(rows) * product.size(columns);
  const DType index_type = product.addressing.index_type();
  const auto count = call.integer(elements, index_type);

  call.launch({"matmul_thin", divide_up(elements, teams), threads}, [&] {
    const int fast_count = is_team_fastest ? team : teams;
    const Value fast = local_index() & (fast_count - 1), slow = local_index() >> std::countr_zero<unsigned>(fast_count);
    const Value member = is_team_fastest ? fast : slow;
    const Value element = cast(group_index(), index_type) * teams + (is_team_fastest ? slow : fast);
    const auto [line, column] = divide(minimum(element, count() - 1), product.extent(columns));
    const auto [number, row] = divide(line, product.extent(rows));
    const Product::Share share = product.share(number);
    const Place place = share.place.at(rows, row).at(columns, column);

    Parts sum = sum_terms(product, place, share.begin + member, share.end, team);
    if (team > 1) {
      const Sums sums(product, threads);
      sums.set(local_index(), sum);
      for (int half = team / 2; half > 0; half /= 2) {
        barrier();
        if_(member < half, [&] { sums.fold(local_index(), local_index() + half * (is_team_fastest ? 1 : teams)); });
      }
      sum = sums.get(local_index());
    }
    if_((member == 0) & (element < count()), [&] { product.write(share, place.index(product.out.port), sum); });
  });
}

/// The rows that a CPU thread takes, when it runs down the left operand's columns.
constexpr int most_rows = 2048;

/// Adds multiples of the left operand's columns, several at a time, which keeps more of memory in flight.
void sweep_columns(const Product& product, const Product::Share& share, const Place& column, const Value& top,
                   const Value& height, const Sums& sums) {
  sums.clear(height);
  const auto add_columns = [&](const Value& begin, const Value& end, int count) {
    for_(Loop::rolled, begin, end, count, [&](Value first) {
      for_(height, [&](Value i) {
        Parts sum = sums.get(i);
        for (int k = 0; k < count; ++k) sum = add_term(product, column.at(inner, first + k).at(rows, top + i), sum);
        sums.set(i, sum);
      });
    });
  };
  const Value rest = share.end - (share.end - share.begin) % 4;
  add_columns(share.begin, rest, 4);
  add_columns(rest, share.end, 1);
  for_(height, [&](Value i) { product.write(share, column.at(rows, top + i).index(product.out.port), sums.get(i)); });
}

/// Sums an element's terms in SIMD lanes.
Parts sum_in_lanes(const Product& product, const Product::Share& share, const Place& element, int lanes,
                   const Sums& sums) {
  const auto add = [&](const Value& first, const Value& count) {
    for_(count, [&](Value k) { sums.set(k, add_term(product, element.at(inner, first + k), sums.get(k))); });
  };
  const Value rest = (share.end - share.begin) % lanes;
  sums.clear(cast(lanes, int64));
  for_(Loop::rolled, share.begin, share.end - rest, lanes, [&](Value first) { add(first, cast(lanes, int64)); });
  add(share.end - rest, rest);
  for (int half = lanes / 2; half > 0; half /= 2) for_(cast(half, int64), [&](Value k) { sums.fold(k, k + half); });
  return sums.get(0);
}

/// A thread takes a block of rows, or several whole matrices.
void multiply_in_chunks(Product& product) {
  constexpr int64_t chunk_terms = 1 << 16, plenty = 64;
  Call& call = product.call;
  const int64_t terms = std::max<int64_t>(product.size(inner), 1), row_terms = terms * product.size(columns);
  const bool sweeps = runs_down(product) && product.is_even(product.left, rows) && product.size(rows) >= 8;
  const int lanes = terms < 32 ? 1 : static_cast<int>(128 / product.lane.size());
  call.mix(sweeps ? 0 : lanes);

  const int64_t block_rows = std::min(sweeps ? most_rows : divide_up(chunk_terms, row_terms), product.size(rows));
  const int64_t down = divide_up(product.size(rows), block_rows);
  const int64_t least_stretch = divide_up(16 * matrix_settings().least_chunked_stretch, block_rows);
  const int64_t shares = product.split(plenty / (product.size(batch) * down), std::max<int64_t>(least_stretch, 256));
  const int64_t shares_each = divide_up(chunk_terms, row_terms * block_rows);
  const auto height = call.integer(block_rows), blocks_down = call.integer(down);
  const auto each = call.integer(shares_each), count = call.integer(shares);

  call.launch({"matmul_thin", divide_up(shares, shares_each) * down}, [&] {
    const auto [chunk, block] = divide(group_index(), blocks_down());
    const Value top = block * height(), bottom = minimum(top + height(), product.extent(rows));
    const Value first = chunk * each();
    const Sums sums(product, sweeps ? most_rows : lanes);
    for_(Loop::rolled, first, minimum(first + each(), count()), [&](Value number) {
      const Product::Share share = product.share(number);
      if (sweeps) {
        return for_(Loop::rolled, product.extent(columns), [&](Value j) {
          sweep_columns(product, share, share.place.at(columns, j), top, bottom - top, sums);
        });
      }
      for_(Loop::rolled, top, bottom, [&](Value i) {
        const Place row = share.place.at(rows, i);
        for_(Loop::rolled, product.extent(columns), [&](Value j) {
          const Place element = row.at(columns, j);
          product.write(share, element.index(product.out.port),
                        lanes > 1 ? sum_in_lanes(product, share, element, lanes, sums)
                                  : sum_terms(product, element, share.begin, share.end, 1));
        });
      });
    });
  });
}

}  // namespace

void multiply_directly(Product& product) {
  (product.device.prefers_tiles ? multiply_in_teams : multiply_in_chunks)(product);
}

}  // namespace treadle::detail::matrix
