// What sim adds to host.h: subgroups and checks. The printer defines TR_LANES, and gives each function `tr_lane`.
#define tr_subgroup_barrier() tr_host.subgroup_barrier(tr_site)
#define tr_shuffle(word, lane) tr_host.shuffle(word, (lane) & (TR_LANES - 1), tr_site)
#define tr_ballot(predicate) tr_host.ballot(predicate, tr_site)

static inline long tr_checked(long index, long extent, int site) {
  if (index < 0 || index >= extent) tr_host.bad_index(index, extent, site);
  return index;
}
