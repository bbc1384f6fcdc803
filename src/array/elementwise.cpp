#include "treadle/array/elementwise.hpp"

#include "array/bound_snippet.hpp"
#include "array/call.hpp"
#include "array/expression.hpp"
#include "array/lambda.hpp"
#include "array/recording.hpp"
#include "array/settings.hpp"
#include "array/transfer.hpp"
#include "core/layout.hpp"
#include "treadle/lang/group.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {
namespace detail {
namespace {

void run_tiled(Call& call, const Transfer& transfer) {
  const Capabilities& device = call.device().capabilities();
  const Settings::Tile& tuning = settings().elementwise;
  const int threads = std::min(tuning.group_size, device.max_group_size);
  const int items = call.is_heavy() ? 1
                                    : static_cast<int>(std::clamp<int64_t>(
                                          tuning.bytes_per_item / std::max<int64_t>(call.widest_element(), 2), 2, 8));
  // Until there is enough to fill the device several times, more groups serve better than more items for each.
  const bool is_large = call.size() >= int64_t{4} * device.compute_units * threads * items;
  const int tile_size = is_large ? threads * items : threads;
  const auto tile = call.integer(tile_size, int32);
  call.mix(items);

  call.launch({"elementwise", divide_up(call.size(), tile_size), threads}, [&] {
    const Value start = group_index() * tile(), end = minimum(start + tile(), call.count());
    const Value first = start + local_index();
    if (items > 1) {
      // A full tile needs no bounds tests, and has all its loads in flight before the first store.
      if_(end - start == threads * items, [&] {
        std::vector<Index> indices;
        std::vector<Value> values;
        for (int k = 0; k < items; ++k)
          values.push_back(transfer.read(indices.emplace_back(call.index(first + k * threads))));
        for (int k = 0; k < items; ++k) transfer.write(indices[k], values[k]);
        return_();
      });
    }
    for_(Loop::rolled, first, end, threads, [&](Value flat) { transfer(call.index(flat)); });
  });
}

void run_chunked(Call& call, const Transfer& transfer) {
  const int64_t chunk_size = settings().stretch(call.size(), call.is_heavy());
  const auto chunk = call.integer(chunk_size);
  call.want_streaming();
  call.launch({"elementwise", divide_up(call.size(), chunk_size)}, [&] {
    const Value begin = group_index() * chunk(), end = minimum(begin + chunk(), call.count());
    const auto run = [&](const Value& first, const Value& last) { call.for_each_index(first, last, transfer); };
    run(call.stream_blocks(begin, end, run), end);
  });
}

/// Takes another order than row-major, if the arrays' memory calls for it.
bool run_by_route(Call& call, const Transfer& transfer) {
  Footprint footprint(call.space());
  footprint.add(transfer.out, call.space(), all_axes_of(call.space()));
  const Route route(footprint, transfer);
  if (!route.is_needless) follow(route, footprint, transfer);
  return !route.is_needless;
}

void run(Call& call, const Transfer& transfer) {
  if (call.has_several_axes() && call.size() >= route_settings().least_size && run_by_route(call, transfer)) return;
  if (call.device().capabilities().prefers_tiles) {
    run_tiled(call, transfer);
  } else {
    run_chunked(call, transfer);
  }
}

/// Copies between contiguous arrays, or an array onto itself, without a kernel, if that is all that is asked.
bool copy_bytes(const Code& from, const Code& to) {
  if (from.form != Code::Form::stored || to.form != Code::Form::stored) return false;
  const auto &source = static_cast<const Stored&>(from), &target = static_cast<const Stored&>(to);
  if (source.dtype == target.dtype && source.coincides_with(target)) return true;
  if (!source.is_contiguous || !target.is_contiguous || source.dtype != target.dtype ||
      !(source.shape == target.shape) || source.device() != target.device() || source.may_overlap(target)) {
    return false;
  }
  if (!target.is_writeable) refuse_write("assign", target);
  ArrayRecording::note(source, false), ArrayRecording::note(target, true);
  target.storage->evaluate_readers();
  target.storage->buffer.copy_from(source.storage->buffer, source.end - source.begin, source.offset, target.offset);
  return true;
}

}  // namespace

void for_each(const Range& range, const Callable& lambda) {
  const CodePointer code = consumer(lambda, "the lambda of for_each", true, range);
  const Shape space = range.size();
  Call call("for_each", space);
  run(call, {.out = call.sink(*code, {})});
}

}  // namespace detail

void evaluate(Source values, const Sink& output) {
  detail::CodePointer source = std::move(values).code();
  const detail::Code& sink = *output.code();
  if (detail::copy_bytes(*source, sink)) return;
  if (source->form == detail::Code::Form::constant && sink.form == detail::Code::Form::stored) {
    const Scalar& value = static_cast<const detail::Constant&>(*source).value;
    source = std::make_shared<const detail::Constant>(
        detail::convert_argument(value, sink.dtype, [] { return "assign: the array"; }));
  }
  detail::Call call("assign", sink.has_shape ? sink.shape : source->shape);
  detail::run(call, {call.source(*source), call.sink(sink, {source->dtype})});
}

Array evaluate(Source values) {
  Array result = empty(values.shape(), values.dtype(), detail::device_for(*values.code()));
  evaluate(std::move(values), result);
  return result;
}

Elementwise::Elementwise(Declaration parameters, std::string statements, const SnippetOptions& options)
    : snippet_(std::make_shared<const detail::SnippetState>(
          DType(), std::move(parameters), std::move(statements), detail::preamble_of(options),
          detail::label_of(options, "elementwise"), "the statements")) {}

void Elementwise::call(std::span<Argument> arguments) const {
  const detail::SnippetSpace space(*snippet_, arguments, indices_);
  const detail::BoundSnippet code(snippet_, arguments, true, &space);
  detail::Call call(snippet_->label, space.shape);
  detail::run(call, {.out = call.sink(code, {})});
}

}  // namespace treadle
