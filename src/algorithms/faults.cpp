#include "algorithms/faults.hpp"

#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

// The record is passed as 64-bit words, of which the first holds the two 32-bit fields.
constexpr int record_words = sizeof(FaultRecord) / 8;
constexpr int value_word = offsetof(FaultRecord, value) / 8, bound_word = offsetof(FaultRecord, bound) / 8;
constexpr int code_half = offsetof(FaultRecord, code) / 4, unsigned_half = offsetof(FaultRecord, is_unsigned) / 4;

Call::ArrayArgument add_record(Call& call) {
  return call.scratch(fault_memory(call.device()), int64, record_words, "fault");
}

}  // namespace

Faults::Faults(Call& call, const char* problem, std::string_view operation, FaultKind kind)
    : record_(add_record(call)),
      code_(call.integer(fault_code(operation.empty() ? call.label() : operation, problem, kind), uint32)) {}

void Faults::bind(Call& call, const char* problem, std::string_view operation, FaultKind kind) {
  call.use_scratch(add_record(call));
  call.use_integer(fault_code(operation, problem, kind));
}

Faults::Faults(Cursor& cursor)
    : record_([record = cursor.view()] { return record; }),
      code_([code = cursor.scalar()] { return cast(code, uint32); }) {}

void Faults::report(const Value& value, const Value& bound) const {
  const View words = record_(), halves = words.reinterpret(uint32);
  // Looking first keeps an input of nothing but bad indices from queueing at one address.
  if_(atomic_load(halves[code_half]) == 0, [&] {
    if_(atomic_compare_exchange(halves[code_half], 0, code_()) == 0, [&] {
      if (value.dtype() == uint64) halves[unsigned_half] = 1;
      words[value_word] = cast(value, int64);
      words[bound_word] = cast(bound, int64);
    });
  });
}

Value Faults::check(const Value& value, const Value& bound) const {
  const Value is_valid = is_below(value, bound);
  if_(!is_valid, [&] { report(value, bound); });
  return is_valid;
}

Faults::Position Faults::locate(const Value& index, const Value& extent) const {
  Value at = cast(index, int64);
  if (index.dtype().kind() == Kind::signed_integer) at = at + (at >> 63 & extent);
  const Value is_valid = is_below(at, extent);
  if_(!is_valid, [&] { report(index, extent); });
  return {at, is_valid};
}

// A negative value becomes one of 2^63 or more.
Value is_below(const Value& value, const Value& bound) {
  return cast(cast(value, int64), uint64) < cast(bound, uint64);
}

}  // namespace treadle::detail
