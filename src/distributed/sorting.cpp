// A sample sort. Items are ordered by their keys and then by their indices in the whole array, so no two are equal,
// and equal keys spread over the ranks like any others.
//
// A sample gives each rank a range of that order. The ranks group their items by owner, exchange them and sort what
// they got, so each item is sorted only once. Last, the few that lie past an even share move to a neighbour.

#include "distributed/sorting.hpp"

#include <bit>

#include "algorithms/sort/key.hpp"
#include "array/each.hpp"
#include "array/passing.hpp"
#include "distributed/grouping.hpp"
#include "distributed/settings.hpp"
#include "treadle/distributed/algorithms.hpp"

namespace treadle {
namespace detail {
namespace {

/// An item's place in the order.
struct Place {
  auto operator<=>(const Place&) const = default;

  uint64_t code;
  int64_t index;
};

/// Where the ranks' ranges start, and who owns each item.
class Splitting {
 public:
  Splitting(Collective& call, const Source& keys, const KeyOrder& order, const Stretches& blocks)
      : call_(call), keys_(keys), order_(order), own_(blocks[call.rank]), total_(blocks.back().end()) {}

  /// The owner of each of this rank's items, by a sample of so many from all ranks.
  Array owners(int64_t samples) const {
    std::vector<Place> sample = call_.gather(own_sample(samples)).items;
    std::ranges::sort(sample);
    std::vector<Place> starts;
    for (const Stretch& share : even_blocks(std::ssize(sample), call_.size)) {
      if (share.first > 0) starts.push_back(share.count > 0 ? sample[share.first] : past_all);
    }
    return classify(starts);
  }

 private:
  static constexpr Place past_all = {UINT64_MAX, INT64_MAX};

  /// One item of each of `samples` equal stretches of the whole array, at an offset that no period in the keys follows.
  std::vector<Place> own_sample(int64_t samples) const {
    std::vector<int64_t> indices;
    const int64_t length = total_ / samples, longer = total_ % samples;
    for (int64_t k = own_.first / (length + 1); k < samples; ++k) {
      const int64_t index = k * length + std::min(k, longer) + static_cast<int64_t>(Key().add(k).low % length);
      if (index >= own_.end()) break;
      if (index >= own_.first) indices.push_back(index - own_.first);
    }

    const Device device = device_for(*keys_.code());
    const Array chosen = asarray(indices, device), codes = empty(chosen.shape(), uint64, device);
    Call call(call_.label, chosen.shape());
    const Port key = call.source(*keys_.code(), keys_.shape());
    const KeyCoder coder(call, order_);
    const auto at = pass_array(call, chosen, "chosen"), out = pass_array(call, codes, "codes");
    launch_each(call, "sample_keys", [&](const Value& k) { out()[k] = cast(coder(key.at(at()[k])), uint64); });

    std::vector<Place> sample;
    for (const uint64_t code : codes.to_vector<uint64_t>())
      sample.push_back({code, own_.first + indices[sample.size()]});
    return sample;
  }

  /// Counts, for each item, the starts that are not past it.
  Array classify(std::vector<Place> starts) const {
    const Device device = device_for(*keys_.code());
    const Array owners = empty(own_.count, owner_type(call_.size), device);
    const Sink sink(owners);
    Call call(call_.label, keys_.shape());
    const Port key = call.source(*keys_.code()), out = call.sink(*sink.code(), {owners.dtype()});
    const KeyCoder coder(call, order_);
    const DType code_type = coder.code_type();
    // Narrow indices fill as many lanes as narrow codes do.
    const DType index_type = own_.count <= INT32_MAX && !settings().wide_indices ? int32 : int64;
    for (Place& start : starts) start.index = std::clamp<int64_t>(start.index - own_.first, 0, own_.count);
    const auto reaches = [](const Value& code, const Value& i, const Value& start_code, const Value& start_index) {
      return (code > start_code) | ((code == start_code) & (i >= start_index));
    };

    if (const int few = distributed_settings().few_ranks; call_.size <= few) {
      call.mix(few);
      starts.resize(few - 1, {UINT64_MAX, own_.count});
      std::vector<std::array<Call::ScalarArgument, 2>> bounds;
      for (const auto& [code, index] : starts)
        bounds.push_back({call.integer(static_cast<int64_t>(code), code_type), call.integer(index, index_type)});
      launch_each(call, "find_owners", [&](const Value& i) {
        const Value code = coder(key.at(i)), index = cast(i, index_type);
        Value owner = cast(0, int32);
        for (const auto& bound : bounds) owner = owner + cast(reaches(code, index, bound[0](), bound[1]()), int32);
        out.at(i, {cast(owner, owners.dtype())});
      });
      return owners;
    }

    const auto padded = static_cast<int64_t>(std::bit_ceil(starts.size() + 1));
    starts.resize(padded, {UINT64_MAX, own_.count});
    const auto table = pass_array(call, asarray(starts.data(), {padded, 2}, uint64, device), "starts");
    launch_each(call, "search_owners", [&](const Value& i) {
      const Value code = cast(coder(key.at(i)), uint64);
      Var owner(int64), step = table().shape(0) / 2;
      while_([&] { return step > 0; },
             [&] {
               const Value row = owner + step - 1;
               owner += where(reaches(code, i, table()(row, 0), cast(table()(row, 1), int64)), step, 0);
               step /= 2;
             });
      out.at(i, {cast(owner, owners.dtype())});
    });
    return owners;
  }

  Collective& call_;
  const Source& keys_;
  const KeyOrder& order_;
  Stretch own_;
  int64_t total_;
};

std::string checked_sort(std::string_view label, const Source& keys, const std::vector<Source>& values,
                         const SortOptions& options, const KeyOrder& order) {
  if (keys.shape().size() != 1)
    fail<ValueError>("{}: the keys have the shape {}, but must have one axis", label, keys.shape());
  checked_axis(options.axis, keys.shape(), label);
  if (keys.dtype().kind() == Kind::complex)
    fail<TypeError>("{}: the keys are {}; sort by their imaginary and then by their real parts", label, keys.dtype());
  std::string claim =
      fmt::format("{} bits of {} keys, {}", order.bits, keys.dtype(), options.descending ? "descending" : "ascending");
  for (const Source& column : values) {
    claim += ", values of " + describe_rows(label, column) + (column.code() == keys.code() ? " (the keys)" : "");
    if (column.shape()[0] == keys.size()) continue;
    fail<ValueError>("{}: {} keys but values of shape {}; each key needs one row", label, keys.size(), column.shape());
  }
  return claim;
}

/// Sends each item to its owner. A sample that would overload a rank is replaced by a larger one, and at worst by all.
std::vector<Array> send_to_owners(Collective& call, const std::vector<Source>& columns, const KeyOrder& order,
                                  const Stretches& blocks) {
  const DistributedSettings& tuning = distributed_settings();
  const Splitting splitting(call, columns[0], order, blocks);
  const int64_t total = blocks.back().end();
  for (int64_t samples = std::min(tuning.samples_per_rank * call.size, tuning.most_samples);; samples *= 4) {
    const Grouping grouping(call.label, splitting.owners(std::min(samples, total)), call.size);
    const Routing route = Routing::of_counts(call, grouping.counts());
    if (is_lopsided(call.numbers(route.arrivals()))) continue;
    std::vector<Array> rows = grouping(columns);
    for (Array& column : rows) column = route.deliver(call, column);
    return rows;
  }
}

/// Evens out the blocks that the ranks have sorted. Nearly all items stay on their rank, so they are sorted straight
/// into their places in the result, unless the margins that this needs would waste memory.
class Levelling {
 public:
  Levelling(Collective& call, const Stretches& sorted) : call_(call), sorted_(sorted[call.rank]) {
    const Stretches shares = even_blocks(sorted.back().end(), call.size);
    route_ = Routing::between(sorted, shares, call.rank);
    share_ = shares[call.rank];
    const int64_t margin = round_up(std::max<int64_t>(share_.first - sorted_.first, 0), aligned_rows);
    sorted_.first += margin - share_.first, share_.first = margin;
    is_in_place_ = std::max(sorted_.end(), share_.end()) <= share_.count + share_.count / 8;
    if (is_in_place_) route_.sent[call.rank] = route_.received[call.rank] = {};
  }

  Array room_for(const Array& column) const {
    return empty_rows(is_in_place_ ? std::max(sorted_.end(), share_.end()) : sorted_.count, column);
  }
  /// Where the sorted rows go.
  Array sorted_part(const Array& room) const {
    return is_in_place_ ? room.slice({sorted_.first, sorted_.end()}) : room;
  }

  Array level(const Array& room) const {
    Array block = is_in_place_ ? room.slice({share_.first, share_.end()}) : empty_rows(share_.count, room);
    route_.deliver(call_, sorted_part(room), block);
    return block;
  }

 private:
  /// The result then starts as aligned as a new array.
  static constexpr int64_t aligned_rows = 128;

  Collective& call_;
  Routing route_;
  /// Within a room, if it holds both.
  Stretch sorted_, share_;
  bool is_in_place_;
};

}  // namespace

std::vector<Array> sort_blocks(Collective& call, const Source& keys, const std::vector<Source>& values,
                               const SortOptions& options) {
  const KeyOrder order(call.label, keys.dtype(), options);
  const Stretches blocks =
      end_to_end(call.numbers(keys.size(), checked_sort(call.label, keys, values, options, order)));
  call.works_on(device_for(*keys.code()));
  if (call.size == 1 || blocks.back().end() == 0 || values.empty()) return sort_rows(call.label, keys, values, options);

  // The keys travel first, and only once.
  std::vector<Source> columns = {keys};
  for (const Source& column : values) {
    if (column.code() != keys.code()) columns.push_back(column);
  }
  std::vector<Array> arrived = send_to_owners(call, columns, order, blocks);
  const Levelling levelling(call, end_to_end(call.numbers(arrived[0].size())));
  std::vector<Array> rooms;
  {
    std::vector<Source> wanted;
    std::vector<Array> outputs;
    size_t next = 1;
    for (const Source& column : values) {
      const Array& rows = arrived[column.code() == keys.code() ? 0 : next++];
      wanted.emplace_back(rows);
      outputs.push_back(levelling.sorted_part(rooms.emplace_back(levelling.room_for(rows))));
    }
    sort_rows(call.label, arrived[0], wanted, options, outputs);
    arrived.clear();
  }
  for (Array& room : rooms) room = levelling.level(room);
  return rooms;
}

}  // namespace detail

using detail::Collective;

Array distributed::sort(const Source& values, const Communicator& ranks, const SortOptions& options) {
  return Collective::run(ranks, "sort",
                         [&](Collective& call) { return sort_blocks(call, values, {values}, options)[0]; });
}

std::vector<Array> distributed::sort_by_key(const Source& keys, const std::vector<Source>& values,
                                            const Communicator& ranks, const SortOptions& options) {
  return Collective::run(ranks, "sort_by_key",
                         [&](Collective& call) { return sort_blocks(call, keys, values, options); });
}

}  // namespace treadle
