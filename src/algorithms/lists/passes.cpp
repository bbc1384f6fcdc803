#include "algorithms/lists/passes.hpp"

#include <limits>

#include "algorithms/faults.hpp"
#include "core/layout.hpp"
#include "lang/access.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

constexpr int parts_per_place = 3;

/// Generators tend to loop for long and unevenly, so groups are small and chunks are short.
constexpr int objects_per_group = 128, longest_chunk = 4096, chunks_per_thread = 64;

/// Launches a kernel that runs `body(i)` for each object.
template <class Body>
void for_each_object(Call& call, const char* name, const Body& body) {
  const Capabilities& device = call.device().capabilities();
  if (device.prefers_tiles) {
    const int threads = std::min(objects_per_group, device.max_group_size);
    return call.launch({name, divide_up(call.size(), threads), threads},
                       [&] { if_(index() < call.count(), [&] { body(index()); }); });
  }
  const int64_t size = std::clamp<int64_t>(call.size() / device.compute_units / chunks_per_thread, 1, longest_chunk);
  const auto chunk = call.integer(size);
  call.launch({name, divide_up(call.size(), size)}, [&] {
    // A compiler that knows the number is not negative divides it faster.
    const Value begin = maximum(group_index() * chunk(), 0);
    for_(begin, minimum(begin + chunk(), call.count()), body);
  });
}

Call::ArrayArgument add_starts(Call& call, const CountedList& counted) {
  const Array& starts = counted.starts;
  call.mix(counted.list);
  return call.scratch(stored(starts.code())->storage->buffer, starts.dtype(), starts.size(), "starts");
}

}  // namespace

Value pack_places(const std::vector<ListPlace>& places) {
  std::vector<Operand> parts;
  for (const ListPlace& place : places) parts.insert(parts.end(), {place.next, place.begin, place.end});
  return tuple(parts);
}

std::vector<ListPlace> unpack_places(const Value& packed) {
  std::vector<ListPlace> places;
  for (int first = 0; first < packed.dtype().count(); first += parts_per_place) {
    const Location here;
    places.push_back({part(packed, first, here), part(packed, first + 1, here), part(packed, first + 2, here)});
  }
  return places;
}

int64_t ListPasses::largest_index() const {
  return index_type_ == int32 ? std::numeric_limits<int32_t>::max() : std::numeric_limits<int64_t>::max();
}

Port ListPasses::bind(Call& call, const Code& generator, DType place_type) const {
  // A compiler could fuse other products in each pass, and a test on the result would then not be repeatable.
  call.forbid_contraction();
  return call.sink(generator, {tuple_type(std::vector(size_t{parts_per_place} * layout_.size(), place_type))});
}

std::vector<ListPlace> ListPasses::empty_places(DType place_type) const {
  std::vector<ListPlace> places;
  for (int list = 0; list < layout_.size(); ++list) {
    places.push_back({Var(place_type), cast(0, place_type), cast(0, place_type)});
  }
  return places;
}

void ListPasses::count(const Code& generator, std::span<CountedList> lists) const {
  Call call(layout_.label, objects_);
  const Port generate = bind(call, generator, int64);
  std::vector<Call::ArrayArgument> counts;
  for (CountedList& list : lists) {
    list.starts = empty(call.size() + 1, index_type_, call.device());
    counts.push_back(add_starts(call, list));
  }
  // This keeps the sum of the counts from overflowing. Should one be cut short and still fit, the write pass reports
  // it.
  const auto bound = call.integer(std::min((int64_t{1} << 62) / std::max<int64_t>(call.size(), 1), largest_index()));

  for_each_object(call, "count_lists", [&](const Value& i) {
    const std::vector<ListPlace> places = unpack_places(generate.at(i, {pack_places(empty_places(int64))}));
    for (size_t k = 0; k < lists.size(); ++k) counts[k]()[i] = minimum(places[lists[k].list].next, bound());
  });
}

void ListPasses::write(const Code& generator, std::span<const CountedList> lists) const {
  Call call(layout_.label, objects_);
  const Port generate = bind(call, generator, index_type_);
  std::vector<Call::ArrayArgument> starts;
  std::vector<Call::ScalarArgument> capacities;
  for (const CountedList& list : lists) {
    starts.push_back(add_starts(call, list));
    capacities.push_back(call.integer(list.capacity.value_or(largest_index()), index_type_));
  }
  const Faults faults(call,
                      "object {} did not append the {} items that were counted; the generator must be repeatable");

  for_each_object(call, "write_lists", [&](const Value& i) {
    std::vector<ListPlace> before = empty_places(index_type_);
    for (size_t k = 0; k < lists.size(); ++k) {
      ListPlace& place = before[lists[k].list];
      place.next = place.begin = starts[k]()[i];
      place.end = starts[k]()[i + 1];
    }
    const std::vector<ListPlace> after = unpack_places(generate.at(i, {pack_places(before)}));
    for (size_t k = 0; k < lists.size(); ++k) {
      const ListPlace& place = after[lists[k].list];
      if_(place.next != place.end, [&] {
        const Value is_cut_off = (place.next > place.end) & (place.end == capacities[k]());
        if_(!is_cut_off, [&] { faults.report(i, place.end - place.begin); });
      });
    }
  });
}

}  // namespace treadle::detail
