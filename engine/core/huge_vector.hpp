#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

#include "core/numbers.hpp"

namespace psilab {

// Only from this size on does a vector surely cover a whole huge page.
inline constexpr std::size_t kLeastHugeBytes = std::size_t{4} << 20;

// So many zeros, on huge pages where the system has them. Those are quicker to get, and to read at random.
template <class T>
std::vector<T> huge_vector(std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPage = kLeastHugeBytes / 2;
  if (const std::size_t bytes = size * sizeof(T); bytes >= kLeastHugeBytes) {
    const auto address = reinterpret_cast<std::uintptr_t>(values.data());
    const std::size_t skipped = round_up(address, kPage) - address;
    // A refusal leaves the ordinary pages.
    madvise(reinterpret_cast<std::byte*>(values.data()) + skipped, (bytes - skipped) / kPage * kPage,
            MADV_HUGEPAGE);
  }
#endif
  values.resize(size);
  return values;
}

}  // namespace psilab
