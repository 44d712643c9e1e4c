#include "calibration/calibrate.hpp"

#include <sys/mman.h>

#include <cstring>

#include "calibration/stopwatch.hpp"
#include "core/cores.hpp"
#include "core/memory.hpp"

namespace psilab::calibration {
namespace {

// Bytes that a process touches for the first time.
void time_pages(Stopwatch& watch, const char* operation, int advice) {
  constexpr std::size_t kBytes = 16 << 20;
  void* pages = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, kBytes, advice);  // only a hint, so a refusal is no fault
  watch.once(operation, kBytes, [&] { keep(std::memset(pages, 1, kBytes)); });
  munmap(pages, kBytes);
}

}  // namespace

costs::Curves calibrate() {
  // On a shared machine each core has its own slow spells, which last for seconds. Runs avoid those as they
  // start.
  constexpr int kRounds = 12;
  Stopwatch watch;
  constexpr std::uint64_t kFreshBytes = 96 << 20;  // a round takes few pages that it has not had before
  back_free_pages(kFreshBytes);
  time_bfv_tables(watch);
  for (int round = 0; round < kRounds; ++round) {
    const OnOneCore as_in_a_run(quickest_core());
    back_free_pages(kFreshBytes);
    time_pages(watch, "memory", MADV_NORMAL);
    time_pages(watch, "huge pages", MADV_HUGEPAGE);
    time_bfv(watch);
    time_sets(watch);
    time_groups(watch);
    time_transfers(watch);
    time_messages(watch);
    if (round % 3 == 1) time_vole(watch);
#ifdef PSILAB_THRESHOLD
    if (round % 3 == 0) time_threshold(watch);  // it is the slowest
#endif
  }
  return watch.curves();
}

}  // namespace psilab::calibration
