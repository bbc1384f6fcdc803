// The network on a GPU. A batch's keys lie in local memory, each line padded to a power of two, and never move. Each
// work-item holds the words of neighbouring slots in registers, where most comparators then fall.

#include "algorithms/group.hpp"
#include "algorithms/sort/network.hpp"

namespace treadle::detail {
namespace {

/// A gap after every 32 slots spreads the work-items' stretches over the banks of local memory.
Value padded(const Value& slot) { return slot + (slot >> 5); }

/// The words of a work-item.
class Words {
 public:
  Words(int count, bool spans_subgroups) : count_(count), words_(Var::uninitialized(DType::array(uint32, count))) {
    if (spans_subgroups) exchanged_ = local_array(group_size() * count, uint32);
  }

  Ref operator[](int k) const { return words_[k]; }

  /// Sorts each line of `length` words, a power of two.
  void sort(const Value& length) const {
    for (int run = 1; run < count_; run *= 2) {
      if_(length > run, [&] { change([&](std::vector<Value>& words) { merge_odd_even(words, run); }); });
    }
    Var width = 1;
    while_([&] { return width * count_ < length; },
           [&] {
             // Comparing two runs back to front leaves two bitonic halves, with all the lower words in the first.
             exchange(width, true);
             Var distance = width >> 1;
             while_([&] { return distance > 0; }, [&] { exchange(distance, false), distance >>= 1; });
             change(sort_bitonic);
             width *= 2;
           });
  }

 private:
  void change(const std::function<void(std::vector<Value>&)>& body) const {
    std::vector<Value> words;
    for (int k = 0; k < count_; ++k) words.push_back(words_[k]);
    body(words);
    for (int k = 0; k < count_; ++k) words_[k] = words[k];
  }

  /// One comparator for each word, with another work-item.
  void exchange(const Value& distance, bool is_mirrored) const {
    const Value mask = is_mirrored ? 2 * distance - 1 : distance, is_upper = (local_index() & distance) != 0;
    const auto compare_with = [&](const std::function<Value(const Value& word, int k)>& partners) {
      change([&](std::vector<Value>& words) {
        const std::vector<Value> own = words;
        for (int k = 0; k < count_; ++k) {
          const int facing = is_mirrored ? count_ - 1 - k : k;
          const Value other = partners(own[facing], facing);
          words[k] = where((other < own[k]) != is_upper, other, own[k]);
        }
      });
    };
    const auto by_shuffles = [&] { compare_with([&](const Value& word, int) { return shuffle_xor(word, mask); }); };
    const auto by_local_memory = [&] {
      for (int k = 0; k < count_; ++k) (*exchanged_)[local_index() + k * group_size()] = words_[k];
      barrier();
      compare_with(
          [&](const Value&, int k) -> Value { return (*exchanged_)[(local_index() ^ mask) + k * group_size()]; });
      barrier();
    };
    if (!exchanged_) return by_shuffles();
    if (subgroup_size() == 1) return by_local_memory();
    if_(distance < subgroup_size(), by_shuffles).else_(by_local_memory);
  }

  int count_;
  Var words_;
  std::optional<View> exchanged_;
};

class NetworkTile {
 public:
  NetworkTile(const SortPorts& ports, const Batch& batch, int slot_bits)
      : ports_(ports),
        batch_(batch),
        slots_(1 << slot_bits),
        levels_(batch.levels & 31),
        line_bits_((slot_bits - batch.levels) & 31),
        length_(1 << levels_),
        keys_(local_array(slots_ + slots_ / 32, ports.order.dtype)),
        order_(local_array(slots_ + slots_ / 32, uint16)) {}

  /// Returns the keys' evidence. It has a barrier.
  Value load() const {
    const Value first_key = ports_.key(batch_.line(cast(0, int32)).flat(cast(0, int32)));
    Var evidence = Rounds::evidence(ports_, first_key, first_key);
    for_each_spot(8, [&](const std::vector<Spot>& spots) {
      std::vector<Var> keys;
      for (const Spot& spot : spots) {
        Var& key = keys.emplace_back(ports_.coder.last_key());
        if_(spot.is_item, [&] { key = ports_.key(spot.line.flat(spot.position)); });
      }
      for (size_t k = 0; k < spots.size(); ++k) {
        keys_[padded(spots[k].slot)] = keys[k];
        evidence |= where(spots[k].is_item, Rounds::evidence(ports_, keys[k], first_key), 0);
      }
    });
    return group_reduce(evidence, [](const Value& a, const Value& b) { return a | b; });
  }

  /// It ends with a barrier.
  void sort(const Rounds& rounds, bool spans_subgroups) const {
    const int count = slots_ / group_size();
    const Value first = local_index() * count, own = padded(first);
    const auto slot_in_line = [&](int k, const Value& word) {
      return ((first + k) & -length_) | (cast(word, int32) & (length_ - 1));
    };
    // Between rounds, a word is the slot of its key.
    const Words words(count, spans_subgroups);
    for (int k = 0; k < count; ++k) words[k] = cast(first + k, uint32), order_[own + k] = first + k;

    rounds.for_each([&](const Rounds::WordOf& word_of) {
      for (int k = 0; k < count; ++k) words[k] = word_of(keys_[padded(words[k])], first + k);
      words.sort(length_);
      barrier();
      if (ports_.may_go_bare) {
        if_(rounds.are_bare(), [&] {
          for (int k = 0; k < count; ++k) keys_[own + k] = ports_.key_of(words[k]);
          break_();
        });
      }
      for (int k = 0; k < count; ++k) words[k] = order_[padded(slot_in_line(k, words[k]))];
      barrier();
      for (int k = 0; k < count; ++k) order_[own + k] = words[k];
    });
    barrier();
  }

  void store() const {
    for_each_spot(4, [&](const std::vector<Spot>& spots) {
      std::vector<SortPorts::Cargo> cargoes;
      for (const Spot& spot : spots) {
        const Value origin = cast(order_[padded(spot.slot)], int32);
        SortPorts::Cargo& cargo = cargoes.emplace_back(ports_.empty_cargo());
        if_(spot.is_item, [&] {
          const Value position = origin & (length_ - 1);
          ports_.fetch(cargo, spot.line.flat(position), position, keys_[padded(origin)]);
        });
      }
      for (size_t k = 0; k < spots.size(); ++k)
        if_(spots[k].is_item, [&] { ports_.deliver(spots[k].line.flat(spots[k].position), cargoes[k]); });
    });
  }

 private:
  struct Spot {
    Value slot;
    Batch::Line line;
    Value position, is_item;
  };

  /// Neighbouring work-items take neighbours in device memory, several each so that their loads are all in flight.
  void for_each_spot(int together, const std::function<void(const std::vector<Spot>&)>& body) const {
    together = std::min(together, slots_ / group_size());
    for_(Loop::rolled, local_index(), slots_, together * group_size(), [&](Value first) {
      std::vector<Spot> spots;
      for (int k = 0; k < together; ++k) {
        const Value turn = first + k * group_size();
        const Value number = batch_.is_interleaved ? turn & ((1 << line_bits_) - 1) : turn >> levels_;
        const Value position = batch_.is_interleaved ? turn >> line_bits_ : turn & (length_ - 1);
        const Batch::Line line = batch_.line(number);
        spots.push_back(
            {batch_.is_interleaved ? number * length_ + position : turn, line, position, position < line.length});
      }
      body(spots);
    });
  }

  const SortPorts& ports_;
  const Batch& batch_;
  int slots_;
  /// The masks on these tell the compiler that shifts are short.
  Value levels_, line_bits_;
  Value length_;
  View keys_;
  /// The slot of the key that belongs at each slot, as far as the rounds have come.
  View order_;
};

}  // namespace

void Network::sort_tiled(const Batch& batch) const {
  const NetworkTile tile(ports_, batch, slot_bits_);
  tile.sort(Rounds(ports_, tile.load(), batch.levels), spans_subgroups_);
  tile.store();
}

}  // namespace treadle::detail
