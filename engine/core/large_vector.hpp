#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace psilab {

// A vector on huge pages, where the kernel grants them: far fewer page faults, and faster random access.
template <class T>
std::vector<T> large_vector(std::size_t size, const T& value = T{}) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  std::vector<T> values;
  values.reserve(size);
  void* start = values.data();
  std::size_t bytes = size * sizeof(T);
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);  // only a hint, so a refusal is no fault
  }
  values.resize(size, value);
  return values;
}

}  // namespace psilab
