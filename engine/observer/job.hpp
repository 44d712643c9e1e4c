#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace psilab::observer {

// job.json. See docs/contributing/interfaces.md.
struct Job {
  std::string role;
  std::vector<std::vector<std::string>> command;  // each word's pieces: text, a placeholder's name, text, ...
  std::string folder;
  std::size_t queries = 1;
  std::size_t threads = 1;
  std::uint64_t backed_bytes = 0;  // see back_free_pages()
  bool gets_output = false;
  bool may_quote = false;  // whether a message may repeat the program's words, which could hold an item
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, role, command, folder, queries, threads, backed_bytes, gets_output,
                                   may_quote)

struct Stage {
  double seconds = 0;  // until this party had done its part
  double cpu_seconds = 0;
  double held_seconds = 0;  // for which other processes had its cores
  std::uint64_t bytes_received = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stage, seconds, cpu_seconds, held_seconds, bytes_received)

struct Observation {
  std::vector<Stage> stages;
  std::uint64_t peak_rss_bytes = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Observation, stages, peak_rss_bytes)

}  // namespace psilab::observer
