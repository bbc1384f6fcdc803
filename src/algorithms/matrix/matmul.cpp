// NumPy's rules for the shapes of a matrix product, and the choice of its schedule.

#include "algorithms/matrix/product.hpp"
#include "array/expression.hpp"
#include "array/settings.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/matrix.hpp"

namespace treadle {
namespace detail::matrix {
namespace {

/// The product's axes are those of the batch, and then these three.
struct Geometry {
  Geometry(const Shape& a, const Shape& b, const MatmulOptions& options) : a_shape(a), b_shape(b) {
    if (a.empty() || b.empty())
      fail<ValueError>("matmul: each of the shapes {} and {} needs an axis; multiply by a scalar with *", a, b);
    const auto batch_of = [](const Shape& own) {
      return Shape(own.begin(), own.end() - std::min<size_t>(own.size(), 2));
    };
    const std::optional<Shape> common = broadcast_shapes(batch_of(a), batch_of(b));
    if (!common) fail<ValueError>("matmul: the shapes {} and {} do not broadcast before their last two axes", a, b);
    row_axis = static_cast<int>(common->size()), column_axis = row_axis + 1, inner_axis = row_axis + 2;
    a_axes = axes_of(a, row_axis, inner_axis, options.transpose_a);
    b_axes = axes_of(b, inner_axis, column_axis, options.transpose_b);

    const int64_t terms = extent(a, a_axes, inner_axis), other_terms = extent(b, b_axes, inner_axis);
    if (terms != other_terms) {
      fail<ValueError>(
          "matmul: the shapes {}{} and {}{} do not match: the first has {} columns, and the second {} rows", a,
          options.transpose_a ? " transposed" : "", b, options.transpose_b ? " transposed" : "", terms, other_terms);
    }
    shape = *common;
    for (const int64_t last : {extent(a, a_axes, row_axis), extent(b, b_axes, column_axis), terms})
      shape.push_back(last);
    result_axes = all_axes_of(*common);
    if (a.size() > 1) result_axes.push_back(row_axis);
    if (b.size() > 1) result_axes.push_back(column_axis);
    for (const int axis : result_axes) result_shape.push_back(shape[axis]);
  }

  AxisList axes_of(const Shape& own, int first, int second, bool is_transposed) const {
    if (own.size() == 1) return {inner_axis};
    AxisList axes;
    for (int axis = row_axis + 2 - static_cast<int>(own.size()); axis < row_axis; ++axis) axes.push_back(axis);
    axes.push_back(is_transposed ? second : first);
    axes.push_back(is_transposed ? first : second);
    return axes;
  }

  /// An operand's extent along one of the product's axes.
  static int64_t extent(const Shape& own, const AxisList& axes, int axis) {
    const int* found = std::find(axes.begin(), axes.end(), axis);
    return found == axes.end() ? 1 : own[found - axes.begin()];
  }

  int row_axis, column_axis, inner_axis;
  Shape shape, a_shape, b_shape, result_shape;
  /// Where each one's own axes lie.
  AxisList a_axes, b_axes, result_axes;
};

/// A batch that shares one operand is a single product with more rows or columns. That fills tiles better, and pays
/// unless a long side would then need divisions.
Directions directions_of(const Geometry& geometry, const Footprint& footprint, const Factor& a, const Factor& b,
                         const Factor& out) {
  constexpr int64_t short_side = 16;
  Directions directions;
  const auto gather = [&](int side, const Factor& moving, const Shape& shared, const AxisList& shared_axes) {
    AxisList axes;
    for (int axis = 0; axis < geometry.row_axis; ++axis) {
      if (Geometry::extent(shared, shared_axes, axis) < geometry.shape[axis]) axes.push_back(axis);
    }
    axes.push_back(side);
    const bool is_even = footprint.is_even(*moving.main, axes) && footprint.is_even(*out.main, axes);
    return is_even || geometry.shape[side] < short_side ? axes : AxisList{side};
  };
  directions[rows] = gather(geometry.row_axis, a, geometry.b_shape, geometry.b_axes);
  directions[columns] = gather(geometry.column_axis, b, geometry.a_shape, geometry.a_axes);
  directions[inner] = {geometry.inner_axis};
  for (int axis = 0; axis < geometry.row_axis; ++axis) {
    if (std::ranges::count(directions[rows], axis) + std::ranges::count(directions[columns], axis) == 0)
      directions[batch].push_back(axis);
  }
  return directions;
}

/// Whether too little of a tile would be of use.
bool is_thin(int64_t height, int64_t width, int64_t terms, const Capabilities& device) {
  const int64_t side = std::min(height, width);
  if (terms == 0) return true;
  if (device.prefers_tiles) return side <= (terms < 64 ? 4 : 2) || height * width <= 144;
  return side == 1 || height * width <= 16;
}

/// Schedules want thin products tall. Otherwise neighbouring work-items and SIMD lanes take neighbouring columns, which
/// should be neighbours in the result, unless a CPU has too few for its vectors.
bool is_better_transposed(const Footprint& footprint, const Directions& directions, const Factor& out, bool thin,
                          const Capabilities& device) {
  const int64_t height = footprint.extent(directions[rows]), width = footprint.extent(directions[columns]);
  if (thin) return width > height;
  const int64_t lanes = 2 * device.simd_bytes / 8;
  if (!device.prefers_tiles && std::min(height, width) < lanes && std::max(height, width) >= 2 * lanes)
    return width < height;
  return footprint.is_closer(*out.main, directions[rows], directions[columns]);
}

DType product_type(const Code& a, const Code& b) {
  if (!a.dtype.is_number() || !b.dtype.is_number())
    fail<TypeError>("matmul: it needs numbers, not {} and {}; take a field of a struct", a.dtype, b.dtype);
  return result_type(a.dtype, b.dtype);
}

void multiply(const Code& a, const Code& b, const Geometry& geometry, const Sink& result) {
  const DType dtype = product_type(a, b);
  Call call("matmul", geometry.result_shape);
  const Port a_port = call.source(a, geometry.a_shape), b_port = call.source(b, geometry.b_shape);
  const Port out_port = call.sink(*result.code(), {dtype});
  if (call.size() == 0) return;
  const Capabilities& device = call.device().capabilities();
  if (device.prefers_tiles) call.want_alignment();

  Footprint footprint(geometry.shape);
  footprint.add(a_port, geometry.a_shape, geometry.a_axes);
  footprint.add(b_port, geometry.b_shape, geometry.b_axes);
  footprint.add(out_port, geometry.result_shape, geometry.result_axes);
  const auto parts_of = [](DType type) { return type.kind() == Kind::complex ? 2 : 1; };
  Factor left{a_port, &footprint.main_input(a_port), parts_of(a.dtype)};
  Factor right{b_port, &footprint.main_input(b_port), parts_of(b.dtype)};
  const Factor out{out_port, &footprint.main_output(out_port), parts_of(dtype)};
  Directions directions = directions_of(geometry, footprint, left, right, out);

  const bool thin =
      is_thin(footprint.extent(directions[rows]), footprint.extent(directions[columns]), geometry.shape.back(), device);
  if (is_better_transposed(footprint, directions, out, thin, device)) {
    std::swap(left, right);
    std::swap(directions[rows], directions[columns]);
  }
  Product product(call, footprint, directions, left, right, out, dtype);
  (thin ? multiply_directly : device.prefers_tiles ? multiply_tiles : multiply_panels)(product);
  if (!product.partials()) return;

  // Adding up the stretches is a product with ones.
  const int64_t splits = product.partials()->shape(0);
  Shape shape = geometry.result_shape;
  shape.push_back(splits);
  const Array terms = product.partials()->transpose().reshape(shape);
  multiply(*terms.code(), Constant(true), Geometry(shape, splits, {}), result);
}

/// Two expressions together must not outgrow the room for a kernel's arguments.
CodePointer operand_of(Source source) {
  const CodePointer& code = source.code();
  const bool is_large = code->form == Code::Form::lazy && argument_bytes(*code, 4) > settings().fusion_bytes / 2;
  return is_large ? stored(code) : std::move(source).code();
}

}  // namespace
}  // namespace detail::matrix

void matmul(Source a, Source b, const Sink& result, const MatmulOptions& options) {
  const detail::matrix::Geometry geometry(a.shape(), b.shape(), options);
  const detail::CodePointer left = detail::matrix::operand_of(std::move(a));
  detail::matrix::multiply(*left, *detail::matrix::operand_of(std::move(b)), geometry, result);
}

Array matmul(Source a, Source b, const MatmulOptions& options) {
  const detail::matrix::Geometry geometry(a.shape(), b.shape(), options);
  const Device device = detail::device_for("matmul", *a.code(), *b.code());
  Array result = empty(geometry.result_shape, detail::matrix::product_type(*a.code(), *b.code()), device);
  matmul(std::move(a), std::move(b), result, options);
  return result;
}

}  // namespace treadle
