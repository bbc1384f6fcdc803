#include "treadle/array/creation.hpp"

#include <cmath>

#include "array/call.hpp"
#include "array/formula.hpp"
#include "treadle/array/manipulation.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {

using detail::fail;

namespace {

using Complex = std::complex<double>;

/// The numbers `i / divisor * step + first`, each operation rounded as in NumPy, except that one is given outright.
class Progression final : public detail::Code {
 public:
  struct Terms {
    Scalar first, step;
    /// 1, unless the step would underflow otherwise.
    int64_t divisor;
    int64_t given_index;
    Scalar given;
    bool rounds_down = false;
    /// Whether `first` is given outright too, which keeps the sign of -0.
    bool keeps_first = false;
  };

  Progression(int64_t count, Terms terms) : Code(Form::other, terms.first.dtype(), count), terms_(std::move(terms)) {}

  void bind(detail::Call& call, const detail::Binding& /*binding*/) const override {
    call.mix(detail::tag_of(*this) + 4 * terms_.keeps_first + 2 * terms_.rounds_down + (terms_.divisor == 1));
    call.forbid_contraction();
    for (const Scalar* number : {&terms_.first, &terms_.step, &terms_.given}) call.use_scalar(*number);
    for (const int64_t integer : {terms_.divisor, terms_.given_index}) call.use_integer(integer);
  }

  Value emit(detail::Cursor& cursor, const detail::Index& index, std::span<const Value> /*inputs*/) const override {
    const Value first = cursor.scalar(), step = cursor.scalar(), given = cursor.scalar();
    const Value divisor = cursor.scalar(), given_index = cursor.scalar();
    const Value i = cast(index.flat, detail::real_type(dtype));
    const Value number =
        where(index.flat == given_index, given, (terms_.divisor == 1 ? i : i / divisor) * step + first);
    if (terms_.keeps_first) return where(index.flat == 0, first, number);
    return terms_.rounds_down ? floor(number) : number;
  }

 private:
  Terms terms_;
};

Array progression(int64_t count, Progression::Terms terms, DType dtype, Device device) {
  const bool lacks_precision = detail::real_type(terms.first.dtype()) == float64 && !device.capabilities().has_float64;
  Array result = empty(count, dtype, lacks_precision ? Device("cpu") : device);
  result.assign(Source(std::make_shared<const Progression>(count, std::move(terms))).astype(dtype));
  return result.to_device(device);
}

/// The difference of two numbers, as a type takes it.
Scalar difference(const Scalar& a, const Scalar& b, DType dtype) {
  if (dtype.is_integer()) return Scalar(a.astype(dtype).as<uint64_t>() - b.astype(dtype).as<uint64_t>()).astype(dtype);
  // A float64 has so many digits that rounding twice gives a float32 its own result.
  return Scalar(a.astype(dtype).as<Complex>() - b.astype(dtype).as<Complex>()).astype(dtype);
}

void require_number(std::string_view name, DType dtype, Kind highest) {
  if (!dtype) fail<ValueError>("{}: an argument is an empty Scalar", name);
  detail::require_kinds(name, dtype, Kind::boolean, highest);
}

}  // namespace

Array ones(const Shape& shape, DType dtype, Device device) { return full(shape, 1, dtype, device); }

Array empty_like(const Array& other, DType dtype) {
  return empty(other.shape(), dtype ? dtype : other.dtype(), other.device());
}

Array zeros_like(const Array& other, DType dtype) {
  return zeros(other.shape(), dtype ? dtype : other.dtype(), other.device());
}

Array ones_like(const Array& other, DType dtype) { return full_like(other, 1, dtype); }

Array full_like(const Array& other, const Scalar& value, DType dtype) {
  return full(other.shape(), value, dtype ? dtype : other.dtype(), other.device());
}

Array eye(int64_t rows, int64_t columns, int64_t offset, DType dtype, Device device) {
  Array result = zeros({rows, columns}, dtype, device);
  diagonal(result, offset).assign(1);
  return result;
}

Array arange(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, Device device) {
  bool is_whole = true;
  for (const Scalar* number : {&start, &stop, &step}) {
    require_number("arange", number->dtype(), Kind::real);
    is_whole &= number->dtype().kind() < Kind::real;
    if (!detail::fits(*number, int64)) fail<ValueError>("arange: int64 cannot hold {}", to_string(*number));
  }
  if (!dtype) dtype = is_whole ? int64 : float64;
  detail::require_kinds("arange", dtype, Kind::unsigned_integer, Kind::complex);
  if (is_whole) return arange(Range(start.as<int64_t>(), stop.as<int64_t>(), step.as<int64_t>()), dtype, device);

  const auto from = start.as<double>(), by = step.as<double>(), span = stop.as<double>() - from, steps = span / by;
  if (by == 0 || !(std::abs(steps) < 0x1p63)) {
    fail<ValueError>("arange: the numbers from {} to {} in steps of {} cannot be counted", from, stop.as<double>(), by);
  }
  // A quotient that underflows still leaves room for the start.
  const auto count = span != 0 && !std::signbit(steps) ? std::max<int64_t>(std::ceil(steps), 1) : 0;
  // As in NumPy, the step is the distance between the first two elements, once they are rounded.
  const Scalar first = start.astype(dtype), second = Scalar(count > 1 ? from + by : from).astype(dtype);
  return progression(count, {first, difference(second, first, dtype), 1, 1, second, false, true}, dtype, device);
}

Array linspace(const Scalar& start, const Scalar& stop, int64_t count, Endpoint endpoint, DType dtype, Device device) {
  if (count < 0) fail<ValueError>("linspace: the count is {}; it must not be negative", count);
  for (const Scalar* end : {&start, &stop}) require_number("linspace", end->dtype(), Kind::complex);
  const ArrayOperand ends[] = {start, stop};
  DType working = detail::common_type("linspace", {&ends[0], &ends[1]});
  if (!working.is_floating()) working = float64;
  if (!dtype) dtype = working;
  detail::require_kinds("linspace", dtype, working.kind() == Kind::complex ? Kind::complex : Kind::boolean,
                        Kind::complex);

  const bool is_closed = endpoint == Endpoint::included;
  const int64_t steps = std::max<int64_t>(count - is_closed, 1);
  const Scalar span = difference(stop, start, working);
  const Scalar step = Scalar(span.as<Complex>() / static_cast<double>(steps)).astype(working);
  const bool underflows = !step.as<bool>() && span.as<bool>();
  return progression(count,
                     {start.astype(working), underflows ? span : step, underflows ? steps : 1,
                      is_closed && count > 1 ? count - 1 : -1, stop.astype(working), dtype.is_integer()},
                     dtype, device);
}

std::vector<Array> meshgrid(const std::vector<Array>& coordinates, GridIndexing indexing) {
  const size_t rank = coordinates.size();
  const auto axis_of = [&](size_t k) { return indexing == GridIndexing::xy && rank > 1 && k < 2 ? 1 - k : k; };
  Shape grid;
  for (size_t axis = 0; axis < rank; ++axis) grid.push_back(coordinates[axis_of(axis)].size());
  std::vector<Array> results;
  for (size_t k = 0; k < rank; ++k) {
    Shape line;
    line.resize(rank, 1);
    line[axis_of(k)] = coordinates[k].size();
    results.push_back(detail::spread(coordinates[k].reshape(line), grid));
  }
  return results;
}

Array indices(const Shape& grid, DType dtype, Device device) {
  Shape shape = grid.size();
  shape.append(grid.begin(), grid.end());
  Array result = empty(shape, dtype, device);
  for (int axis = 0; axis < grid.size(); ++axis) {
    Shape line = grid[axis];
    line.resize(grid.size() - axis, 1);
    result.select(axis).assign(arange(grid[axis], dtype, device).reshape(line));
  }
  return result;
}

}  // namespace treadle
