#pragma once

#include "treadle/io/atoms.hpp"
#include "treadle/io/npy.hpp"
