#pragma once

#include "treadle/plan/plan.hpp"
