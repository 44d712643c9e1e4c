#pragma once

#include "cli/run.hpp"

namespace psilab::cli {

// The other arguments of `psilab-engine party`, as docs/contributing/interfaces.md gives them.
struct PartyOptions {
  std::string name;
  std::string listen;
  std::string connect;
  std::map<std::string, std::string> peers;  // endpoints by name
  double time_scale = 1;
  std::filesystem::path turns;
  std::uint64_t most_backed_bytes = 0;
  bool sync = false;
  bool tls = false;
};

void run_party(const RunFiles& files, const PartyOptions& options);

// The output of `psilab-engine parties`.
nlohmann::json list_parties(const std::filesystem::path& file);

}  // namespace psilab::cli
