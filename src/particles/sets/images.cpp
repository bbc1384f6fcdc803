#include "particles/sets/images.hpp"

#include <cmath>

#include "array/each.hpp"
#include "array/passing.hpp"
#include "treadle/particles/set.hpp"

namespace treadle::detail {
namespace {

using particles::Boundary;
using particles::Cell;

/// What a step along each axis adds to a mask, and the mask of no step.
constexpr std::array<int, 3> mask_steps = {9, 3, 1};
constexpr int own_mask = 13;

/// Each round of wrapping a skewed cell removes nearly all the digits of a distance, so this many do for any double.
constexpr int most_wraps = 40;

using Components = std::vector<Var>;

Cell::Vector scaled(const Cell::Vector& a, double by) { return {a[0] * by, a[1] * by, a[2] * by}; }

/// The two faces that an axis crosses.
struct Faces {
  Faces(const Cell& cell, int axis) : low(cell.origin()) {
    const Cell::Vector& across = cell.reciprocal(axis);
    const double length = std::hypot(across[0], across[1], across[2]);
    for (int k = 0; k < 3; ++k) normal[k] = across[k] / length, high[k] = low[k] + cell.vector(axis)[k];
  }

  /// Where the reflection in the face through this point takes the origin of the coordinates.
  Cell::Vector reflected_origin(const Cell::Vector& point) const {
    return scaled(normal, 2 * (point[0] * normal[0] + point[1] * normal[1] + point[2] * normal[2]));
  }

  /// A point on each, and the unit vector from the first towards the second.
  Cell::Vector low, high{}, normal{};
};

/// A vector that a call passes to its kernel.
class VectorArgument {
 public:
  VectorArgument(Call& call, const Cell::Vector& vector, int ndim, DType dtype) {
    for (int k = 0; k < ndim; ++k) components_.push_back(call.scalar(Scalar(vector[k]).astype(dtype)));
  }

  Value operator[](size_t k) const { return components_[k](); }

  /// The dot product with the vector whose components `other` gives.
  template <class Other>
  Value dot(const Other& other) const {
    Value sum = (*this)[0] * other(0);
    for (size_t k = 1; k < components_.size(); ++k) sum = sum + (*this)[k] * other(k);
    return sum;
  }

 private:
  SmallVector<Call::ScalarArgument, 3> components_;
};

/// One axis of a cell, as arguments. A new cell, or other boundaries, thus compile nothing.
struct AxisArguments {
  AxisArguments(Call& call, const Cell& cell, int axis, DType dtype, const Faces& faces)
      : is_periodic(call.integer(cell.boundary(axis) == Boundary::periodic, bool_)),
        is_open(call.integer(cell.boundary(axis) == Boundary::open, bool_)),
        edge(call, cell.vector(axis), cell.ndim(), dtype),
        reciprocal(call, cell.reciprocal(axis), cell.ndim(), dtype),
        low(call, faces.low, cell.ndim(), dtype),
        high(call, faces.high, cell.ndim(), dtype),
        normal(call, faces.normal, cell.ndim(), dtype) {}

  Call::ScalarArgument is_periodic, is_open;
  VectorArgument edge, reciprocal, low, high, normal;
};

void wrap_in_box(Components& x, const std::vector<AxisArguments>& axes) {
  for (size_t k = 0; k < x.size(); ++k) {
    const Value low = axes[k].low[k], high = axes[k].high[k];
    if_(axes[k].is_periodic() & ((x[k] < low) | (x[k] >= high)), [&] {
      const Value wrapped = low + mod(x[k] - low, axes[k].edge[k]);
      x[k] = where(wrapped >= high, low, wrapped);
    });
  }
}

void wrap_by_edges(Components& x, const std::vector<AxisArguments>& axes) {
  for_(Loop::rolled, most_wraps, [&](const Value& /*round*/) {
    Var is_inside = true;
    for (const AxisArguments& axis : axes) {
      const Value cells = floor(axis.reciprocal.dot([&](size_t k) { return x[k] - axis.low[k]; }));
      if_(axis.is_periodic() & (abs(cells) > 0), [&] {
        for (size_t k = 0; k < x.size(); ++k) x[k] -= cells * axis.edge[k];
        is_inside = false;
      });
    }
    if_(is_inside, [] { break_(); });
  });
}

/// Each axis copies the set of masks so far one step up, one step down, or both.
Value images_of(const Components& x, const std::vector<AxisArguments>& axes, const Value& width) {
  const Value own = cast(1 << own_mask, uint32);
  Value images = own;
  for (size_t k = 0; k < axes.size(); ++k) {
    const AxisArguments& axis = axes[k];
    const Value near_low = axis.normal.dot([&](size_t c) { return x[c] - axis.low[c]; }) <= width;
    const Value near_high = axis.normal.dot([&](size_t c) { return axis.high[c] - x[c]; }) <= width;
    const Value more = where(near_low, images << mask_steps[k], 0) | where(near_high, images >> mask_steps[k], 0);
    images = where(axis.is_open(), images, images | more);
  }
  return images ^ own;
}

Components load_row(const View& rows, const Value& row, int ndim) {
  Components x;
  x.reserve(ndim);
  for (int k = 0; k < ndim; ++k) x.emplace_back(rows(row, k));
  return x;
}

void store_row(const View& rows, const Value& row, const Components& x) {
  for (int k = 0; k < x.size(); ++k) rows(row, k) = x[k];
}

}  // namespace

Imaged find_images(std::string_view operation, const Array& points, const std::optional<Array>& tags, const Cell& cell,
                   double width) {
  const int64_t count = points.shape(0);
  const Device device = points.device();
  Imaged found{empty(points.shape(), points.dtype(), device), empty(count, uint32, device),
               asarray({int64_t{-1}}, device)};
  Call call(operation, count);
  const auto given = pass_array(call, points, "points"), wrapped = pass_array(call, found.points, "wrapped");
  const auto tag = pass_array(call, tags ? *tags : empty(0, int32, device), "tags");
  const auto images = pass_array(call, found.images, "images"), stray = pass_array(call, found.stray, "stray");
  const auto layer = call.scalar(Scalar(width).astype(points.dtype())), is_box = call.integer(cell.is_box(), bool_);
  std::vector<AxisArguments> axes;
  axes.reserve(cell.ndim());
  for (int axis = 0; axis < cell.ndim(); ++axis) axes.emplace_back(call, cell, axis, points.dtype(), Faces(cell, axis));

  launch_each(call, "find_images", [&](const Value& i) {
    Components x = load_row(given(), i, cell.ndim());
    if_(is_box(), [&] { wrap_in_box(x, axes); }).else_([&] { wrap_by_edges(x, axes); });
    store_row(wrapped(), i, x);
    images()[i] = images_of(x, axes, layer());
    Value is_finite = true;
    for (const Var& component : x) is_finite = is_finite & isfinite(component);
    if_(and_((!is_finite) & (i < tag().size()), [&] { return tag()[i] != particles::Tag::ghost; }),
        [&] { stray()[0] = i; });
  });
  return found;
}

void take_images(std::string_view operation, const Array& rows, Quantity quantity, const Array& masks,
                 const Cell& cell) {
  struct Step {
    Call::ScalarArgument is_mirror;
    /// A mirror first reflects in the plane through the origin of the coordinates. Then comes one of the shifts.
    VectorArgument normal, from_low, from_high;
  };
  Call call(operation, masks.shape());
  const auto values = pass_array(call, rows, "values"), mask = pass_array(call, masks, "masks");
  const auto argument = [&](const Cell::Vector& vector) {
    return VectorArgument(call, vector, cell.ndim(), rows.dtype());
  };
  const double reach = quantity == Quantity::point ? 1 : 0;
  std::vector<Step> steps;
  for (int axis = 0; axis < cell.ndim(); ++axis) {
    const Faces faces(cell, axis);
    const bool is_mirror = cell.boundary(axis) == Boundary::mirror;
    steps.push_back(
        {call.integer(is_mirror, bool_), argument(faces.normal),
         argument(scaled(is_mirror ? faces.reflected_origin(faces.low) : cell.vector(axis), reach)),
         argument(scaled(is_mirror ? faces.reflected_origin(faces.high) : scaled(cell.vector(axis), -1), reach))});
  }

  launch_each(call, "take_images", [&](const Value& i) {
    Components x = load_row(values(), i, cell.ndim());
    const Value code = cast(mask()[i], int32);
    for (int axis = 0; axis < cell.ndim(); ++axis) {
      const Step& step = steps[axis];
      const Value shift = code / mask_steps[axis] % 3 - 1;
      if_((shift != 0) & step.is_mirror(), [&] {
        const Value twice = 2 * step.normal.dot([&](size_t k) { return Value(x[k]); });
        for (size_t k = 0; k < x.size(); ++k) x[k] -= twice * step.normal[k];
      });
      if_(shift != 0, [&] {
        for (size_t k = 0; k < x.size(); ++k) x[k] += where(shift > 0, step.from_low[k], step.from_high[k]);
      });
    }
    store_row(values(), i, x);
  });
}

}  // namespace treadle::detail
