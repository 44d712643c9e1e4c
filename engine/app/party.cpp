#include "app/party.hpp"

#include <algorithm>
#include <iostream>

#include "app/requests.hpp"
#include "app/run_file.hpp"
#include "app/trace_file.hpp"

namespace psilab::app {
namespace {

using namespace protocols;

std::vector<ItemSet> load_sets(const PartyOptions& options, const Request& request) {
  const Counts sizes = options.role == "small" ? request.small_sizes : Counts{request.large_size};
  if (options.sets.size() != sizes.size()) {
    throw Error("Party ", options.role, " takes ", sizes.size(), " set(s), but got ", options.sets.size(),
                ".");
  }
  std::vector<ItemSet> sets;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const ItemSet& set = sets.emplace_back(ItemSet::load(options.sets[i]));
    if (set.size() != sizes[i] ||
        set.item_bits() != (request.synthetic ? request.item_bits.value_or(0) : 0)) {
      throw Error("The set ", options.sets[i], " has ", set.size(), " items of ", set.item_bits(),
                  " bits (0 is text), which is not what ", options.run, " says.");
    }
  }
  return sets;
}

// Waits until the launcher has heard the same from every party.
void synchronise(const PartyOptions& options) {
  if (!options.sync) return;
  std::cout << "sync\n" << std::flush;
  std::string line;
  if (!std::getline(std::cin, line)) throw transport::PeerGone("The launcher went away.");
}

}  // namespace

void run_party(const PartyOptions& options) {
  const nlohmann::json run = load_run_file(options.run);
  const Protocol& protocol = find_protocol(run.at("protocol").get<std::string>());
  const Request request = parse_request(protocol, run);
  const auto role = std::ranges::find(protocol.roles, options.role, &Role::name);
  if (role == protocol.roles.end()) throw Error(text(protocol.name, " has no role '", options.role, "'."));
  const bool is_small = options.role == "small";
  const std::vector<ItemSet> sets = load_sets(options, request);

  ThreadPool pool(run.at("threads").at(options.role).get<std::size_t>());
  transport::Meter meter(options.time_scale);
  transport::Channel channel(is_small ? "large" : "small",
                             options.listen.empty() ? transport::tcp_connect(options.connect)
                                                    : transport::tcp_accept(options.listen),
                             meter);
  const std::unique_ptr<Party> party = role->make(request, {channel, meter, pool});

  const ItemSet no_set(request.synthetic ? request.item_bits.value_or(0) : 0);
  synchronise(options);
  meter.begin_stage(0);
  party->set_up(is_small ? no_set : sets.front());
  meter.end_stage();

  std::vector<std::optional<ItemSet>> results;
  for (std::size_t query = 0; query < request.small_sizes.size(); ++query) {
    synchronise(options);
    meter.begin_stage(query + 1);
    results.push_back(party->query(query, sets[is_small ? query : 0]));
    meter.end_stage();
  }
  synchronise(options);

  std::filesystem::create_directories(options.out);
  for (std::size_t query = 0; query < results.size(); ++query) {
    if (results[query]) results[query]->save(options.out / text("result-", query + 1, ".items"));
  }
  save_trace(options.out / text("trace-", options.role, ".json"), options.role, meter.events());
}

}  // namespace psilab::app
