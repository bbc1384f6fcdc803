#include "algorithms/matrix/product.hpp"

#include <limits>

#include "core/layout.hpp"
#include "core/promotion.hpp"

namespace treadle::detail::matrix {
namespace {

DType lane_for(DType dtype, int64_t terms) {
  if (dtype.is_floating()) return real_type(dtype);
  // A count of true terms must not wrap to zero.
  const bool counts_far = dtype == bool_ && terms > std::numeric_limits<uint32_t>::max();
  return dtype.size() == 8 || counts_far ? uint64 : uint32;
}

}  // namespace

MatrixSettings& matrix_settings() {
  // It is never destroyed, so calls work during exit.
  static auto* values = new MatrixSettings;
  return *values;
}

Product::Product(Call& call, const Footprint& footprint, const Directions& directions, const Factor& left,
                 const Factor& right, const Factor& out, DType dtype)
    : call(call),
      device(call.device().capabilities()),
      addressing(call, footprint, directions),
      left(left),
      right(right),
      out(out),
      lane(lane_for(dtype, footprint.extent(directions[inner]))),
      footprint_(footprint),
      directions_(directions),
      dtype_(dtype) {
  call.mix(lane.id());
  for (const Factor* factor : {&left, &right}) call.mix(factor->main - footprint.tracks().data());
}

int64_t Product::split(int64_t count, int64_t least) {
  // Whole steps and runs of every schedule divide this.
  constexpr int64_t multiple = 64;
  const int64_t terms = std::max<int64_t>(size(inner), 1);
  const int64_t stretch = round_up(divide_up(terms, std::max<int64_t>(std::min(count, terms / least), 1)), multiple);
  const int64_t splits = divide_up(terms, stretch);
  splits_ = call.integer(splits, addressing.index_type());
  stretch_ = call.integer(stretch, addressing.index_type());
  call.mix(splits > 1);
  if (splits > 1) {
    partials_ = empty({splits, call.size()}, dtype_, call.device());
    traced_partials_ = call.scratch(stored(partials_->code())->storage->buffer, dtype_, partials_->size(), "partials");
  }
  return size(batch) * splits;
}

Product::Share Product::share(const Value& number) const {
  const Place origin = addressing.origin();
  if (!partials_) return {origin.at(batch, number), {}, cast(0, addressing.index_type()), extent(inner)};
  const auto [matrix, split] = divide(number, splits_());
  const Value begin = split * stretch_();
  return {origin.at(batch, matrix), split, begin, begin + minimum(stretch_(), extent(inner) - begin)};
}

Parts Product::read(const Factor& factor, const Index& index) const {
  const Value value = factor.port(index);
  if (factor.parts == 1) return {cast(value, lane)};
  return {cast(value[0], lane), cast(value[1], lane)};
}

void Product::write(const Share& share, const Index& index, const Parts& sum) const {
  const Value value = sum.size() == 1 ? cast(sum[0], dtype_) : complex(sum[0], sum[1]);
  if (partials_) {
    traced_partials_()[share.split * call.count() + index.flat] = value;
  } else {
    out.port(index, {value});
  }
}

Parts multiply_add_parts(const Parts& a, const Parts& b, Parts sum, decltype(multiply_add)& form) {
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) sum[i ^ j] = form(i + j == 2 ? -a[i] : a[i], b[j], sum[i ^ j], Location());
  }
  return sum;
}

}  // namespace treadle::detail::matrix
