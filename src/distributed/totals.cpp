// Reductions and scans. The ranks share only their totals, and each combines those in the same order.

#include "algorithms/operator.hpp"
#include "array/expression.hpp"
#include "distributed/route.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/distributed/algorithms.hpp"
#include "treadle/lang.hpp"

namespace treadle {
namespace detail {
namespace {

/// The totals of the ranks that have values, and how many of those come before this one.
struct Totals {
  /// `own` is null on a rank without values.
  Totals(Collective& call, const Scalar* own, DType dtype, Device device) {
    const auto* bytes = own != nullptr ? static_cast<const char*>(own->data()) : nullptr;
    const auto all = call.gather(std::vector(bytes, own != nullptr ? bytes + dtype.size() : bytes),
                                 fmt::format("values of {}", dtype));
    values = asarray(all.items.data(), std::ssize(all.items) / dtype.size(), dtype, device);
    earlier = end_to_end(all.counts)[call.rank].first / dtype.size();
  }

  Array values;
  int64_t earlier;
};

Array reduce_blocks(Collective& call, const Source& values, const Operator& op) {
  const Device device = call.works_on(device_for(*values.code()));
  const Scalar own = reduce(values, op).item();
  return reduce(Totals(call, values.size() > 0 ? &own : nullptr, own.dtype(), device).values, op);
}

/// Only a built-in operator's neutral value is sure to be an identity, which the faster reduction needs.
Scalar last_item_of(const Source& values, const Operator& op, Device device) {
  if (BoundOperator::is_built_in(op)) return reduce(values, op).item();
  const Array total = empty(1, values.dtype(), device);
  const int64_t last = values.size() - 1;
  scan(values, op, [&](Value i, Value item) { if_(i == last, [&] { total[0] = item; }); });
  return total.item();
}

/// A Sink for the scan of one block, which gives another what the scan of all blocks would.
class AfterCarry final : public Code {
 public:
  /// Without `has_carry`, the carry is combined and then dropped, so it must be a valid value all the same.
  AfterCarry(const Sink& output, const Operator& op, Scalar carry, bool has_carry, Scalar total, bool is_exclusive)
      : output_(*output.code()),
        op_(op),
        carry_(std::move(carry)),
        total_(std::move(total)),
        has_carry_(has_carry),
        is_exclusive_(is_exclusive) {
    has_shape = output_.has_shape, shape = output_.shape, size = output_.size;
  }

  void bind(Call& call, const Binding& binding) const override {
    call.mix(tag_of(*this));
    call.use_scalar(carry_);
    call.use_scalar(total_);
    call.use_integer(has_carry_);
    output_.bind(call, binding);
    // It has a cursor of its own, so it comes last.
    bound_op_.emplace(call, op_, carry_.dtype());
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const Value carry = cursor.scalar(), total = cursor.scalar(), has_carry = cursor.scalar() != 0;
    const BoundOperator& combine = bound_op_.value();  // NOLINT(bugprone-unchecked-optional-access): bind came first
    const Value& previous = inputs[is_exclusive_ ? 0 : 1];
    const Value is_first = index.flat == 0;
    const Value before =
        where(has_carry, where(is_first, carry, combine(carry, where(is_first, carry, previous))), previous);
    if (is_exclusive_) return output_.emit(cursor, index, {&before, 1});
    return output_.emit(cursor, index,
                        std::array{where(has_carry, combine(carry, inputs[0]), inputs[0]), before, total});
  }

  bool uses_input(size_t position) const override { return position < 2 && output_.uses_input(position); }

 private:
  const Code& output_;
  const Operator& op_;
  Scalar carry_, total_;
  bool has_carry_, is_exclusive_;
  mutable std::optional<BoundOperator> bound_op_;
};

void scan_blocks(Collective& call, const Source& given, const Operator& op, const Sink& output, bool is_exclusive) {
  const Source values(BoundOperator::widened(given, op, output));
  const auto scan_into = [&](const Sink& sink) {
    is_exclusive ? exclusive_scan(values, op, sink) : scan(values, op, sink);
  };
  const Device device = call.works_on([&] {
    // Binding refuses a bad output before any rank has written its own.
    Call check(call.label, values.shape());
    const DType items[] = {values.dtype(), values.dtype(), values.dtype()};
    check.source(*values.code());
    check.bind(*output.code(), {.is_sink = true, .inputs = {items, is_exclusive ? 1U : 3U}});
    return check.device();
  }());
  if (call.size == 1) return scan_into(output);

  const bool has_values = values.size() > 0;
  const Scalar own = has_values ? last_item_of(values, op, device) : Scalar();
  const Totals totals(call, has_values ? &own : nullptr, values.dtype(), device);
  if (!has_values) return;
  const bool has_carry = totals.earlier > 0, needs_total = !is_exclusive && output.code()->uses_input(2);
  const Scalar carry = has_carry ? last_item_of(totals.values.slice({0, totals.earlier}), op, device) : own;
  const Scalar total = needs_total ? last_item_of(totals.values, op, device) : own;
  scan_into(Sink(std::make_shared<const AfterCarry>(output, op, carry, has_carry, total, is_exclusive)));
}

}  // namespace
}  // namespace detail

namespace distributed {

using detail::Collective;

Array reduce(const Source& values, const Communicator& ranks, const Operator& op) {
  return Collective::run(ranks, "reduce", [&](Collective& call) { return detail::reduce_blocks(call, values, op); });
}

Array sum(const Source& values, const Communicator& ranks) {
  return Collective::run(ranks, "sum", [&](Collective& call) {
    return detail::reduce_blocks(call, values.astype(detail::sum_type(values.dtype())), Operator::plus());
  });
}

void scan(const Source& values, const Communicator& ranks, const Operator& op, const Sink& output) {
  Collective::perform(ranks, "scan", [&](Collective& call) { detail::scan_blocks(call, values, op, output, false); });
}

void exclusive_scan(const Source& values, const Communicator& ranks, const Operator& op, const Sink& output) {
  Collective::perform(ranks, "exclusive_scan",
                      [&](Collective& call) { detail::scan_blocks(call, values, op, output, true); });
}

Array cumsum(const Source& values, const Communicator& ranks) {
  return Collective::run(ranks, "cumsum", [&](Collective& call) {
    const Array result = empty(values.shape(), detail::sum_type(values.dtype()), detail::device_for(*values.code()));
    detail::scan_blocks(call, values.astype(result.dtype()), Operator::plus(), result, false);
    return result.reshape(result.size());
  });
}

}  // namespace distributed
}  // namespace treadle
