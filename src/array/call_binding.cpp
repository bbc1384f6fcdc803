// How a Call gathers its arguments and settles their aliasing and layout.

#include <bit>
#include <limits>

#include "array/call.hpp"
#include "array/settings.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/symbols.hpp"
#include "lang/access.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle::detail {
namespace {

bool broadcasts_to(const Shape& shape, const Shape& target) {
  if (shape == target) return true;
  const std::optional<Shape> common = broadcast_shapes(shape, target);
  return common && *common == target;
}

/// Whether one parameter can serve two uses of the same elements.
bool can_merge(const Access& a, const Access& b) {
  return a.pass == b.pass && ((a.at_own_index && b.at_own_index) || a.is_written == b.is_written);
}

}  // namespace

void refuse_mixed_devices(std::string_view operation, Device first, Device second) {
  fail<ValueError>("{}: one array is on {} and another on {}; copy one to the other device", operation, first.id(),
                   second.id());
}

void refuse_impure(std::string_view label, std::string_view code, std::string_view array) {
  fail<TypeError>("{}: {} writes to {}, but may run more than once for an index; write in a Sink or an Elementwise",
                  label, code, array);
}

Device device_for(const Code& source) {
  Call call("Source", source.shape);
  call.source(source);
  return call.device();
}

void require_call_shape(const Code& code, const Call& call) {
  if (code.shape == call.space()) return;
  fail<ValueError>("{}: a lambda or snippet of shape {} cannot run over the shape {}", call.label(), code.shape,
                   call.space());
}

Port Call::bind(const Code& code, const Binding& binding) {
  if (binding.in_space && code.has_shape &&
      !(binding.is_sink ? code.shape == space() : broadcasts_to(code.shape, space()))) {
    fail<ValueError>("{}: the shapes {} and {} do not match", label_, code.shape, space());
  }
  const Port port{this, &code, uses_.size(), bound_space_};
  code.bind(*this, binding);
  // This ends the code's words in the key.
  mix(~uses_.size());
  return port;
}

Port Call::bind(const Code& code, const Binding& binding, const Shape& space) {
  const int outer = std::exchange(bound_space_, static_cast<int>(spaces_.size()));
  spaces_.push_back(IndexSpace(space));
  mix(~static_cast<uint64_t>(bound_space_) << 32);
  const Port port = bind(code, binding);
  bound_space_ = outer;
  return port;
}

void Call::use_over(const Code& code, const Binding& binding, const Shape& space) {
  uses_.push_back({static_cast<int>(spaces_.size())});
  bind(code, binding, space);
}

Call::ScalarArgument Call::scalar(const Scalar& value) {
  if (value.is_stand_in()) [[unlikely]] {
    Symbols::require_own(value);
    const ScalarArgument argument = integer(0, value.dtype());
    scalars_.back().symbol = Symbols::symbol_of(value);
    return argument;
  }
  const bool is_small = value.dtype().size() <= 8;
  const ScalarArgument argument = integer(*static_cast<const int64_t*>(value.data()), value.dtype());
  if (!is_small) scalars_.back().bytes = value.data();
  return argument;
}

Call::ArrayArgument Call::scratch(const Buffer& buffer, DType dtype, int64_t count, std::string_view name) {
  mix(dtype.id());
  arrays_.push_back(
      {.buffer = &buffer, .dtype = dtype, .access = {.name = name}, .first_scalar = integer(count).position});
  return {this, static_cast<int>(arrays_.size()) - 1};
}

Call::ArrayArgument Call::array(const Stored& array, Pass pass, std::string_view name) {
  return {this, add_array(array, {.pass = pass, .is_read = true, .is_written = true, .name = name})};
}

int Call::add_array(const Stored& array, const Access& access) {
  if (device_ && array.device() != *device_) refuse_mixed_devices(label_, *device_, array.device());
  device_ = array.device();
  mix(array.dtype.id() << 2 | static_cast<int>(access.pass));
  arrays_.push_back({.array = &array,
                     .buffer = &array.storage->buffer,
                     .dtype = array.dtype,
                     .access = access,
                     .space = bound_space_,
                     .is_strided = access.pass == Pass::view && !array.is_contiguous});
  return static_cast<int>(arrays_.size()) - 1;
}

void Call::use_array(const Stored& array, const Access& wanted) {
  Access access = wanted;
  if (bound_space_ != 0) access.at_own_index = access.overwrites = false;
  const auto matches = [&](const ArraySlot& slot) {
    return slot.buffer == &array.storage->buffer && slot.dtype == array.dtype && slot.array->coincides_with(array) &&
           can_merge(slot.access, access) && (access.pass != Pass::element || slot.space == bound_space_);
  };
  const auto position = static_cast<int>(std::find_if(arrays_.begin(), arrays_.end(), matches) - arrays_.begin());
  if (position == arrays_.size()) {
    add_array(array, access);
  } else {
    mix(position);
    // A read-only view may coincide with the array that is written.
    if (access.is_written && !arrays_[position].access.is_written) arrays_[position].array = &array;
    Access& merged = arrays_[position].access;
    merged.is_read |= access.is_read;
    merged.is_written |= access.is_written;
    merged.at_own_index &= access.at_own_index;
  }
  uses_.push_back({position, access.is_written});
}

const Code& Call::use_code(CodePointer code) {
  uses_.push_back({static_cast<int>(kept_.size())});
  return *kept_.emplace_back(std::move(code));
}

Device Call::device() {
  if (!device_) device_ = Device::current();
  return *device_;
}

bool Call::may_touch(const Stored& array) const {
  return std::any_of(arrays_.begin(), arrays_.end(),
                     [&](const ArraySlot& slot) { return slot.array != nullptr && slot.array->may_overlap(array); });
}

int64_t Call::widest_element() const {
  int64_t widest = 0;
  for (const ArraySlot& slot : arrays_) {
    if (slot.access.at_own_index) widest = std::max(widest, slot.dtype.size());
  }
  return widest;
}

SmallVector<Call::ElementArray, 4> Call::element_arrays(int space) {
  if (!is_prepared_) prepare();
  SmallVector<ElementArray, 4> found;
  for (int position = 0; position < arrays_.size(); ++position) {
    const ArraySlot& slot = arrays_[position];
    if (slot.space == space && slot.access.pass == Pass::element)
      found.push_back({slot.array, {this, position}, slot.access.is_read, slot.access.is_written});
  }
  return found;
}

const Stored& Call::keep_copy(const Stored& array) {
  return static_cast<const Stored&>(*kept_.emplace_back(Array(borrow(array)).copy().code()));
}

void Call::replace_by_copy(ArraySlot& slot) {
  slot.array = &keep_copy(*slot.array);
  slot.buffer = &slot.array->storage->buffer;
}

void Call::copy_back(const ArraySlot& slot) {
  const Array copied(borrow(*slot.array)), original(borrow(*slot.original));
  if (slot.untouched == nullptr) return original.assign(copied);
  const Array untouched(borrow(*slot.untouched));
  treadle::for_each(copied.size(), [&](Value i) {
    const std::vector<Value> now = to_words(copied[i], Location()), before = to_words(untouched[i], Location());
    Value has_changed = now[0] != before[0];
    for (size_t k = 1; k < now.size(); ++k) has_changed = has_changed | (now[k] != before[k]);
    if_(has_changed, [&] { original[i] = copied[i]; });
  });
}

/// An input that the call may overwrite at another index is copied first.
void Call::separate_overlaps() {
  for (ArraySlot& slot : arrays_) {
    if (slot.access.pass != Pass::pointer || slot.array->is_contiguous) continue;
    if (slot.access.is_written) slot.original = slot.array;
    replace_by_copy(slot);
  }
  for (ArraySlot& slot : arrays_) {
    if (slot.original == nullptr) continue;
    const auto writes_there_too = [&](const ArraySlot& other) {
      return &other != &slot && other.access.is_written &&
             slot.original->may_overlap(other.original != nullptr ? *other.original : *other.array);
    };
    if (std::any_of(arrays_.begin(), arrays_.end(), writes_there_too)) slot.untouched = &keep_copy(*slot.array);
  }
  for (ArraySlot& written : arrays_) {
    if (!written.access.is_written) continue;
    for (ArraySlot& other : arrays_) {
      if (other.buffer != written.buffer || &other == &written || !other.array->may_overlap(*written.array)) continue;
      const bool is_in_place =
          written.access.at_own_index && other.access.at_own_index && other.array->coincides_with(*written.array);
      if (is_in_place || other.access.is_written) {
        written.is_exclusive = other.is_exclusive = false;
      } else {
        replace_by_copy(other);
      }
    }
  }
}

/// Merges the axes along which all elements move evenly, and adds the extents and strides that are left.
void Call::lay_out_elements(int position) {
  IndexSpace& space = spaces_[position];
  space.count_position = integer(space.size).position;
  const auto is_dense = [&](const ArraySlot& slot) {
    return slot.array->is_contiguous && slot.array->size == space.size;
  };
  SmallVector<ArraySlot*, 8> strided;
  for (ArraySlot& slot : arrays_) {
    if (slot.space == position && slot.access.pass == Pass::element && !is_dense(slot)) strided.push_back(&slot);
  }
  if (strided.empty()) return;

  constexpr int64_t narrow_limit = std::numeric_limits<int32_t>::max();
  Shape extents = space.shape;
  SmallVector<Strides, 4> strides;
  space.is_narrow = space.size <= narrow_limit && !settings().wide_indices;
  for (const ArraySlot* slot : strided) {
    strides.push_back(broadcast_strides(slot->array->shape, slot->array->strides, space.shape));
    space.is_narrow &= (slot->array->end - slot->array->begin) / slot->dtype.size() <= narrow_limit;
  }
  merge_axes(extents, strides);
  space.rank = static_cast<int>(extents.size());
  space.is_narrow &= space.rank > 1;
  const DType index_type = space.is_narrow ? int32 : int64;

  space.first_extent = static_cast<int>(scalars_.size());
  for (int axis = 1; axis < space.rank; ++axis) {
    integer(extents[axis], index_type);
    if (!space.is_narrow) continue;
    // For n below 2^31, n / extent = (high half of n * multiplier, plus n) >> shift (Granlund and Montgomery, 1994).
    const auto extent = static_cast<uint64_t>(std::max<int64_t>(extents[axis], 1));
    const int shift = static_cast<int>(std::bit_width(extent - 1));
    integer(static_cast<int64_t>((((uint64_t{1} << shift) - extent) << 32) / extent + 1), uint32);
    integer(shift, uint32);
  }
  for (size_t k = 0; k < strided.size(); ++k) {
    ArraySlot& slot = *strided[k];
    slot.is_strided = true;
    slot.ends_dense = strides[k].back() == 1;
    slot.first_scalar = static_cast<int>(scalars_.size());
    for (int axis = 0; axis < space.rank; ++axis) {
      slot.moving_axes |= static_cast<uint64_t>(strides[k][axis] != 0) << axis;
      integer(strides[k][axis], index_type);
    }
    mix(slot.moving_axes << 1 | slot.ends_dense);
  }
}

void Call::prepare() {
  is_prepared_ = true;
  groups_position_ = integer(0).position;
  separate_overlaps();
  for (int space = 0; space < spaces_.size(); ++space) lay_out_elements(space);
  for (ArraySlot& slot : arrays_) {
    if (slot.array == nullptr) continue;
    slot.is_aligned = wants_alignment_ && slot.array->offset % 16 == 0;
    const bool has_extents = slot.access.pass != Pass::element;
    mix((has_extents ? slot.array->shape.size() : 0) << 3 | slot.is_exclusive << 2 | slot.is_aligned << 1 |
        slot.is_strided);
    if (!has_extents) continue;
    slot.first_scalar = static_cast<int>(scalars_.size());
    for (const int64_t extent : slot.array->shape) integer(extent);
    for (size_t axis = 0; slot.is_strided && axis < slot.array->shape.size(); ++axis)
      integer(slot.array->strides[axis]);
  }
  mix(reinterpret_cast<uintptr_t>(&device().state()) | is_heavy_ << 1 | contracts_);
}

}  // namespace treadle::detail
