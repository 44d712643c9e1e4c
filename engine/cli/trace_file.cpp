#include "cli/trace_file.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/memory.hpp"

namespace psilab::cli {
namespace {

double to_nanoseconds(double seconds) {
  return std::round(seconds * 1e9) / 1e9;
}

// An event at a time: a long run's trace as one JSON tree would take more memory than the run.
void write_trace(std::ostream& out, const net::Trace& trace, std::uint64_t peak_bytes,
                 const char* line_break) {
  const auto& [party, events] = trace;
  out << R"({"format_version":1,"party":)" << nlohmann::json(party) << R"(,"peak_rss_bytes":)" << peak_bytes
      << R"(,"events":[)";
  for (const net::Event& event : events) {
    nlohmann::ordered_json entry{{"kind", name_of(event.kind)},
                                 {"query", event.query},
                                 {"step", event.step},
                                 {"peer", event.peer},
                                 {"bytes", event.bytes},
                                 {"start", to_nanoseconds(event.start)},
                                 {"seconds", to_nanoseconds(event.seconds)},
                                 {"cpu_seconds", to_nanoseconds(event.cpu_seconds)}};
    if (event.on_simulated_threads) entry["method"] = "extrapolated";
    if (event.units.executed < event.units.total)
      entry["method"] = event.units.executed == 0 ? "borrowed" : "extrapolated";
    out << (&event == events.data() ? "" : ",") << line_break << entry;
  }
  out << line_break << "]}\n";
}

void close(std::ofstream& out, const std::filesystem::path& path) {
  out.close();
  if (!out) throw Error("Cannot write ", path, ": ", std::strerror(errno), ".");
}

}  // namespace

const char* name_of(net::EventKind kind) {
  return std::array{"compute", "send", "receive"}.at(static_cast<std::size_t>(kind));
}

void save_trace(const std::filesystem::path& path, const net::Trace& trace) {
  std::ofstream out(path);
  write_trace(out, trace, peak_rss_bytes(), "\n");
  close(out, path);
}

void save_traces(const std::filesystem::path& path, std::span<const net::Trace> traces) {
  const std::uint64_t peak_bytes = peak_rss_bytes();
  std::ofstream out(path);
  for (const net::Trace& trace : traces) write_trace(out, trace, peak_bytes, "");
  close(out, path);
}

}  // namespace psilab::cli
