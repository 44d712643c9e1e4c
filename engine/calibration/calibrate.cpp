#include "calibration/calibrate.hpp"

#include "calibration/stopwatch.hpp"

namespace psilab::calibration {

costs::Curves calibrate() {
  // A shared machine has slow moments. Samples that lie a round apart are not all in one.
  constexpr int kRounds = 3;
  Stopwatch watch;
  for (int round = 0; round < kRounds; ++round) {
    time_sets(watch);
    time_transfers(watch);
    time_bfv(watch);
#ifdef PSILAB_THRESHOLD
    time_threshold(watch);
#endif
  }
  return watch.curves();
}

}  // namespace psilab::calibration
