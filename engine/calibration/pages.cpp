#include "calibration/pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>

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

}  // namespace

void Pages::sample() {
  std::shared_ptr<void> passing;
  recent_.push_back(seconds_a_byte(MADV_NORMAL, passing));
  // Idle memory goes to the host in whole huge pages, so asking for those finds it.
  idle_.push_back(seconds_a_byte(MADV_HUGEPAGE, kept_.emplace_back()));
}

// Either kind of sample now and then gets the other kind of page.
void Pages::enter(Stopwatch& watch) {
  const double recent = median(recent_);
  const double idle = std::max(recent, median(idle_));
  watch.enter("memory", kRecentBytes, recent * kRecentBytes);
  for (const std::size_t bytes : kIdleBytes) watch.enter("memory", bytes, idle * static_cast<double>(bytes));
}

}  // namespace psilab::calibration
