#pragma once

#include <map>

#include "treadle/array/source.hpp"
#include "treadle/lang/snippet.hpp"

// Wave equations on a periodic grid, or on none. A state has the shape of the grid, (components, grid) or
// (trajectories, components, grid).
namespace treadle::pde {

/// The extent of one axis. Its n points start at `low`, and stop one spacing short of `high`.
struct Interval {
  /// Centred on 0.
  Interval(double length) : low(-length / 2), high(length / 2) {}
  Interval(double low, double high) : low(low), high(high) {}

  double low, high;
};

/// One interval for each axis of the grid, of which there are up to three.
using Box = std::vector<Interval>;

/// A lambda that is compiled into the step. `psi`, `x`, `k` and `dw` are tuples, so `psi[0]` is the first component.
/// The numbers that it captures are run-time arguments, which each run reads anew.
class Term {
 public:
  /// No term.
  Term() = default;
  template <detail::Traceable Lambda>
  requires(!std::is_base_of_v<Array, Lambda> && !std::is_same_v<Snippet, Lambda>)
      Term(Lambda lambda, Location where = Location())
      : callable_(std::move(lambda), where) {}
  /// A snippet declares what it needs by name: `t`, parts such as `psi1` and `x0` (a bare `psi` or `x` is the first),
  /// and any of the `parameters`, which are run-time arguments.
  Term(const Snippet& snippet, std::map<std::string, Scalar> parameters = {}, Location where = Location())
      : Term(std::vector(1, snippet), std::move(parameters), where) {}
  /// One for each part of the result.
  explicit Term(std::vector<Snippet> parts, std::map<std::string, Scalar> parameters = {}, Location where = Location());
  explicit Term(detail::Callable callable) : callable_(std::move(callable)) {}

  /// False for no term.
  explicit operator bool() const { return callable_.body || !snippets_.empty(); }
  /// As a lambda of inputs with these names.
  detail::Callable callable(const std::vector<std::string_view>& inputs) const;

 private:
  detail::Callable callable_;
  std::vector<Snippet> snippets_;
  std::map<std::string, Scalar> parameters_;
};

/// A Term, or else an array with the shape of the grid or (components, grid).
class Potential : public Term {
 public:
  using Term::Term;
  Potential() = default;
  Potential(Term term) : Term(std::move(term)) {}
  Potential(Array values) : values_(std::move(values)) {}

  /// The array, if it is one.
  const std::optional<Array>& values() const { return values_; }

 private:
  std::optional<Array> values_;
};

/// dψ = [L ψ - i V ψ + F] dt + G ∘ dW, in Stratonovich's sense. Each term gives a tuple with a number for each
/// component. If there is only one, or if the term is V or L, a bare number will do.
struct Equation {
  /// Empty for an equation without a grid.
  Box box;
  /// F, of (psi, x, t).
  Term drift;
  /// The sum over the noise's sources of G dW, of (psi, x, t, dw). It must be linear in `dw`.
  Term diffusion;
  /// V, of (x, t).
  Potential potential;
  /// L, of (k). By default it is -i k² / 2.
  Term linear;
  /// Whether to keep a mode, of (k). The others are removed from the start and from every stage.
  Term projector;
};

/// The position of each point along each axis, as arrays that broadcast to the grid's shape.
std::vector<Array> coordinates(const Box& box, const Shape& grid, DType dtype = float64,
                               Device device = Device::current());
/// The same for the wavenumber of each mode, in the order of `fft::fftfreq`.
std::vector<Array> wavenumbers(const Box& box, const Shape& grid, DType dtype = float64,
                               Device device = Device::current());

}  // namespace treadle::pde
