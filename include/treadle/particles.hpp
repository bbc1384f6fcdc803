#pragma once

#include "treadle/particles/cell.hpp"
