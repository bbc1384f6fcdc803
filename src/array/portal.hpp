#pragma once

#include "array/call.hpp"
#include "lang/inlining.hpp"

namespace treadle::detail {

/// A Source, a Sink or both, under a name, which a Kernel can take in the place of an array.
class Portal final : public Code {
 public:
  /// One of the two may be null. They have one type and shape.
  Portal(std::string name, const CodePointer& source, const CodePointer& sink)
      : Code(Form::other, (source ? source : sink)->dtype, (source ? source : sink)->shape),
        name(std::move(name)),
        source(source),
        sink(sink) {}

  void bind(Call& call, const Binding& binding) const override;
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override;

  /// Binds both sides to be reached anywhere. The result serves while the call is traced.
  Redirection bind_anywhere(Call& call) const;

  const std::string name;
  const CodePointer source, sink;
};

}  // namespace treadle::detail
