#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/kernel_text.hpp"
#include "treadle/core/detail/key.hpp"
#include "treadle/lang/declaration.hpp"

// Users' OpenCL C, preprocessed, analysed and translated by token. What cannot be translated is a CompileError that
// names the construct and quotes its line. Translations keep each line of the original on a line of its own, and hold
// no macros of the user's.
namespace treadle::detail {

namespace c {
struct Module;
}

/// What a piece of C needs from the program around it.
struct CNeeds {
  /// The optional preludes.
  bool math = false, builtins = false, vectors = false, complex = false;
  bool float64 = false, atomics64 = false;
  /// False if it forbids fusing a multiplication with an addition.
  bool contracts = true;
  bool barriers = false;
  /// Whether it declares `__local` variables.
  bool local_variables = false;
  /// Whether it asks for work-item ids or sizes. These read `tr_self`, a pointer that each function that needs it takes
  /// as a hidden first parameter: `const tr_grid_point* tr_self`.
  bool work_item = false;
  /// The registered structs that it names.
  std::vector<DType> structs;
};

/// A `__kernel` function.
struct CKernel {
  struct Parameter : Declared {
    /// Whether it is a `__local` pointer.
    bool is_local = false;
    /// Whether it is a `__constant` pointer, which translation makes a pointer to const global memory.
    bool is_constant = false;
  };

  /// As the user wrote it, and as translated code spells it. It becomes a plain function that always takes `tr_self`.
  std::string name, c_name;
  std::vector<Parameter> parameters;
  /// What it and the functions that it may call need.
  CNeeds needs;
  /// From `reqd_work_group_size`; else empty.
  std::vector<int64_t> required_group;
};

/// File-scope C with its compiler options: a preamble, or a whole program.
class CUnit {
 public:
  CUnit(std::string text, const std::vector<std::string>& options);

  const Key& key() const;
  /// The text, with included files in place.
  const std::string& text() const;
  const CNeeds& needs() const;
  bool fast_math() const;
  const std::vector<CKernel>& kernels() const;

  /// `#line 1 "<file>"` and the translated text. `structs` are all those in the program.
  std::string translate(Dialect dialect, std::string_view file, const std::vector<DType>& structs) const;

  /// What an entry point must declare in its outermost block before it calls `kernel`: OpenCL allows `__local`
  /// variables only there. It is empty in the other dialects.
  std::string declare_locals(Dialect dialect, const CKernel& kernel) const;
  /// The statements that run `kernel`. `point` is a `const tr_grid_point*`.
  std::string call(Dialect dialect, const CKernel& kernel, std::string_view point,
                   std::span<const std::string> arguments) const;

 private:
  friend class CBody;

  std::shared_ptr<const c::Module> module_;
};

/// How statements or an expression use an array parameter. Where in doubt, these err towards safety.
struct CArrayUse {
  bool is_read = false, is_written = false;
  /// Whether it appears only as `name[i]`, and nothing changes or hides `i`.
  bool at_own_index = false;
  /// Whether every run surely touches `name[i]`, so that too short an array is a certain error.
  bool is_unconditional = false;
  /// Whether it plainly assigns to an element, where `is_written` also covers what it might do.
  bool is_assigned = false;
};

/// How translation reaches a parameter that appears only as `name[i]`.
struct CElement {
  std::string name;
  /// `name[i]` becomes `(*name)`; or, with this, `(*(*tr_wrote_<name> = 1, name))`.
  bool flags_write = false;
};

/// The body of a function: statements, whose last semicolon is optional, or one expression.
class CBody {
 public:
  CBody(std::string text, std::shared_ptr<const CUnit> preamble);

  /// Covers the preamble too.
  const Key& key() const;
  const std::string& text() const;
  const std::shared_ptr<const CUnit>& preamble() const;
  /// Its own needs, with those of the preamble: its preludes and types, and what the functions that are called need.
  const CNeeds& needs() const;

  /// Whether it may refer to `name`, directly or through a macro.
  bool mentions(std::string_view name) const;
  CArrayUse use_of(const Declared& array) const;

  /// What goes between the function's braces: `#line 1 "<file>"` and the translated text.
  /// If `returns_value`, text without a `return` is an expression, whose value is returned.
  /// Otherwise TREADLE_CONTINUE and PYOPENCL_ELWISE_CONTINUE leave the function.
  std::string translate(Dialect dialect, std::string_view file, const std::vector<DType>& structs, bool returns_value,
                        const std::vector<CElement>& elements) const;

 private:
  std::shared_ptr<const CUnit> preamble_;
  std::shared_ptr<const c::Module> module_;
};

}  // namespace treadle::detail
