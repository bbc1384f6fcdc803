#pragma once

#include "treadle/algorithms/grouping.hpp"
#include "treadle/algorithms/histogram.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/algorithms/lists.hpp"
#include "treadle/algorithms/matrix.hpp"
#include "treadle/algorithms/merge_sort.hpp"
#include "treadle/algorithms/operator.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/algorithms/segmented_sort.hpp"
#include "treadle/algorithms/select.hpp"
#include "treadle/algorithms/sort.hpp"
