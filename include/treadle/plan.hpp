#pragma once

#include "treadle/plan/computation.hpp"
#include "treadle/plan/plan.hpp"
#include "treadle/plan/stock.hpp"
#include "treadle/plan/typed.hpp"
