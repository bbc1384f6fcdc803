#pragma once

#include "array/call.hpp"
#include "pde/model.hpp"

namespace treadle::detail::waves {

/// The Wiener increments of one level of steps, which kernels generate wherever they need them. All levels follow the
/// same path: a doubled step adds two increments up, and a halved one splits an increment by a Brownian bridge.
class Increments {
 public:
  /// Adds its arguments to the call.
  Increments(Call& call, const Model& model, int level);

  /// While tracing: the tuple `dw`. The step is counted from the start of the run, at this level.
  Value operator()(const Value& trajectory, const Value& cell, const Value& step) const;

 private:
  /// A unit normal for each real part of `dw`. Node 0 is the step at this position itself, and node n splits into 2n
  /// and 2n + 1, from 1 on.
  std::vector<Value> normals(const Value& trajectory, const Value& cell, const Value& position,
                             const Value& node) const;
  std::vector<Value> on_another_level(const Value& trajectory, const Value& cell, const Value& step) const;

  DType real_;
  bool is_complex_, is_on_base_level_;
  int parts_;
  Call::ScalarArgument seed_, position_, first_trajectory_, level_, deviation_{};
};

}  // namespace treadle::detail::waves
