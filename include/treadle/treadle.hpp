#pragma once

#include "treadle/algorithms.hpp"
#include "treadle/array.hpp"
#include "treadle/core.hpp"
#include "treadle/fft.hpp"
#include "treadle/io.hpp"
#include "treadle/lang.hpp"
#include "treadle/particles.hpp"
#include "treadle/pde.hpp"
#include "treadle/plan.hpp"
#include "treadle/random.hpp"
#include "treadle/runtime.hpp"
#include "treadle/tree.hpp"
