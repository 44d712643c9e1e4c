#pragma once

#include <cstdint>

namespace psilab::hashing {

// The first number in [low, high) that passes a test which all later ones pass too; `high` if none does.
template <typename Test>
std::uint64_t first_passing(std::uint64_t low, std::uint64_t high, const Test& passes) {
  while (low < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    if (passes(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace psilab::hashing
