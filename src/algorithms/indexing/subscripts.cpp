// NumPy's advanced indexing.

#include "algorithms/indexing/bins.hpp"
#include "algorithms/indexing/positions.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/algorithms/select.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/lang/value.hpp"

namespace treadle {
namespace detail {
namespace {

using Entry = Subscripts::Entry;

template <class Kind>
const Kind* basic(const Entry& entry) {
  const auto* subscript = std::get_if<Subscript>(&entry.value);
  return subscript != nullptr ? std::get_if<Kind>(&subscript->value) : nullptr;
}

/// The axes that an entry stands for, unless it is an ellipsis.
int axes_named(const Entry& entry) {
  if (const auto* array = std::get_if<Array>(&entry.value)) return array->dtype() == bool_ ? array->ndim() : 1;
  return basic<int64_t>(entry) != nullptr || basic<Slice>(entry) != nullptr;
}

/// The axes that no entry names.
int axes_left(std::string_view operation, const Subscripts& subscripts, const Shape& shape) {
  int named = 0, ellipses = 0;
  for (const Entry& entry : subscripts.entries)
    named += axes_named(entry), ellipses += basic<Ellipsis>(entry) != nullptr;
  if (named > shape.size()) {
    fail<IndexError>("{}: the subscripts name {} axes, too many for the shape {}", operation, named, shape);
  }
  if (ellipses > 1) fail<IndexError>("{}: there may be only one ellipsis", operation);
  return static_cast<int>(shape.size()) - named;
}

void require_mask_shape(std::string_view operation, const Array& mask, const Shape& shape, int axis) {
  if (mask.ndim() > shape.size() - axis ||
      !std::equal(mask.shape().begin(), mask.shape().end(), shape.begin() + axis)) {
    fail<IndexError>("{}: a mask of shape {} does not match the shape {} from axis {} on", operation, mask.shape(),
                     shape, axis);
  }
}

/// Turns subscripts, from left to right, into the Positions that they select.
class Resolver {
 public:
  Resolver(std::string_view operation, const Array& array)
      : operation_(operation), device_(array.device()), shape_(array.shape()), steps_(row_major_strides(shape_)) {}

  PositionsPointer resolve(Subscripts subscripts) && {
    const int left = axes_left(operation_, subscripts, shape_);
    // The axes of the index arrays go where those stand, if they stand together, and else first. Positions count too.
    int place = 0, runs = 0;
    bool follows_index = false;
    for (Entry& entry : subscripts.entries) {
      auto* array = std::get_if<Array>(&entry.value);
      const bool is_index = array != nullptr || basic<int64_t>(entry) != nullptr;
      if (is_index && !follows_index) place = ++runs == 1 ? static_cast<int>(plain_.shape.size()) : 0;
      follows_index = is_index;

      if (array != nullptr) {
        add_array(std::move(*array));
      } else if (const auto* position = basic<int64_t>(entry)) {
        add_position(*position);
      } else if (const auto* slice = basic<Slice>(entry)) {
        add_slice(*slice);
      } else if (basic<NewAxis>(entry) != nullptr) {
        plain_.add_axis(1, 0);
      } else {
        for (int k = 0; k < left; ++k) add_slice({});
      }
    }
    while (axis_ < shape_.size()) add_slice({});
    return finish(place);
  }

 private:
  void add_position(int64_t position) {
    if (position < -shape_[axis_] || position >= shape_[axis_]) {
      fail<IndexError>("{}: there is no position {} along axis {} of the shape {}", operation_, position, axis_,
                       shape_);
    }
    plain_.first += (position < 0 ? position + shape_[axis_] : position) * steps_[axis_];
    ++axis_;
  }

  void add_slice(const Slice& slice) {
    const Range range = slice.resolve(shape_[axis_]);
    plain_.first += range.start * steps_[axis_];
    plain_.add_axis(range.size(), range.size() > 1 ? range.step * steps_[axis_] : 0);
    ++axis_;
  }

  void add_array(Array array) {
    if (array.device() != device_) refuse_mixed_devices(operation_, device_, array.device());
    if (array.dtype() != bool_) {
      require_indices(operation_, *array.code());
      return add_indices(std::move(array), 1);
    }
    require_mask_shape(operation_, array, shape_, axis_);
    const int axes = array.ndim();
    add_indices(flatnonzero(std::move(array)), axes);
  }

  /// The indices count along several neighbouring axes as if those were one.
  void add_indices(Array indices, int axes) {
    const std::optional<Shape> common = broadcast_shapes(index_shape_, indices.shape());
    if (!common) {
      fail<IndexError>("{}: indices of the shapes {} and {} do not broadcast together", operation_, index_shape_,
                       indices.shape());
    }
    index_shape_ = *common;
    int64_t extent = 1;
    for (int k = 0; k < axes; ++k) extent *= shape_[axis_++];
    plain_.indexed.push_back({unwrap(std::move(indices).code()), extent, axes > 0 ? steps_[axis_ - 1] : 1});
  }

  PositionsPointer finish(int place) {
    const auto rank = static_cast<int>(plain_.shape.size());
    Positions::Walk walk{.first = plain_.first, .indexed = std::move(plain_.indexed)};
    for (int k = 0; k < place; ++k) walk.add_axis(plain_.shape[k], plain_.steps[k]);
    for (const int64_t extent : index_shape_) walk.add_axis(extent, 0);
    for (int k = place; k < rank; ++k) walk.add_axis(plain_.shape[k], plain_.steps[k]);
    for (Positions::IndexedAxis& axis : walk.indexed) {
      axis.indices = spread_over(std::move(axis.indices), walk.shape, device_, rank - place);
    }
    return std::make_shared<const Positions>(operation_, device_, std::move(walk));
  }

  std::string_view operation_;
  Device device_;
  const Shape& shape_;
  Strides steps_;
  /// The array's next axis.
  int axis_ = 0;
  /// The result without the axes of the index arrays, which have this shape together.
  Positions::Walk plain_;
  Shape index_shape_;
};

/// The view that subscripts without any array select.
std::optional<Array> basic_view(const Array& array, const Subscripts& subscripts) {
  std::vector<Subscript> list;
  for (const Entry& entry : subscripts.entries) {
    if (std::holds_alternative<Array>(entry.value)) return std::nullopt;
    list.push_back(std::get<Subscript>(entry.value));
  }
  return array.at(list);
}

Array* lone_mask(Subscripts& subscripts) {
  Array* array = subscripts.entries.size() == 1 ? std::get_if<Array>(&subscripts.entries[0].value) : nullptr;
  return array != nullptr && array->dtype() == bool_ ? array : nullptr;
}

/// Assigns values that are the same wherever the mask holds, which needs no count.
void fill_masked(const Array& array, Array mask, Source values) {
  if (!array.is_writeable()) refuse_write("setitem", *stored(array.code()));
  const Shape rest(array.shape().begin() + mask.ndim(), array.shape().end());
  const CodePointer code = fitted("setitem", std::move(values), array.dtype(), rest, array.device());
  ArrayOperand filling = code->form == Code::Form::constant
                             ? ArrayOperand(static_cast<const Constant&>(*code).value)
                             : ArrayOperand(materialized(code, array.device()).astype(array.dtype()));
  if (!rest.empty())
    mask = Array(spread_over(mask.code(), array.shape(), array.device(), static_cast<int>(rest.size())));
  array.assign(where(std::move(mask), std::move(filling), array));
}

void add_at_positions(const Array& totals, const Positions& positions, const Source& values) {
  Call call("add_at", positions.shape);
  const BinRule rule{[](const Value& position) { return where(position[1], position[0], -1); }};
  const Binning binning{call.source(positions), rule, call.source(*values.code())};
  add_to_bins(call, binning, *stored(totals.code()));
}

}  // namespace
}  // namespace detail

using detail::Resolver;

Array getitem(Array array, Subscripts subscripts) {
  if (std::optional<Array> view = detail::basic_view(array, subscripts)) return *std::move(view);
  if (Array* mask = detail::lone_mask(subscripts); mask != nullptr && mask->shape() == array.shape()) {
    return extract(std::move(*mask), std::move(array));
  }
  const detail::PositionsPointer positions = Resolver("getitem", array).resolve(std::move(subscripts));
  return read_at(Source(std::move(array)).code(), positions);
}

void setitem(const Array& array, Subscripts subscripts, Source values) {
  if (const std::optional<Array> view = detail::basic_view(array, subscripts)) return view->assign(std::move(values));
  if (Array* mask = detail::lone_mask(subscripts)) {
    detail::require_mask_shape("setitem", *mask, array.shape(), 0);
    if (values.size() == 1 || values.shape().size() <= array.ndim() - mask->ndim()) {
      return detail::fill_masked(array, std::move(*mask), std::move(values));
    }
  }
  write_at(array, Resolver("setitem", array).resolve(std::move(subscripts)), std::move(values));
}

void add_at(const Array& array, Subscripts subscripts, Source values) {
  const DType dtype = array.dtype();
  if (!dtype.is_number()) detail::fail<TypeError>("add_at: the array is of {}, but must be of numbers", dtype);
  if (!array.is_writeable()) detail::refuse_write("add_at", *detail::stored(array.code()));
  const detail::PositionsPointer positions = Resolver("add_at", array).resolve(std::move(subscripts));
  const Source terms(detail::fitted("add_at", std::move(values), dtype, positions->shape, array.device()));

  // Booleans are counted, and a GPU has no atomics for narrow types.
  if (dtype == bool_ || (dtype.size() < 4 && array.device().capabilities().prefers_tiles)) {
    const Array wide = array.astype(dtype == bool_ ? int64 : int32).copy();
    detail::add_at_positions(wide, *positions, terms);
    array.assign(wide.astype(dtype));
  } else {
    detail::add_at_positions(array, *positions, terms);
  }
}

}  // namespace treadle
