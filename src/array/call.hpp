#pragma once

#include <functional>
#include <unordered_map>

#include "array/stored.hpp"
#include "lang/print/print.hpp"
#include "treadle/core/detail/key.hpp"

namespace treadle::detail {

class Program;

/// How a kernel reaches an array.
enum class Pass : uint8_t {
  /// The element at the call's index, broadcast if need be.
  element,
  /// A View, which has strides if the array is not contiguous.
  view,
  /// A contiguous View, copied in and back if need be.
  pointer,
};

/// What a piece of code does with an array.
struct Access {
  Pass pass = Pass::view;
  bool is_read = false, is_written = false;
  /// Whether it touches only the element at the call's index.
  bool at_own_index = false;
  /// For errors and generated code.
  std::string_view name;
  /// Whether it stores that whole element at every index.
  bool overwrites = false;
};

/// One launch of a call.
struct Grid {
  /// The name in generated code.
  const char* name;
  int64_t groups;
  int group_size = 1;
  /// See KernelTraits.
  int resident_groups = 0;
  /// Local memory besides the kernel's own local arrays.
  int64_t local_bytes = 0;
};

/// A kernel, and which of a call's arguments it takes.
struct CompiledKernel {
  struct Parameter {
    int argument;
    bool is_pointer, is_read, is_written;
  };

  const Program* program;
  std::vector<Parameter> parameters;
  int64_t local_bytes;
};

/// Kernels by the keys of the calls that made them.
class KernelTable {
 public:
  const CompiledKernel* find(const Key& key);
  const CompiledKernel& insert(const Key& key, CompiledKernel kernel);

 private:
  using Kernels = std::unordered_map<Key, CompiledKernel, Key::Hash>;

  Kernels kernels_;
  /// Entries never move or change, so recent ones can be found without the lock.
  std::array<std::atomic<const Kernels::value_type*>, 64> recent_{};
};

/// One call of an algorithm. It gathers the arguments of Sources and Sinks into a key, and launches kernels that are
/// traced only when that key is new. An algorithm reads:
///
///     Call call("copy", shape);
///     const Port in = call.source(from), out = call.sink(to, {dtype});
///     call.launch({"copy", groups, group_size}, [&] { ... out(index, {in(index)}); ... });
///
/// Whatever else the traced lambda depends on must be an argument, or be given to `mix`.
///
/// Code in the call's own index space may work in place, so a kernel must read an index before it writes it. Code that
/// is reached in any other pattern is bound with a shape of its own; an input is then copied if an output overlaps it.
class Call {
 public:
  /// Code that is bound to a call. It is called while tracing.
  class Port {
   public:
    Value operator()(const Index& index, std::initializer_list<Value> inputs = {}) const {
      return (*this)(index, std::span(inputs.begin(), inputs.size()));
    }
    Value operator()(const Index& index, std::span<const Value> inputs) const;
    /// At a flat index of the space that it was bound to.
    Value at(const Value& flat, std::initializer_list<Value> inputs = {}) const {
      return (*this)(call->index(flat, space), inputs);
    }

    Call* call = nullptr;
    const Code* code = nullptr;
    size_t first_use = 0;
    int space = 0;
  };

  /// An argument that the algorithm itself adds. It is read while tracing.
  struct ScalarArgument {
    Value operator()() const { return call->tracing_->scalars[position]; }

    Call* call;
    int position;
  };
  struct ArrayArgument {
    View operator()() const { return call->view_of(position); }
    Value address() const { return call->tracing_->pointers[position]; }

    Call* call;
    int position;
  };

  /// `label` names the operation in errors and profiles. Codes and arrays must outlive the call.
  Call(std::string_view label, const Shape& space) : label_(label) { spaces_.emplace_back(space); }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // Binding. All code is bound before the first launch.
  Port bind(const Code& code, const Binding& binding);
  Port source(const Code& code) { return bind(code, {}); }
  Port sink(const Code& code, std::initializer_list<DType> values) {
    return bind(code, {.is_sink = true, .inputs = {values.begin(), values.size()}});
  }
  /// The same over another index space.
  Port bind(const Code& code, const Binding& binding, const Shape& space);
  Port source(const Code& code, const Shape& space) { return bind(code, {}, space); }
  Port sink(const Code& code, std::initializer_list<DType> values, const Shape& space) {
    return bind(code, {.is_sink = true, .inputs = {values.begin(), values.size()}}, space);
  }
  ScalarArgument integer(int64_t value, DType dtype = int64) {
    mix(dtype.id());
    scalars_.emplace_back(dtype, value);
    return {this, static_cast<int>(scalars_.size()) - 1};
  }
  ScalarArgument scalar(const Scalar& value);
  void change(const ScalarArgument& argument, int64_t value) { scalars_[argument.position].number = value; }
  /// Memory that no array shares, as `count` elements. It may be added between launches.
  ArrayArgument scratch(const Buffer& buffer, DType dtype, int64_t count, std::string_view name);
  /// An array that a user's kernel may read and write anywhere. It is never merged with another.
  ArrayArgument array(const Stored& array, Pass pass, std::string_view name);
  void mix(uint64_t word) { key_.add(word); }
  void mix(const Key& key) { key_.add(key); }
  /// Specialises kernels on which arrays are aligned to 16 bytes, so that neighbouring accesses can merge.
  void want_alignment() { wants_alignment_ = true; }
  /// Lets stream_blocks do its work, if the arrays are too large for the cache.
  void want_streaming();

  // For Code::bind. A Cursor gives these back in the same order.
  void use_array(const Stored& array, const Access& wanted);
  void use_scalar(const Scalar& value) { uses_.push_back({scalar(value).position}); }
  void use_integer(int64_t value) { uses_.push_back({integer(value).position}); }
  void use_scratch(const ArrayArgument& memory) { uses_.push_back({memory.position}); }
  const Code& use_code(CodePointer code);
  /// Binds a part of the code over an index space of its own, for Cursor::emit_at.
  void use_over(const Code& code, const Binding& binding, const Shape& space);
  void forbid_contraction() { contracts_ = false; }
  void forbid_streaming() { may_stream_ = false; }
  void note_loops() { is_heavy_ = true; }

  std::string_view label() const { return label_; }
  /// The call's own, except while code is being bound to another.
  const Shape& space() const { return spaces_[bound_space_].shape; }
  int64_t size() const { return spaces_[bound_space_].size; }
  /// That of the arrays bound so far; else the current one.
  Device device();
  /// Whether the code of one element may take long.
  bool is_heavy() const { return is_heavy_; }
  /// Whether the code bound so far may read or write an element of this array.
  bool may_touch(const Stored& array) const;
  /// The size of the largest element that is reached at the call's index, or 0.
  int64_t widest_element() const;

  // Layouts. These settle the aliasing, so all code must have been bound.
  /// Whether the elements of the call's own space cannot be reached along one axis.
  bool has_several_axes() {
    if (!is_prepared_) prepare();
    return spaces_[0].rank > 1;
  }
  struct ElementArray {
    const Stored* array;
    ArrayArgument argument;
    bool is_read, is_written;
  };
  /// The arrays that are passed by element in one space.
  SmallVector<ElementArray, 4> element_arrays(int space);

  /// Launches the kernel that `body` traces.
  template <class Body>
  void launch(const Grid& grid, const Body& body, KernelTable& table = shared_table()) {
    static char site;
    if (grid.groups == 0) return;
    const Key key = key_for(&site, grid);
    const CompiledKernel* kernel = table.find(key);
    run(kernel != nullptr ? *kernel : table.insert(key, compile(grid, std::cref(body))), grid);
  }
  /// Decides, from a finished trace, whether to trace again.
  std::function<bool(const Routine&)> needs_retrace;

  // While tracing.
  /// The size of the index space.
  Value count(int space = 0) const { return tracing_->scalars[spaces_[space].count_position]; }
  Index index(const Value& flat, int space = 0) const;
  /// Loops in order over the flat indices from `begin` to `end`, in a form that a CPU can vectorise.
  void for_each_index(const Value& begin, const Value& end, const std::function<void(const Index&)>& body) const;
  /// Runs `body(first, last)` over blocks of indices from `begin`, a multiple of 64, on. Arrays that are only
  /// overwritten get each block by a streaming store. Returns where it stopped: before `end`, or at `begin` if
  /// streaming cannot pay.
  Value stream_blocks(const Value& begin, const Value& end,
                      const std::function<void(const Value&, const Value&)>& body) const;
  /// Prefetches `items` elements, from `first` on, of each dense array that is read at the index. Work-item
  /// `worker` of `workers` takes its share of the cache lines.
  void prefetch_inputs(const Value& first, const Value& items, const Value& worker, int workers, int line_bytes,
                       int space = 0) const;
  /// What that takes for each index of the call's own space.
  int64_t dense_input_bytes() const;

  /// Sees each kernel before it is compiled. Tests use it to compile other dialects too.
  static inline void (*observer)(const Routine& kernel, const KernelTraits& traits) = nullptr;

 private:
  friend class Cursor;

  struct IndexSpace {
    explicit IndexSpace(const Shape& shape) : shape(shape), size(element_count(shape)) {}
    int extent_position(int axis) const { return first_extent + (axis - 1) * (is_narrow ? 3 : 1); }

    Shape shape;
    int64_t size;
    /// The number of merged axes, and where the extents of all but the first start among the scalars. With 32-bit
    /// indices, each is followed by the multiplier and shift that divide by it.
    int rank = 1, first_extent = 0, count_position = 0;
    bool is_narrow = false;
  };
  struct ArraySlot {
    bool is_dense_input(int in_space) const {
      return space == in_space && access.is_read && (access.at_own_index || access.pass == Pass::element) &&
             !is_strided;
    }

    /// Null for scratch memory, which is `buffer`.
    const Stored* array;
    const Buffer* buffer;
    DType dtype;
    Access access;
    int space = 0;
    bool is_exclusive = true, is_aligned = false;
    /// For a View, whether it has strides; for an element, whether it is not simply at the flat index.
    bool is_strided = false;
    /// For a strided element, bit k is set if it moves along merged axis k; and whether the last step is 1.
    uint64_t moving_axes = 0;
    bool ends_dense = false;
    /// Where its extents and strides start among the scalars.
    int first_scalar = 0;
    /// The array to which a contiguous copy goes back.
    const Stored* original = nullptr;
    /// A second copy, if other arguments may write to the original: only what differs from it then goes back.
    const Stored* untouched = nullptr;
  };
  struct ScalarSlot {
    ScalarSlot(DType dtype, int64_t number) : dtype(dtype), number(number) {}

    DType dtype;
    /// Null if the value is `number`.
    const void* bytes = nullptr;
    int64_t number;
    /// Not 0 for a stand-in, whose bytes do not matter.
    uint32_t symbol = 0;
  };
  struct Use {
    int position;
    bool is_written = false;
  };
  struct Tracing {
    /// Where the elements of a streamed array go first.
    struct Stage {
      Var block;
      Value first;
      bool is_used = false;
    };

    std::vector<Value> pointers, scalars;
    std::unordered_map<int, Stage> stages;
  };

  static KernelTable& shared_table();
  int add_array(const Stored& array, const Access& access);
  const Stored& keep_copy(const Stored& array);
  void replace_by_copy(ArraySlot& slot);
  static void copy_back(const ArraySlot& slot);
  void separate_overlaps();
  void lay_out_elements(int position);
  void prepare();
  Key key_for(const void* site, const Grid& grid);
  CompiledKernel compile(const Grid& grid, const std::function<void()>& body);
  void run(const CompiledKernel& kernel, const Grid& grid);
  View view_of(int position) const;
  Value element_address(int position, const Index& index) const;
  Value element_offset(int position, const Index& index) const;

  std::string_view label_;
  SmallVector<IndexSpace, 2> spaces_;
  int bound_space_ = 0;
  std::optional<Device> device_;
  Key key_;
  SmallVector<ArraySlot, 8> arrays_;
  SmallVector<ScalarSlot, 16> scalars_;
  SmallVector<Use, 24> uses_;
  SmallVector<CodePointer, 4> kept_;
  bool contracts_ = true, may_stream_ = true, is_heavy_ = false, wants_alignment_ = false, is_prepared_ = false;
  int groups_position_ = 0, streams_position_ = -1;
  Tracing* tracing_ = nullptr;
};

using Port = Call::Port;

/// Gives code back, as traced values, what it added to a call.
class Cursor {
 public:
  Cursor(const Call& call, size_t first_use) : call_(call), next_(first_use) {}

  Value scalar() { return call_.tracing_->scalars[take()]; }
  View view() { return call_.view_of(take()); }
  /// The address of an array's element.
  Value element(const Index& index) { return call_.element_address(take(), index); }
  /// How many elements it lies from the first, for an array that is passed by element.
  Value offset(const Index& index) { return call_.element_offset(take(), index); }
  const Code& code() { return *call_.kept_[take()]; }
  /// Traces code that was given to Call::use_over, at a flat index of its own space.
  Value emit_at(const Code& code, const Value& flat, std::span<const Value> inputs = {}) {
    return code.emit(*this, call_.index(flat, take()), inputs);
  }
  bool next_is_written() const { return call_.uses_[next_].is_written; }
  const Call& call() const { return call_; }

 private:
  int take() { return call_.uses_[next_++].position; }

  const Call& call_;
  size_t next_;
};

/// The device of the arrays that a Source reads; else the current one.
Device device_for(const Code& source);

[[noreturn]] void refuse_mixed_devices(std::string_view operation, Device first, Device second);

}  // namespace treadle::detail
