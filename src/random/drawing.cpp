#include "random/drawing.hpp"

#include <map>
#include <mutex>

#include "core/layout.hpp"
#include "core/spin_lock.hpp"
#include "lang/access.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Of equal parts of a list, the one at a position that only the device knows.
Words part_at(const Words& list, int parts, int length, const Value& position) {
  Words chosen(list.begin(), list.begin() + length);
  for (int part = 1; part < parts; ++part) {
    for (int k = 0; k < length; ++k) chosen[k] = where(position == part, list[part * length + k], chosen[k]);
  }
  return chosen;
}

/// A routine of its own keeps the engine's constants from becoming arguments of the lambda that calls it.
std::shared_ptr<const Routine> element_routine(const DrawForm& form, std::span<const Value> arguments) {
  static auto& routines = *new std::map<std::tuple<Engine, Family, uintptr_t>, std::shared_ptr<const Routine>>;
  const std::tuple key(form.engine, form.family, form.dtype.id());
  {
    const std::lock_guard lock(SpinLock::of(&routines));
    if (const auto found = routines.find(key); found != routines.end()) return found->second;
  }
  const auto body = [&](Trace& trace) {
    Words parameters;
    for (const Value& argument : arguments) parameters.push_back(trace.parameter(argument.dtype()));
    const Value flat = trace.parameter(uint64, Space::none, "i");
    return Drawing(form, parameters).element(flat);
  };
  const std::shared_ptr<const Routine> routine = trace_routine("random", nullptr, Location(), body).routine;
  const std::lock_guard lock(SpinLock::of(&routines));
  return routines.try_emplace(key, routine).first->second;
}

}  // namespace

DrawForm::DrawForm(Engine engine, Family family, DType dtype)
    : engine(engine),
      family(family),
      dtype(dtype),
      sample(family, dtype),
      batch_samples(sample.takes_whole_blocks ? 1 : block_size(engine) / sample.words),
      batch_blocks(static_cast<int>(divide_up(sample.words, block_size(engine)))) {}

Drawing::Drawing(const DrawForm& form, std::span<const Value> arguments, bool in_lanes)
    : form_(form),
      position_(arguments[0]),
      blocks_(open_blocks(form.engine, arguments.subspan(1, key_size(form.engine)))),
      shared_(arguments.subspan(1 + key_size(form.engine))),
      in_lanes_(in_lanes) {}

Words Drawing::batch(const Value& number, std::span<const Words> own) const {
  return accepted(form_.batch_size(), [&](const Value& attempt) { return try_batch(number, attempt, own); });
}

Value Drawing::element(const Value& flat, std::span<const Words> own) const {
  return accepted(1, [&](const Value& attempt) { return std::vector{try_element(flat, attempt, own)}; })[0];
}

std::vector<Drawing::Candidate> Drawing::try_batch(const Value& number, const Value& attempt,
                                                   std::span<const Words> own) const {
  const Words words = words_of(number, attempt);
  std::vector<Candidate> candidates;
  Sample latest;
  for (int k = 0; k < form_.batch_size(); ++k) {
    const int part = k % form_.sample.values, first_word = k / form_.sample.values * form_.sample.words;
    // Where two elements of one sample have their own parameters, the device's compiler shares the rest.
    if (part == 0 || !own.empty()) latest = sample_of(std::span(words).subspan(first_word, form_.sample.words), own, k);
    candidates.push_back({latest.values[part], latest.is_accepted});
  }
  return candidates;
}

Drawing::Candidate Drawing::try_element(const Value& flat, const Value& attempt, std::span<const Words> own) const {
  const Value place = cast(flat % form_.batch_size(), uint32);
  const Words words = words_of(flat / form_.batch_size(), attempt);
  const Sample next =
      sample_of(part_at(words, form_.batch_samples, form_.sample.words, place / form_.sample.values), own, 0);
  return {part_at(next.values, form_.sample.values, 1, place % form_.sample.values)[0], next.is_accepted};
}

Words Drawing::words_of(const Value& batch, const Value& attempt) const {
  Words words;
  for (int k = 0; k < form_.batch_blocks; ++k) {
    const Words block = blocks_(position_ + cast(batch, uint64) * form_.batch_blocks + k, attempt);
    words.insert(words.end(), block.begin(), block.end());
  }
  return words;
}

Sample Drawing::sample_of(std::span<const Value> words, std::span<const Words> own, int element) const {
  return sample(form_.family, form_.dtype, own.empty() ? shared_ : std::span(own[element]), words, in_lanes_);
}

/// The values of `count` elements. One that is rejected takes the same words of the next attempt.
Words Drawing::accepted(int count,
                        const std::function<std::vector<Candidate>(const Value& attempt)>& candidates_at) const {
  if (!may_reject(form_.family)) {
    Words values;
    for (const Candidate& only : candidates_at(constant(uint32, 0, Location()))) values.push_back(only.value);
    return values;
  }
  std::vector<Var> values, has_value;
  for (int k = 0; k < count; ++k) values.emplace_back(form_.dtype), has_value.emplace_back(bool_);
  Var attempt(uint32), is_done(bool_);
  while_([&] { return !is_done; },
         [&] {
           const std::vector<Candidate> next = candidates_at(attempt);
           is_done = true;
           for (int k = 0; k < count; ++k) {
             values[k] = where(has_value[k], values[k], next[k].value);
             has_value[k] |= next[k].is_accepted;
             is_done &= has_value[k];
           }
           attempt += 1;
         });
  return {values.begin(), values.end()};
}

Value drawn_element(const DrawForm& form, std::span<const Value> arguments, const Operand& flat) {
  if (!flat.value.dtype() || !flat.value.dtype().is_integer()) {
    misuse(flat.where, "the position in a random stream must be an integer, not of {}", flat.value.dtype());
  }
  Trace& trace = Trace::current(flat.where);
  Words values;
  for (const Value& argument : arguments) values.push_back(trace.materialize(argument, flat.where));
  const std::shared_ptr<const Routine> routine = element_routine(form, values);
  values.push_back(trace.materialize(cast(flat, uint64), flat.where));
  return call_routine(routine, values, flat.where);
}

}  // namespace treadle::detail
