#pragma once

#include "treadle/lang/atomic.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/declaration.hpp"
#include "treadle/lang/function.hpp"
#include "treadle/lang/group.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/lang/snippet.hpp"
#include "treadle/lang/value.hpp"
#include "treadle/lang/var.hpp"
#include "treadle/lang/view.hpp"
