#include "plan/parameters.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "core/promotion.hpp"

namespace treadle::detail {
namespace {

/// For each array, the first of those that it overlaps, directly or through others.
std::vector<int> overlap_leaders(std::span<const StoredPointer> arrays) {
  std::vector<int> leaders(arrays.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  for (size_t a = 0; a < arrays.size(); ++a) {
    for (size_t b = 0; arrays[a] && b < a; ++b) {
      if (!arrays[b] || !arrays[a]->may_overlap(*arrays[b])) continue;
      const auto [kept, dropped] = std::minmax({leaders[a], leaders[b]});
      std::ranges::replace(leaders, dropped, kept);
    }
  }
  return leaders;
}

/// Front ends pass an array that must not be written, such as a copy of host data, as a Source.
bool is_array(const Argument& argument) {
  return argument.role == Argument::Role::array ||
         (argument.role == Argument::Role::source && argument.code->form == Code::Form::stored);
}

bool have_same_steps(const Stored& a, const Stored& b) {
  for (size_t axis = 0; axis < a.shape.size(); ++axis) {
    if (a.shape[axis] > 1 && a.strides[axis] != b.strides[axis]) return a.size == 0;
  }
  return true;
}

}  // namespace

StoredPointer stored_example(const Argument& example) {
  if (is_array(example)) return stored(example.code);
  if (example.role == Argument::Role::scalar && example.scalar.dtype()) return nullptr;
  fail<TypeError>("Plan: an example must be an array or a scalar; let the body capture or make anything else");
}

PlanParameters::PlanParameters(std::span<const Argument> examples, std::span<const StoredPointer> arrays,
                               std::vector<std::string> names, Recording& recording)
    : stand_ins(examples.begin(), examples.end()), names_(std::move(names)) {
  const std::vector<int> leaders = overlap_leaders(arrays);
  for (int k = 0; k < examples.size(); ++k) {
    if (!arrays[k]) {
      stand_ins[k].scalar = recording.script.symbols.parameter(examples[k].scalar);
    } else if (arrays[k]->size == 0) {
      stand_ins[k] = Array(moved(*arrays[k], std::make_shared<Storage>(0, arrays[k]->device()), 0));
    } else if (leaders[k] == k) {
      Group& group = groups.emplace_back();
      int64_t begin = arrays[k]->begin, end = arrays[k]->end;
      for (int member = k; member < arrays.size(); ++member) {
        if (leaders[member] != k) continue;
        group.members.push_back(member);
        begin = std::min(begin, arrays[member]->begin), end = std::max(end, arrays[member]->end);
      }
      // The stand-ins are as aligned as their examples.
      begin &= -128;
      const auto storage = std::make_shared<Storage>(end - begin, arrays[k]->device());
      group.region = recording.leave_to_caller(storage->buffer.block());
      for (const int member : group.members) stand_ins[member] = Array(moved(*arrays[member], storage, -begin));
    }
  }
}

void PlanParameters::settle(const Script& script) {
  for (Group& group : groups) group.is_written = script.regions[group.region].is_written;
}

std::string PlanParameters::name_of(size_t position) const {
  return position < names_.size() ? fmt::format("'{}'", names_[position]) : fmt::format("argument {}", position + 1);
}

StoredPointer PlanParameters::checked_array(int position, const Argument& argument) const {
  if (!is_array(argument)) fail<TypeError>("replay: {} must be an array", name_of(position));
  const Stored& example = array_at(position);
  if (argument.code->dtype != example.dtype) {
    fail<TypeError>("replay: {} is of {}, but was recorded as {}; convert it, or record another plan",
                    name_of(position), argument.code->dtype, example.dtype);
  }
  if (!(argument.code->shape == example.shape)) {
    fail<ValueError>("replay: {} has the shape {}, but was recorded with {}; record another plan", name_of(position),
                     argument.code->shape, example.shape);
  }
  StoredPointer array = stored(argument.code);
  if (!have_same_steps(*array, example)) {
    fail<ValueError>("replay: {} has the strides {}, but was recorded with {}; copy it, or record another plan",
                     name_of(position), array->strides, example.strides);
  }
  if (array->device() != example.device()) {
    fail<ValueError>("replay: {} is on {}, but the plan runs on {}; copy it there", name_of(position),
                     array->device().id(), example.device().id());
  }
  return array;
}

Scalar PlanParameters::checked_scalar(int position, const Argument& argument) const {
  if (argument.role != Argument::Role::scalar) fail<TypeError>("replay: {} must be a scalar", name_of(position));
  Symbols::require_own(argument.scalar);
  const DType dtype = stand_ins[position].scalar.dtype();
  if (argument.scalar.dtype() == dtype) return argument.scalar;
  return convert_argument(argument.scalar, dtype, [&] { return "replay: " + name_of(position); });
}

int64_t PlanParameters::origin_of(const Group& group, const Checked& arguments) const {
  return arguments.arrays[group.members[0]]->offset - array_at(group.members[0]).offset;
}

void PlanParameters::require_same_sharing(const Group& group, const Checked& arguments) const {
  const int leader = group.members[0];
  for (const int member : group.members) {
    const Stored& array = *arguments.arrays[member];
    if (array.storage != arguments.arrays[leader]->storage ||
        array.offset - array_at(member).offset != origin_of(group, arguments)) {
      fail<ValueError>(
          "replay: {} and {} shared memory in the recording, and must do so in the same way now; or "
          "record the plan with separate examples",
          name_of(leader), name_of(member));
    }
    if (group.is_written && array_at(member).is_writeable && !array.is_writeable)
      refuse_write("replay: " + name_of(member), array);
  }
}

void PlanParameters::require_apart(const Group& first, const Group& second, const Checked& arguments) const {
  for (const int a : first.members) {
    for (const int b : second.members) {
      if (!arguments.arrays[a]->may_overlap(*arguments.arrays[b])) continue;
      fail<ValueError>(
          "replay: {} and {} overlap, and one is written, but their examples were separate; pass a "
          "copy, or record the plan with examples that overlap so",
          name_of(a), name_of(b));
    }
  }
}

PlanParameters::Checked PlanParameters::check(std::span<const Argument> arguments,
                                              std::span<const ArrayRecording::Captured> captured) const {
  if (arguments.size() != stand_ins.size())
    fail<TypeError>("replay: the plan takes {} arguments, but got {}", stand_ins.size(), arguments.size());
  Checked checked;
  for (int k = 0; k < arguments.size(); ++k) {
    const bool takes_array = is_array(stand_ins[k]);
    checked.arrays.push_back(takes_array ? checked_array(k, arguments[k]) : nullptr);
    if (!takes_array) checked.scalars.push_back(checked_scalar(k, arguments[k]));
  }
  for (const Group& group : groups) {
    require_same_sharing(group, checked);
    for (const Group& earlier : std::span(groups.data(), &group)) {
      if (group.is_written || earlier.is_written) require_apart(earlier, group, checked);
    }
    for (const int member : group.members) {
      if (group.is_written && arguments[member].role == Argument::Role::source)
        fail<TypeError>("replay: {} is written, so it cannot be a Source or host data; pass an Array", name_of(member));
      for (const auto& [array, is_written] : captured) {
        if (!(group.is_written || is_written) || !checked.arrays[member]->may_overlap(*array)) continue;
        fail<ValueError>(
            "replay: {} overlaps an array that the plan captured, and one is written; pass a copy, or let "
            "the body reach the array only through its parameter",
            name_of(member));
      }
    }
  }
  return checked;
}

}  // namespace treadle::detail
