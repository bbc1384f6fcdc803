#include "treadle/array/kernel.hpp"

#include <atomic>
#include <bit>
#include <mutex>

#include "array/bound_snippet.hpp"
#include "array/call.hpp"
#include "array/no_launch.hpp"
#include "array/portal.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "core/spin_lock.hpp"
#include "lang/access.hpp"
#include "lang/grid.hpp"
#include "runtime/launch.hpp"

namespace treadle {
namespace detail {

/// The body of a Kernel, in either form, and the kernels compiled from it.
class KernelState {
 public:
  std::string label;
  Callable lambda;
  std::shared_ptr<const CUnit> program;
  const CKernel* c_kernel = nullptr;
  /// Whether the program may work out the grid from its groups, which is right only if they divide it.
  bool counts_on_groups = false;
  KernelTable table;

  /// The most work-items that an automatic group may have in calls with this key.
  int64_t group_limit(const Key& key) {
    if (!has_limits_) return std::numeric_limits<int64_t>::max();
    const std::lock_guard lock(SpinLock::of(this));
    const auto found = group_limits_.find(key);
    return found == group_limits_.end() ? std::numeric_limits<int64_t>::max() : found->second;
  }

  void limit_group(const Key& key, int64_t items) {
    const std::lock_guard lock(SpinLock::of(this));
    group_limits_[key] = items;
    has_limits_ = true;
  }

 private:
  std::atomic<bool> has_limits_ = false;
  std::unordered_map<Key, int64_t, Key::Hash> group_limits_;
};

namespace {

using Role = Argument::Role;

/// Ends a trace whose automatic group needs more local memory than the device has, so that a smaller one is tried.
struct GroupTooLarge {};

/// Fills a group from the last axis up, with powers of two. Where it `must_divide` the grid, it may stay small.
Shape choose_group(const Shape& grid, const Capabilities& device, int64_t limit, bool must_divide) {
  int64_t room = std::min<int64_t>({device.prefers_tiles ? 256 : 64, device.max_group_size, limit});
  Shape group = grid;
  for (size_t axis = grid.size(); axis-- > 0;) {
    const auto extent = static_cast<uint64_t>(std::max<int64_t>(grid[axis], 1));
    const uint64_t fitting = must_divide ? extent & -extent
                             : axis == 0 ? room
                                         : std::min<uint64_t>(std::bit_ceil(extent), 64);
    group[axis] = static_cast<int64_t>(std::min<uint64_t>(fitting, room));
    room /= group[axis];
  }
  return group;
}

/// Widens the fastest axis of a group that divides its grid to any divisor that fits, where powers of two fall short.
void widen(Shape& group, const Shape& grid, const Capabilities& device) {
  const int64_t others = element_count(group) / group.back();
  if (element_count(group) >= 2 * device.subgroup_size) return;
  int64_t extent = std::min(256, device.max_group_size) / others;
  while (grid.back() % extent != 0) --extent;
  group.back() = extent;
}

/// One run of a Kernel. Axes are in Treadle's order, with the fastest last.
class KernelCall {
 public:
  KernelCall(KernelState& kernel, const Shape& grid, const Shape& offset, std::span<Argument> arguments)
      : kernel_(kernel), grid_(grid), call_(kernel.label, grid) {
    const size_t parameters = kernel.c_kernel ? kernel.c_kernel->parameters.size() : kernel.lambda.takes_view.size();
    require_argument_count(kernel.label, parameters, arguments.size());
    for (size_t k = 0; k < arguments.size(); ++k) {
      passed_.push_back(bind(k, arguments[k]));
      types_.add(passed_.back().dtype.id());
    }
    call_.mix(offset.size());
    for (const int64_t start : offset) offset_.push_back(call_.integer(start));
  }

  void run(Shape group, bool only_compiles) {
    const bool must_divide = kernel_.c_kernel != nullptr && kernel_.c_kernel->needs.barriers;
    const Capabilities& device = call_.device().capabilities();
    const bool is_automatic = group.empty();
    types_.add(reinterpret_cast<uintptr_t>(&device)).add(local_bytes_);
    if (is_automatic) {
      group = choose_group(grid_, device, kernel_.group_limit(types_), must_divide || kernel_.counts_on_groups);
      if (kernel_.counts_on_groups && !must_divide) widen(group, grid_, device);
    }
    require_possible(group);
    bool is_ragged = false;
    int64_t groups = 1;
    SmallVector<Call::ScalarArgument, 4> extents, counts;
    for (size_t axis = 0; axis < grid_.size(); ++axis) {
      const int64_t count = divide_up(grid_[axis], group[axis]);
      is_ragged |= grid_[axis] % group[axis] != 0;
      groups *= count;
      extents.push_back(call_.integer(grid_[axis]));
      counts.push_back(call_.integer(count));
      call_.mix(group[axis]);
    }
    if (must_divide && is_ragged) {
      fail<ValueError>("{}: OpenCL C with barriers needs groups that divide the grid; round the grid up",
                       kernel_.label);
    }
    const bool is_wide = groups > max_groups || settings().wide_indices;
    const auto first_group = call_.integer(0), local_start = call_.integer(local_bytes_, int32);
    call_.mix(is_ragged + 2 * is_wide);

    // Surplus work-items simply leave, unless the first trace shows that others would wait for them.
    bool synchronizes = must_divide;
    call_.needs_retrace = [&](const Routine& routine) {
      refuse_written_sources(routine);
      return !synchronizes && (synchronizes = routine.needs.barriers || routine.needs.subgroups);
    };
    const auto body = [&] {
      Trace& trace = Trace::current(Location());
      open_grid(trace, group, device.subgroup_size, values_of(extents), values_of(counts),
                is_wide ? first_group() : Value());
      GridFrame& frame = trace.kernel_frame("", Location());
      if (has_local_arguments_) frame.local_start = local_start();
      if (!synchronizes) if_(!is_inside_grid(frame), [] { return_(); });
      if (synchronizes && is_ragged) frame.is_inside = is_inside_grid(frame);
      trace_body(trace, frame);
      if (is_automatic && element_count(group) > 1 && frame.local_bytes > 0 &&
          frame.local_bytes + local_bytes_ > device.local_memory_bytes) {
        kernel_.limit_group(types_, element_count(group) / 2);
        throw GroupTooLarge();
      }
    };
    for (int64_t first = 0; first < groups; first += max_groups) {
      call_.change(first_group, first);
      const int64_t launched = only_compiles ? no_launch : std::min(groups - first, max_groups);
      call_.launch({"kernel", launched, static_cast<int>(element_count(group)), 0, local_bytes_}, body, kernel_.table);
    }
  }

 private:
  /// Positions among the call's arguments. Local memory has a scalar for its offset and the next for its count.
  struct Passed {
    Role role;
    int position;
    DType dtype;
    /// Not negative for a Portal. Its extents are the scalars from `position` on.
    int portal = -1, rank = 0;
  };

  static std::vector<Value> values_of(const SmallVector<Call::ScalarArgument, 4>& arguments) {
    std::vector<Value> values;
    for (const Call::ScalarArgument& argument : arguments) values.push_back(argument());
    return values;
  }

  Passed bind(size_t k, Argument& argument) {
    const CKernel::Parameter* declared = kernel_.c_kernel ? &kernel_.c_kernel->parameters[k] : nullptr;
    if (declared != nullptr && declared->is_local != (argument.role == Role::local)) {
      fail<TypeError>("{}: '{}' {} local memory", kernel_.label, declared->name,
                      declared->is_local ? "needs tr::Local, since it is" : "is not");
    }
    call_.mix(static_cast<int>(argument.role));
    if (argument.role == Role::local) return bind_local(argument.local);
    if (declared != nullptr) require_matching(*declared, argument, kernel_.label);
    if (argument.role == Role::scalar) {
      if (declared != nullptr && declared->dtype) argument.scalar = scalar_for(*declared, argument, kernel_.label);
      if (!argument.scalar.dtype()) fail<TypeError>("{}: argument {} is an empty Scalar", kernel_.label, k + 1);
      return {Role::scalar, call_.scalar(argument.scalar).position, argument.scalar.dtype()};
    }
    if (argument.code->form != Code::Form::stored) {
      const auto* portal = dynamic_cast<const Portal*>(argument.code.get());
      if (portal != nullptr && declared == nullptr) return bind_portal(*portal);
      if (portal != nullptr && portal->sink) {
        fail<TypeError>("{}: '{}' has a transformation, which OpenCL C cannot store through; use a traced Kernel",
                        kernel_.label, portal->name);
      }
      argument.code = stored_argument(argument, kernel_.label);
    }
    const auto& array = static_cast<const Stored&>(*argument.code);
    return {argument.role,
            declared != nullptr ? call_.array(array, Pass::pointer, declared->name).position
                                : call_.array(array, Pass::view, "argument").position,
            array.dtype};
  }

  Passed bind_portal(const Portal& portal) {
    portals_.push_back(portal.bind_anywhere(call_));
    call_.mix(portal.dtype.id());
    const int first = call_.integer(0).position + 1;
    for (const int64_t extent : portal.shape) call_.integer(extent);
    return {Role::array, first, portal.dtype, static_cast<int>(portals_.size()) - 1,
            static_cast<int>(portal.shape.size())};
  }

  /// Traces the lambda with a View for each Portal, and then puts their code in the place of its loads and stores.
  void trace_through_portals(Trace& trace, std::vector<Traced>& parameters) {
    std::vector<InlinedArgument> arguments;
    const auto [body, imports] = trace_routine("body", &trace, kernel_.lambda.where, [&](Trace& inner) {
      for (size_t k = 0; k < passed_.size(); ++k) {
        const Passed& passed = passed_[k];
        if (passed.portal < 0) continue;
        parameters[k].view = view_parameter(inner, passed.dtype, Space::device_memory, passed.rank, false, "");
        arguments.push_back({.array = &portals_[passed.portal]});
        for (int axis = 0; axis < passed.rank; ++axis)
          arguments.push_back({Call::ScalarArgument{&call_, passed.position + axis}()});
      }
      if (kernel_.lambda(kernel_.label, parameters).dtype())
        misuse(kernel_.lambda.where, "a kernel returns no value; store it in an array");
      return Value();
    });
    for (size_t k = 0; k < arguments.size(); ++k) {
      const Redirection* array = arguments[k].array;
      if (array == nullptr || !array->load || !array->store || !may_read_back(*body, k)) continue;
      misuse(kernel_.lambda.where, "{}: it may read '{}' after writing it, so its computation cannot be in_place",
             kernel_.label, array->name);
    }
    for (const Value& outside : imports) arguments.push_back({outside});
    inline_routine(*body, arguments);
  }

  /// Arrays are the kernel's first parameters.
  void refuse_written_sources(const Routine& routine) const {
    for (size_t k = 0; k < passed_.size(); ++k) {
      if (passed_[k].role != Role::source || !routine.uses[passed_[k].position].is_written) continue;
      fail<TypeError>("{}: argument {} may be written, so it cannot be a Source or host data; pass an Array",
                      kernel_.label, k + 1);
    }
  }

  Passed bind_local(const Local& local) {
    const int64_t limit = 1 << 24;
    if (!local.dtype || local.count < 0 || local.count > limit / local.dtype.size()) {
      fail<ValueError>("{}: Local memory of {} elements of {}; it needs a type, and at most {} bytes", kernel_.label,
                       local.count, local.dtype, limit);
    }
    has_local_arguments_ = true;
    call_.mix(local.dtype.id());
    const int position = call_.integer(local_bytes_, int32).position;
    call_.integer(local.count);
    local_bytes_ += round_up(local.count * local.dtype.size(), 128);
    return {Role::local, position, local.dtype};
  }

  void require_possible(const Shape& group) {
    const int limit = call_.device().capabilities().max_group_size;
    if (group.size() != grid_.size()) {
      fail<ValueError>("{}: the group has {} axes and the grid {}; they must match", kernel_.label, group.size(),
                       grid_.size());
    }
    if (const int64_t size = element_count(group); size < 1 || size > limit) {
      fail<ValueError>("{}: a group of {} work-items; {} takes 1 to {}", kernel_.label, size, call_.device().id(),
                       limit);
    }
  }

  void trace_body(Trace& trace, const GridFrame& frame) {
    const Location here;
    std::vector<Traced> parameters;
    for (const Passed& passed : passed_) {
      const auto scalar = [&](int next) { return Call::ScalarArgument{&call_, passed.position + next}(); };
      if (passed.portal >= 0) {
        parameters.emplace_back(Value());
      } else if (passed.role == Role::scalar) {
        parameters.emplace_back(scalar(0));
      } else if (passed.role != Role::local) {
        parameters.emplace_back(Call::ArrayArgument{&call_, passed.position}());
      } else {
        const Value address = offset_address(frame.local_memory, scalar(0), false, here);
        parameters.emplace_back(View(address_as(address, passed.dtype, here), {scalar(1)}));
      }
    }
    if (!portals_.empty()) return trace_through_portals(trace, parameters);
    if (kernel_.c_kernel == nullptr) {
      const Value result = kernel_.lambda(kernel_.label, parameters);
      if (result.dtype()) trace.leave(result, kernel_.lambda.where);
      return;
    }
    std::vector<Value> operands = {grid_point(true, here, values_of(offset_))};
    for (const Traced& parameter : parameters)
      operands.push_back(parameter.view ? parameter.view->address() : parameter.value);
    trace.routine().program = kernel_.program;
    trace.add({.op = Op::c_kernel, .number = kernel_.c_kernel - kernel_.program->kernels().data()}, operands,
              {Location("the program", 0)});
  }

  KernelState& kernel_;
  const Shape& grid_;
  Call call_;
  SmallVector<Passed, 8> passed_;
  std::vector<Redirection> portals_;
  /// In the order of OpenCL C. It is empty, and so a constant 0, unless one is given.
  SmallVector<Call::ScalarArgument, 4> offset_;
  /// What the room for local arrays, and their size for each work-item, can depend on.
  Key types_;
  int64_t local_bytes_ = 0;
  bool has_local_arguments_ = false;
};

}  // namespace
}  // namespace detail

Kernel::Kernel(detail::Callable lambda, std::string name) : state_(std::make_shared<detail::KernelState>()) {
  state_->label = std::move(name);
  state_->lambda = std::move(lambda);
}

Kernel::Kernel(std::string program, std::string name, const std::vector<std::string>& options)
    : state_(std::make_shared<detail::KernelState>()) {
  state_->program = std::make_shared<const detail::CUnit>(std::move(program), options);
  std::string known;
  for (const detail::CKernel& kernel : state_->program->kernels()) {
    if (kernel.name == name) state_->c_kernel = &kernel;
    known += (known.empty() ? "" : ", ") + kernel.name;
  }
  if (state_->c_kernel == nullptr) {
    detail::fail<ValueError>("Kernel: the program has no __kernel function '{}'; it has {}", name,
                             known.empty() ? "none" : known);
  }
  for (const char* query : {"get_local_size", "get_num_groups"}) {
    state_->counts_on_groups |= state_->program->text().find(query) != std::string::npos;
  }
  state_->label = std::move(name);
}

void Kernel::Launch::run(std::span<Argument> arguments, bool only_compiles) const {
  Shape grid = grid_.empty() ? Shape(1) : grid_, group = group_;
  if (!offset_.empty() && (kernel_->c_kernel == nullptr || offset_.size() != grid.size())) {
    detail::fail<ValueError>("{}: the offset {} needs a kernel in OpenCL C, and as many axes as the grid {}",
                             kernel_->label, offset_, grid);
  }
  if (const detail::CKernel* c_kernel = kernel_->c_kernel) {
    if (!c_kernel->required_group.empty()) {
      Shape required(c_kernel->required_group.begin(), c_kernel->required_group.end());
      while (required.size() > grid.size() && required.back() == 1) required.pop_back();
      if (!group.empty() && !(group == required)) {
        detail::fail<ValueError>("{}: it requires groups of {}, not {}", kernel_->label, required, group);
      }
      group = required;
    }
    std::reverse(grid.begin(), grid.end());
    std::reverse(group.begin(), group.end());
  }
  for (;;) {
    try {
      return detail::KernelCall(*kernel_, grid, offset_, arguments).run(group, only_compiles);
    } catch (const detail::GroupTooLarge&) {
      // The kernel now has a lower limit on its groups.
    }
  }
}

}  // namespace treadle
