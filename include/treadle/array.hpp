#pragma once

#include "treadle/array/arithmetic.hpp"
#include "treadle/array/array.hpp"
#include "treadle/array/creation.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/array/exchange.hpp"
#include "treadle/array/functions.hpp"
#include "treadle/array/kernel.hpp"
#include "treadle/array/manipulation.hpp"
#include "treadle/array/printing.hpp"
#include "treadle/array/source.hpp"
#include "treadle/array/ufunc.hpp"
