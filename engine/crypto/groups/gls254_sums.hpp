#pragma once

#include "crypto/groups/gls254_scalar.hpp"

// Sums of points of GLS-254, and multiples of a fixed point as sums from a table. Unlike Group::multiply,
// these read memory at addresses that depend on the scalar.
namespace psilab::groups::gls254 {

using Terms = std::vector<const Unpacked*>;

// Throws on the neutral element, and on bytes that encode no point.
std::vector<Unpacked> unpack(std::span<const Point> points);

// Each sum takes an equal run of the terms. One of them is random, so that no sum is the neutral element.
void add_up(const Terms& terms, std::span<Point> sums);

// For each run of `window` points, the sums of all its subsets.
class SumTable {
 public:
  // At most 256 points.
  SumTable(std::span<const Unpacked> points, unsigned window);

  // Of the point's multiples by the powers of 2, so that the bits of a residue select that multiple.
  static SumTable of_multiples(const Point& point, unsigned window);
  // The window that makes such a table and so many multiples from it with the least work.
  static unsigned window_for(std::uint64_t multiples);

  // Appends one term for each window. Their sum is that of the points at whose index `bits` has a one.
  void select(const Limbs& bits, Terms& terms) const;

 private:
  std::size_t points_;
  unsigned window_;
  std::vector<Unpacked> sums_;
};

}  // namespace psilab::groups::gls254
