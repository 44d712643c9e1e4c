#pragma once

#include <sched.h>

#include <vector>

namespace psilab {

// Those that the calling thread may use. None, if the system will not say.
std::vector<int> allowed_cores();

// Of those, the one that computes fastest just now. Another may be busy, of a slower kind, or a hardware
// thread whose sibling is busy, which a virtual machine cannot see.
int quickest_core();

// While it lives, the calling thread and those that it starts stay on one core. If the system refuses, they
// stay free.
class OnOneCore {
 public:
  explicit OnOneCore(int core);
  OnOneCore(const OnOneCore&) = delete;
  OnOneCore& operator=(const OnOneCore&) = delete;
  ~OnOneCore();

 private:
  cpu_set_t before_;
};

}  // namespace psilab
