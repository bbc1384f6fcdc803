#include "random/draws.hpp"

#include <mutex>

#include "array/call.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "lang/access.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

bool may_reject(Family family) { return family != Family::uniform && family != Family::normal; }

/// Of equal parts of a list, the one at a position that only the device knows.
Words part_at(const Words& list, int parts, int length, const Value& position) {
  Words chosen(list.begin(), list.begin() + length);
  for (int part = 1; part < parts; ++part) {
    for (int k = 0; k < length; ++k) chosen[k] = where(position == part, list[part * length + k], chosen[k]);
  }
  return chosen;
}

/// Traces the values of batches, which one work-item must ask for in order.
class Drawing {
 public:
  Drawing(const DrawForm& form, std::span<const Value> arguments)
      : form_(form),
        position_(arguments[0]),
        blocks_(open_blocks(form.engine, arguments.subspan(1, key_size(form.engine)))),
        parameters_(arguments.subspan(1 + key_size(form.engine))) {}

  Words batch(const Value& number) const {
    return accepted(form_.batch_samples, [&](const Value& attempt) { return words_of(number, attempt); });
  }

  Value element(const Value& flat) const {
    const Value place = cast(flat % form_.batch_size(), uint32);
    const Words values = accepted(1, [&](const Value& attempt) {
      const Words words = words_of(flat / form_.batch_size(), attempt);
      return part_at(words, form_.batch_samples, form_.sample.words, place / form_.sample.values);
    });
    return part_at(values, form_.sample.values, 1, place % form_.sample.values)[0];
  }

 private:
  Words words_of(const Value& batch, const Value& attempt) const {
    Words words;
    for (int k = 0; k < form_.batch_blocks; ++k) {
      const Words block = blocks_(position_ + cast(batch, uint64) * form_.batch_blocks + k, attempt);
      words.insert(words.end(), block.begin(), block.end());
    }
    return words;
  }

  /// The values of `count` samples. One that is rejected takes the same words of the next attempt.
  Words accepted(int count, const std::function<Words(const Value& attempt)>& words_at) const {
    const auto sample_of = [&](std::span<const Value> words, size_t k) {
      return sample(form_.family, form_.dtype, parameters_, words.subspan(k * form_.sample.words, form_.sample.words));
    };
    if (!may_reject(form_.family)) {
      const Words words = words_at(constant(uint32, 0, Location()));
      Words values;
      for (int k = 0; k < count; ++k) std::ranges::copy(sample_of(words, k).values, std::back_inserter(values));
      return values;
    }
    std::vector<Var> values, has_value;
    for (int k = 0; k < count; ++k) values.emplace_back(form_.dtype), has_value.emplace_back(bool_);
    Var attempt(uint32), is_done(bool_);
    while_([&] { return !is_done; },
           [&] {
             const Words words = words_at(attempt);
             is_done = true;
             for (int k = 0; k < count; ++k) {
               const Sample next = sample_of(words, k);
               values[k] = where(has_value[k], values[k], next.values[0]);
               has_value[k] |= next.is_accepted;
               is_done &= has_value[k];
             }
             attempt += 1;
           });
    return {values.begin(), values.end()};
  }

  const DrawForm& form_;
  Value position_;
  Blocks blocks_;
  std::span<const Value> parameters_;
};

/// A routine of its own keeps the engine's constants from becoming arguments of the lambda that calls it.
std::shared_ptr<const Routine> element_routine(const DrawForm& form, std::span<const Value> arguments) {
  static std::mutex mutex;
  static auto& routines = *new std::map<std::tuple<Engine, Family, uintptr_t>, std::shared_ptr<const Routine>>;
  const std::lock_guard lock(mutex);
  std::shared_ptr<const Routine>& routine = routines[{form.engine, form.family, form.dtype.id()}];
  if (routine) return routine;
  const auto body = [&](Trace& trace) {
    Words parameters;
    for (const Value& argument : arguments) parameters.push_back(trace.parameter(argument.dtype()));
    const Value flat = trace.parameter(uint64, Space::none, "i");
    return Drawing(form, parameters).element(flat);
  };
  return routine = trace_routine("random", nullptr, Location(), body).routine;
}

Words take_arguments(Cursor& cursor, size_t count) {
  Words values;
  while (values.size() < count) values.push_back(cursor.scalar());
  return values;
}

}  // namespace

DrawSettings& draw_settings() {
  static DrawSettings settings;
  return settings;
}

DrawForm::DrawForm(Engine engine, Family family, DType dtype)
    : engine(engine),
      family(family),
      dtype(dtype),
      sample(family, dtype),
      batch_samples(sample.takes_whole_blocks ? 1 : block_size(engine) / sample.words),
      batch_blocks(static_cast<int>(divide_up(sample.words, block_size(engine)))) {}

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

Draws::Draws(const random::State& state, const random::Distribution& distribution, const Shape& shape, DType dtype)
    : Code(Form::other, dtype, shape),
      draw_form(state.engine, static_cast<Family>(distribution.index()), dtype),
      arguments{Scalar::of(state.position)} {
  std::ranges::copy(key_of(state), std::back_inserter(arguments));
  std::ranges::copy(sampling_parameters(distribution, dtype), std::back_inserter(arguments));
  const uint64_t batches = (static_cast<uint64_t>(size) + draw_form.batch_size() - 1) / draw_form.batch_size();
  end = state.position + batches * draw_form.batch_blocks;
  if (end < state.position) {
    fail<ValueError>("Generator: {} values from position {} would pass the end of the sequence; use another one", size,
                     state.position);
  }
}

void Draws::pass_arguments(Call& call) const {
  call.mix(static_cast<uint64_t>(draw_form.engine) << 8 | static_cast<uint64_t>(draw_form.family));
  call.mix(dtype.id());
  for (const Scalar& argument : arguments) call.use_scalar(argument);
}

void Draws::bind(Call& call, const Binding& binding) const {
  if (binding.in_space) require_call_shape(*this, call);
  if (may_reject(draw_form.family) || is_ranlux(draw_form.engine)) call.note_loops();
  pass_arguments(call);
}

Value Draws::emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const {
  return drawn_element(draw_form, take_arguments(cursor, arguments.size()), index.flat);
}

void Draws::fill(const Array& array) const {
  const Sink sink(array);
  Call call("random", shape);
  pass_arguments(call);
  const Port out = call.sink(*sink.code(), {dtype});
  call.want_alignment();

  // A group takes `stretch` batches. Its work-items take turns at them, unless each has a row of its own.
  const Capabilities& device = call.device().capabilities();
  const DrawSettings& tuning = draw_settings();
  const int width = draw_form.batch_size();
  const int64_t batches = divide_up(size, width);
  const bool takes_turns = device.prefers_tiles && !is_ranlux(draw_form.engine);
  const int threads = device.prefers_tiles ? std::min(takes_turns ? tuning.group_size : 64, device.max_group_size) : 1;
  const int64_t each = takes_turns
                           ? std::clamp<int64_t>(batches / threads / device.compute_units / 16, 1, tuning.item_batches)
                       : device.prefers_tiles ? tuning.ranlux_batches
                                              : settings().stretch(size, false) / width;
  const auto item_batches = call.integer(each, int32);

  call.launch({"random", divide_up(batches, each * threads), threads}, [&] {
    Cursor cursor(call, 0);
    const Words values = take_arguments(cursor, arguments.size());
    const Drawing drawing(draw_form, values);
    const int step = takes_turns ? threads : 1;
    const Value first = takes_turns ? group_index() * item_batches() * threads + local_index()
                                    : (group_index() * threads + local_index()) * item_batches();
    const Value full = call.count() / width, stop = first + item_batches() * step;
    for_(device.prefers_tiles ? Loop::rolled : Loop::plain, first, minimum(stop, full), step, [&](Value batch) {
      const Words elements = drawing.batch(batch);
      for (int k = 0; k < width; ++k) out.at(batch * width + k, {elements[k]});
    });
    if (width == 1) return;
    // The last batch may be cut short. It is the turn of one work-item.
    if_((first <= full) & (full < stop) & ((full - first) % step == 0), [&] {
      for_(Loop::rolled, full * width, call.count(),
           [&](Value flat) { out.at(flat, {drawing.element(cast(flat, uint64))}); });
    });
  });
}

}  // namespace treadle::detail
