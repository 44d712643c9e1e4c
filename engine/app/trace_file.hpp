#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "transport/meter.hpp"

namespace psilab::app {

// Writes a party's trace, with this process's peak memory.
void save_trace(const std::filesystem::path& path, const std::string& party,
                std::span<const transport::Event> events);

}  // namespace psilab::app
