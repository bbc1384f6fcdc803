#pragma once

#include "treadle/tree/queries.hpp"
#include "treadle/tree/subsets.hpp"
#include "treadle/tree/traversal.hpp"
#include "treadle/tree/tree.hpp"
