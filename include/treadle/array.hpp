#pragma once

#include "treadle/array/arithmetic.hpp"
#include "treadle/array/array.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/array/kernel.hpp"
#include "treadle/array/source.hpp"
