#pragma once

#include <algorithm>

#include "core/huge_vector.hpp"
#include "costs/costs.hpp"

namespace psilab::costs {

// Getting the pages of a huge_vector. Its two ends lie on ordinary pages, and make up about one huge one.
inline double huge_vector_pages(const Costs& cost, std::uint64_t bytes) {
  const std::uint64_t ordinary = bytes < kLeastHugeBytes ? bytes : kLeastHugeBytes / 2;
  return cost("memory", ordinary) + cost("huge pages", bytes - ordinary);
}

// The allocator keeps all but the largest buffers, so later queries find the first one's pages.
inline double queries_sharing_pages(std::uint64_t largest_buffer, std::size_t queries) {
  constexpr std::uint64_t kLargestKept = 32 << 20;
  return static_cast<double>(largest_buffer <= kLargestKept ? std::max<std::size_t>(queries, 1) : 1);
}

// A query's mean time to get the pages of its working memory.
inline double pages_of_query(const Costs& cost, std::uint64_t bytes, std::uint64_t largest_buffer,
                             std::size_t queries) {
  return cost("memory", bytes) / queries_sharing_pages(largest_buffer, queries);
}

}  // namespace psilab::costs
