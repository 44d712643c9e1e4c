#pragma once

#include <memory>
#include <vector>

#include "calibration/stopwatch.hpp"

namespace psilab::calibration {

// Times "memory": bytes that a process touches for the first time. A virtual machine may give idle pages back
// to its host, and those cost several times as much as pages that were in use a moment ago.
class Pages {
 public:
  void sample();
  void enter(Stopwatch& watch);

 private:
  // Seconds a byte.
  std::vector<double> recent_;
  std::vector<double> idle_;
  std::vector<std::shared_ptr<void>> kept_;  // so that later samples cannot have these pages again
};

}  // namespace psilab::calibration
