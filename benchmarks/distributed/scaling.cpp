// Weak scaling: each rank keeps its share of the work while 1, 2, 4, ... ranks take part, and the rest sleep.
// Usage: mpirun -n RANKS treadle_scaling [REGEX]

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "treadle/distributed.hpp"
#include "treadle/treadle.hpp"

#ifdef TREADLE_HAS_FFTW_MPI
#include <fftw3-mpi.h>
#endif

namespace tr = treadle;
namespace across = treadle::distributed;

namespace {

constexpr int64_t streamed_items = 1 << 24, sorted_items = 1 << 22, particles_per_rank = 1 << 18, slab_side = 128;

/// The ranks that take part.
struct Team {
  /// The median, over some warm runs, of the slowest rank's milliseconds.
  double time(const std::function<void()>& run) const {
    std::vector<double> samples(7);
    run();
    for (double& sample : samples) {
      MPI_Barrier(comm);
      const double start = MPI_Wtime();
      run();
      sample = 1e3 * (MPI_Wtime() - start);
    }
    MPI_Allreduce(MPI_IN_PLACE, samples.data(), static_cast<int>(samples.size()), MPI_DOUBLE, MPI_MAX, comm);
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
  }

  tr::Array draw(const tr::random::Distribution& distribution, const tr::Shape& shape, tr::DType dtype) const {
    tr::random::Generator generator(1);
    tr::Array block = tr::empty(shape, dtype);
    across::fill(generator, distribution, block, ranks);
    return block;
  }

  void require(bool is_right, std::string_view what) const {
    ranks.together([&] {
      if (!is_right) throw tr::Error(fmt::format("the {} is wrong", what));
    });
  }
  void require_near(double value, double expected, std::string_view what) const {
    require(std::abs(value / expected - 1) < 0.01, what);
  }

  MPI_Comm comm;
  across::Communicator ranks = across::connect(comm);
};

/// In milliseconds. A peer time of 0 means that there is none.
struct Timing {
  double ours, fftw = 0;
};

Timing time_fill(const Team& team) {
  const tr::Array block = tr::empty(streamed_items, tr::float32);
  tr::random::Generator generator(1);
  const double time = team.time([&] { across::fill(generator, tr::random::Normal{}, block, team.ranks); });
  team.require_near(tr::mean(block * block).item<double>(), 1, "variance");
  return {time};
}

Timing time_sum(const Team& team) {
  const tr::Array block = team.draw(tr::random::Uniform{0, 2}, streamed_items, tr::float32);
  tr::Array total;
  const double time = team.time([&] { total = across::sum(block, team.ranks); });
  team.require_near(total.item<double>() / streamed_items, team.ranks.size(), "sum");
  return {time};
}

Timing time_scan(const Team& team) {
  const tr::Array block = team.draw(tr::random::Integers{0, 3}, streamed_items, tr::uint32),
                  sums = tr::empty_like(block);
  const double time = team.time([&] { across::scan(block, team.ranks, tr::Operator::plus(), sums); });
  team.require_near(sums.select(-1).item<double>() / streamed_items, team.ranks.rank() + 1, "scan");
  return {time};
}

Timing time_sort(const Team& team) {
  const tr::Array block = team.draw(tr::random::Integers{0, int64_t{1} << 32}, sorted_items, tr::uint32);
  tr::Array sorted;
  const double time = team.time([&] { sorted = across::sort(block, team.ranks); });
  const std::vector<uint32_t> keys = sorted.to_vector<uint32_t>();
  team.require(std::ranges::is_sorted(keys) && keys.size() == sorted_items, "order");
  team.require_near(keys.back() * 0x1p-32 * team.ranks.size(), team.ranks.rank() + 1, "last key");
  return {time};
}

/// A measured plan, out of place, with its spectrum transposed as ours is.
double time_fftw([[maybe_unused]] const Team& team, [[maybe_unused]] const tr::Shape& shape,
                 [[maybe_unused]] const tr::Array& slab) {
#ifdef TREADLE_HAS_FFTW_MPI
  if (slab.device().capabilities().prefers_tiles) return 0;
  fftwf_mpi_init();
  fftwf_set_timelimit(2);
  ptrdiff_t rows = 0, first_row = 0, columns = 0, first_column = 0;
  const ptrdiff_t room = fftwf_mpi_local_size_3d_transposed(shape[0], shape[1], shape[2], team.comm, &rows, &first_row,
                                                            &columns, &first_column);
  fftwf_complex *in = fftwf_alloc_complex(room), *out = fftwf_alloc_complex(room);
  fftwf_plan plan = fftwf_mpi_plan_dft_3d(shape[0], shape[1], shape[2], in, out, team.comm, FFTW_FORWARD,
                                          FFTW_MEASURE | FFTW_MPI_TRANSPOSED_OUT);
  slab.read(in);
  const double time = team.time([&] { fftwf_execute(plan); });
  fftwf_destroy_plan(plan);
  fftwf_free(in);
  fftwf_free(out);
  return time;
#else
  return 0;
#endif
}

Timing time_fft(const Team& team) {
  tr::Shape shape = {slab_side, slab_side, slab_side};
  for (int ranks = team.ranks.size(), axis = 0; ranks > 1; ranks /= 2, axis = (axis + 1) % 3) shape[axis] *= 2;
  const tr::Array slab =
      team.draw(tr::random::Normal{}, {shape[0] / team.ranks.size(), shape[1], shape[2]}, tr::complex64);
  tr::Array spectrum;
  const double time = team.time([&] { spectrum = across::fftn(slab, team.ranks, {.transposed = true}); });
  const tr::Array back = across::ifftn(spectrum, team.ranks, {.transposed = true});
  team.require(tr::max(tr::abs(back - slab)).item<double>() < 1e-5, "inverse transform");
  return {time, time_fftw(team, shape, slab)};
}

/// Uniform points in a periodic cube, with 41 neighbours each. Each run renews the halo and the list.
Timing time_neighbors(const Team& team) {
  const double side = std::cbrt(particles_per_rank * team.ranks.size()), radius = std::cbrt(41 * 3 / (4 * M_PI));
  tr::particles::ParticleSet set(
      {{"position", team.draw(tr::random::Uniform{0, side}, {particles_per_rank, 3}, tr::float32)}});
  across::Decomposition domains(set, team.ranks, {.cell = tr::particles::Cell({side, side, side})});
  int64_t pairs = 0;
  const double time = team.time(
      [&] { pairs = domains.neighbors(set, radius, {.include_self = false, .shifts = false}).list.indices.size(); });
  team.require_near(static_cast<double>(pairs) / particles_per_rank, 41, "number of pairs");
  return {time};
}

/// MPI's own barrier would keep the idle ranks' cores busy.
void sleep_until_all_arrive() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int is_done = 0; is_done == 0; usleep(2000)) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

void measure(const std::regex& wanted) {
  const across::Communicator world = across::connect();
  const tr::Use use(world.device());
  const std::pair<std::string, Timing (*)(const Team&)> works[] = {
      {"fill normal f32, 2^24", time_fill}, {"sum f32, 2^24", time_sum},  {"scan u32, 2^24", time_scan},
      {"sort u32, 2^22", time_sort},        {"fft c64, 128^3", time_fft}, {"neighbours f32, 2^18", time_neighbors}};
  constexpr const char* row = "{:<24}{:>6}{:>10}{:>12}{:>10}\n";
  if (world.rank() == 0) fmt::print(row, "work for each rank", "ranks", "ms", "efficiency", "FFTW ms");
  for (const auto& [name, work] : works) {
    double alone = 0;
    for (int count = 1; count <= world.size() && std::regex_search(name, wanted); count *= 2) {
      MPI_Comm comm = MPI_COMM_NULL;
      MPI_Comm_split(MPI_COMM_WORLD, world.rank() < count ? 0 : MPI_UNDEFINED, 0, &comm);
      if (comm != MPI_COMM_NULL) {
        const auto [ours, fftw] = work(Team{comm});
        if (count == 1) alone = ours;
        if (world.rank() == 0) {
          fmt::print(row, name, count, fmt::format("{:.2f}", ours), fmt::format("{:.0f}%", 100 * alone / ours),
                     fftw > 0 ? fmt::format("{:.2f}", fftw) : "");
          std::fflush(stdout);
        }
        MPI_Comm_free(&comm);
      }
      sleep_until_all_arrive();
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  measure(std::regex(argc > 1 ? argv[1] : ""));
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
