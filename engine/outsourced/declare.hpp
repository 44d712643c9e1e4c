#pragma once

#include "outsourced/plan.hpp"

namespace psilab::outsourced {

// Completes a protocol that has its names, presets and options with this layer's roles, parameters and
// planning.
protocols::Protocol declare(protocols::Protocol protocol, const Variants& variants);

// Its parties, from a plan.
std::unique_ptr<protocols::Deployment> deploy(Plan plan);

}  // namespace psilab::outsourced
