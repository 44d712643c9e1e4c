#pragma once

#include <functional>

#include "core/clock.hpp"
#include "costs/costs.hpp"

namespace psilab::calibration {

class Stopwatch {
 public:
  // Enters the calling thread's CPU time for one call of `action`, divided by `calls`.
  template <class Action>
  void time(const std::string& operation, std::size_t size, Action action, std::size_t calls = 1) {
    const double begun = now();
    for (int taken = 0; taken < kMostSamples && now() - begun < kEnoughSeconds; ++taken)
      once(operation, size, std::ref(action), calls);
  }

  // For an action that a second call finds done, or whose branches the CPU would learn.
  template <class Action>
  void once(const std::string& operation, std::size_t size, Action action, std::size_t calls = 1) {
    const double start = now();
    action();
    enter(operation, size, (now() - start) / static_cast<double>(calls));
  }

  // A time of 0 is below the clock's step, and would outweigh all other samples.
  void enter(const std::string& operation, std::size_t size, double seconds) {
    if (seconds > 0) samples_[operation][size].push_back(seconds);
  }

  // Each point is the time at the mean of its samples' speeds. A stall hardly moves that. A median would jump
  // between the speeds of a core that is shared and of one that is not, which can be twice as high.
  [[nodiscard]] costs::Curves curves() const {
    costs::Curves curves;
    for (const auto& [operation, sizes] : samples_) {
      for (const auto& [size, samples] : sizes) {
        double speeds = 0;
        for (const double seconds : samples) speeds += 1 / seconds;
        curves[operation].emplace_back(static_cast<double>(size),
                                       static_cast<double>(samples.size()) / speeds);
      }
    }
    return curves;
  }

  static double now() { return seconds_on(CLOCK_THREAD_CPUTIME_ID); }

 private:
  static constexpr int kMostSamples = 5;
  static constexpr double kEnoughSeconds = 0.003;

  std::map<std::string, std::map<std::size_t, std::vector<double>>> samples_;
};

// Keeps the compiler from leaving out the work that made a value.
template <class Value>
void keep(const Value& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

// Each takes some samples of its operations. Sizes count items, or bytes for "copy" and "share_permuted".
void time_sets(Stopwatch& watch);
void time_groups(Stopwatch& watch);
void time_transfers(Stopwatch& watch);
// "send" and "receive" count messages, and leave the time for their bytes to two more operations.
void time_messages(Stopwatch& watch);
// Sizes count bytes for "Multiples::add" and "vole direct", and leaves for "vole tree".
void time_vole(Stopwatch& watch);
// Of one prime. A run makes them on fresh pages, so this comes before anything has left used ones behind.
void time_bfv_tables(Stopwatch& watch);
// In these two, sizes count a ciphertext's limbs unless a comment says otherwise.
void time_bfv(Stopwatch& watch);
void time_threshold(Stopwatch& watch);

}  // namespace psilab::calibration
