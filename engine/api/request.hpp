#pragma once

#include <numeric>
#include <set>

#include "api/parameters.hpp"
#include "core/item_set.hpp"
#include "costs/forecast.hpp"
#include "costs/pages.hpp"

// What a protocol is asked to run, and its answer.
namespace psilab::api {

using costs::kLarge;
using costs::kSmall;

struct ServerGroup {
  Count count = 0;
  Count large_size = 0;  // of each
  double slowdown = 1;
};

// How the large side is spread over servers. They count from 1 in names, and from 0 in code.
struct Servers {
  std::vector<ServerGroup> groups;
  Count fanout = 0;     // of a tree; 0 for a star
  Count threshold = 0;  // how many of the servers and the client can decrypt
  Count live = 0;       // the first so many; the others stand in
  Count dropouts = 0;   // the last so many
  bool extrapolate = false;

  [[nodiscard]] Count count() const {
    return std::accumulate(groups.begin(), groups.end(), Count{0},
                           [](Count sum, const ServerGroup& group) { return sum + group.count; });
  }
};

// What `auto` minimises.
enum class Objective : std::uint8_t { kTime, kBytes, kSmallCpu };

// What the output party learns.
enum class Operation : std::uint8_t { kIntersection, kUnion, kLabels, kCount, kSum };

// The public facts of a run, which every party knows.
struct Request {
  std::string preset;  // empty for none; its values are already in `parameters`
  Count large_size = 0;
  Counts small_sizes;      // one a query
  bool synthetic = false;  // the items are numbers of item_bits bits, not texts
  std::optional<unsigned> item_bits;
  // In bytes, of the small sets and of the large one. Given only for a union of texts.
  Count longest_item = 0;
  Count longest_large_item = 0;
  Operation operation = Operation::kIntersection;
  std::string value_holder;  // the party whose set has labels or amounts; empty where none has
  Count value_bytes = 0;     // the most that one of those takes
  Objective objective = Objective::kTime;
  // These two only weigh the costs that `auto` compares.
  Count clients = 1;
  double small_slowdown = 1;
  double bandwidth = 0;  // bit/s; 0 where the link is not shaped
  costs::Costs costs;    // of the machine that `auto` plans for
  Count large_threads = 1;
  Count small_threads = 1;
  Parameters parameters;
  // Keys that the study sets to `auto`, which undoes a parameter file's value.
  std::set<std::string> automatic;
  Servers servers;  // in place of large_size, for a protocol that has many
  // A client that asks servers one after another runs an instance with each. They share the run's guarantees:
  // see budget.hpp.
  Count instances = 1;

  [[nodiscard]] Count items_asked() const {
    return std::accumulate(small_sizes.begin(), small_sizes.end(), Count{0});
  }

  // Whether the result is a number, and names no item.
  [[nodiscard]] bool tallies() const {
    return operation == Operation::kCount || operation == Operation::kSum;
  }

  // For a protocol to fill in.
  [[nodiscard]] costs::Forecast empty_forecast() const { return {costs, large_threads, small_threads}; }

  // What hashing::compress takes for so many of the run's items.
  [[nodiscard]] costs::Work compressing(Count items, unsigned bits = 128) const {
    const bool hashed = !synthetic || item_bits.value_or(0) > bits;
    const Count bytes = items * sizeof(Item);
    const double serial = costs::huge_vector_pages(costs, bytes) + costs("copy", bytes);
    return costs::threaded(serial + (hashed ? costs("hash", items) : 0), serial);
  }

  // One client's cost under the objective. What that leaves aside still counts a little, so that a trifle is
  // not bought at any price.
  [[nodiscard]] double price(const costs::Forecast::Totals& run) const {
    const double computing = run.seconds + (small_slowdown - 1) * run.small_seconds -
                             (1 - 1 / static_cast<double>(clients)) * run.shared_seconds;
    if (objective == Objective::kBytes) return run.bytes / 1e4 + computing;
    const double seconds = computing + (bandwidth > 0 ? 8 * run.bytes / bandwidth : 0);
    return objective == Objective::kSmallCpu ? 1000 * small_slowdown * run.small_cpu_seconds + seconds
                                             : seconds;
  }
};

// Chances are log2, over all queries. A protocol gives those of one instance, and the planner adds them up.
// The flooding is that of all instances together.
struct Guarantees {
  unsigned security_bits = 128;
  std::optional<std::string> circuit_privacy;  // flooded, oprf or none; absent without FHE
  std::optional<unsigned> flooding_bits;
  double error_bound_log2 = kNever;
  double false_matches_log2 = kNever;  // their expected number, so it may exceed 0
  double hashing_failure_log2 = kNever;
  std::optional<unsigned> noise_headroom_bits;
};

// One server's, for its full set.
struct ServerNeeds {
  Count stored_bytes = 0;  // see Stored
  Count memory_bytes = 0;
};

// What a protocol with many servers adds to a resolution.
struct ServerResolution {
  Counts held_sizes;  // of each live server's set
  bool extrapolated = false;
  Count together_memory_bytes = 0;
  Count disk_bytes = 0;
  std::map<std::string, Count> figures;  // that follow from the parameters
  std::vector<ServerNeeds> needs;        // one a ServerGroup
};

// How the large set changes before each query but the first.
struct Updates {
  Count insertions = 0;
  Count deletions = 0;
};

// What each role keeps between queries, but for its own set as it was given and a few kilobytes of seeds.
struct Stored {
  Count large = 0;
  Count small = 0;
};

// The steps in which the large party's computing is done once, however many clients it has. A forecast has
// that computing in Forecast::once().
struct SharedSteps {
  std::vector<std::string> setup;
  std::vector<std::string> online;
};

// A request with nothing left to `auto`. Resolving its parameters again must give the same.
struct Resolution {
  unsigned item_bits = 0;
  Parameters parameters;
  Guarantees guarantees;
  std::vector<std::string> notes;
  Count memory_bytes = 0;  // of the largest party
  std::string output_party = kSmall;
  std::optional<ServerResolution> servers;
  std::optional<Updates> updates;
  Stored stored;
  SharedSteps shared_steps;
};

}  // namespace psilab::api
