// How a Transfer's route is chosen.

#include "array/transfer.hpp"
#include "core/layout.hpp"

namespace treadle::detail {
namespace {

/// Neighbours fewer than this do not fill the sectors and bursts of memory.
constexpr int64_t long_stretch = 32;

class Planner {
 public:
  Planner(const Footprint& footprint, const Transfer& transfer)
      : footprint_(footprint),
        output_(footprint.main_output(transfer.out)),
        prefers_tiles_(transfer.out.call->device().capabilities().prefers_tiles) {
    const bool has_source = transfer.in.code != nullptr && transfer.in.code->form != Code::Form::constant;
    for (const Track& track : footprint.tracks()) {
      if (track.role == Track::Role::array || &track == &output_ ||
          (has_source && &track == &footprint.main_input(transfer.in))) {
        voters_.push_back(&track);
      }
    }
    for (int axis = 0; axis < footprint.shape().size(); ++axis) {
      if (footprint.shape()[axis] > 1) free_.push_back(axis);
    }
    std::sort(free_.begin(), free_.end(),
              [&](int a, int b) { return std::pair(step(output_, a), b) > std::pair(step(output_, b), a); });
  }

  void plan(Route& route) {
    AxisList &along = route.directions[Route::along], &across = route.directions[Route::across];
    const bool is_row_major = std::is_sorted(free_.begin(), free_.end());
    const AxisList all = free_;

    // Arrays may share a short fastest axis, as images do, and still disagree about the next.
    extend(along, output_);
    const AxisList shared = along, others = free_;
    while (rival_of(along) == nullptr && footprint_.extent(along) < long_stretch && extend(along, output_)) continue;
    const Track* rival = rival_of(along);
    if (rival == nullptr) along = shared, free_ = others;
    extend(across, rival != nullptr ? *rival : output_);
    if (area(route) < long_stretch * long_stretch) {
      lengthen(along, output_);
      if (rival != nullptr) lengthen(across, *rival);
    }

    // The elements of a small rectangle are near each other in any order, so they all go in the output's.
    const int64_t elements = area(route);
    const bool is_small = elements < 8 * long_stretch;
    if (is_small) {
      along.clear(), across.clear(), free_ = all;
      while (footprint_.extent(along) < elements) extend(along, output_);
      extend(across, output_);
    }
    route.directions[Route::outer] = free_;
    route.arrays_disagree = rival != nullptr && !is_small;
    // A CPU pays for the start of each row.
    const bool has_short_rows = !prefers_tiles_ && footprint_.extent(shared) <= Route::short_side;
    route.is_needless = is_row_major && !route.arrays_disagree && !has_short_rows;
    for (const Track* track : voters_) {
      // Gathers pass an array only for its offsets, which is then neither read nor written.
      const bool is_input = track->role == Track::Role::array ? track->elements.is_read && !track->elements.is_written
                                                              : track != &output_;
      if (route.arrays_disagree && is_input && skips(*track, along, across.back())) route.crosswise.push_back(track);
    }
  }

 private:
  static int64_t step(const Track& track, int axis) { return std::abs(track.strides[axis]); }

  int64_t area(const Route& route) const {
    return footprint_.extent(route.directions[Route::along]) * footprint_.extent(route.directions[Route::across]);
  }

  /// The axis, other than these, along which a track makes its shortest steps; or -1.
  int fastest_but(const Track& track, const AxisList& excluded) const {
    int fastest = -1;
    for (int axis = 0; axis < footprint_.shape().size(); ++axis) {
      if (step(track, axis) == 0 || contains(excluded, axis)) continue;
      if (fastest < 0 || step(track, axis) <= step(track, fastest)) fastest = axis;
    }
    return fastest;
  }

  /// Whether a track skips elements when it goes along these axes, and could pick them up along the other.
  static bool skips(const Track& track, const AxisList& axes, int other) {
    const auto is_slower = [&](int axis) { return step(track, axis) > step(track, other); };
    return step(track, other) != 0 && std::any_of(axes.begin(), axes.end(), is_slower);
  }

  const Track* rival_of(const AxisList& axes) const {
    for (const Track* track : voters_) {
      const int other = fastest_but(*track, axes);
      if (other >= 0 && skips(*track, axes, other)) return track;
    }
    return nullptr;
  }

  void take(AxisList& direction, int axis) {
    direction.push_back(axis);
    std::rotate(direction.begin(), direction.end() - 1, direction.end());
    free_.resize(std::remove(free_.begin(), free_.end(), axis) - free_.begin());
  }

  /// Adds a track's fastest free axis to a direction, and those that continue it evenly in all arrays.
  bool extend(AxisList& direction, const Track& track) {
    if (free_.empty()) return false;
    const auto is_faster = [&](int a, int b) {
      return step(track, a) != 0 && (step(track, b) == 0 || step(track, a) < step(track, b));
    };
    for (const int* next = std::min_element(free_.begin(), free_.end(), is_faster); next != free_.end();) {
      const int last = *next;
      take(direction, last);
      next = std::find_if(free_.begin(), free_.end(), [&](int axis) {
        return std::ranges::all_of(voters_, [&](const Track* voter) {
          return footprint_.is_even(*voter, {axis, last});
        });
      });
    }
    return true;
  }

  /// Extends a short direction for as long as it follows the track's memory. Such coordinates cost divisions.
  void lengthen(AxisList& direction, const Track& track) {
    while (footprint_.extent(direction) < long_stretch && contains(free_, fastest_but(track, direction)))
      extend(direction, track);
  }

  const Footprint& footprint_;
  const Track& output_;
  bool prefers_tiles_;
  /// The tracks whose order matters.
  SmallVector<const Track*, 8> voters_;
  /// The axes that no direction has taken, in the order of the output's memory.
  AxisList free_;
};

}  // namespace

Route::Route(const Footprint& footprint, const Transfer& transfer) { Planner(footprint, transfer).plan(*this); }

RouteSettings& route_settings() {
  static RouteSettings values;
  return values;
}

}  // namespace treadle::detail
