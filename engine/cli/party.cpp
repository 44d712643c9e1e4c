#include "cli/party.hpp"

#include <algorithm>
#include <iostream>

#include "cli/results.hpp"
#include "cli/tls_pair.hpp"
#include "cli/trace_file.hpp"
#include "core/memory.hpp"
#include "net/turns.hpp"
#include "runner/one_party.hpp"

namespace psilab::cli {
namespace {

using api::PartySpec;

// Waits until the launcher has heard the same from every party.
void synchronise() {
  std::cout << "sync\n" << std::flush;
  std::string line;
  if (!std::getline(std::cin, line)) throw net::PeerGone("The launcher went away.");
}

runner::Inputs load_own(const Run& run, const RunFiles& files, const api::Resolution& resolution,
                        const PartySpec& party) {
  const bool valued = party.role == run.request.value_holder;
  if (party.role == api::kSmall)
    return {.small = run.load_inputs(files.own, run.request.small_sizes, party.name, valued)};
  api::Counts sizes;
  if (party.set) sizes.push_back(run.large_sizes(resolution).at(*party.set));
  std::vector<api::Input> own = run.load_inputs(files.own, sizes, party.name, valued);
  runner::Inputs inputs{.updates = run.load_updates(files, resolution)};
  if (party.set) inputs.large.emplace(*party.set, std::move(own.front()));
  return inputs;
}

// Either of two parties may be the one that listens.
std::unique_ptr<net::Stream> connect_pair(const PartyOptions& options, net::Turns* turns) {
  return options.listen.empty() ? net::tcp_connect(options.connect, turns)
                                : net::tcp_accept(options.listen, turns);
}

net::Streams connect_many(const PartyOptions& options, const PartySpec& party,
                          std::span<const PartySpec> all) {
  std::map<std::string, std::string> endpoints;
  for (const std::string& peer : party.peers) {
    if (!options.peers.contains(peer))
      throw Error("Party ", party.name, " needs --peer ", peer, " HOST:PORT.");
    endpoints[peer] = options.peers.at(peer);
  }
  std::vector<std::string> callers;
  for (const PartySpec& other : all) {
    if (std::ranges::count(other.peers, party.name) > 0) callers.push_back(other.name);
  }
  return net::tcp_rendezvous(party.name, options.listen, endpoints, callers);
}

}  // namespace

void run_party(const RunFiles& files, const PartyOptions& options) {
  const Run run(files.run);
  const api::Request& request = run.request;
  if (request.servers.live < request.servers.count() || request.servers.extrapolate ||
      run.extrapolates_threads) {
    throw Error("The run ", run.path, " has stand-ins or is extrapolated. Run it with `together`.");
  }
  if (options.tls && (run.protocol.many_servers || options.time_scale != 1))
    throw Error("--tls is for two parties in real time. Leave it out with many servers or a --time-scale.");
  if (!options.turns.empty() && run.protocol.many_servers)
    throw Error("--turns is for two parties. Many servers take turns under `together`.");
  const std::unique_ptr<api::Instance> instance = run.protocol.resolve(request);
  const std::vector<PartySpec> all = instance->parties();
  const auto party = std::ranges::find(all, options.name, &PartySpec::name);
  if (party == all.end()) {
    if (!run.protocol.many_servers)
      throw Error(text(run.protocol.name, " has no role '", options.name, "'."));
    throw Error("The run ", run.path, " has no party '", options.name, "'. `parties` lists them.");
  }
  const runner::Inputs inputs = load_own(run, files, instance->resolution(), *party);
  std::optional<TlsPair> tls;
  if (options.tls) tls.emplace(options, run);
  const auto turns = options.turns.empty()
                         ? nullptr
                         : std::make_unique<net::Turns>(
                               options.turns, request.large_threads == 1 && request.small_threads == 1);
  net::Streams streams;
  if (run.protocol.many_servers) {
    streams = connect_many(options, *party, all);
  } else {
    streams[all.at(party == all.begin() ? 1 : 0).name] =
        tls ? tls->take_stream() : connect_pair(options, turns.get());
  }

  // Parties that take turns may share a core, and so its free pages.
  if (turns) turns->take();
  back_free_pages(std::min(options.most_backed_bytes, (turns ? 2 : 1) * instance->resolution().memory_bytes));

  std::filesystem::create_directories(files.out);
  runner::Options how{.scratch = files.out};
  how.between_stages = [&](std::size_t next) {
    if (turns) turns->give_up();
    if (options.sync) synchronise();
    if (next > request.small_sizes.size()) return;
    if (tls) tls->start_stage();
    if (turns) turns->take();
  };
  runner::Outcome outcome =
      runner::run_party(request, *instance, inputs, how, *party, std::move(streams), options.time_scale);
  if (tls) tls->align(outcome.traces.front());
  save_outputs(files.out, outcome.outputs);
  save_trace(files.out / text("trace-", party->name, ".json"), outcome.traces.front());
}

nlohmann::json list_parties(const std::filesystem::path& file) {
  const Run run(file);
  if (!run.protocol.many_servers)
    throw Error(text(run.protocol.name, " has two parties. Start each with `party`."));
  nlohmann::json parties = nlohmann::json::array();
  for (const PartySpec& party : run.protocol.resolve(run.request)->parties()) {
    parties.push_back({{"name", party.name},
                       {"set", party.set ? nlohmann::json(*party.set + 1) : nlohmann::json()},
                       {"peers", party.peers}});
  }
  return parties;
}

}  // namespace psilab::cli
