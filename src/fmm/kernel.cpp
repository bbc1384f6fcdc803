#include "fmm/kernel.hpp"

#include <cmath>

#include "array/lambda.hpp"
#include "lang/trace.hpp"

namespace treadle::detail::multipole {
namespace {

void add_formula(KernelState& kernel, const Callable& lambda) {
  if (lambda.takes_view != std::vector{false})
    misuse(lambda.where, "a kernel's formula takes one value, the distance, not {}", lambda.takes_view.size());
  std::array<CodePointer, 2>& codes = kernel.formulas.emplace_back();
  for (const DType real : {float32, float64}) {
    const CodePointer code = trace_lambda(lambda, "a kernel's formula", std::array{real}).code;
    if (!code->dtype || !code->dtype.is_number())
      misuse(lambda.where, "a kernel's formula must return a number, not {}", code->dtype);
    kernel.is_complex |= code->dtype.kind() == Kind::complex;
    codes[real == float64] = code;
  }
}

KernelState helmholtz_state(std::complex<double> k) {
  if (!std::isfinite(std::abs(k)) || k.imag() < 0) {
    fail<ValueError>("fmm.Helmholtz: k is {}{:+}i; it must be finite, and its imaginary part must not be negative",
                     k.real(), k.imag());
  }
  // An imaginary part of -0 would put a negative k below the logarithm's cut.
  return {Family::helmholtz, true, {k.real(), std::abs(k.imag())}};
}

}  // namespace
}  // namespace treadle::detail::multipole

namespace treadle::fmm {

using detail::multipole::Family;
using detail::multipole::KernelState;

Kernel::Kernel(const Formula& value, const std::optional<Formula>& derivative,
               const std::optional<Formula>& second_derivative) {
  if (second_derivative && !derivative)
    detail::fail<ValueError>("fmm.Kernel: second_derivative is given without derivative; give both");
  KernelState state{Family::formula};
  for (const std::optional<Formula>& formula : {std::optional(value), derivative, second_derivative}) {
    if (formula) detail::multipole::add_formula(state, formula->lambda);
  }
  state_ = std::make_shared<const KernelState>(std::move(state));
}

bool Kernel::is_complex() const { return state_->is_complex; }
int Kernel::source_components() const { return state_->source_components; }
int Kernel::target_components() const { return state_->target_components; }

Laplace::Laplace() : Kernel(std::make_shared<const KernelState>(KernelState{Family::laplace})) {}

Helmholtz::Helmholtz(std::complex<double> k)
    : Kernel(std::make_shared<const KernelState>(detail::multipole::helmholtz_state(k))) {}

}  // namespace treadle::fmm
