#pragma once

#include "treadle/random/distributions.hpp"
#include "treadle/random/generator.hpp"
