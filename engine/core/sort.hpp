#pragma once

#include <span>

#include "core/numbers.hpp"

namespace psilab {

// Sorts any numbers, in place. Evenly spread ones, such as hashes, take a few passes.
void sort_hashes(std::span<Uint128> values);

}  // namespace psilab
