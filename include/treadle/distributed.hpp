#pragma once

// Work across MPI ranks. It needs MPI, so treadle.hpp leaves it out: link treadle::distributed.

#include "treadle/distributed/algorithms.hpp"
#include "treadle/distributed/communicator.hpp"
#include "treadle/distributed/fft.hpp"
#include "treadle/distributed/mpi.hpp"
#include "treadle/distributed/particles.hpp"
#include "treadle/distributed/pde.hpp"
