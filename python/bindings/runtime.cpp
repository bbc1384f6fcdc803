// Devices, queues, events and profiles.

#include "runtime.hpp"

#include <map>

#include "treadle/runtime.hpp"

namespace treadle::python {
namespace {

/// A Use must end on its own thread, which the life of a Python object does not promise.
thread_local std::map<uint64_t, Use> open_uses;

uint64_t begin_use(const Queue& queue) {
  static uint64_t last = 0;
  open_uses.try_emplace(++last, queue);
  return last;
}

uintptr_t handle_of(const Queue& queue) { return reinterpret_cast<uintptr_t>(queue.native_handle()); }

/// The protocol's version, and the stream.
std::pair<int, uintptr_t> cuda_stream_of(const Queue& queue) {
  if (!queue.device().id().starts_with("cuda"))
    fail<ValueError>("a queue on {} is no CUDA stream", queue.device().id());
  return {0, handle_of(queue)};
}

void bind_device(nb::module_& module) {
  nb::class_<Capabilities>(module, "Capabilities", "What a device can do.")
      .def_ro("prefers_tiles", &Capabilities::prefers_tiles, "True for GPUs, and False for CPUs.")
      .def_ro("compute_units", &Capabilities::compute_units, "Multiprocessors or threads.")
      .def_ro("max_group_size", &Capabilities::max_group_size, "The most work-items in one group.")
      .def_ro("subgroup_size", &Capabilities::subgroup_size, "Lanes that shuffle and vote together.")
      .def_ro("simd_bytes", &Capabilities::simd_bytes, "The width of a CPU's vector registers.")
      .def_ro("local_memory_bytes", &Capabilities::local_memory_bytes, "What one group may use.")
      .def_ro("memory_bytes", &Capabilities::memory_bytes, "All the device's memory.")
      .def_ro("max_buffer_bytes", &Capabilities::max_buffer_bytes, "The most that one array may take.")
      .def_ro("cache_bytes", &Capabilities::cache_bytes, "The last-level cache.")
      .def_ro("max_argument_bytes", &Capabilities::max_argument_bytes, "The most that one launch may be passed.")
      .def_ro("has_float64", &Capabilities::has_float64, "Whether kernels may use double precision.")
      .def_ro("has_atomics64", &Capabilities::has_atomics64, "Whether atomic operations take 64 bits.")
      .def_ro("has_streaming_stores", &Capabilities::has_streaming_stores, "Whether stores can bypass the cache.")
      .def_ro("groups_communicate", &Capabilities::groups_communicate, "Whether groups may wait for each other.");

  nb::class_<MemoryUsage>(module, "MemoryUsage", "What a device's memory pool holds, in bytes.")
      .def_ro("in_use", &MemoryUsage::in_use, "Held by live arrays.")
      .def_ro("cached", &MemoryUsage::cached, "Freed, and kept for reuse.")
      .def_ro("peak", &MemoryUsage::peak, "The most that was in use since the start or `reset_peak_memory`.")
      .def("__repr__", [](const MemoryUsage& usage) {
        return fmt::format("MemoryUsage(in_use={}, cached={}, peak={})", usage.in_use, usage.cached, usage.peak);
      });

  nb::class_<Device>(module, "Device", "A GPU, the CPU or the simulator.")
      .def(
          "__init__", [](Device* self, DeviceLike id) { new (self) Device(id); }, "id"_a,
          "Opens 'cuda', 'cuda:1', 'opencl', 'opencl:1', 'cpu', 'sim', 'sim:wide' or 'sim:minimal'.")
      .def_static("current", &Device::current, unlocked,
                  "That of the innermost `use`, else TREADLE_DEVICE, else the best present.")
      .def_static("all", &Device::all, unlocked, "Every device that can be used, best first, without the simulator.")
      .def_prop_ro("id", &Device::id, "Such as 'cuda:0'.")
      .def_prop_ro("name", &Device::name, "The product's name.")
      .def_prop_ro(
          "capabilities", [](Device device) { return device.capabilities(); }, "What it can do.")
      .def("memory_usage", &Device::memory_usage, unlocked, "What the memory pool holds.")
      .def("reset_peak_memory", &Device::reset_peak_memory, unlocked, "Lowers the peak to what is in use now.")
      .def("release_memory", &Device::release_memory, unlocked, "Gives the pool's cached memory back to the system.")
      .def("limit_memory", &Device::limit_memory, "bytes"_a, unlocked,
           "Makes the pool raise MemoryError rather than hold more. A negative limit removes it.")
      .def(
          "__eq__", [](Device a, Device b) { return a == b; }, nb::is_operator(),
          nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](Device device) { return std::hash<std::string>()(device.id()); })
      .def(
          "__reduce__", [](Device device) { return nb::make_tuple(nb::type<Device>(), nb::make_tuple(device.id())); },
          nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"))
      .def("__str__", &Device::id)
      .def("__repr__", [](Device device) { return fmt::format("Device('{}')", device.id()); });
}

void bind_queue(nb::module_& module) {
  nb::class_<Event>(module, "Event", "A point in a queue's work.")
      .def("wait", &Event::wait, unlocked, "Blocks until the work before this point is done.")
      .def("is_done", &Event::is_done, unlocked, "Whether the work before this point is done.")
      .def("seconds_since", &Event::seconds_since, "start"_a, unlocked,
           "The device's time from an earlier event to this one. Waits for both.");

  nb::class_<Queue>(module, "Queue", "Runs work in order. Where queues share an array and one writes it, they wait.")
      .def(
          "__init__", [](Queue* self, DeviceLike device) { new (self) Queue(device); }, "device"_a = nb::none(),
          unlocked, "A new queue, by default on the current device.")
      .def_static(
          "current", [](DeviceLike device) { return Queue::current(device); }, "device"_a = nb::none(),
          "The queue that this thread's work on a device goes to.")
      .def_prop_ro("device", &Queue::device, "Where its work runs.")
      .def_prop_ro("native_handle", &handle_of, "The address of its CUstream or cl_command_queue; 0 on other devices.")
      .def("__cuda_stream__", &cuda_stream_of, "Lets other CUDA libraries take this queue as a stream.")
      .def("synchronize", &Queue::synchronize, unlocked,
           "Blocks until all work so far is done, and raises any error that the device found in it.")
      .def("record", &Queue::record, unlocked, "An event after all work so far.")
      .def("wait", &Queue::wait, "event"_a, unlocked, "Makes later work on this queue wait for an event.")
      .def(
          "__eq__", [](const Queue& a, const Queue& b) { return a == b; }, nb::is_operator(),
          nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](const Queue& queue) { return reinterpret_cast<uintptr_t>(&queue.state()); });

  module.def("synchronize", &synchronize, unlocked, "Waits for the current queue, and raises its errors.");
  module.def("default_queue", [](DeviceLike device) {
    const Use use(device);
    return Queue::current();
  });
  module.def("begin_use", &begin_use);
  module.def("end_use", [](uint64_t use) { open_uses.erase(use); });
}

void bind_profile(nb::module_& module) {
  nb::class_<Statistics>(module, "Statistics", "Counts of this process's work so far, on all devices.")
      .def_ro("launches", &Statistics::launches, "Kernels that were run.")
      .def_ro("compiles", &Statistics::compiles, "Kernels that a compiler had to build.")
      .def_ro("disk_hits", &Statistics::disk_hits, "Kernels that came from the cache on disk.")
      .def("__repr__", [](const Statistics& counts) {
        return fmt::format("Statistics(launches={}, compiles={}, disk_hits={})", counts.launches, counts.compiles,
                           counts.disk_hits);
      });
  module.def("statistics", &statistics, "Counts the launches and compiles so far.");

  nb::class_<Profile::Row>(module, "ProfileRow", "The launches of one kernel on one device.")
      .def_ro("kernel", &Profile::Row::kernel, "The kernel's name.")
      .def_ro("device", &Profile::Row::device, "The device's id.")
      .def_ro("launches", &Profile::Row::launches, "How many there were.")
      .def_ro("seconds", &Profile::Row::seconds, "Their total time on the device.")
      .def_ro("bytes", &Profile::Row::bytes, "The size of the arrays read and written, over all launches.");
  nb::class_<Profile>(module, "Profile")
      .def(nb::init<>())
      .def("rows", &Profile::rows, unlocked)
      .def("table", &Profile::table, unlocked);
}

}  // namespace

DeviceLike Convert<DeviceLike>::from(nb::handle object) {
  if (nb::isinstance<Device>(object)) return {from_python<Device>(object)};
  if (!object.is_none() && !nb::isinstance<nb::str>(object)) {
    fail<TypeError>("a device is a Device or an id such as 'cpu', not {}", type_of(object));
  }
  const auto id = from_python<std::optional<std::string>>(object);
  const Unlocked opening;
  return {id ? Device(*id) : Device::current()};
}

void bind_runtime(nb::module_& module) {
  bind_device(module);
  bind_queue(module);
  bind_profile(module);
}

}  // namespace treadle::python
