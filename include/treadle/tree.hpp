#pragma once

#include "treadle/tree/traversal.hpp"
#include "treadle/tree/tree.hpp"
