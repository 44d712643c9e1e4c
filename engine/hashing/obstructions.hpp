#pragma once

#include <cstdint>
#include <vector>

#include "hashing/shape.hpp"

// By Hall's theorem, items have no placement exactly if some of them have all their locations in too few
// bins: size + stash + 1 items in `size` bins. In a minimal such obstruction every bin is named at least
// twice. Everything here is proven, for ideal hash functions, and given as natural logarithms.
namespace psilab::hashing {

class Obstructions {
 public:
  // Prepares the counts for obstructions of up to `largest` bins. They depend on neither bins nor items.
  Obstructions(const CuckooShape& shape, unsigned stash, unsigned largest);

  // Bounds on the expected number of minimal obstructions, by size from 0. Sizes that cannot occur at the end
  // are left off. `bins` is the total over all tables.
  [[nodiscard]] std::vector<double> log_expected(std::uint64_t bins, std::uint64_t items) const;

  // A bound on the expected number of all those that are larger than `largest`.
  [[nodiscard]] double log_larger(std::uint64_t bins, std::uint64_t items) const;

  // A lower bound on the chance of an obstruction, from the smallest kind alone.
  [[nodiscard]] double log_at_least(std::uint64_t bins, std::uint64_t items) const;

  [[nodiscard]] unsigned smallest() const { return shape_.distinct ? shape_.functions : 1; }

 private:
  // The number of ways to choose one item's table and locations.
  [[nodiscard]] double log_choices(std::uint64_t table_bins) const;
  [[nodiscard]] double log_term(std::uint64_t table_bins, std::uint64_t items, std::uint64_t size) const;

  CuckooShape shape_;
  unsigned stash_;
  std::vector<double> log_layouts_;  // by size: ways to lay the items over the bins, up to relabelling both
};

// With two functions, a bound on the chance that a walk runs over its limit although a placement exists.
double log_long_path(const CuckooShape& shape, std::uint64_t items);

}  // namespace psilab::hashing
