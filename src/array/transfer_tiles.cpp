// How a Transfer follows its route, one rectangle for each group.

#include <bit>

#include "array/addressing.hpp"
#include "array/transfer.hpp"
#include "core/layout.hpp"
#include "treadle/lang/group.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {
namespace {

constexpr int along = Route::along, across = Route::across;

/// Something for each of those two directions.
template <class T>
using Pair = std::array<T, 2>;

/// Larger elements fill whole sectors by themselves.
constexpr int64_t widest_staged = 16;
constexpr int64_t least_area = 128;

class Walk {
 public:
  Walk(const Route& route, const Footprint& footprint, const Transfer& transfer)
      : call_(*transfer.out.call),
        device_(call_.device().capabilities()),
        footprint_(footprint),
        transfer_(transfer),
        addressing_(call_, footprint, route.directions) {
    const Pair<int64_t> extents = {footprint.extent(route.directions[along]),
                                   footprint.extent(route.directions[across])};
    // A CPU's cache holds a narrow rectangle as it is.
    const bool is_narrow = std::min(extents[along], extents[across]) <= Route::short_side;
    int64_t area = preferred_area(extents[along] * extents[across], is_narrow), staged_bytes = 0;
    for (const Track* track : route.crosswise) {
      const bool helps = device_.prefers_tiles
                             ? footprint.is_closer(*track, route.directions[across], route.directions[along])
                             : !is_narrow;
      const int64_t bytes = type_of(*track).size();
      if (!helps || bytes > widest_staged || !fits(least_area, staged_bytes + bytes)) continue;
      staged_.push_back(track);
      staged_bytes += bytes;
      call_.mix(track - footprint.tracks().data());
    }
    while (!fits(area, staged_bytes)) area /= 2;
    shape_rectangle(area, extents, route.arrays_disagree);
    if (device_.prefers_tiles) threads_ = group_size_for(area);

    for (const int direction : {along, across}) {
      counts_[direction] = divide_up(extents[direction], sides_[direction]);
      is_even_[direction] = {true, true};
      for (const Track& track : footprint.tracks()) {
        if (track.role != Track::Role::array || footprint.is_even(track, route.directions[direction])) continue;
        is_even_[direction][std::ranges::count(staged_, &track) > 0 ? across : along] = false;
      }
      call_.mix(~(sides_[direction] << 2 | is_even_[direction][0] << 1 | is_even_[direction][1]));
    }
    groups_ = counts_[along] * counts_[across] * footprint.extent(route.directions[Route::outer]);
  }

  void launch() {
    const DType index_type = addressing_.index_type();
    const auto count_along = call_.integer(counts_[along], index_type);
    const auto count_across = call_.integer(counts_[across], index_type);
    call_.launch({"elementwise", groups_, threads_}, [&] {
      const auto [strip, column] = divide(cast(group_index(), index_type), count_along());
      const auto [plane, row] = divide(strip, count_across());
      Rectangle rectangle{addressing_.origin().at(Route::outer, plane), {column * sides_[along], row * sides_[across]}};
      for (const int direction : {along, across})
        rectangle.size[direction] =
            minimum(addressing_.extent(direction) - rectangle.first[direction], sides_[direction]);
      for (const Track* track : staged_) rectangle.tiles.push_back(local_array(padded_area(), type_of(*track)));
      device_.prefers_tiles ? share_out(rectangle) : loop_over(rectangle);
    });
  }

 private:
  struct Rectangle {
    Place at(int direction, const Value& step, const Place& from) const {
      return from.at(direction, first[direction] + step);
    }
    Place at(const Pair<Value>& steps) const { return at(along, steps[along], at(across, steps[across], plane)); }

    Place plane;
    Pair<Value> first, size;
    /// One for each staged track.
    std::vector<View> tiles;
  };

  DType type_of(const Track& track) const {
    return track.role == Track::Role::array ? track.elements.array->dtype : transfer_.in.code->dtype;
  }

  /// Padding adds at most a half.
  bool fits(int64_t area, int64_t item_bytes) const {
    return (area + area / 2 + 16) * item_bytes <= std::min<int64_t>(device_.local_memory_bytes, 256 << 10);
  }

  int64_t preferred_area(int64_t plane, bool is_narrow) const {
    if (call_.is_heavy()) return least_area;
    const auto item_bytes = static_cast<int64_t>(std::bit_ceil<uint64_t>(std::max<int64_t>(call_.widest_element(), 4)));
    if (!device_.prefers_tiles)
      return std::max<int64_t>(route_settings().chunk_bytes / (is_narrow ? 4 : 1) / item_bytes, least_area);
    const int64_t large = route_settings().tile_bytes / item_bytes;
    const bool fills_device = plane >= 2 * large && call_.size() >= 4 * large * device_.compute_units;
    return std::max<int64_t>(fills_device ? large : std::min<int64_t>(large, 1024), least_area);
  }

  int group_size_for(int64_t area) const {
    const int64_t items = call_.widest_element() < 4 ? 16 : 8;
    const auto most = static_cast<int64_t>(std::bit_floor<unsigned>(device_.max_group_size));
    return static_cast<int>(std::min(std::max(area / items, least_area), most));
  }

  /// A square or a line, as far as the extents allow.
  void shape_rectangle(int64_t area, const Pair<int64_t>& extents, bool is_square) {
    const auto cover = [&](int direction) { return static_cast<int64_t>(std::bit_ceil<uint64_t>(extents[direction])); };
    const int64_t side = is_square ? int64_t{1} << std::countr_zero<uint64_t>(area) / 2 : 1;
    const int64_t height = std::min(cover(across), std::max(side, area / cover(along)));
    sides_ = {static_cast<int>(area / height), static_cast<int>(height)};
  }

  /// A tile's rows are its short side, and one more: an odd pitch puts the elements of a column in different banks.
  int short_side() const { return sides_[along] < sides_[across] ? along : across; }
  int padded_area() const { return (sides_[short_side()] | 1) * sides_[1 - short_side()]; }
  Value slot(const Pair<Value>& steps) const {
    return steps[1 - short_side()] * (sides_[short_side()] | 1) + steps[short_side()];
  }

  /// What the staged tracks hold at a place.
  std::vector<Value> fetch(const Place& place) const;
  /// The index of a port, with the elements of staged arrays in their tiles.
  Index index(const Port& port, const Rectangle& rectangle, const Place& place, const Value& slot) const;
  Value read(const Rectangle& rectangle, const Place& place, const Value& slot) const;

  void share_out(const Rectangle& rectangle) const;
  void prefetch(const Rectangle& rectangle, int order, int fast, const Value& line) const;
  void loop_over(const Rectangle& rectangle) const;

  Call& call_;
  const Capabilities& device_;
  const Footprint& footprint_;
  const Transfer& transfer_;
  Addressing addressing_;
  int threads_ = 1;
  SmallVector<const Track*, 4> staged_;
  Pair<int> sides_{};
  Pair<int64_t> counts_{};
  /// For each direction: whether it is free of divisions for the arrays that go along, and for the staged ones.
  Pair<Pair<bool>> is_even_{};
  int64_t groups_ = 0;
};

std::vector<Value> Walk::fetch(const Place& place) const {
  std::vector<Value> values;
  for (const Track* track : staged_) {
    values.push_back(track->role == Track::Role::array ? place.element(*track)
                                                       : transfer_.in(place.index(transfer_.in)));
  }
  return values;
}

Index Walk::index(const Port& port, const Rectangle& rectangle, const Place& place, const Value& slot) const {
  Index index = place.index(port);
  for (Index::Element& element : index.elements) {
    for (size_t k = 0; k < staged_.size(); ++k) {
      if (staged_[k]->role == Track::Role::array && element.array == staged_[k]->elements.argument.position)
        element.address = rectangle.tiles[k][slot].address();
    }
  }
  return index;
}

Value Walk::read(const Rectangle& rectangle, const Place& place, const Value& slot) const {
  for (size_t k = 0; k < staged_.size(); ++k) {
    if (staged_[k]->role != Track::Role::array) return rectangle.tiles[k][slot];
  }
  return transfer_.read(index(transfer_.in, rectangle, place, slot));
}

/// Work-items past an edge read its last element instead, so that all their loads can be in flight at once.
void Walk::share_out(const Rectangle& rectangle) const {
  const int items = sides_[along] * sides_[across] / threads_;
  const auto steps_of = [&](int item, int fastest) {
    const int side = sides_[fastest];
    Pair<Value> steps;
    steps[fastest] = (local_index() & (side - 1)) + item * threads_ % side;
    steps[1 - fastest] = (local_index() >> std::countr_zero<unsigned>(side)) + item * threads_ / side;
    return steps;
  };
  const auto clamped = [&](const Pair<Value>& steps) {
    return rectangle.at({minimum(steps[0], rectangle.size[0] - 1), minimum(steps[1], rectangle.size[1] - 1)});
  };

  std::vector<std::vector<Value>> fetched;
  for (int item = 0; item < items; ++item) fetched.push_back(fetch(clamped(steps_of(item, across))));
  for (int item = 0; item < items; ++item) {
    for (size_t k = 0; k < staged_.size(); ++k) rectangle.tiles[k][slot(steps_of(item, across))] = fetched[item][k];
  }
  if (!staged_.empty()) barrier();

  std::vector<Value> values;
  for (int item = 0; item < items; ++item)
    values.push_back(read(rectangle, clamped(steps_of(item, along)), slot(steps_of(item, along))));
  for (int item = 0; item < items; ++item) {
    const Pair<Value> steps = steps_of(item, along);
    if_((steps[0] < rectangle.size[0]) & (steps[1] < rectangle.size[1]),
        [&] { transfer_.write(index(transfer_.out, rectangle, rectangle.at(steps), slot(steps)), values[item]); });
  }
}

/// The lines of a rectangle are too short for the hardware's own prefetching.
void Walk::prefetch(const Rectangle& rectangle, int order, int fast, const Value& line) const {
  const int slow = 1 - fast;
  const Value later = minimum(line + route_settings().prefetched_lines, rectangle.size[slow] - 1);
  const Place start = rectangle.at(slow, later, rectangle.plane);
  for (const Track& track : footprint_.tracks()) {
    const bool is_reached = track.elements.is_read || track.elements.is_written;
    if (!is_reached || (std::ranges::count(staged_, &track) > 0) != (order == across)) continue;
    const auto per_line = static_cast<int>(std::max<int64_t>(64 / type_of(track).size(), 1));
    for_(Loop::rolled, 0, rectangle.size[fast], per_line,
         [&](Value step) { treadle::prefetch(rectangle.at(fast, step, start).element(track)); });
  }
}

void Walk::loop_over(const Rectangle& rectangle) const {
  const auto sweep = [&](int order, const std::function<void(const Place&, const Value&)>& body) {
    // A rectangle is in the cache as a whole, so its inner loop had better be long and free of divisions.
    const auto is_good = [&](int direction) {
      return sides_[direction] > Route::short_side && is_even_[direction][order];
    };
    const int fast = !is_good(order) && is_good(1 - order) ? 1 - order : order, slow = 1 - fast;
    for_(Loop::rolled, rectangle.size[slow], [&](Value line) {
      if (!staged_.empty()) prefetch(rectangle, order, fast, line);
      const Place start = rectangle.at(slow, line, rectangle.plane);
      for_(rectangle.size[fast], [&](Value step) {
        body(rectangle.at(fast, step, start), slot(fast == along ? Pair<Value>{step, line} : Pair<Value>{line, step}));
      });
    });
  };
  if (!staged_.empty()) {
    sweep(across, [&](const Place& place, const Value& slot) {
      const std::vector<Value> values = fetch(place);
      for (size_t k = 0; k < staged_.size(); ++k) rectangle.tiles[k][slot] = values[k];
    });
  }
  sweep(along, [&](const Place& place, const Value& slot) {
    transfer_.write(index(transfer_.out, rectangle, place, slot), read(rectangle, place, slot));
  });
}

}  // namespace

void follow(const Route& route, const Footprint& footprint, const Transfer& transfer) {
  Walk(route, footprint, transfer).launch();
}

}  // namespace treadle::detail
