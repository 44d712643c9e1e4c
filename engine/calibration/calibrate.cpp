#include "calibration/calibrate.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "calibration/stopwatch.hpp"
#include "core/cores.hpp"

namespace psilab::calibration {
namespace {

constexpr std::size_t kSampleBytes = 16 << 20;
// A run finds about so much that the job before it has just freed.
constexpr std::size_t kRecentBytes = 64 << 20;
// From the first size on, nearly all is idle pages. The second keeps the curve straight beyond it.
constexpr std::array kIdleBytes{std::size_t{1} << 30, std::size_t{1} << 31};

// Leaves the pages in `held`.
double seconds_a_byte(int advice, std::shared_ptr<void>& held) {
  const double start = Stopwatch::now();
  void* pages = mmap(nullptr, kSampleBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  held = {pages, [](void* first) { munmap(first, kSampleBytes); }};
  madvise(pages, kSampleBytes, advice);  // only a hint, so a refusal is no fault
  std::memset(pages, 1, kSampleBytes);
  keep(pages);
  return (Stopwatch::now() - start) / kSampleBytes;
}

double median(std::vector<double>& samples) {
  std::ranges::sort(samples);
  return samples.at(samples.size() / 2);
}

// Times "memory": bytes that a process touches for the first time. A virtual machine may give idle pages back
// to its host, and those cost several times as much as pages that were in use a moment ago.
class Pages {
 public:
  void sample() {
    std::shared_ptr<void> passing;
    recent_.push_back(seconds_a_byte(MADV_NORMAL, passing));
    // Idle memory goes to the host in whole huge pages, so asking for those finds it.
    idle_.push_back(seconds_a_byte(MADV_HUGEPAGE, kept_.emplace_back()));
  }

  // Either kind of sample now and then gets the other kind of page.
  void enter(Stopwatch& watch) {
    const double recent = median(recent_);
    const double idle = std::max(recent, median(idle_));
    watch.enter("memory", kRecentBytes, recent * kRecentBytes);
    for (const std::size_t bytes : kIdleBytes)
      watch.enter("memory", bytes, idle * static_cast<double>(bytes));
  }

 private:
  // Seconds a byte.
  std::vector<double> recent_;
  std::vector<double> idle_;
  std::vector<std::shared_ptr<void>> kept_;  // so that later samples cannot have these pages again
};

}  // namespace

costs::Curves calibrate() {
  // On a shared machine each core has its own slow spells, which last for seconds. Runs avoid those as they
  // start.
  constexpr int kRounds = 12;
  Stopwatch watch;
  Pages pages;
  time_bfv_tables(watch);
  for (int round = 0; round < kRounds; ++round) {
    const OnOneCore as_in_a_run(quickest_core());
    pages.sample();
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
  pages.enter(watch);
  return watch.curves();
}

}  // namespace psilab::calibration
