#pragma once

#include "convert.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle::python {

/// A parameter that takes a Device, its id, or None for the current one.
struct DeviceLike : Device {};

template <>
struct Convert<DeviceLike> {
  static constexpr auto name = nb::detail::make_caster<Device>::Name + const_name(" | str");
  static constexpr bool takes_none = true;
  static DeviceLike from(nb::handle object);
};

}  // namespace treadle::python
