#include "core/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/error.hpp"

namespace psilab {
namespace {

constexpr std::uint64_t kMostBytes = std::uint64_t{4} << 30;
// Only a large set's lists are on huge pages, which take longest to have backed.
constexpr std::uint64_t kBytesWithoutHuge = 64 << 20;
constexpr std::uint64_t kMostHugeBytes = 128 << 20;
// A block with one page in use is not reported. A page in so many bytes keeps about four of each block.
constexpr std::uint64_t kStride = 1 << 19;

struct Backing {
  std::uint64_t earlier_peak = 0;
  std::uint64_t kept_bytes = 0;
};

Backing& backing() {
  static Backing of_process;
  return of_process;
}

bool reports_free_pages() {
  constexpr std::uint64_t kLargestOrder = 20;  // where nothing is reported, the order is far larger
  std::uint64_t order = 0;
  return std::ifstream("/sys/module/page_reporting/parameters/page_reporting_order") >> order &&
         order <= kLargestOrder;
}

// Null for 0 bytes, or where the system refuses.
std::byte* touched(std::uint64_t bytes, int advice, std::uint64_t page) {
  void* mapped = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  ::madvise(mapped, bytes, advice);
  ::madvise(mapped, bytes, MADV_DONTFORK);
  auto* first = static_cast<std::byte*>(mapped);
  for (std::uint64_t offset = 0; offset < bytes; offset += page) first[offset] = std::byte{1};
  return first;
}

}  // namespace

void back_free_pages(std::uint64_t bytes) {
  rlimit addresses{};  // the kept pages' mapping would count against such a limit in full
  if (!reports_free_pages() || ::getrlimit(RLIMIT_AS, &addresses) != 0 || addresses.rlim_cur != RLIM_INFINITY)
    return;
  std::ofstream peak_resetter("/proc/self/clear_refs");
  const auto page = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  const auto free = page * static_cast<std::uint64_t>(::sysconf(_SC_AVPHYS_PAGES));
  const std::uint64_t size = std::min({bytes, kMostBytes, free / 4}) / kStride * kStride;
  if (!peak_resetter || size == 0) return;

  backing().earlier_peak = peak_rss_bytes();
  if (std::byte* pages = touched(size, MADV_NOHUGEPAGE, page)) {
    for (std::uint64_t start = 0; start < size; start += kStride)
      ::madvise(pages + start + page, kStride - page, MADV_DONTNEED);
    backing().kept_bytes += size / kStride * page;
  }
  // A huge page is a whole block, so these stay backed only until the next report.
  const std::uint64_t huge = std::min((size - std::min(size, kBytesWithoutHuge)) / 2, kMostHugeBytes);
  if (std::byte* pages = touched(huge, MADV_HUGEPAGE, page)) ::munmap(pages, huge);
  peak_resetter << 5;
}

// getrusage() would not do: after a fork and exec it reports the launcher's peak where that was higher.
std::uint64_t peak_rss_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    std::uint64_t kibibytes = 0;
    if (word == "VmHWM:" && status >> kibibytes)
      return std::max(backing().earlier_peak + backing().kept_bytes, kibibytes * 1024) - backing().kept_bytes;
  }
  throw Error("Cannot read this process's peak memory from /proc/self/status.");
}

}  // namespace psilab
