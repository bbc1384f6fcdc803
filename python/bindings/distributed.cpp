// Work across ranks. Messages go through mpi4py, so this module needs no MPI of its own.

#include "argument.hpp"
#include "distributed/collective.hpp"
#include "interpreter.hpp"
#include "particles/neighbors.hpp"
#include "treadle/distributed/algorithms.hpp"
#include "treadle/distributed/fft.hpp"
#include "treadle/distributed/particles.hpp"

namespace treadle::python {
namespace {

using detail::Failure;
using distributed::Communicator;

Failure failure_of(nb::handle error) {
  using Type = Failure::Type;
  const std::pair<nb::handle, Type> types[] = {{imported<"treadle._core", "CompileError">(), Type::compile},
                                               {imported<"treadle._core", "DeviceError">(), Type::device},
                                               {PyExc_OSError, Type::file},
                                               {PyExc_TypeError, Type::type},
                                               {PyExc_ValueError, Type::value},
                                               {PyExc_IndexError, Type::index},
                                               {PyExc_MemoryError, Type::memory}};
  const auto* found =
      std::ranges::find_if(types, [&](const auto& entry) { return nb::isinstance(error, entry.first); });
  const auto text = nb::cast<nb::bytes>(nb::str(error).attr("encode")("utf-8", "replace"));
  return {found != std::end(types) ? found->second : Type::other, fmt::format("{}: {}", type_of(error), text.c_str())};
}

/// Calls a `treadle.distributed._ranks.Messenger`.
class Mpi4pyLink final : public detail::Link {
 public:
  explicit Mpi4pyLink(nb::handle messenger) : messenger_(messenger.inc_ref()) {
    rank = nb::cast<int>(messenger.attr("rank"));
    size = nb::cast<int>(messenger.attr("size"));
    rank_on_node = nb::cast<int>(messenger.attr("rank_on_node"));
    takes_gpu_memory = nb::cast<bool>(messenger.attr("takes_gpu_memory"));
  }
  ~Mpi4pyLink() override {
    if (!is_python_running()) return;
    const nb::gil_scoped_acquire locked;
    messenger_.dec_ref();
  }

  void gather(const void* own, void* all, std::span<const int> bytes) override {
    const nb::gil_scoped_acquire locked;
    messenger_.attr("gather")(address_of(own), address_of(all), std::vector(bytes.begin(), bytes.end()));
  }

  void exchange(std::span<const detail::Message> sent, std::span<const detail::Message> received) override {
    const nb::gil_scoped_acquire locked;
    const auto listed = [](std::span<const detail::Message> messages) {
      nb::list list;
      for (const auto& [peer, data, bytes] : messages) list.append(nb::make_tuple(peer, address_of(data), bytes));
      return list;
    };
    messenger_.attr("exchange")(listed(sent), listed(received));
  }

  Failure describe(const std::exception_ptr& error) const override {
    try {
      std::rethrow_exception(error);
    } catch (const nb::python_error& raised) {
      const nb::gil_scoped_acquire locked;
      return failure_of(raised.value());
    } catch (...) {
      return Link::describe(error);
    }
  }

 private:
  static uintptr_t address_of(const void* data) { return reinterpret_cast<uintptr_t>(data); }

  nb::handle messenger_;
};

void bind_ranks(nb::module_& module) {
  nb::class_<Communicator>(module, "Ranks")
      .def_static("of", [](nb::handle messenger) { return Communicator(std::make_shared<Mpi4pyLink>(messenger)); })
      .def_prop_ro("meetings", [](const Communicator& ranks) { return ranks.link().meetings; })
      .def_prop_ro("bytes_sent", &Communicator::bytes_sent)
      .def("block",
           [](const Communicator& ranks, int64_t count) {
             const Range rows = ranks.block(count);
             return std::pair(rows.start, rows.stop);
           })
      .def("device", &Communicator::device, unlocked)
      .def(
          "meet", [](const Communicator& ranks) { ranks.together([] {}); }, unlocked)
      .def("report", [](const Communicator& ranks, nb::handle error) {
        const Failure failure = failure_of(error);
        const Unlocked waiting;
        detail::Collective::report(ranks.link(), failure);
      });
}

void bind_collectives(nb::module_& module) {
  module.def("distributed_gather", &distributed::gather, unlocked);
  module.def("distributed_reduce", &distributed::reduce, unlocked);
  module.def("distributed_sum", &distributed::sum, unlocked);
  module.def("distributed_scan", &distributed::scan, unlocked);
  module.def("distributed_exclusive_scan", &distributed::exclusive_scan, unlocked);
  module.def("distributed_cumsum", &distributed::cumsum, unlocked);
  module.def(
      "distributed_sort",
      [](const Source& values, const Communicator& ranks, bool descending, std::optional<int> key_bits) {
        return distributed::sort(values, ranks, {-1, descending, key_bits});
      },
      unlocked);
  // None among the values stands for the keys.
  module.def(
      "distributed_sort_by_key",
      [](const Source& keys, const std::vector<std::optional<Source>>& given, const Communicator& ranks,
         bool descending, std::optional<int> key_bits) {
        std::vector<Source> values;
        values.reserve(given.size());
        for (const std::optional<Source>& column : given) values.push_back(column.value_or(keys));
        return distributed::sort_by_key(keys, values, ranks, {-1, descending, key_bits});
      },
      unlocked);
  module.def(
      "distributed_fill",
      [](random::Generator& generator, const Boxed<random::Distribution>& distribution, const Output& block,
         const Communicator& ranks) { distributed::fill(generator, distribution.value, block, ranks); },
      unlocked);
  for (const auto& [name, function] : {std::pair("distributed_fftn", &distributed::fftn),
                                       {"distributed_ifftn", &distributed::ifftn},
                                       {"distributed_rfftn", &distributed::rfftn},
                                       {"distributed_irfftn", &distributed::irfftn}}) {
    const auto run = [transform = function](const Source& slab, const Communicator& ranks, int norm, bool transposed,
                                            std::optional<int64_t> n) {
      return transform(slab, ranks, {static_cast<fft::Norm>(norm), transposed, n});
    };
    module.def(name, run, unlocked);
  }
}

/// As in particles/sets.cpp, these change a copy of the set, and return it.
void bind_domains(nb::module_& module) {
  using distributed::Decomposition;
  using distributed::Halo;
  using particles::ParticleSet;
  nb::class_<Halo>(module, "Halo")
      .def_prop_ro("size", &Halo::size)
      .def_prop_ro("start", &Halo::start)
      .def_prop_ro("global_indices", &Halo::global_indices)
      .def("refresh", &Halo::refresh, unlocked);
  nb::class_<Decomposition>(module, "Decomposition")
      .def_static(
          "of",
          [](ParticleSet set, const Communicator& ranks, const std::optional<particles::Cell>& cell,
             const std::string& position) {
            Decomposition domains(set, ranks, {cell, position});
            return std::pair(std::move(set), std::move(domains));
          },
          unlocked)
      .def(
          "balance",
          [](Decomposition& domains, ParticleSet set) {
            domains.balance(set);
            return set;
          },
          unlocked)
      .def(
          "migrate",
          [](Decomposition& domains, ParticleSet set) {
            domains.migrate(set);
            return set;
          },
          unlocked)
      .def(
          "update_halo",
          [](Decomposition& domains, ParticleSet set, double width) {
            Halo halo = domains.update_halo(set, width);
            return std::pair(std::move(set), std::move(halo));
          },
          unlocked)
      .def(
          "neighbors",
          [](Decomposition& domains, ParticleSet set, double radius, const particles::NeighborOptions& options) {
            auto [halo, list] = domains.neighbors(set, radius, options);
            return std::pair(std::pair(std::move(set), std::move(halo)), std::move(list));
          },
          unlocked);
}

}  // namespace

void bind_distributed(nb::module_& module) {
  bind_ranks(module);
  bind_collectives(module);
  bind_domains(module);
}

}  // namespace treadle::python
