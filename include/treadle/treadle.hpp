#pragma once

// All of Treadle but the distributed layer. Names in `treadle::detail`, the functions and members whose declarations
// mention one, and the macros of these headers are not part of the interface.

#include "treadle/algorithms.hpp"
#include "treadle/array.hpp"
#include "treadle/core.hpp"
#include "treadle/fft.hpp"
#include "treadle/fmm.hpp"
#include "treadle/io.hpp"
#include "treadle/lang.hpp"
#include "treadle/particles.hpp"
#include "treadle/pde.hpp"
#include "treadle/plan.hpp"
#include "treadle/random.hpp"
#include "treadle/runtime.hpp"
#include "treadle/tree.hpp"
