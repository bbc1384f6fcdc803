#include "random/draws.hpp"

#include "array/call.hpp"
#include "array/settings.hpp"
#include "core/composite.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/symbols.hpp"
#include "random/lanes.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

Words take_arguments(Cursor& cursor, size_t count) {
  Words values;
  while (values.size() < count) values.push_back(cursor.scalar());
  return values;
}

/// The position and the key for the next blocks.
std::vector<Scalar> place_of(const random::State& state, uint64_t blocks) {
  if (state.position + blocks < state.position) {
    fail<ValueError>("Generator: {} blocks from position {} would pass the end of the sequence; use another one",
                     blocks, state.position);
  }
  std::vector<Scalar> place = key_of(state);
  place.insert(place.begin(), Scalar::of(state.position));
  return place;
}

/// Stand-ins for those, which each replay takes from the generator as it is then.
std::vector<Scalar> place_at_each_replay(const std::shared_ptr<random::State>& state, uint64_t blocks) {
  const Scalar example = tuple_scalar(place_of(*state, blocks));
  const auto take = [state, blocks, engine = state->engine, dtype = example.dtype()](std::span<const Scalar> /*none*/) {
    if (state->engine != engine)
      fail<ValueError>("replay: a generator has another engine than it was recorded with; record another plan");
    Scalar place = assemble_scalar(dtype, place_of(*state, blocks));
    state->position += blocks;
    return place;
  };
  return parts_of(Symbols::current->define(take, {}, example));
}

}  // namespace

DrawSettings& draw_settings() {
  static DrawSettings settings;
  return settings;
}

Draws::Draws(const std::shared_ptr<random::State>& state, const random::Distribution& distribution, const Shape& shape,
             DType dtype)
    : Code(Form::other, dtype, shape),
      draw_form(state->engine, static_cast<Family>(distribution.index()), dtype),
      blocks_((static_cast<uint64_t>(size) + draw_form.batch_size() - 1) / draw_form.batch_size() *
              draw_form.batch_blocks) {
  const Law law(distribution);
  const std::vector<Scalar> shared = sampling_parameters(law, dtype);
  arguments = Symbols::current != nullptr ? place_at_each_replay(state, blocks_) : place_of(*state, blocks_);
  if (law.varies()) {
    pairs = checked_pairs(law, shape, dtype);
  } else {
    arguments.insert(arguments.end(), shared.begin(), shared.end());
  }
}

void Draws::advance(random::State& state) const {
  if (!arguments[0].is_stand_in()) state.position += blocks_;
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
  if (pairs) pairs->bind(call, binding);
}

Value Draws::emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const {
  Words values = take_arguments(cursor, arguments.size());
  if (pairs) {
    const Value pair = pairs->emit(cursor, index, {});
    std::ranges::copy(derived_parameters(draw_form.family, pair[0], pair[1]), std::back_inserter(values));
  }
  return drawn_element(draw_form, values, index.flat);
}

void Draws::fill(const Array& array) const {
  const Sink sink(array);
  Call call("random", shape);
  pass_arguments(call);
  const Port out = call.sink(*sink.code(), {dtype});
  const Port in = pairs ? call.source(*pairs) : Port();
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
    if (!device.prefers_tiles && !is_ranlux(draw_form.engine) && (pairs || draw_form.family != Family::uniform)) {
      const Value length = cast(item_batches(), int64) * width, begin = group_index() * length;
      return fill_in_lanes(draw_form, values, in, out, begin, minimum(begin + length, call.count()));
    }
    const Drawing drawing(draw_form, values);
    // Those of the elements in one of the runs of `count`, if they have their own.
    const auto parameters_of = [&](const Value& run, int count) {
      std::vector<Words> own;
      for (int k = 0; pairs && k < count; ++k) {
        const Value pair = in.at(run * count + k);
        own.push_back(derived_parameters(draw_form.family, pair[0], pair[1]));
      }
      return own;
    };
    const int step = takes_turns ? threads : 1;
    const Value first = takes_turns ? group_index() * item_batches() * threads + local_index()
                                    : (group_index() * threads + local_index()) * item_batches();
    const Value full = call.count() / width, stop = first + item_batches() * step;
    for_(device.prefers_tiles ? Loop::rolled : Loop::plain, first, minimum(stop, full), step, [&](Value batch) {
      const Words elements = drawing.batch(batch, parameters_of(batch, width));
      for (int k = 0; k < width; ++k) out.at(batch * width + k, {elements[k]});
    });
    if (width == 1) return;
    // The last batch may be cut short. It is the turn of one work-item.
    if_((first <= full) & (full < stop) & ((full - first) % step == 0), [&] {
      for_(Loop::rolled, full * width, call.count(),
           [&](Value flat) { out.at(flat, {drawing.element(cast(flat, uint64), parameters_of(flat, 1))}); });
    });
  });
}

}  // namespace treadle::detail
