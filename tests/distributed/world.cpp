#include "world.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace treadle::test {
namespace {

std::optional<across::Communicator> connected;

/// Ranks work one at a time, and pass the turn on while they wait for each other. So only the first to need a kernel
/// compiles it, and the rest find it in the cache.
void set_turn(int operation) {
  static const int file = open("turns.lock", O_CREAT | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  flock(file, operation);
}

class MpiEnvironment final : public testing::Environment {
  void SetUp() override {
    MPI_Init(nullptr, nullptr);
    connected = across::connect();
    use_.emplace(connected->device());
    set_turn(LOCK_EX);
  }
  void TearDown() override {
    set_turn(LOCK_UN);
    use_.reset();
    // The communicator outlives this, as a user's may.
    MPI_Finalize();
  }

  std::optional<Use> use_;
};

const testing::Environment* const mpi_environment = testing::AddGlobalTestEnvironment(new MpiEnvironment);

}  // namespace

const across::Communicator& world() { return connected.value(); }  // NOLINT(bugprone-unchecked-optional-access)

Slice own_rows(int64_t count, Cut cut) {
  const int64_t rank = world().rank(), size = world().size();
  const auto start = [&](int64_t of) {
    if (of == size) return count;
    if (cut == Cut::even) return count / size * of + std::min(of, count % size);
    return cut == Cut::all_on_last || of == 0 ? 0 : count * std::max<int64_t>(of - 1, 1) * 3 / (3 * size + 1);
  };
  return {start(rank), start(rank + 1)};
}

Array own_block(const Array& whole, Cut cut) {
  std::vector<char> bytes(whole.size() * whole.dtype().size());
  whole.read(bytes.data());
  Shape shape = whole.shape();
  const Range rows = own_rows(shape[0], cut).resolve(shape[0]);
  const int64_t row_bytes = std::ssize(bytes) / std::max<int64_t>(shape[0], 1);
  shape[0] = rows.size();
  return asarray(bytes.data() + rows.start * row_bytes, shape, whole.dtype());
}

}  // namespace treadle::test

// These two replace MPI's own, through its profiling interface. They sleep where it would spin.

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status* statuses) {
  treadle::test::set_turn(LOCK_UN);
  int is_done = 0;
  for (int polls = 0; PMPI_Testall(count, requests, &is_done, statuses) == MPI_SUCCESS && is_done == 0; ++polls) {
    if (polls > 4) usleep(std::min(10 * polls, 5000));
  }
  treadle::test::set_turn(LOCK_EX);
  return MPI_SUCCESS;
}

int MPI_Allgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, const int recvcounts[],
                   const int displs[], MPI_Datatype recvtype, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Iallgatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, comm, &request);
  return MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}
