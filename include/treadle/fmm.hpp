#pragma once

#include "treadle/fmm/expansion.hpp"
#include "treadle/fmm/kernel.hpp"
#include "treadle/fmm/plan.hpp"
