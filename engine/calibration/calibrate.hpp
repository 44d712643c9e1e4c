#pragma once

#include "costs/costs.hpp"

namespace psilab::calibration {

// Times the engine's own operations on this machine, in a few seconds.
costs::Curves calibrate();

}  // namespace psilab::calibration
