#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lang/c/code.hpp"
#include "treadle/core/detail/key.hpp"
#include "treadle/lang/control.hpp"

// The typed, structured representation of kernels and functions. It has no optimiser: the device's compiler has one.
namespace treadle::detail {

/// Where an address points. A node with no space is a value.
enum class Space : uint8_t { none, private_memory, local_memory, device_memory };

/// Operands are given in brackets. `text` and `number` are the node's.
enum class Op : uint8_t {
  constant,
  parameter,
  /// The flat position of the group in the grid, or of the work-item in the group.
  group,
  item,

  // Addresses.
  variable,       ///< [initial value, if any]
  local_memory,   ///< the first byte of the group's local memory
  offset,         ///< [address, elements]; `number` is 1 if that is the element at the routine's own index
  part_address,   ///< [address, position]; the position of a field or complex part is a constant
  reinterpreted,  ///< [address]
  checked,        ///< [offset, index, extent]: the offset. Where it is used, sim checks the index against the extent

  // Values without effects.
  infix,    ///< [a, b] with the operator `text`
  prefix,   ///< [a]
  builtin,  ///< [arguments...] of the prelude's function `text`
  select,   ///< [condition, a, b]
  convert,  ///< [a], as a C cast
  make,     ///< [parts...]
  part,     ///< [whole] at position `number`
  load,     ///< [address] or [address, condition, the value if that is false]

  // Statements.
  store,      ///< [address, value]
  atomic,     ///< [address, values...] for the operation `text`
  intrinsic,  ///< [arguments...] of the prelude's function `text`, which has effects
  print,      ///< [values...] with the format `text`
  call,       ///< [arguments...] of `callee`
  c_kernel,   ///< [grid point, arguments...] of kernel `number` of the routine's `program`
  branch,     ///< [condition], `body` and `otherwise`
  counted,    ///< [start, stop, step] and `body`, with the Loop hint `number`. Its value is the counter
  forever,    ///< `body`
  jump,       ///< `text` is "break" or "continue"
  leave,      ///< [result, if any]
};

struct Routine;

struct Node {
  Op op;
  /// The value's type, or the type pointed to. A statement may have none.
  DType type;
  SmallVector<int, 3> operands;
  std::string text;
  int64_t number = 0;
  Space space = Space::none;
  /// Indices into Routine::blocks; 0, the outermost block, means none.
  int body = 0, otherwise = 0;
  Scalar constant;
  std::shared_ptr<const Routine> callee;
  Location where{nullptr, 0};
};

/// What a routine, with all that it calls, needs of its preludes, compiler and device.
struct Needs {
  bool math = false, builtins = false, vectors = false, complex = false;
  bool float64 = false, atomics64 = false;
  bool barriers = false, subgroups = false, local_memory = false;
  /// Atomics, fences or barriers: memory may change behind the compiler's back.
  bool shares_memory = false;
  bool fast_math = false, forbids_contraction = false;
  /// Whether it has loops, so that one run may take long.
  bool loops = false;

  void add(const Needs& other);
  void add(const CNeeds& c);
  void add(DType type);
};

/// What a routine does with one parameter.
struct ParameterUse {
  bool is_used = false;
  /// The rest is for addresses.
  bool is_read = false, is_written = false;
  /// Whether it touches only the element at its own index, and whether it surely does.
  bool at_own_index = true, is_unconditional = false;
};

/// A function whose body is C text.
struct CFunction {
  std::shared_ptr<const CBody> body;
  /// What the user calls it, for errors.
  std::string role;
  std::vector<CElement> elements;
};

/// A kernel or function. It is immutable once traced.
struct Routine {
  std::string name;
  DType result;
  /// Each node comes after its operands.
  std::vector<Node> nodes;
  /// The nodes of each block in order. Constants and parameters are in none.
  std::vector<std::vector<int>> blocks;
  std::vector<int> parameters;
  CFunction c;
  std::shared_ptr<const CUnit> program;

  // What analyze() finds.
  std::vector<bool> is_live;
  std::vector<ParameterUse> uses;
  Needs needs;
  bool has_effects = false;
  /// Equal for routines that print alike.
  Key key;
};

/// Fills in what follows from a routine's nodes. That of a C function comes with its `uses` already set.
void analyze(Routine& routine);

/// Whether a node must run even if its value is unused.
bool is_statement(const Node& node);

/// The variable, parameter or local memory that an address points into.
int root_of(const Routine& routine, int address);

}  // namespace treadle::detail
