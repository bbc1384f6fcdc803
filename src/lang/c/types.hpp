#pragma once

#include <map>
#include <set>

#include "lang/c/tokens.hpp"
#include "treadle/core/dtype.hpp"

namespace treadle::detail::c {

enum class Space { none, global, local, constant, private_ };

/// The address space that a token names, with or without underscores.
Space space_of(const Token& token);
/// A word that may stand among a type's words without changing its values, such as `const` or `__global`.
bool is_qualifier(const Token& token);
/// The built-in or registered type with this name in OpenCL C, where `int8` is a vector and `float32` is nothing.
DType type_named(std::string_view word);
/// OpenCL's name for a type that only C names, such as `int` for `int32_t`; else empty.
std::string_view opencl_name(std::string_view c_type);

struct Type {
  /// Empty for void, a struct that is not registered, and an unknown name.
  DType dtype;
  /// The number of `*` and `[]`.
  int indirections = 0;
  /// These describe what a pointer points to.
  Space space = Space::none;
  bool is_const = false;
};

/// `float` and then `*p` and `a[2]`, in `float *p, a[2]`.
struct Declarators {
  struct One {
    Range range;
    Type type;
    /// The index of its name, or -1.
    int name = -1;
    bool is_pointer = false;
  };

  Range specifiers;
  std::vector<One> all;
};

/// The types that some code knows: those built in or registered, and its own.
class Types {
 public:
  /// Learns the typedefs and fields in `text`, in whatever scope.
  void learn(const Text& text);

  /// Reads a declaration without its semicolon. It checks nothing: that is for the compiler.
  Declarators parse(const Text& text, Range declaration) const;
  /// What a word means as a type, if it is one.
  Type find(const std::string& word) const;
  /// The registered struct that `struct tag` stands for, if any.
  DType find_tagged(const std::string& tag) const;
  bool is_typedef(const std::string& word) const { return typedefs_.contains(word); }
  bool is_field(const std::string& word) const { return fields_.contains(word); }

 private:
  std::map<std::string, Type> typedefs_;
  /// From `typedef struct tag ... Name;`, where the name is that of a registered struct.
  std::map<std::string, DType> tags_;
  std::set<std::string> fields_;
};

}  // namespace treadle::detail::c
