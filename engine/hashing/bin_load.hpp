#pragma once

#include <cstdint>

// Balls thrown into bins: the padding of simple hashing (clr17, equation 1) and the fullest of several cuckoo
// tables (cm25, equation 10). The two equations are the same union bound over an exact binomial tail.
namespace psilab::hashing {

// The natural log of the chance that one given bin gets more than `load` balls.
double log_bin_exceeds(std::uint64_t balls, std::uint64_t bins, std::uint64_t load);

// log2 of the bound on the chance that any bin gets more than `load` balls. At most 0.
double bin_overflow_log2(std::uint64_t balls, std::uint64_t bins, std::uint64_t load);

// The smallest load that any bin exceeds with a chance of at most 2^target_log2.
std::uint64_t max_bin_load(std::uint64_t balls, std::uint64_t bins, double target_log2);

}  // namespace psilab::hashing
