#include <mutex>

#include "array/recording.hpp"
#include "core/layout.hpp"
#include "core/spin_lock.hpp"
#include "plan/computations/tree.hpp"

#include "treadle/plan/plan.hpp"
#include "treadle/runtime/queue.hpp"

namespace treadle {
namespace detail {

/// A Plan serves only arguments that are aligned and overlap as its examples did, so there is one for each pattern.
class CompiledState {
 public:
  struct Recorded {
    Plan plan;
    size_t digest;
  };

  CompiledState(std::shared_ptr<const ComputationState> computation, Device device)
      : computation(std::move(computation)), device(device), usual(record_usual()) {}

  void run(std::span<const Named> given) {
    std::vector<Argument> arguments = match_arguments(computation->signature, given, computation->options.name);
    for (size_t k = 0; k < arguments.size(); ++k) {
      if (arguments[k].code) arguments[k] = Array(checked_array(computation->signature[k], arguments[k]));
    }
    plan_for(arguments).call(arguments);
  }

  const std::shared_ptr<const ComputationState> computation;
  const Device device;
  /// For separate arrays at the signature's offsets.
  const Recorded usual;

 private:
  /// How the arguments differ from that.
  using Pattern = std::vector<int64_t>;

  /// Kernels are specialised on whether arrays are aligned to this.
  static constexpr int64_t alignment = 16;
  static constexpr size_t most_patterns = 32;

  static int64_t usual_offset(const ArrayType& type) {
    if (type.offset || element_count(type.shape) == 0) return type.offset.value_or(0);
    return -reach_of(type.shape, type.strides).lowest * type.dtype.size();
  }

  std::vector<Argument> examples() const {
    std::vector<Argument> made;
    for (const Parameter& parameter : computation->signature) {
      const ArrayType& type = parameter.type;
      made.push_back(parameter.role == computations::Role::scalar
                         ? Argument(example_for(parameter))
                         : Argument(stand_in(type.dtype, type.shape, type.strides, usual_offset(type), device)));
    }
    return made;
  }

  Plan record(const std::vector<Argument>& arguments,
              const std::function<void(std::span<const Argument>)>& work) const {
    std::vector<std::string> names;
    for (const Parameter& parameter : computation->signature) names.push_back(parameter.name);
    const Use use(Queue::current(device));
    const auto body = [&](std::span<const Argument> stand_ins) {
      work(stand_ins);
      return std::vector<Array>();
    };
    return {body, arguments, std::move(names)};
  }

  Recorded record_usual() const {
    size_t digest = 0;
    Plan plan = record(examples(), [&](std::span<const Argument> stand_ins) {
      computation->run(stand_ins);
      digest = Recording::current()->digest();
    });
    return {std::move(plan), digest};
  }

  /// What the body reads on the host may have changed since it was compiled, which must not change the results.
  Plan record_other(const std::vector<Argument>& arguments) const {
    const bool is_unchanged = record_usual().digest == usual.digest;
    return record(arguments, [&](std::span<const Argument> stand_ins) {
      is_unchanged ? computation->run(stand_ins) : run_usual_on_copies(stand_ins);
    });
  }

  void run_usual_on_copies(std::span<const Argument> given) const {
    std::vector<Argument> arguments(given.begin(), given.end());
    for (size_t k = 0; k < arguments.size(); ++k) {
      if (computation->signature[k].role != computations::Role::input) continue;
      const StoredPointer array = stored(arguments[k].code);
      const int64_t bytes = array->end - array->begin;
      const auto copy = std::make_shared<Storage>(bytes, device);
      copy->buffer.copy_from(array->storage->buffer, bytes, array->begin);
      arguments[k] = Array(moved(*array, copy, -array->begin));
    }
    usual.plan.call(arguments);
  }

  StoredPointer checked_array(const Parameter& parameter, const Argument& argument) const {
    const auto label = [&] { return fmt::format("{}: '{}'", computation->options.name, parameter.name); };
    const bool is_readable = argument.role == Argument::Role::source && argument.code->form == Code::Form::stored;
    if (argument.role != Argument::Role::array && (parameter.is_output() || !is_readable)) {
      const bool is_code = argument.role == Argument::Role::sink || !parameter.is_output();
      fail<TypeError>("{} needs an Array{}", label(),
                      is_code ? "; connect a transformation, or call the computation uncompiled" : "");
    }
    StoredPointer array = stored(argument.code);
    const ArrayType& type = parameter.type;
    if (array->device() != device)
      fail<ValueError>("{} must be on {}, but is on {}; copy it there", label(), device.id(), array->device().id());
    if (parameter.is_output() && !array->is_writeable) refuse_write(label(), *array);
    if (array->size == 0) return array;
    for (size_t axis = 0; axis < type.shape.size(); ++axis) {
      if (type.shape[axis] == 1 || type.strides[axis] == array->strides[axis]) continue;
      fail<ValueError>("{} has the strides {}, in elements, but got {}; {}, or use with_layout", label(), type.strides,
                       array->strides,
                       is_readable ? "host data arrives without gaps, so pass an Array" : "copy the array");
    }
    if (type.offset && *type.offset != array->offset)
      fail<ValueError>("{} has the offset {}, but got {}", label(), *type.offset, array->offset);
    return array;
  }

  Pattern pattern_of(std::span<const Argument> arguments) const {
    const Signature& signature = computation->signature;
    const auto array_at = [&](size_t k) { return static_cast<const Stored*>(arguments[k].code.get()); };
    Pattern pattern;
    bool is_usual = true;
    for (size_t a = 0; a < arguments.size(); ++a) {
      const Stored* array = array_at(a);
      if (array == nullptr || array->size == 0) continue;
      if (const int64_t shift = (array->offset - usual_offset(signature[a].type)) & (alignment - 1); shift != 0) {
        pattern.insert(pattern.end(), {static_cast<int64_t>(a), -1, shift});
        is_usual = false;
      }
      for (size_t b = 0; b < a; ++b) {
        if (array_at(b) == nullptr || !array->may_overlap(*array_at(b))) continue;
        pattern.insert(pattern.end(),
                       {static_cast<int64_t>(a), static_cast<int64_t>(b), array->offset - array_at(b)->offset});
        is_usual &= !signature[a].is_output() && !signature[b].is_output();
      }
    }
    return is_usual ? Pattern() : pattern;
  }

  Plan plan_for(const std::vector<Argument>& arguments) {
    const Pattern pattern = pattern_of(arguments);
    if (pattern.empty()) return usual.plan;
    {
      const std::lock_guard lock(SpinLock::of(this));
      if (const auto found = others_.find(pattern); found != others_.end()) return found->second;
    }
    // The body may be Python code, which must not run under a lock.
    Plan plan = record_other(arguments);
    std::map<Pattern, Plan> forgotten;
    const std::lock_guard lock(SpinLock::of(this));
    if (others_.size() >= most_patterns) forgotten.swap(others_);
    others_.emplace(pattern, plan);
    return plan;
  }

  std::map<Pattern, Plan> others_;
};

}  // namespace detail

namespace computations {

Compiled Computation::compile(Device device) const {
  return Compiled(std::make_shared<detail::CompiledState>(state_, device));
}

const Signature& Compiled::signature() const { return state_->computation->signature; }

Device Compiled::device() const { return state_->device; }

int64_t Compiled::launches() const { return state_->usual.plan.launches(); }

int64_t Compiled::temporary_bytes() const { return state_->usual.plan.temporary_bytes(); }

void Compiled::call(std::span<const Named> arguments) const { state_->run(arguments); }

}  // namespace computations
}  // namespace treadle
