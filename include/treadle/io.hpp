#pragma once

#include "treadle/io/atoms.hpp"
#include "treadle/io/npy.hpp"
#include "treadle/io/points.hpp"
#include "treadle/io/table.hpp"
