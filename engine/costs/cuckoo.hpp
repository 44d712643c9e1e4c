#pragma once

#include <cstdint>

#include "costs/costs.hpp"

namespace psilab::costs {

// Working out the items' bins. It is calibrated on four functions, each of which is a sixth of the time.
inline double locating(const Costs& cost, unsigned functions, std::uint64_t items) {
  return cost("PermutationHash::locate", items) * (functions + 2) / 6;
}

// Filling a cuckoo table, once the items' bins are known.
inline double filling_cuckoo_table(const Costs& cost, unsigned functions, std::uint64_t items) {
  return cost(functions == 3 ? "CuckooTable of 3 functions" : "CuckooTable::CuckooTable", items);
}

}  // namespace psilab::costs
