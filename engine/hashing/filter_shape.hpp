#pragma once

#include <cstdint>

#include "core/numbers.hpp"

namespace psilab::hashing {

// The public shape of a cuckoo filter, and what follows from it.
struct FilterShape {
  static constexpr std::uint64_t kMostBuckets = std::uint64_t{1} << 32;
  static constexpr unsigned kLargestBucket = 32;
  static constexpr unsigned kWidestFingerprint = 88;

  std::uint64_t buckets = 2;      // m, an even number
  unsigned bucket_size = 4;       // b
  unsigned fingerprint_bits = 8;  // v, at least 2

  [[nodiscard]] std::uint64_t slots() const { return buckets * bucket_size; }
  [[nodiscard]] unsigned entry_bits() const { return ceil_log2(buckets) + fingerprint_bits; }

  // log2 of a bound on the chance that a filter of `items` items claims one that it does not hold.
  [[nodiscard]] double false_positive_log2(std::uint64_t items) const;

  // log2 of a bound on the chance that `items` items have no placement.
  [[nodiscard]] double failure_log2(std::uint64_t items) const;

  // This shape with the fewest buckets that keep to `load` and fail with a chance of at most 2^target_log2;
  // or with more than kMostBuckets, if none does.
  [[nodiscard]] FilterShape sized_for(std::uint64_t items, double load, double target_log2) const;
};

}  // namespace psilab::hashing
