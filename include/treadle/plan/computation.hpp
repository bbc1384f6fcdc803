#pragma once

#include <map>

#include "treadle/array/source.hpp"
#include "treadle/plan/transformation.hpp"

namespace treadle::detail {
struct ComputationState;
class CompiledState;

/// What stands for one parameter: a Source, a Sink, both, or a scalar.
struct Connection {
  CodePointer source, sink;
  Scalar scalar;
};
}  // namespace treadle::detail

namespace treadle::computations {

/// An argument of a call, with the name of its parameter if it does not go by position: `Named("factor", 2.0)`.
struct Named {
  Named(std::string name, Argument value) : name(std::move(name)), value(std::move(value)) {}
  template <class T>
  requires std::is_constructible_v<Argument, T>
  explicit Named(T&& value) : value(std::forward<T>(value)) {}  // NOLINT(bugprone-forwarding-reference-overload)

  std::string name;
  Argument value;
};

/// What the body of a computation gets for its parameters, with all transformations applied.
class Arguments {
 public:
  Arguments(const Signature& signature, std::vector<detail::Connection> connections)
      : signature_(signature), connections_(std::move(connections)) {}

  /// For an input or in-out parameter.
  Source source(std::string_view name) const;
  /// For an output or in-out parameter.
  Sink sink(std::string_view name) const;
  /// For a scalar parameter.
  Scalar scalar(std::string_view name) const;
  /// Any parameter, to pass to a nested computation, or to a Kernel, whose lambda then sees a View or Value.
  Argument operator[](std::string_view name) const;

 private:
  const Signature& signature_;
  std::vector<detail::Connection> connections_;
};

/// What a computation says of itself.
struct ComputationOptions {
  /// For errors.
  std::string name = "computation";
  /// A promise that the body gives the right result when an output overlaps an input, as does any single call of
  /// Treadle's other than a Kernel, and that it reads no in-out parameter after writing it. Without it, such an input
  /// is copied first.
  bool in_place = false;
};

class Compiled;

/// A signature, and a body that makes Treadle's calls on its parameters. It never changes, and copies are cheap.
class Computation {
 public:
  /// It reads the inputs and writes the outputs.
  using Body = std::function<void(const Arguments&)>;

  /// The body may run several times, and mostly while a Plan records it, so the rules of Plan apply to it.
  Computation(Signature signature, Body body, ComputationOptions options = {});

  /// The parameters that a call needs.
  const Signature& signature() const;
  /// The parameter of that name.
  const Parameter& operator[](std::string_view name) const;

  /// The computation with a transformation on one of its arrays, which leaves the signature. A `connector` that is an
  /// output of the transformation feeds that parameter, and one that is an input takes its values. `names` gives each
  /// other parameter of the transformation its name in the new signature; one that is there already is shared.
  [[nodiscard]] Computation connect(std::string_view parameter, const Transformation& transformation,
                                    std::string_view connector,
                                    const std::map<std::string, std::string>& names = {}) const;
  /// The computation with other strides, or an offset, for one of its arrays. See ArrayType.
  [[nodiscard]] Computation with_layout(std::string_view parameter, const Strides& strides,
                                        std::optional<int64_t> offset = {}) const;

  /// Compiles all its kernels, and records them. It needs no arrays.
  [[nodiscard]] Compiled compile(Device device = Device::current()) const;

  /// Runs the body now; within another body, that nests it. It takes arrays of any strides, Sources for inputs,
  /// numbers, what Arguments gives, and Named ones of those.
  template <class... Values>
  void operator()(Values&&... values) const {
    call(std::array<Named, sizeof...(Values)>{Named(std::forward<Values>(values))...});
  }
  /// The same for a list of arguments.
  void call(std::span<const Named> arguments) const;

 private:
  explicit Computation(std::shared_ptr<const detail::ComputationState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::ComputationState> state_;
};

/// A computation that is ready on one device. Any thread may call it, and copies share the recording.
class Compiled {
 public:
  /// The parameters that a call needs, and where it runs.
  const Signature& signature() const;
  Device device() const;
  /// The kernels of a call whose arguments do not overlap, and the memory that its temporaries take.
  int64_t launches() const;
  int64_t temporary_bytes() const;

  /// Takes arrays of exactly the signature's types, numbers, and Named ones of those.
  template <class... Values>
  void operator()(Values&&... values) const {
    call(std::array<Named, sizeof...(Values)>{Named(std::forward<Values>(values))...});
  }
  /// The same for a list of arguments.
  void call(std::span<const Named> arguments) const;

 private:
  friend class Computation;
  explicit Compiled(std::shared_ptr<detail::CompiledState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::CompiledState> state_;
};

/// Runs a lambda, like that of a Transformation, once for each index of a `guide` shape: by default, that of the first
/// array. It may load and store anywhere, and may have in-out arrays.
Computation pure_parallel(Signature signature, const detail::Callable& lambda, std::optional<Shape> guide = {});
template <detail::Traceable Lambda>
Computation pure_parallel(Signature signature, Lambda lambda, std::optional<Shape> guide = {},
                          Location where = Location()) {
  return pure_parallel(std::move(signature), detail::Callable(std::move(lambda), where), std::move(guide));
}
/// A transformation that runs by itself.
inline Computation pure_parallel(const Transformation& transformation, std::optional<Shape> guide = {}) {
  return pure_parallel(transformation.signature(), transformation.lambda(), std::move(guide));
}

}  // namespace treadle::computations
