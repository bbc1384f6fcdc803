#pragma once

#include <fmt/core.h>

#include "treadle/core/dtype.hpp"
#include "treadle/core/error.hpp"
#include "treadle/core/shape.hpp"

namespace treadle::detail {

/// Throws an error whose message should give the operation, the offending value and the way out.
template <class Type, class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<const Values&...> format, const Values&... values) {
  throw Type(fmt::vformat(format, fmt::make_format_args(values...)));
}

struct PlainFormatter {
  constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
};

}  // namespace treadle::detail

template <>
struct fmt::formatter<treadle::DType> : treadle::detail::PlainFormatter {
  auto format(treadle::DType dtype, format_context& context) const {
    return fmt::format_to(context.out(), "{}", dtype ? dtype.name() : "no type");
  }
};

template <>
struct fmt::formatter<treadle::Shape> : treadle::detail::PlainFormatter {
  auto format(const treadle::Shape& shape, format_context& context) const {
    return fmt::format_to(context.out(), "{}", treadle::to_string(shape));
  }
};
