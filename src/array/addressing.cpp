#include "array/addressing.hpp"

#include <limits>

#include "array/settings.hpp"
#include "core/layout.hpp"
#include "lang/access.hpp"

namespace treadle::detail {
namespace {

/// A CPU gains nothing from 32 bits, and its compiler vectorises better without them.
DType index_type_for(const Footprint& footprint, std::span<const AxisList> directions, const Capabilities& device) {
  constexpr int64_t limit = std::numeric_limits<int32_t>::max() - (1 << 20);
  const auto is_short = [&](const AxisList& axes) { return footprint.extent(axes) <= limit; };
  const auto stays_near = [&](const Track& track) {
    const Reach reach = reach_of(footprint.shape(), track.strides);
    return reach.highest - reach.lowest <= limit;
  };
  const bool is_narrow = device.prefers_tiles && !settings().wide_indices &&
                         std::ranges::all_of(directions, is_short) &&
                         std::ranges::all_of(footprint.tracks(), stays_near);
  return is_narrow ? int32 : int64;
}

}  // namespace

std::pair<Value, Value> divide(const Value& dividend, const Value& divisor) {
  const DType bits = integer_type(false, dividend.dtype().size());
  const Value quotient = cast(cast(dividend, bits) / cast(divisor, bits), dividend.dtype());
  return {quotient, dividend - quotient * divisor};
}

Addressing::Addressing(Call& call, const Footprint& footprint, std::span<const AxisList> directions)
    : call_(call),
      footprint_(footprint),
      index_type_(index_type_for(footprint, directions, call.device().capabilities())) {
  for (int direction = 0; direction < directions.size(); ++direction) {
    extents_.push_back(call.integer(footprint.extent(directions[direction]), index_type_));
    for (int track = 0; track < footprint.tracks().size(); ++track) {
      const auto [extents, strides] = footprint.merge(footprint.tracks()[track], directions[direction]);
      for (size_t k = extents.size(); k-- > 0;) {
        if (k == 0 && strides[k] == 0) continue;
        Leg& leg = legs_.emplace_back(Leg{track, direction, extents[k], strides[k], k == 0});
        if (!leg.is_slowest) leg.traced_extent = call.integer(leg.extent, index_type_);
        if (leg.stride != 1) leg.traced_stride = call.integer(leg.stride, index_type_);
        call.mix(track << 8 | direction << 2 | leg.is_slowest << 1 | (leg.stride == 1));
      }
    }
  }
  call.mix(~(footprint.tracks().size() << 32 | legs_.size()));
}

bool Addressing::has_runs(int track, int direction, int length) const {
  const Leg* fastest = std::find_if(legs_.begin(), legs_.end(),
                                    [&](const Leg& leg) { return leg.track == track && leg.direction == direction; });
  if (fastest == legs_.end() || fastest->stride != 1 || fastest->extent % length != 0) return false;
  const Stored* array = footprint_.tracks()[track].elements.array;
  return (array == nullptr || array->offset % 16 == 0) && std::all_of(legs_.begin(), legs_.end(), [&](const Leg& leg) {
           return leg.track != track || &leg == fastest || leg.stride % length == 0;
         });
}

int Addressing::find_runs(const Track& main, int direction, int length) {
  const std::span<const Track> tracks = footprint_.tracks();
  if (!has_runs(static_cast<int>(&main - tracks.data()), direction, length)) length = 1;
  for (int track = 0; length > 1 && track < tracks.size(); ++track) {
    if (tracks[track].space != main.space || !has_runs(track, direction, length)) continue;
    aligned_.push_back(track);
    call_.mix(track);
  }
  call_.mix(~static_cast<uint64_t>(length));
  return length;
}

Place Addressing::origin() const {
  Place origin(*this);
  origin.offsets_.assign(footprint_.tracks().size(), cast(0, index_type_));
  return origin;
}

Place Place::at(int direction, const Value& coordinate) const {
  Place moved = *this;
  std::vector<Value> rests(offsets_.size(), cast(coordinate, addressing_->index_type_));
  for (const Addressing::Leg& leg : addressing_->legs_) {
    if (leg.direction != direction) continue;
    Value& rest = rests[leg.track];
    Value steps = rest;
    if (!leg.is_slowest) std::tie(rest, steps) = divide(rest, leg.traced_extent());
    moved.offsets_[leg.track] = (leg.stride == 1 ? steps : steps * leg.traced_stride()) + moved.offsets_[leg.track];
  }
  return moved;
}

std::vector<Index> Place::run(const Port& port, int direction, const Value& first, int length) const {
  Place start = at(direction, first);
  if (length == 1) return {start.index(port)};
  // The mask changes nothing, but shows the compiler the alignment.
  for (const int track : addressing_->aligned_) start.offsets_[track] = start.offsets_[track] & -length;
  std::vector<Index> indices;
  for (int k = 0; k < length; ++k) indices.push_back(at(direction, first + k).index(port, &start, k));
  return indices;
}

Index Place::index(const Port& port, const Place* run_start, int steps) const {
  const std::span<const Track> tracks = addressing_->footprint_.tracks();
  Index index{.space = port.space};
  for (int k = 0; k < tracks.size(); ++k) {
    if (tracks[k].space != port.space) continue;
    const bool is_in_run = run_start != nullptr && std::ranges::count(addressing_->aligned_, k) > 0;
    const Value offset = is_in_run ? cast(run_start->offsets_[k], int64) + steps : cast(offsets_[k], int64);
    const Call::ArrayArgument& array = tracks[k].elements.argument;
    switch (tracks[k].role) {
      case Track::Role::flat_index: index.flat = offset; break;
      case Track::Role::axis_index: index.position.push_back(offset); break;
      case Track::Role::array:
        index.elements.push_back({array.position, offset, offset_address(array.address(), offset, false, Location())});
    }
  }
  return index;
}

Ref Place::element(const Track& track) const {
  const Value& offset = offsets_[&track - addressing_->footprint_.tracks().data()];
  const Value address = offset_address(track.elements.argument.address(), offset, false, Location());
  return {load(address, Location()), address, Location()};
}

}  // namespace treadle::detail
