#include "hashing/filter_shape.hpp"

#include <algorithm>
#include <array>

#include "core/memo.hpp"
#include "hashing/bisect.hpp"

namespace psilab::hashing {
namespace {

double log_subsets(double count, double taken) {
  return std::lgamma(count + 1) - std::lgamma(taken + 1) - std::lgamma(count - taken + 1);
}

// Chernoff's bound on the natural log of the chance of `least` hits or more.
double log_tail(double tries, double chance, double least) {
  if (least <= tries * chance) return 0;
  const double hits = least * std::log(tries * chance / least);
  return least >= tries ? hits : hits + (tries - least) * (std::log1p(-chance) - std::log1p(-least / tries));
}

// By Hall's theorem, a placement exists unless some j buckets are both choices of more than j b items. This
// is the union bound over those sets, for ideal choices. Short fingerprints add one more way to fail: 2b + 1
// items that share a fingerprint and a bucket share the other bucket too.
double hall_bound_log2(const FilterShape& shape, std::uint64_t items) {
  const auto bucket_size = shape.bucket_size;
  const auto count = static_cast<double>(items);
  const auto all = static_cast<double>(shape.buckets);
  const auto term = [&](std::uint64_t set) {
    const auto size = static_cast<double>(set);
    return std::exp(log_subsets(all, size) +
                    log_tail(count, std::pow(size / all, 2), size * bucket_size + 1));
  };
  const double pairs = all / 2 * static_cast<double>(low_bits(shape.fingerprint_bits));
  double sum = std::exp(log_subsets(count, 2 * bucket_size + 1) - 2 * bucket_size * std::log(pairs));
  const std::uint64_t largest = (items - 1) / bucket_size;
  for (std::uint64_t first = 2;
       first <= largest;) {  // the terms change slowly, so long runs go by their ends
    const std::uint64_t last = std::min(largest, first + first / 256);
    sum += static_cast<double>(last - first + 1) * std::max(term(first), term(last));
    first = last + 1;
  }
  return std::min(0.0, std::log2(std::max(sum, std::numeric_limits<double>::min())));
}

}  // namespace

double FilterShape::false_positive_log2(std::uint64_t items) const {
  const double met = 2 * static_cast<double>(items) / static_cast<double>(buckets);
  return std::min(0.0, std::log2(met / static_cast<double>(low_bits(fingerprint_bits))));
}

double FilterShape::failure_log2(std::uint64_t items) const {
  if (items > slots()) return 0;
  if (items <= 2 * bucket_size) return kNever;
  static Memo<std::array<std::uint64_t, 4>, double> known;
  return known({buckets, bucket_size, fingerprint_bits, items},
               [&] { return hall_bound_log2(*this, items); });
}

FilterShape FilterShape::sized_for(std::uint64_t items, double load, double target_log2) const {
  const auto with_pairs = [&](std::uint64_t pairs) {
    return FilterShape{2 * pairs, bucket_size, fingerprint_bits};
  };
  const auto enough = [&](std::uint64_t pairs) {
    return with_pairs(pairs).failure_log2(items) <= target_log2;
  };
  constexpr double kRounding = 1e-4;  // of a load such as 2/3
  const double at_load = std::ceil(static_cast<double>(items) / (2 * bucket_size * load) - kRounding);
  const std::uint64_t too_many = kMostBuckets / 2 + 1;
  const auto least = static_cast<std::uint64_t>(std::clamp(at_load, 1.0, static_cast<double>(too_many)));
  if (enough(least)) return with_pairs(least);
  const std::uint64_t twice = std::min(2 * least, too_many);
  return with_pairs(first_passing(least, enough(twice) ? twice : too_many, enough));
}

}  // namespace psilab::hashing
