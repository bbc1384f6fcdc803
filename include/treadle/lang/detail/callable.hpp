#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "treadle/lang/view.hpp"

namespace treadle::detail {

struct BoundArguments;

/// What traced code passes to a function: a value or an array.
struct Traced {
  Traced(const Value& value, Location where = Location()) : value(value), where(where) {}
  Traced(const Var& variable, Location where = Location()) : value(Operand(variable, where).value), where(where) {}
  template <NumberReference T>
  Traced(T&& number, Location where = Location())  // NOLINT(bugprone-forwarding-reference-overload)
      : value(std::forward<T>(number)), where(where) {}
  Traced(View view, Location where = Location()) : view(std::move(view)), where(where) {}

  Value value;
  std::optional<View> view;
  Location where;
};

template <size_t>
using ValueAt = Value;

/// The parameters of a lambda as a std::tuple. Those of a generic lambda are all Values.
template <class Lambda, size_t... Positions>
constexpr auto parameters_of(std::index_sequence<Positions...>) {
  if constexpr (requires(Lambda lambda) { std::function(lambda); }) {
    return []<class Result, class... Parameters>(const std::function<Result(Parameters...)>*) {
      return std::type_identity<std::tuple<std::remove_cvref_t<Parameters>...>>();
    }(static_cast<const decltype(std::function(std::declval<Lambda>()))*>(nullptr));
  } else if constexpr (std::is_invocable_v<Lambda&, ValueAt<Positions>...>) {
    return std::type_identity<std::tuple<ValueAt<Positions>...>>();
  } else if constexpr (sizeof...(Positions) < 8) {
    return parameters_of<Lambda>(std::make_index_sequence<sizeof...(Positions) + 1>());
  }
}

template <class Lambda>
concept Traceable = std::is_function_v<std::remove_pointer_t<Lambda>> || requires {
  &Lambda::operator();
} || requires {
  &Lambda::template operator()<Value>;
} || std::is_invocable_v<Lambda&, Value, Value> || std::is_invocable_v<Lambda&, Value, Value, Value> ||
    std::is_invocable_v<Lambda&, Value, Value, Value, Value>;

/// A user's lambda with its type erased. It takes Values, Vars and Views, and returns a Value or nothing.
struct Callable {
  Callable() = default;
  template <class Lambda>
  Callable(Lambda lambda, Location where) : has_captures(!std::is_empty_v<Lambda>), where(where) {
    using Parameters = typename decltype(parameters_of<Lambda>(std::index_sequence<>()))::type;
    adapt<Parameters>(std::move(lambda), std::make_index_sequence<std::tuple_size_v<Parameters>>());
  }

  /// Throws TypeError, starting with `what`, unless the arguments match.
  Value operator()(std::string_view what, std::span<const Traced> arguments) const;

  std::function<Value(std::span<const Traced>)> body;
  /// One for each parameter.
  std::vector<bool> takes_view;
  bool has_captures = false;
  /// Set by a front end that names the arrays and numbers that the lambda uses, so that its traces can be kept.
  std::shared_ptr<const BoundArguments> bound;
  Location where;

 private:
  template <class Parameter>
  static Parameter convert(const Traced& argument) {
    if constexpr (std::is_same_v<Parameter, View>) {
      return *argument.view;
    } else {
      return Parameter(argument.value);
    }
  }

  template <class Parameters, class Lambda, size_t... Positions>
  void adapt(Lambda lambda, std::index_sequence<Positions...>) {
    takes_view = {std::is_same_v<std::tuple_element_t<Positions, Parameters>, View>...};
    body = [lambda = std::move(lambda)]([[maybe_unused]] std::span<const Traced> arguments) mutable -> Value {
      const auto call = [&] {
        return lambda(convert<std::tuple_element_t<Positions, Parameters>>(arguments[Positions])...);
      };
      if constexpr (std::is_void_v<decltype(call())>) {
        call();
        return {};
      } else {
        return call();
      }
    };
  }
};

}  // namespace treadle::detail
