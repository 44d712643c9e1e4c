#include "core/memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <iostream>

#include "support.hpp"

namespace psilab {
namespace {

constexpr std::uint64_t kMebibyte = 1 << 20;

void use_and_free(std::uint64_t bytes) {
  void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memset(pages, 1, bytes);
  ::munmap(pages, bytes);
}

// Prints the peak in tens of MiB above the first, rounded down, and exits.
[[noreturn]] void print_peaks() {
  const std::uint64_t first = peak_rss_bytes();
  const auto print = [&] { std::cerr << (peak_rss_bytes() - first) / (10 * kMebibyte) << ' '; };
  use_and_free(22 * kMebibyte);
  print();
  back_free_pages(256 * kMebibyte);
  print();
  use_and_free(42 * kMebibyte);
  print();
  std::_Exit(0);
}

// In a process of its own, whose peak starts at what it holds.
TEST(Memory, BackingPagesNeitherRaisesThePeakNorForgetsIt) {
  EXPECT_EXIT(print_peaks(), ::testing::ExitedWithCode(0), "^2 2 4 $");
}

}  // namespace
}  // namespace psilab
