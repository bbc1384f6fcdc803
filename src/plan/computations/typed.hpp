#pragma once

#include <string>

namespace treadle::detail {

/// Gets the warning that a complex value has lost its imaginary part. A front end may put its own here.
extern void (*warn_of_lost_imaginary_part)(const std::string& message);

}  // namespace treadle::detail
