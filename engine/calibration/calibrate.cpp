#include "calibration/calibrate.hpp"

#include <sched.h>

#include "calibration/pages.hpp"
#include "calibration/stopwatch.hpp"

namespace psilab::calibration {
namespace {

// Leaves the thread on the next core that it may use, but not tied to it. If the system refuses, it stays.
void move_to_next_core() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  int core = sched_getcpu();
  do {
    core = (core + 1) % CPU_SETSIZE;
  } while (!CPU_ISSET(core, &allowed));
  cpu_set_t next{};
  CPU_SET(core, &next);
  sched_setaffinity(0, sizeof next, &next);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

costs::Curves calibrate() {
  // On a shared machine each core has its own slow spells, which last for seconds.
  constexpr int kRounds = 12;
  Stopwatch watch;
  Pages pages;
  for (int round = 0; round < kRounds; ++round) {
    move_to_next_core();
    pages.sample();
    time_bfv(watch);
    time_sets(watch);
    time_transfers(watch);
#ifdef PSILAB_THRESHOLD
    if (round % 3 == 0) time_threshold(watch);  // it is the slowest
#endif
  }
  pages.enter(watch);
  return watch.curves();
}

}  // namespace psilab::calibration
