#include "crypto/groups/gls254_sums.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/huge_vector.hpp"
#include "crypto/groups/gls254.hpp"

namespace psilab::groups::gls254 {
namespace {

constexpr Unpacked kNeutral{{0, 0, 0, 0, 1 | 1 << 27, 0, 0, 0}};  // Affine::neutral()
constexpr unsigned kWidestWindow = 13;                            // a table of 10 MB

// The times of these operations, as shares of one Group::multiply. All are made of the same field products.
constexpr double kTermShare = 0.0072;
constexpr double kTableEntryShare = 0.02;

const Kernel& fastest() {
  static const Kernel& kernel = *kernels().front();
  return kernel;
}

}  // namespace

std::vector<Unpacked> unpack(std::span<const Point> points) {
  std::vector<Unpacked> unpacked(points.size());
  if (!fastest().unpack(points.data(), points.size(), unpacked.data())) throw Error(kNoPoint);
  return unpacked;
}

void add_up(const Terms& terms, std::span<Point> sums) {
  if (sums.empty()) return;
  fastest().add_and_encode(terms.data(), terms.size() / sums.size(), sums.size(), sums.data());
}

// Each point doubles the part of its window that is filled.
SumTable::SumTable(std::span<const Unpacked> points, unsigned window)
    : points_(points.size()),
      window_(window),
      sums_(huge_vector<Unpacked>(divide_up(points.size(), window) << window)) {
  Terms terms;
  for (std::size_t i = 0; i < points.size(); ++i) {
    Unpacked* sums = &sums_[i / window << window];
    sums[0] = kNeutral;
    const std::size_t filled = std::size_t{1} << i % window;
    terms.clear();
    for (std::size_t subset = 0; subset < filled; ++subset)
      terms.insert(terms.end(), {&sums[subset], &points[i]});
    fastest().add(terms.data(), 2, filled, sums + filled);
  }
}

SumTable SumTable::of_multiples(const Point& point, unsigned window) {
  std::vector<Unpacked> powers(kOrderBits, unpack({&point, 1}).front());
  for (std::size_t i = 1; i < powers.size(); ++i) {
    const std::array<const Unpacked*, 2> twice{&powers[i - 1], &powers[i - 1]};
    fastest().add(twice.data(), twice.size(), 1, &powers[i]);
  }
  return {powers, window};
}

unsigned SumTable::window_for(std::uint64_t multiples) {
  const auto work = [&](unsigned window) {
    return static_cast<double>(divide_up(kOrderBits, window)) *
           (kTermShare * static_cast<double>(multiples) +
            std::ldexp(kTableEntryShare, static_cast<int>(window)));
  };
  unsigned best = 1;
  for (unsigned window = 2; window <= kWidestWindow; ++window) {
    if (work(window) < work(best)) best = window;
  }
  return best;
}

void SumTable::select(const Limbs& bits, Terms& terms) const {
  const std::size_t size = std::size_t{1} << window_;
  const Unpacked* sums = sums_.data();
  for (std::size_t first = 0; first < points_; first += window_, sums += size) {
    const std::size_t limb = first / 64;
    const Uint128 both = Uint128{bits[std::min(limb + 1, bits.size() - 1)]} << 64 | bits[limb];
    const std::size_t mask = (std::size_t{1} << std::min<std::size_t>(window_, points_ - first)) - 1;
    terms.push_back(sums + (static_cast<std::size_t>(both >> first % 64) & mask));
  }
}

}  // namespace psilab::groups::gls254
