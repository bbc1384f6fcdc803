#pragma once

#include "treadle/array/array.hpp"
#include "treadle/core/error.hpp"
#include "treadle/lang/snippet.hpp"

// Every algorithm reads through a Source and writes through a Sink, whose code it compiles into its own kernels.
//
// A lambda is traced once for each Source made of it, and for each Sink and set of value types. What it captures is
// read then: arrays by reference, and numbers as run-time arguments, so new values need no new compilation.
namespace treadle {

class Argument;

/// Code from an index to a value. It must be pure: algorithms may evaluate it more than once.
class Source {
 public:
  /// The elements of an array. A lazy one is fused in.
  Source(Array array) : code_(std::move(array).code()) {}
  /// The same value everywhere.
  Source(const Scalar& value);
  template <Number T>
  Source(T value) : Source(Scalar(value)) {}
  /// `lambda(i)`, of the flat int64 index, or a lambda of one index for each axis.
  template <detail::Traceable Lambda>
  Source(const Shape& shape, Lambda lambda, Location where = Location())
      : Source(shape, detail::Callable(std::move(lambda), where)) {}
  Source(const Shape& shape, const detail::Callable& lambda);
  /// A snippet with a value, which sees `i` and `n`. The shape is that of the first array, unless it is given.
  Source(const Snippet& snippet, std::vector<Argument> arguments);
  Source(const Shape& shape, const Snippet& snippet, std::vector<Argument> arguments);
  explicit Source(detail::CodePointer code) : code_(std::move(code)) {}

  /// The type of the values, the extent of each axis, and the number of values.
  DType dtype() const;
  const Shape& shape() const;
  int64_t size() const;
  /// Converts as Scalar::astype does.
  Source astype(DType dtype) const&;
  Source astype(DType dtype) &&;

  /// Throws ValueError if this was moved from.
  const detail::CodePointer& code() const&;
  /// Gives up a lazy array, so that writing to what it reads need not compute it first.
  detail::CodePointer code() &&;

 private:
  detail::CodePointer code_;
};

/// Code that takes an index and an algorithm's values, and stores what it likes. Indices come in any order.
class Sink {
 public:
  /// Stores the first value at the index.
  Sink(const Array& array);
  /// `lambda(i, values...)`, which may leave out trailing values.
  template <detail::Traceable Lambda>
  requires(!std::is_base_of_v<Array, Lambda>) Sink(Lambda lambda, Location where = Location())
      : Sink(detail::Callable(std::move(lambda), where)) {}
  explicit Sink(detail::Callable lambda);
  /// Statements, which see `i`, `n`, and the values as `item`, `prev_item` and `last_item`.
  Sink(const Snippet& snippet, std::vector<Argument> arguments);
  explicit Sink(detail::CodePointer code) : code_(std::move(code)) {}

  const detail::CodePointer& code() const { return code_; }

 private:
  detail::CodePointer code_;
};

namespace detail {
Source map(const Callable& lambda, std::vector<Source> sources);
}

/// `lambda(values...)` of the elements of Sources that broadcast together.
template <detail::Traceable Lambda>
Source map(Lambda lambda, std::vector<Source> sources, Location where = Location()) {
  return detail::map(detail::Callable(std::move(lambda), where), std::move(sources));
}

/// A Source of tuples.
Source zip(std::vector<Source> sources);
/// A Sink that gives each part of a tuple, or each field of a struct, to a Sink of its own.
Sink unzip(std::vector<Sink> sinks);

/// Local memory for a Kernel, sized by the call: `count` elements for each group.
struct Local {
  int64_t count;
  DType dtype;
};

/// What is passed for a parameter of a snippet or Kernel. An array that a snippet uses only as `x[i]` may be any
/// Source, if it is only read, or any Sink, if it is only written.
class Argument {
 public:
  /// Which of the constructors made it.
  enum class Role : uint8_t { scalar, array, source, sink, local };

  Argument(Array array) : role(Role::array), code(std::move(array).code()) {}
  Argument(Source source) : role(Role::source), code(std::as_const(source).code()) {}
  Argument(const Sink& sink) : role(Role::sink), code(sink.code()) {}
  Argument(Local local) : role(Role::local), local(local) {}
  Argument(Scalar scalar) : role(Role::scalar), scalar(std::move(scalar)) {}
  template <Number T>
  Argument(T number) : role(Role::scalar), scalar(number) {}
  /// A Vector or a registered struct.
  template <class T>
  requires(std::is_aggregate_v<T>&& std::is_trivially_copyable_v<T> && !std::is_same_v<T, Local>)
      Argument(const T& value)
      : role(Role::scalar), scalar(Scalar::of(value)) {}

  /// The array that it was made of. Throws TypeError unless its role is `array`.
  Array array() const {
    if (role != Role::array) throw TypeError("Argument: it is no array; look at its role first");
    return Array(code);
  }

  Role role;
  detail::CodePointer code;
  /// For the roles of these names.
  Scalar scalar;
  Local local{};
};

namespace detail {

/// Calls `target.call(span of Arguments)` without allocating.
template <class Target, class... Arguments>
decltype(auto) call_with(const Target& target, Arguments&&... arguments) {
  std::array<Argument, sizeof...(Arguments)> list{Argument(std::forward<Arguments>(arguments))...};
  return target.call(list);
}

}  // namespace detail
}  // namespace treadle
