#include "core/cores.hpp"

#include <array>
#include <limits>

#include "core/clock.hpp"
#include "core/random.hpp"

namespace psilab {
namespace {

cpu_set_t affinity() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return allowed;
}

// Under a millisecond of work that keeps a core's units full, and so feels a sibling.
double seconds_of_trial() {
  std::array<std::byte, 8192> bytes{};
  Prng stream(Seed{});
  const double start = seconds_on(CLOCK_MONOTONIC);
  sched_yield();  // to another program on this core, whose time then counts
  for (int pass = 0; pass < 1024; ++pass) stream.fill(bytes);
  return seconds_on(CLOCK_MONOTONIC) - start;
}

}  // namespace

std::vector<int> allowed_cores() {
  const cpu_set_t allowed = affinity();
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

int quickest_core() {
  std::pair best{std::numeric_limits<double>::infinity(), 0};
  for (const int core : allowed_cores()) {
    const OnOneCore there(core);
    best = std::min(best, {seconds_of_trial(), core});
  }
  return best.second;
}

OnOneCore::OnOneCore(int core) : before_(affinity()) {
  if (!CPU_ISSET(core, &before_)) return;
  cpu_set_t only{};
  CPU_SET(core, &only);
  sched_setaffinity(0, sizeof only, &only);
}

OnOneCore::~OnOneCore() {
  sched_setaffinity(0, sizeof before_, &before_);
}

}  // namespace psilab
