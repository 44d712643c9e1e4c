#include "hashing/obstructions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hashing/log_math.hpp"

namespace psilab::hashing {
namespace {

double log_falling(std::uint64_t from, unsigned count) {
  double product = 1;
  for (unsigned taken = 0; taken < count; ++taken) product *= static_cast<double>(from - taken);
  return from < count ? kNever : std::log(product);
}

// With two functions items are edges, and a minimal obstruction is two cycles that touch, share a path or are
// joined by one. This counts the ways to cut `size` bins into those three shapes, over their symmetries.
double two_cycle_shapes(unsigned size, bool distinct) {
  const auto pairs = [](double count) { return count < 2 ? 0 : count * (count - 1) / 2; };
  const double cycle_bins = distinct ? size - 2.0 : size;  // distinct locations allow no cycle of one bin
  return pairs(size) / 12 + (pairs(cycle_bins) + std::max(0.0, cycle_bins)) / 8;
}

// Twice the edges over the bins: the factor by which the expected number of paths grows with each edge.
double path_growth(const CuckooShape& shape, std::uint64_t bins, std::uint64_t items) {
  return 2 * static_cast<double>(items) / static_cast<double>(bins - (shape.distinct ? shape.tables : 0));
}

// Chernoff's bound on the coefficient of z^names in (e^z - 1 - z)^size. Any z > 0 gives a bound.
double log_covers(double names, double size) {
  const double mean = names / size;
  double z = std::min(mean, 3 * (mean - 2));
  const auto series = [](double x) { return x < 1e-4 ? x * x / 2 * (1 + x / 2) : std::expm1(x) - x; };
  for (int round = 0; round < 6; ++round) z *= (mean - 2) / (z * std::expm1(z) / series(z) - 2);
  return size * std::log(series(z)) - names * std::log(z);
}

}  // namespace

Obstructions::Obstructions(const CuckooShape& shape, unsigned stash, unsigned largest)
    : shape_(shape), stash_(stash), log_layouts_(largest + 1, kNever) {
  const unsigned functions = shape.functions;
  const auto spare_names = [&](unsigned size) { return functions * (size + stash + 1) - 2 * size; };
  // covers[x] is the coefficient of z^x in (2 (e^z - 1 - z) / z^2)^size, by the recurrence of the associated
  // Stirling numbers.
  std::vector<long double> covers(spare_names(largest) + 1, 0);
  covers[0] = 1;
  for (unsigned size = 1; size <= largest; ++size) {
    for (unsigned spare = 1; spare < covers.size(); ++spare) {
      covers[spare] = size * (covers[spare - 1] + 2 * covers[spare]) / (2 * size + spare);
    }
    if (size < smallest()) continue;
    const unsigned items = size + stash + 1;
    if (functions == 2 && stash == 0) {
      log_layouts_[size] = std::log(two_cycle_shapes(size, shape.distinct)) + items * std::numbers::ln2;
      continue;
    }
    auto ways = static_cast<double>(log_factorial(std::uint64_t{functions} * items) +
                                    std::log(covers[spare_names(size)]) - size * std::numbers::ln2);
    if (shape.distinct) ways = std::min(ways, items * log_falling(size, functions));
    log_layouts_[size] = ways - static_cast<double>(log_factorial(size) + log_factorial(items));
  }
}

double Obstructions::log_choices(std::uint64_t table_bins) const {
  return std::log(shape_.tables) + (shape_.distinct
                                        ? log_falling(table_bins, shape_.functions)
                                        : shape_.functions * std::log(static_cast<double>(table_bins)));
}

std::vector<double> Obstructions::log_expected(std::uint64_t bins, std::uint64_t items) const {
  const std::uint64_t table_bins = bins / shape_.tables;
  std::vector<double> expected{kNever};
  if (items <= stash_) return expected;
  const double choices = log_choices(table_bins);
  double labels = std::log(shape_.tables);
  for (unsigned item = 0; item <= stash_; ++item)
    labels += std::log(static_cast<double>(items - item)) - choices;
  const auto last = std::min<std::uint64_t>({log_layouts_.size() - 1, table_bins, items - stash_ - 1});
  for (std::uint64_t size = 1; size <= last; ++size) {
    labels +=
        std::log(static_cast<double>(table_bins - size + 1) * static_cast<double>(items - stash_ - size)) -
        choices;
    expected.push_back(labels + log_layouts_[size]);
  }
  return expected;
}

double Obstructions::log_term(std::uint64_t table_bins, std::uint64_t items, std::uint64_t size) const {
  const std::uint64_t crowd = size + stash_ + 1;
  const std::uint64_t names = crowd * shape_.functions;
  return std::log(shape_.tables) + log_covers(static_cast<double>(names), static_cast<double>(size)) +
         static_cast<double>(log_choose(items, crowd) + log_choose(table_bins, size) + log_factorial(names)) -
         static_cast<double>(crowd) * log_choices(table_bins);
}

double Obstructions::log_larger(std::uint64_t bins, std::uint64_t items) const {
  const std::uint64_t table_bins = bins / shape_.tables;
  const std::uint64_t first = log_layouts_.size();
  if (first > table_bins || first + stash_ >= items) return kNever;
  const std::uint64_t last = std::min(table_bins, items - stash_ - 1);
  if (shape_.functions == 2 && stash_ == 0) {
    // The term of each size is under size^2 growth^(size + 1) / (6 bins), and these sum in closed form.
    const double growth = path_growth(shape_, bins, items);
    if (growth >= 1) return 0;
    const double reach = static_cast<double>(first) + 2 / (1 - growth);
    return static_cast<double>(first + 1) * std::log(growth) +
           std::log(shape_.tables * reach * reach / (6 * static_cast<double>(table_bins) * (1 - growth)));
  }
  // Beyond the first few thousand sizes the terms change smoothly, and a stretch takes the larger of its
  // ends.
  double sum = kNever;
  for (std::uint64_t size = first; size <= last && sum < 0;) {
    const std::uint64_t end = std::min(last, size + size / 4096);
    const double term = std::max(log_term(table_bins, items, size), log_term(table_bins, items, end));
    sum = log_add(sum, term + std::log(static_cast<double>(end - size + 1)));
    size = end + 1;
  }
  return sum;
}

double Obstructions::log_at_least(std::uint64_t bins, std::uint64_t items) const {
  // The smallest kind is a birthday problem over sets of bins, whose counts are negatively associated.
  const std::uint64_t table_bins = bins / shape_.tables;
  const unsigned crowd = smallest() + stash_ + 1;
  if (items < crowd) return kNever;
  const double hit = static_cast<double>(log_factorial(smallest())) - log_choices(table_bins);
  if (hit > -1e-9) return 0;
  const double expected = static_cast<double>(log_choose(table_bins, smallest()) + log_choose(items, crowd)) +
                          std::log(shape_.tables) + crowd * hit +
                          static_cast<double>(items - crowd) * std::log1p(-std::exp(hit));
  return expected < -40 ? expected : std::log(-std::expm1(-std::exp(expected)));
}

double log_long_path(const CuckooShape& shape, std::uint64_t items) {
  // A walk that ends visits no bin more than twice. So it holds a path of different items, which starts at
  // one of the new item's two bins and makes up a third of its moves (Pagh and Rodler's argument).
  const std::uint64_t edges = shape.max_evictions / 3;
  if (edges >= items) return kNever;
  if (shape.bins_per_table() < 2) return 0;
  const double growth = path_growth(shape, shape.bins, items);
  return std::log(2 * static_cast<double>(items)) + static_cast<double>(edges) * std::log(growth);
}

}  // namespace psilab::hashing
