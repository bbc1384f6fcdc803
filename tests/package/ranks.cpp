#include <treadle/core/error.hpp>
#include <treadle/distributed/mpi.hpp>

// Without MPI_Init, the installed library must load and refuse.
int main() try {
  treadle::distributed::connect();
  return 1;
} catch (const treadle::ValueError&) {
  return 0;
}
