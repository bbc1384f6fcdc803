#pragma once

#include "treadle/pde/equation.hpp"
#include "treadle/pde/evolve.hpp"
#include "treadle/pde/ground_state.hpp"
#include "treadle/pde/samples.hpp"
