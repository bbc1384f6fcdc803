#include "array/footprint.hpp"

#include "core/layout.hpp"

namespace treadle::detail {

void Footprint::add(const Port& port, const Shape& own, const AxisList& axes) {
  const auto add_track = [&](Track::Role role, const Strides& strides) -> Track& {
    Track& track = tracks_.emplace_back(Track{role, port.space});
    track.strides.resize(shape_.size(), 0);
    for (size_t k = 0; k < own.size(); ++k) track.strides[axes[k]] = own[k] == 1 ? 0 : strides[k];
    return track;
  };
  add_track(Track::Role::flat_index, row_major_strides(own));
  const auto arrays = port.call->element_arrays(port.space);
  for (const Call::ElementArray& elements : arrays) {
    add_track(Track::Role::array, broadcast_strides(elements.array->shape, elements.array->strides, own)).elements =
        elements;
  }

  // These spare a lambda of one index for each axis its divisions.
  if (own.size() < 2 || std::ranges::any_of(arrays, &Call::ElementArray::is_read)) return;
  for (size_t axis = 0; axis < own.size(); ++axis) {
    Strides unit;
    unit.resize(own.size(), 0);
    unit[axis] = 1;
    add_track(Track::Role::axis_index, unit);
  }
}

int64_t Footprint::extent(const AxisList& axes) const {
  int64_t product = 1;
  for (const int axis : axes) product *= shape_[axis];
  return product;
}

const Track& Footprint::largest(const Port& port, bool Call::ElementArray::*is_wanted) const {
  const auto rank = [&](const Track& track) -> int64_t {
    if (track.space != port.space) return -2;
    if (track.role == Track::Role::flat_index) return -1;
    return track.role == Track::Role::array && track.elements.*is_wanted ? track.elements.array->size : -2;
  };
  return *std::max_element(tracks_.begin(), tracks_.end(),
                           [&](const Track& a, const Track& b) { return rank(a) < rank(b); });
}

Footprint::Merged Footprint::merge(const Track& track, const AxisList& axes) const {
  Merged merged;
  for (const int axis : axes) {
    merged.extents.push_back(shape_[axis]);
    merged.strides.push_back(track.strides[axis]);
  }
  merge_axes(merged.extents, std::span(&merged.strides, 1));
  if (merged.extents[0] == 1) merged.strides[0] = 0;
  return merged;
}

bool Footprint::is_closer(const Track& track, const AxisList& near, const AxisList& far) const {
  const int64_t small = std::abs(merge(track, near).strides.back()), large = std::abs(merge(track, far).strides.back());
  return small != 0 && (large == 0 || small < large);
}

}  // namespace treadle::detail
