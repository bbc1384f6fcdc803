#pragma once

#include "treadle/particles/cell.hpp"
#include "treadle/particles/ghosts.hpp"
#include "treadle/particles/neighbors.hpp"
#include "treadle/particles/set.hpp"
