#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace psilab::app {

// The arguments of `psilab-engine party`, as docs/interfaces.md gives them.
struct PartyOptions {
  std::filesystem::path run;
  std::string role;
  std::string listen;
  std::string connect;
  std::vector<std::filesystem::path> sets;
  std::filesystem::path out;
  double time_scale = 1;
  bool sync = false;
};

void run_party(const PartyOptions& options);

}  // namespace psilab::app
