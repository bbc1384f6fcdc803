#include "treadle/plan/plan.hpp"

#include "core/fail.hpp"
#include "plan/parameters.hpp"
#include "runtime/replay.hpp"

namespace treadle {
namespace detail {

/// A Replay, with the arrays that its regions stand for.
class PlanState {
 public:
  static std::shared_ptr<PlanState> record(const Plan::Body& body, std::span<const Argument> examples,
                                           std::vector<std::string> names);

  struct Result {
    StoredPointer stand_in;
    /// -1 if it is empty.
    int region;
  };

  PlanState(Script script, PlanParameters parameters, std::vector<ArrayRecording::Captured> captured,
            std::vector<Result> results)
      : replay(std::move(script)),
        parameters_(std::move(parameters)),
        captured_(std::move(captured)),
        results_(std::move(results)) {}

  std::vector<Array> run(std::span<const Argument> arguments);

  Replay replay;

 private:
  using Group = PlanParameters::Group;
  using Checked = PlanParameters::Checked;

  /// Kernels are specialised on whether their arrays are aligned to this.
  static constexpr int64_t alignment = 16;

  /// What one replay is given: first the memory of each group of parameters, and then that of the results.
  struct Memory {
    void add(int region, std::shared_ptr<Storage> storage, int64_t origin) {
      given.push_back({region, storage->buffer.block(), origin});
      storages.push_back(std::move(storage));
    }

    SmallVector<Replay::Given, 8> given;
    SmallVector<std::shared_ptr<Storage>, 8> storages;
  };

  static Result result_for(const Array& array, const PlanParameters& parameters, Recording& recording);
  std::shared_ptr<Storage> new_storage(int region) const;
  std::shared_ptr<Storage> realigned(const Group& group, const Checked& checked) const;
  void copy_back(const Group& group, const Checked& checked, const std::shared_ptr<Storage>& copy) const;
  Array place(const Result& result, Memory& memory) const;

  const PlanParameters parameters_;
  const std::vector<ArrayRecording::Captured> captured_;
  const std::vector<Result> results_;
};

std::shared_ptr<PlanState> PlanState::record(const Plan::Body& body, std::span<const Argument> examples,
                                             std::vector<std::string> names) {
  std::vector<StoredPointer> arrays;
  for (const Argument& example : examples) arrays.push_back(stored_example(example));
  Recording* outer = Recording::current();
  ArrayRecording recording;
  PlanParameters parameters(examples, arrays, std::move(names), recording);
  std::vector<Result> results;
  for (const Array& array : body(parameters.stand_ins)) results.push_back(result_for(array, parameters, recording));
  parameters.settle(recording.script);
  const Recording::Scope finished(outer);
  return std::make_shared<PlanState>(std::move(recording.script), std::move(parameters), std::move(recording.captured),
                                     std::move(results));
}

/// Each replay gives a result new memory, so one that lies in any other is copied.
PlanState::Result PlanState::result_for(const Array& array, const PlanParameters& parameters, Recording& recording) {
  if (array.size() == 0) return {stored(empty(array.shape(), array.dtype(), array.device()).code()), -1};
  StoredPointer result = stored(array.code());
  const auto holds_it = [&](const Group& group) {
    return parameters.array_at(group.members[0]).storage == result->storage;
  };
  if (std::ranges::any_of(parameters.groups, holds_it) || !recording.is_stand_in(result->storage->buffer.block()))
    result = stored(array.copy().code());
  return {result, recording.leave_to_caller(result->storage->buffer.block())};
}

std::shared_ptr<Storage> PlanState::new_storage(int region) const {
  const Buffer& recorded = replay.script().regions[region].buffer;
  return std::make_shared<Storage>(recorded.size(), recorded.device());
}

/// A copy of a group's arguments that is aligned as its examples were.
std::shared_ptr<Storage> PlanState::realigned(const Group& group, const Checked& checked) const {
  std::shared_ptr<Storage> copy = new_storage(group.region);
  for (const int member : group.members) {
    const Stored& array = *checked.arrays[member];
    copy->buffer.copy_from(array.storage->buffer, array.end - array.begin, array.begin,
                           parameters_.array_at(member).begin);
  }
  return copy;
}

void PlanState::copy_back(const Group& group, const Checked& checked, const std::shared_ptr<Storage>& copy) const {
  for (const int member : group.members) {
    const Stored& stand_in = parameters_.array_at(member);
    if (stand_in.is_writeable) Array(checked.arrays[member]).assign(Array(moved(stand_in, copy, 0)));
  }
}

/// Results that were views of one array stay so.
Array PlanState::place(const Result& result, Memory& memory) const {
  if (result.region < 0) return Array(result.stand_in);
  const auto position = std::ranges::find(memory.given, result.region, &Replay::Given::region) - memory.given.begin();
  if (position == memory.given.size()) memory.add(result.region, new_storage(result.region), 0);
  return Array(moved(*result.stand_in, memory.storages[position], 0));
}

std::vector<Array> PlanState::run(std::span<const Argument> arguments) {
  const Checked checked = parameters_.check(arguments, captured_);
  const auto prepare = [](const Stored& array, bool is_written) {
    ArrayRecording::note(array, is_written);
    if (is_written) array.storage->evaluate_readers();
  };
  for (const auto& [array, is_written] : captured_) prepare(*array, is_written);

  Memory memory;
  for (const Group& group : parameters_.groups) {
    for (const int member : group.members) prepare(*checked.arrays[member], group.is_written);
    if (const int64_t origin = parameters_.origin_of(group, checked); origin % alignment == 0) {
      memory.add(group.region, checked.arrays[group.members[0]]->storage, origin);
    } else {
      memory.add(group.region, realigned(group, checked), 0);
    }
  }
  std::vector<Array> results;
  for (const Result& result : results_) results.push_back(place(result, memory));

  replay.run(memory.given, checked.scalars);
  for (size_t k = 0; k < parameters_.groups.size(); ++k) {
    const Group& group = parameters_.groups[k];
    if (group.is_written && memory.storages[k] != checked.arrays[group.members[0]]->storage)
      copy_back(group, checked, memory.storages[k]);
  }
  return results;
}

}  // namespace detail

Plan::Plan(const Body& body, const std::vector<Argument>& examples, std::vector<std::string> names) {
  if (!body) detail::fail<ValueError>("Plan: the body is empty");
  state_ = detail::PlanState::record(body, examples, std::move(names));
}

detail::PlanState& Plan::state() const {
  if (!state_) detail::fail<ValueError>("this Plan holds nothing: it was moved from");
  return *state_;
}

std::vector<Array> Plan::call(std::span<Argument> arguments) const { return state().run(arguments); }

Device Plan::device() const { return state().replay.device(); }

int64_t Plan::launches() const { return state().replay.launches(); }

int64_t Plan::temporary_bytes() const { return state().replay.temporary_bytes(); }

}  // namespace treadle
