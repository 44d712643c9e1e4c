#pragma once

#include <cstdint>

namespace psilab::hashing {

// The public shape of a cuckoo table, or of several that share the items out between them.
struct CuckooShape {
  unsigned functions = 3;  // h
  std::uint64_t bins = 0;  // the total over all tables, a multiple of `tables`
  unsigned tables = 1;     // k
  std::uint64_t max_evictions = 1024;
  bool distinct = true;  // no two of an item's locations coincide

  [[nodiscard]] std::uint64_t bins_per_table() const { return bins / tables; }
};

inline constexpr unsigned kMaxFunctions = 8;

}  // namespace psilab::hashing
