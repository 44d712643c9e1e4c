#pragma once

#include "cli/run.hpp"

namespace psilab::cli {

// `psilab-engine together`.
void run_together(const RunFiles& files, std::uint64_t most_backed_bytes);

}  // namespace psilab::cli
