#include "particles/search/sweep.hpp"

namespace treadle::detail::search {

using particles::RadiusRule;

Judge::Judge(Call& call, const Lattice& lattice, const Points& sources, const Points& queries, bool are_own,
             const Selection& selection)
    : sources(call, lattice, sources),
      queries(call, lattice, queries),
      cells(call, lattice),
      skips_self_(call.integer(are_own && !selection.include_self, bool_)),
      is_half_(call.integer(selection.half, bool_)),
      query_weight_(call.scalar(Scalar(selection.rule != RadiusRule::scatter).astype(lattice.real))),
      source_weight_(call.scalar(Scalar(selection.rule != RadiusRule::gather).astype(lattice.real))) {}

Judge::Excluded Judge::excluded(const Point& query, const Components& shift) const {
  Value leading = shift.back();
  for (size_t k = shift.size() - 1; k-- > 0;) leading = where(shift[k] != 0, shift[k], leading);
  const Value own = cast(query.index, uint32);
  const Value skips_own = cast((skips_self_() & (leading == 0)) | (is_half_() & (leading < 0)), uint32);
  return {where(is_half_(), 0, own), where(is_half_(), own, 0) + skips_own};
}

Value Judge::accepts(const Point& query, const Point& source, const Components& translation,
                     const Excluded& excluded) const {
  const Value radius =
      sources.has_radii() ? greater(query.radius * query_weight_(), source.radius * source_weight_()) : source.radius;
  return (squared_length(separation(query.x, source.x, translation)) < radius * radius) &
         (cast(source.index, uint32) - excluded.first >= excluded.count);
}

Pair Judge::pair(const Point& query, const Point& source, const Components& shift, const Components& translation) {
  Pair pair{.i = cast(query.index, int64),
            .j = cast(source.index, int64),
            .separation = separation(query.x, source.x, translation)};
  pair.distance2 = squared_length(pair.separation);
  for (size_t k = 0; k < shift.size(); ++k) pair.shift.push_back(shift[k] + query.turns[k] - source.turns[k]);
  return pair;
}

Sweep::Sweep(Call& call, const SearchState& search, const SearchState::Arranged& queries, const Selection& selection,
             const Array* masks)
    : Judge(call, search.lattice, search.structure->points, queries.points, queries.are_own, selection),
      call(call),
      lattice(search.lattice),
      walker(search.structure->bind(call)) {
  if (masks != nullptr)
    this->masks = {pass_private(call, *masks, "masks"), call.integer(masks->size()), call.integer(queries.points.size)};
}

void Sweep::run(const Fold& fold) const {
  call.mix(reinterpret_cast<uintptr_t>(fold.name));
  if (lattice.device.capabilities().prefers_tiles) {
    sweep_tiled(*this, fold);
  } else {
    sweep_chunked(*this, fold);
  }
}

}  // namespace treadle::detail::search
