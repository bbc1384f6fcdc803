#pragma once

#include <mpi.h>

#include "treadle/distributed/communicator.hpp"

namespace treadle::distributed {

/// Joins the ranks of an intracommunicator, on a copy of it, so that Treadle's messages never meet the program's.
/// All of them must call it, between MPI_Init and MPI_Finalize.
Communicator connect(MPI_Comm ranks = MPI_COMM_WORLD);

}  // namespace treadle::distributed
