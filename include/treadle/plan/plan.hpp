#pragma once

#include <functional>
#include <string>

#include "treadle/array/source.hpp"

namespace treadle {

namespace detail {
class PlanState;
template <class Example>
using StandIn = std::conditional_t<std::is_convertible_v<Example, Array>, Array, Scalar>;
Scalar derive(std::function<Scalar(std::span<const Scalar>)> formula, std::span<const Scalar> operands);
}  // namespace detail

/// A sequence of calls that is recorded once, and then replayed on new arrays and scalars at a fraction of the cost.
/// Copies share the recording. Any thread may replay it, on any queue of its device.
class Plan {
 public:
  /// It gets the stand-ins, and gives the arrays that each replay returns.
  using Body = std::function<std::vector<Array>(std::span<const Argument> parameters)>;

  /// Calls `body` once, with a stand-in for each example: an Array of the same layout, or a Scalar of the same type.
  /// No kernel runs, and the examples are neither read nor kept. It may return nothing, an Array or a vector of them.
  ///
  /// Arrays that it captures are kept, and read or written by each replay. All other host state is frozen, except that
  /// generators advance. Asking for the value of an array or of a stand-in throws ValueError.
  template <class Lambda, class... Examples>
  requires std::is_invocable_v<Lambda&, detail::StandIn<Examples>...>
  explicit Plan(Lambda body, const Examples&... examples)
      : Plan(unpacking<Examples...>(body, std::index_sequence_for<Examples...>()), {Argument(examples)...}, {}) {}
  /// For any number of parameters, of which the body takes each one's `array()` or `scalar`. Errors use their names, if
  /// there are any.
  Plan(const Body& body, const std::vector<Argument>& examples, std::vector<std::string> names);

  /// Replays the calls on the current queue, and returns new arrays for those that the body returned. Arrays must have
  /// the types, shapes and strides of the examples; those that are written must overlap as the examples did.
  template <class... Arguments>
  std::vector<Array> operator()(Arguments&&... arguments) const {
    return detail::call_with(*this, std::forward<Arguments>(arguments)...);
  }
  /// The same for a list of arguments.
  std::vector<Array> call(std::span<Argument> arguments) const;

  /// Where it runs.
  Device device() const;
  /// The kernels of one replay.
  int64_t launches() const;
  /// The memory that its temporaries take, where those that are never alive together share.
  int64_t temporary_bytes() const;

 private:
  template <class Example>
  static detail::StandIn<Example> stand_in(const Argument& parameter) {
    if constexpr (std::is_convertible_v<Example, Array>) {
      return parameter.array();
    } else {
      return parameter.scalar;
    }
  }

  template <class... Examples, class Lambda, size_t... positions>
  static Body unpacking(Lambda& body, std::index_sequence<positions...> /*all*/) {
    return [&body]([[maybe_unused]] std::span<const Argument> parameters) -> std::vector<Array> {
      if constexpr (std::is_void_v<decltype(body(stand_in<Examples>(parameters[positions])...))>) {
        body(stand_in<Examples>(parameters[positions])...);
        return {};
      } else {
        return {body(stand_in<Examples>(parameters[positions])...)};
      }
    };
  }

  detail::PlanState& state() const;

  std::shared_ptr<detail::PlanState> state_;
};

/// `formula(operands...)`, where it takes C++ numbers and returns one. If an operand is a stand-in, so is the result,
/// and each replay calls the formula again, on the host.
template <class Formula, class... Operands>
Scalar derive(Formula formula, const Operands&... operands) {
  const auto of_scalars = []<class Result, class... Numbers>(std::function<Result(Numbers...)> of_numbers) {
    return [of_numbers](std::span<const Scalar> values) -> Scalar {
      auto next = values.begin();
      return std::apply(of_numbers, std::tuple{(next++)->template as<std::decay_t<Numbers>>()...});
    };
  };
  return detail::derive(of_scalars(std::function(std::move(formula))), std::array{Scalar(operands)...});
}

}  // namespace treadle
