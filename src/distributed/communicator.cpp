#include "treadle/distributed/communicator.hpp"

#include "core/environment.hpp"
#include "distributed/route.hpp"
#include "runtime/backend.hpp"
#include "runtime/registry.hpp"

namespace treadle {

std::string detail::device_for_rank(int rank_on_node, std::string_view asked, int (*cuda_gpus)(),
                                    int (*opencl_gpus)()) {
  for (const auto& [name, count] : {std::pair("cuda", cuda_gpus), {"opencl", opencl_gpus}}) {
    if (!asked.empty() && asked != name) continue;
    if (const int gpus = count(); gpus > 0) return fmt::format("{}:{}", name, rank_on_node % gpus);
  }
  return "";
}

namespace distributed {

using detail::Collective;

int Communicator::rank() const { return link_->rank; }
int Communicator::size() const { return link_->size; }
int64_t Communicator::bytes_sent() const { return link_->bytes_sent; }

Range Communicator::block(int64_t count) const {
  if (count < 0) detail::fail<ValueError>("block: the count is {}, but must not be negative", count);
  const detail::Stretch own = detail::even_blocks(count, size())[rank()];
  return {own.first, own.end()};
}

Device Communicator::device() const {
  const std::string id =
      detail::device_for_rank(link_->rank_on_node, detail::environment_text("TREADLE_DEVICE").value_or(""),
                              detail::count_cuda_devices, detail::count_opencl_gpus);
  return id.empty() ? Device(detail::default_device()) : Device(id);
}

void Communicator::together(const std::function<void()>& work) const {
  Collective::perform(*this, "together", [&](Collective& /*call*/) { work(); });
}

Array gather(const Source& block, const Communicator& ranks) {
  return Collective::run(ranks, "gather", [&](Collective& call) {
    const std::string rows = detail::describe_rows(call.label, block);
    const Array own = detail::dense(block);
    call.works_on(own.device());
    const detail::Routing route{detail::Stretches(call.size, {0, own.shape(0)}),
                                detail::end_to_end(call.numbers(own.shape(0), "rows of " + rows))};
    return route.deliver(call, own);
  });
}

}  // namespace distributed
}  // namespace treadle
