// The only file that calls MPI.

#include "treadle/distributed/mpi.hpp"

#include <dlfcn.h>

#include <numeric>

#include "core/fail.hpp"
#include "distributed/link.hpp"

namespace treadle {
namespace detail {
namespace {

bool is_mpi_running() {
  int has_started = 0, has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

void require_mpi(const char* operation) {
  if (is_mpi_running()) return;
  fail<ValueError>("{}: MPI is not running; call this between MPI_Init and MPI_Finalize", operation);
}

/// Open MPI and MPICH both have this extension, but only in some builds.
bool mpi_takes_gpu_memory() {
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() == 1;
}

/// MPI's own errors end the job: other ranks could not be told of them.
class MpiLink final : public Link {
 public:
  explicit MpiLink(MPI_Comm ranks) {
    MPI_Comm_dup(ranks, &ranks_);
    MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(ranks_, &rank);
    MPI_Comm_size(ranks_, &size);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank_on_node);
    MPI_Comm_free(&node);
    takes_gpu_memory = mpi_takes_gpu_memory();
  }
  ~MpiLink() override {
    if (is_mpi_running()) MPI_Comm_free(&ranks_);
  }

  void gather(const void* own, void* all, std::span<const int> bytes) override {
    require_mpi("Communicator");
    std::vector<int> starts(size);
    std::exclusive_scan(bytes.begin(), bytes.end(), starts.begin(), 0);
    MPI_Allgatherv(own, bytes[rank], MPI_BYTE, all, bytes.data(), starts.data(), MPI_BYTE, ranks_);
  }

  void exchange(std::span<const Message> sent, std::span<const Message> received) override {
    std::vector<MPI_Request> requests(sent.size() + received.size());
    MPI_Request* next = requests.data();
    for (const auto& [peer, data, bytes] : received)
      MPI_Irecv(data, static_cast<int>(bytes), MPI_BYTE, peer, 0, ranks_, next++);
    for (const auto& [peer, data, bytes] : sent)
      MPI_Isend(data, static_cast<int>(bytes), MPI_BYTE, peer, 0, ranks_, next++);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

 private:
  MPI_Comm ranks_ = MPI_COMM_NULL;
};

}  // namespace
}  // namespace detail

distributed::Communicator distributed::connect(MPI_Comm ranks) {
  detail::require_mpi("connect");
  if (ranks == MPI_COMM_NULL) detail::fail<ValueError>("connect: the communicator is MPI_COMM_NULL; give another");
  int joins_groups = 0;
  MPI_Comm_test_inter(ranks, &joins_groups);
  if (joins_groups != 0) detail::fail<ValueError>("connect: this is an intercommunicator; merge its groups first");
  return Communicator(std::make_shared<detail::MpiLink>(ranks));
}

}  // namespace treadle
