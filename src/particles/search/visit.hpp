#pragma once

#include "particles/search/sweep.hpp"

namespace treadle::detail::search {

/// The user's code of a visit, traced for one type of state.
struct VisitCode {
  /// The state takes the type that the functions return, as a sum takes that of its terms.
  VisitCode(const Lattice& lattice, const Source& setup, const std::vector<const particles::PairFunction*>& functions);

  /// Binds one function to a call over the queries. The codes must outlive the call.
  Fold bind(Call& call, const Source& from, size_t function, const Sink& to) const;

  Source setup;
  std::vector<DType> parameters;
  std::vector<CodePointer> pairs;
};

}  // namespace treadle::detail::search
