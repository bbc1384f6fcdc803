#include "random/lanes.hpp"

#include "core/promotion.hpp"
#include "lang/access.hpp"
#include "random/parameters.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Loops are padded to whole vectors of this many lanes. A scalar remainder would be slow, and would round differently.
constexpr int widest_vector = 16;
/// A multiple of that many batches of any size.
constexpr int tile_elements = 512;

/// A value for each element of a tile.
Var tile_of(DType dtype) { return Var::uninitialized(DType::array(dtype, tile_elements)); }

Value padded(const Value& count, int width = 1) {
  return (count + (widest_vector * width - 1)) / (widest_vector * width) * widest_vector;
}

class LaneTile {
 public:
  LaneTile(const DrawForm& form, const Drawing& drawing, const Value& first, const Value& count)
      : form_(form), drawing_(drawing), first_(first), count_(count), pending_count_(count) {}

  void read(const Port& pairs) {
    for (int part = 0; part < 2; ++part) given_.push_back(tile_of(part_type(pairs.code->dtype, part)));
    for_(count_, [&](Value k) {
      const Value pair = pairs.at(first_ + k);
      for (int part = 0; part < 2; ++part) given_[part][k] = pair[part];
    });
    for_(count_, padded(count_, form_.batch_size()) * form_.batch_size(), [&](Value k) { move_parameters(0, k); });
  }

  void draw() {
    const bool shares_blocks = form_.batch_size() > 1 || !may_reject(form_.family);
    if (shares_blocks) try_batches();
    if (!may_reject(form_.family)) return;
    if_(pending_count_ > 0, [&] {
      for_(tile_elements, [&](Value k) { pending_[k] = k; });
      if (shares_blocks) keep_rejected();
      Var attempt = constant(uint32, shares_blocks ? 1 : 0, Location());
      while_([&] { return pending_count_ > 0; },
             [&] {
               try_pending(attempt);
               keep_rejected();
               attempt += 1;
             });
    });
  }

  void write(const Port& out) const {
    for_(count_, [&](Value k) { out.at(first_ + k, {values_[k]}); });
  }

 private:
  std::vector<Words> parameters_of(const Value& run, int count) const {
    std::vector<Words> own;
    for (int k = 0; !given_.empty() && k < count; ++k) {
      own.push_back(derived_parameters(form_.family, given_[0][run * count + k], given_[1][run * count + k]));
    }
    return own;
  }

  void move_parameters(const Operand& from, const Value& to) {
    for (const Var& part : given_) part[to] = part[from];
  }

  /// The first attempt, which computes each block once. It leaves nothing pending if nothing is rejected.
  void try_batches() {
    const int width = form_.batch_size();
    const Value first_batch = first_ / width, attempt = constant(uint32, 0, Location());
    Var any_rejected(int32);
    for_(padded(count_, width), [&](Value batch) {
      const auto candidates = drawing_.try_batch(first_batch + batch, attempt, parameters_of(batch, width));
      for (int k = 0; k < width; ++k) {
        values_[batch * width + k] = candidates[k].value;
        if (!may_reject(form_.family)) continue;
        const Value is_rejected = cast(!candidates[k].is_accepted, int32);
        is_rejected_[batch * width + k] = is_rejected;
        any_rejected |= is_rejected;
      }
    });
    pending_count_ *= any_rejected;
  }

  void try_pending(const Value& attempt) {
    const Var tried = tile_of(form_.dtype);
    for_(padded(pending_count_), [&](Value k) {
      const auto next = drawing_.try_element(cast(first_ + pending_[k], uint64), attempt, parameters_of(k, 1));
      tried[k] = next.value;
      is_rejected_[k] = cast(!next.is_accepted, int32);
    });
    for_(Loop::rolled, pending_count_, [&](Value k) { values_[pending_[k]] = tried[k]; });
  }

  void keep_rejected() {
    Var kept(int64);
    for_(pending_count_, [&](Value k) {
      pending_[kept] = pending_[k];
      move_parameters(k, kept);
      kept += is_rejected_[k];
    });
    pending_count_ = kept;
  }

  const DrawForm& form_;
  const Drawing& drawing_;
  Value first_, count_;
  Var values_ = tile_of(form_.dtype);
  /// The places of the elements that still lack a value. The arrays after it are in the same order.
  Var pending_count_, pending_ = tile_of(int64);
  Var is_rejected_ = tile_of(int32);
  std::vector<Var> given_;
};

}  // namespace

void fill_in_lanes(const DrawForm& form, std::span<const Value> arguments, const Port& pairs, const Port& out,
                   const Value& begin, const Value& end) {
  const auto fill_with = [&](std::span<const Value> values) {
    const Drawing drawing(form, values, true);
    for_(begin, end, tile_elements, [&](Value first) {
      LaneTile tile(form, drawing, first, minimum(end - first, tile_elements));
      if (pairs.code != nullptr) tile.read(pairs);
      tile.draw();
      tile.write(out);
    });
  };
  if (form.family != Family::gamma || pairs.code != nullptr) return fill_with(arguments);
  // Only shapes below 1 need a power, which is a quarter of the work.
  Words without_exponent(arguments.begin(), arguments.end());
  without_exponent.back() = Value();
  if_(arguments.back() > 0, [&] { fill_with(arguments); }).else_([&] { fill_with(without_exponent); });
}

}  // namespace treadle::detail
