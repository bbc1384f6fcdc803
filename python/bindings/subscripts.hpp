#pragma once

#include "array.hpp"
#include "treadle/algorithms/indexing.hpp"

namespace treadle::python {

/// What stands between the brackets of an array on `device`.
Subscripts subscripts_from(nb::handle key, Device device);

}  // namespace treadle::python
