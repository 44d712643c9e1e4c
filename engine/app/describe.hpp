#pragma once

#include <nlohmann/json.hpp>

namespace psilab::app {

// The output of `psilab-engine describe`.
nlohmann::json describe();

}  // namespace psilab::app
