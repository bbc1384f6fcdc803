#pragma once

#include <memory>

#include "treadle/lang/detail/callable.hpp"

namespace treadle {

/// A lambda that becomes one function on the device for each set of argument types, where a plain lambda would be
/// traced anew at each call. return_ leaves it. It may use the Values, Vars and Views around it, but not recurse.
/// Its captures freeze at the first call, so pass a handle that is rebound between calls as an argument.
class Function {
 public:
  template <detail::Traceable Lambda>
  Function(Lambda lambda, Location where = Location()) : Function(detail::Callable(std::move(lambda), where)) {}
  explicit Function(detail::Callable body) : body_(std::make_shared<const detail::Callable>(std::move(body))) {}

  /// Takes Values, Vars, numbers and Views.
  template <class... Arguments>
  Value operator()(Arguments&&... arguments) const {
    return call({detail::Traced(std::forward<Arguments>(arguments), body_->where)...});
  }
  Value call(const std::vector<detail::Traced>& arguments) const;

 private:
  std::shared_ptr<const detail::Callable> body_;
};

}  // namespace treadle
