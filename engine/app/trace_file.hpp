#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "transport/timeline.hpp"

namespace psilab::app {

// Writes a party's trace, with this process's peak memory.
void save_trace(const std::filesystem::path& path, const std::string& party,
                std::span<const transport::Event> events);

// The same for many parties, one a line.
void save_traces(const std::filesystem::path& path, std::span<const transport::Trace> traces);

}  // namespace psilab::app
