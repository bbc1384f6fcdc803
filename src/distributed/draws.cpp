// A rank jumps to its place in the stream. The stream is made in batches of a few elements, so a block may start within
// one, which is then drawn apart.

#include "random/draws.hpp"

#include "core/layout.hpp"
#include "distributed/route.hpp"
#include "treadle/array/manipulation.hpp"
#include "treadle/distributed/algorithms.hpp"

namespace treadle {
namespace detail {
namespace {

/// A distribution with `change` applied to each parameter that is no plain number.
random::Distribution with_parameters(random::Distribution distribution,
                                     const std::function<Array(const Source&)>& change) {
  const auto apply = [&](Source& first, Source& second) {
    for (Source* parameter : {&first, &second}) {
      if (parameter->code()->form != Code::Form::constant) *parameter = change(*parameter);
    }
  };
  std::visit(
      [&]<class Family>(Family& family) {
        if constexpr (std::is_same_v<Family, random::Integers>) {
          apply(family.low, family.high);
        } else {
          auto& [first, second] = family;
          apply(first, second);
        }
      },
      distribution);
  return distribution;
}

class BatchedStream {
 public:
  BatchedStream(const random::State& start, const DrawForm& form) : start_(start), form_(form) {}

  /// The generator at the first batch that starts at or after an element.
  random::Generator at(int64_t element) const {
    random::State state = start_;
    state.position += static_cast<uint64_t>(divide_up(element, form_.batch_size())) * form_.batch_blocks;
    if (state.position < start_.position)
      fail<ValueError>("fill: {} values would pass the end of the sequence; use another one", element);
    return random::Generator(state);
  }

  void fill(const random::Distribution& distribution, const Array& block, int64_t first) const {
    const int64_t skipped = first % form_.batch_size(), head = std::min(form_.batch_size() - skipped, block.size());
    if (skipped == 0 || head == 0) return at(first).fill(distribution, block);

    const auto flat = with_parameters(distribution, [&](const Source& parameter) {
      return broadcast_to(dense(parameter), block.shape()).reshape(block.size());
    });
    const auto padded = with_parameters(flat, [&](const Source& parameter) {
      const Array values(parameter.code());
      return concatenate({broadcast_to(values.slice({0, 1}), skipped), values.slice({0, head})});
    });
    const auto rest =
        with_parameters(flat, [&](const Source& parameter) { return Array(parameter.code()).slice({head}); });

    const Array line =
        block.is_contiguous() ? block.reshape(block.size()) : empty(block.size(), block.dtype(), block.device());
    const Array batch = at(first - skipped).draw(padded, skipped + head, block.dtype(), block.device());
    at(first).fill(rest, line.slice({head}));
    line.slice({0, head}).assign(batch.slice({skipped}));
    if (!block.is_contiguous()) block.assign(line.reshape(block.shape()));
  }

 private:
  random::State start_;
  const DrawForm& form_;
};

}  // namespace
}  // namespace detail

void distributed::fill(random::Generator& generator, const random::Distribution& distribution, const Array& block,
                       const Communicator& ranks) {
  generator = detail::Collective::run(ranks, "fill", [&](detail::Collective& call) {
    call.works_on(block.device());
    // These two refuse bad arguments before any rank has written.
    const Sink writeable(block);
    const detail::Draws draws(std::make_shared<random::State>(generator.state()), distribution, block.shape(),
                              block.dtype());
    const detail::Stretches blocks = detail::end_to_end(call.numbers(
        block.size(), fmt::format("rows of {}, distribution {} and the generator \"{}\"",
                                  detail::describe_rows(call.label, block), distribution.index(), generator.save())));
    const detail::BatchedStream stream(generator.state(), draws.draw_form);
    random::Generator after = stream.at(blocks.back().end());
    stream.fill(distribution, block, blocks[call.rank].first);
    return after;
  });
}

}  // namespace treadle
