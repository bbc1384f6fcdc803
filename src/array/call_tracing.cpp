// What a Call offers to the kernels that it traces.

#include "array/call.hpp"
#include "array/settings.hpp"
#include "lang/access.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {

Value Port::operator()(const Index& index, std::span<const Value> inputs) const {
  Cursor cursor(*call, first_use);
  return code->emit(cursor, index, inputs);
}

View Call::view_of(int position) const {
  const ArraySlot& slot = arrays_[position];
  const auto rank = static_cast<int>(slot.array != nullptr ? slot.array->shape.size() : 1);
  const auto extents = tracing_->scalars.begin() + slot.first_scalar, strides = extents + rank;
  return {tracing_->pointers[position], {extents, strides}, {strides, strides + (slot.is_strided ? rank : 0)}};
}

Value Call::element_address(int position, const Index& index) const {
  const ArraySlot& slot = arrays_[position];
  if (slot.access.pass != Pass::element) return view_of(position)[index.flat].address();
  for (const Index::Element& element : index.elements) {
    if (element.array == position) return element.address;
  }
  if (const auto stage = tracing_->stages.find(position); stage != tracing_->stages.end()) {
    stage->second.is_used = true;
    return stage->second.block[index.flat - stage->second.first].address();
  }
  return offset_address(tracing_->pointers[position], element_offset(position, index), false, Location());
}

Value Call::element_offset(int position, const Index& index) const {
  for (const Index::Element& element : index.elements) {
    if (element.array == position) return element.offset;
  }
  const ArraySlot& slot = arrays_[position];
  Value offset = slot.is_strided ? Value() : index.flat;
  const int rank = spaces_[slot.space].rank;
  for (int axis = 0; axis < rank; ++axis) {
    if ((slot.moving_axes >> axis & 1) == 0) continue;
    const Value coordinate = rank == 1 ? index.flat : index.coordinates[axis];
    const bool is_unit = slot.ends_dense && axis == rank - 1;
    const Value step = is_unit ? coordinate : coordinate * tracing_->scalars[slot.first_scalar + axis];
    offset = offset.dtype() ? offset + step : step;
  }
  return offset.dtype() ? offset : 0;
}

Index Call::index(const Value& flat, int space) const {
  const IndexSpace& layout = spaces_[space];
  Index index{.flat = cast(flat, int64), .space = space};
  if (layout.rank == 1) return index;
  index.coordinates.resize(layout.rank);
  Value rest = cast(flat, layout.is_narrow ? int32 : int64);
  for (int axis = layout.rank - 1; axis > 0; --axis) {
    const Value* extent = &tracing_->scalars[layout.extent_position(axis)];
    const auto by_multiplying = [&, dividend = cast(rest, uint32)] {
      const Value high = cast((cast(dividend, uint64) * extent[1]) >> 32, uint32);
      return cast((high + dividend) >> extent[2], int32);
    };
    const Value quotient = layout.is_narrow ? by_multiplying() : rest / extent[0];
    index.coordinates[axis] = rest - quotient * extent[0];
    rest = quotient;
  }
  index.coordinates[0] = rest;
  return index;
}

void Call::for_each_index(const Value& begin, const Value& end, const std::function<void(const Index&)>& body) const {
  const IndexSpace& layout = spaces_[0];
  if (layout.rank == 1) return for_(begin, end, [&](Value flat) { body(index(flat)); });
  // Only the start of each row needs divisions.
  const Value row_length = tracing_->scalars[layout.extent_position(layout.rank - 1)];
  Var next = begin;
  while_([&] { return next < end; },
         [&] {
           Index first = index(next);
           for (Value& coordinate : first.coordinates) coordinate = cast(coordinate, int64);
           const Value length = minimum(row_length - first.coordinates.back(), end - first.flat);
           for_(length, [&](Value step) {
             Index moved = first;
             moved.flat = first.flat + step;
             moved.coordinates.back() = first.coordinates.back() + step;
             body(moved);
           });
           next += length;
         });
}

void Call::want_streaming() {
  const Capabilities& capabilities = device().capabilities();
  if (!capabilities.has_streaming_stores || streams_position_ >= 0) return;
  int64_t bytes = 0;
  for (const ArraySlot& slot : arrays_) bytes += slot.array != nullptr ? slot.array->end - slot.array->begin : 0;
  streams_position_ =
      integer(bytes > std::min(capabilities.cache_bytes, settings().largest_cached_bytes), bool_).position;
}

Value Call::stream_blocks(const Value& begin, const Value& end,
                          const std::function<void(const Value&, const Value&)>& body) const {
  std::vector<int> streamed;
  for (int position = 0; position < arrays_.size(); ++position) {
    const ArraySlot& slot = arrays_[position];
    const bool is_dense = slot.access.pass == Pass::element && !slot.is_strided;
    if (is_dense && slot.access.overwrites && !slot.access.is_read && slot.is_exclusive && slot.dtype.size() <= 64) {
      streamed.push_back(position);
    }
  }
  if (streams_position_ < 0 || !may_stream_ || is_heavy_ || spaces_[0].rank > 1 || streamed.empty()) return begin;

  const int size = settings().stream_block;
  const Value stop = where(tracing_->scalars[streams_position_], end - (end - begin) % size, begin);
  for_(begin, stop, size, [&](Value first) {
    for (const int position : streamed) {
      tracing_->stages.emplace(position,
                               Tracing::Stage{Var::uninitialized(DType::array(arrays_[position].dtype, size)), first});
    }
    body(first, first + size);
    for (const int position : streamed) {
      const Tracing::Stage& stage = tracing_->stages.at(position);
      if (stage.is_used) store_streaming(View(tracing_->pointers[position], {count()})[first], stage.block);
    }
    tracing_->stages.clear();
  });
  return stop;
}

int64_t Call::dense_input_bytes() const {
  int64_t bytes = 0;
  for (const ArraySlot& slot : arrays_) bytes += slot.is_dense_input(0) ? slot.dtype.size() : 0;
  return bytes;
}

void Call::prefetch_inputs(const Value& first, const Value& items, const Value& worker, int workers, int line_bytes,
                           int space) const {
  for (int position = 0; position < arrays_.size(); ++position) {
    const ArraySlot& slot = arrays_[position];
    if (!slot.is_dense_input(space)) continue;
    const auto per_line = static_cast<int>(std::max<int64_t>(line_bytes / slot.dtype.size(), 1));
    const View array =
        slot.access.pass == Pass::element ? View(tracing_->pointers[position], {count(space)}) : view_of(position);
    if_(first + items <= array.size(), [&] {
      for_(Loop::rolled, worker * per_line, items, workers * per_line, [&](Value k) { prefetch(array[first + k]); });
    });
  }
}

}  // namespace treadle::detail
