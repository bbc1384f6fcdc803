#pragma once

#include "array/stored.hpp"
#include "lang/snippet.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle::detail {

using SnippetPointer = std::shared_ptr<const SnippetState>;

/// The indices that a snippet runs over.
struct SnippetSpace {
  /// Checks the arguments against the snippet's parameters, and resolves `indices` against the first array.
  SnippetSpace(const SnippetState& snippet, std::span<const Argument> arguments, const Indices& indices);
  explicit SnippetSpace(Shape shape) : shape(std::move(shape)) {}

  Shape shape;
  /// Set if `i` runs over a range rather than from 0.
  std::optional<Range> range;
};

/// A snippet with its arguments.
class BoundSnippet final : public Code {
 public:
  using Offers = std::span<const SnippetState::Offer>;

  /// Without a `space`, it takes its shape from the call. `inputs` name the values that algorithms will give it, and
  /// must outlive it. Arguments are moved from if `consumes`.
  BoundSnippet(SnippetPointer snippet, std::span<Argument> arguments, bool consumes, const SnippetSpace* space,
               Offers inputs = {});

  void bind(Call& call, const Binding& binding) const override;
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override;
  bool uses_input(size_t position) const override {
    return position < inputs_.size() && snippet_->asks_for(inputs_[position]);
  }

  static constexpr SnippetState::Offer sink_inputs[] = {SnippetState::item, SnippetState::prev_item,
                                                        SnippetState::last_item};
  static constexpr SnippetState::Offer operator_inputs[] = {SnippetState::a, SnippetState::b,
                                                            SnippetState::across_seg_boundary};

 private:
  /// How the snippet gets one parameter.
  enum class Way : uint8_t {
    unused,
    scalar,
    /// A scalar parameter that is a Source's value at the index.
    computed,
    stored,
    /// An array that is used only at the index, and is a Source or Sink.
    source,
    sink,
  };
  struct Passed {
    Way way = Way::unused;
    CodePointer code;
    Scalar scalar;
  };

  Passed pass_array(const SnippetState::Parameter& parameter, Argument::Role role, CodePointer code, bool consumes,
                    int64_t& fused_bytes) const;

  SnippetPointer snippet_;
  SmallVector<Passed, 6> passed_;
  std::optional<Range> range_;
  Offers inputs_;
};

/// Throws TypeError unless the number of arguments is right.
void require_argument_count(std::string_view label, size_t parameters, size_t arguments);

/// Throws TypeError unless an argument is a scalar or array, as the parameter is, and an array has a fitting dtype.
void require_matching(const Declared& parameter, const Argument& argument, std::string_view label);

/// The elements of an array or Source in memory.
StoredPointer stored_argument(const Argument& argument, std::string_view label);

/// The scalar, in the parameter's type.
Scalar scalar_for(const Declared& parameter, const Argument& argument, std::string_view label);

}  // namespace treadle::detail
