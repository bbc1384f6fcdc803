#pragma once

#include "treadle/core/axes.hpp"
#include "treadle/core/dtype.hpp"
#include "treadle/core/error.hpp"
#include "treadle/core/scalar.hpp"
#include "treadle/core/shape.hpp"
