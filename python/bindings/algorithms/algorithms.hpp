#pragma once

#include "argument.hpp"
#include "callable.hpp"
#include "treadle/algorithms/lists.hpp"

// What the bindings of the algorithms share.
namespace treadle::python {

/// The fields of a named tuple, or of a plain one that may leave out all but the `least` first.
class Fields {
 public:
  /// `form` shows the fields in errors.
  Fields(nb::handle record, size_t least, size_t most, const char* form) {
    const bool is_record = PyTuple_Check(record.ptr()) || PyList_Check(record.ptr());
    if (is_record) fields_ = nb::tuple(record);
    if (fields_.size() < least || fields_.size() > most) {
      fail<TypeError>("{} is needed here, not {}", form, nb::repr(record).c_str());
    }
  }

  template <class T>
  T get(size_t position) const {
    return position < fields_.size() ? from_python<T>(fields_[position]) : T();
  }

 private:
  nb::tuple fields_;
};

/// C text, or records as in `treadle.Declared`.
template <>
struct Convert<Declaration> {
  static constexpr auto name = const_name("str | collections.abc.Iterable[collections.abc.Sequence[object]]");
  static Declaration from(nb::handle object);
};

/// The tuple (name, preamble, options).
template <>
struct Convert<SnippetOptions> {
  static constexpr auto name = const_name("tuple[str, str, collections.abc.Iterable[str]]");
  static SnippetOptions from(nb::handle object);
};

/// Gives the fields of `treadle.List`.
template <>
struct Convert<List> {
  static constexpr auto name = const_name("list[typing.Any]");
  static nb::object to(const List& list);
};

void bind_snippets(nb::module_& module);
void bind_sources(nb::module_& module);
void bind_primitives(nb::module_& module);
void bind_lists(nb::module_& module);

}  // namespace treadle::python
