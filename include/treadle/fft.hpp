#pragma once

#include "treadle/fft/frequencies.hpp"
#include "treadle/fft/transforms.hpp"
