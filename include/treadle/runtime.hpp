#pragma once

#include "treadle/runtime/buffer.hpp"
#include "treadle/runtime/device.hpp"
#include "treadle/runtime/profile.hpp"
#include "treadle/runtime/queue.hpp"
