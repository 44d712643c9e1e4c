#include <malloc.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "calibration/calibrate.hpp"
#include "cli/describe.hpp"
#include "cli/lab.hpp"
#include "cli/party.hpp"
#include "cli/requests.hpp"
#include "cli/together.hpp"
#include "net/stream.hpp"

namespace {

constexpr int kFault = 1;
constexpr int kPeerGone = 3;

// Polynomials come and go by the thousand. Left alone, glibc returns each to the kernel and faults it in
// again. Huge pages are not asked for: in a virtual machine, fresh ones cost more than they save.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

int run(int argc, char** argv) {
  using nlohmann::json;
  CLI::App app("The engine that psilab drives. docs/contributing/interfaces.md describes its commands.");
  app.require_subcommand(1);

  app.add_subcommand("describe", "Print the protocols and versions as JSON")->callback([] {
    std::cout << psilab::cli::describe() << '\n';
  });
  app.add_subcommand("calibrate", "Time this machine's operations, and print them as JSON")->callback([] {
    std::cout << json(psilab::calibration::calibrate()) << '\n';
  });
  std::string curves = "{}";
  CLI::App* resolve =
      app.add_subcommand("resolve", "Fill in and check the JSON request on each line of input");
  resolve->add_option("--costs", curves, "What `calibrate` printed");
  resolve->callback([&] {
    const psilab::costs::Costs costs(json::parse(curves).get<psilab::costs::Curves>());
    for (std::string line; std::getline(std::cin, line);) {
      std::cout << psilab::cli::resolve(json::parse(line), costs) << '\n' << std::flush;
    }
  });
  app.add_subcommand("lab", "Run the hashing experiment that the input's JSON describes")->callback([] {
    std::cout << psilab::cli::run_lab(json::parse(std::cin)) << '\n';
  });

  psilab::cli::RunFiles files;
  psilab::cli::PartyOptions options;
  CLI::App* party = app.add_subcommand("party", "Run one party of a resolved run");
  party->add_option("--role", options.name, "large or small, or a name that `parties` lists")->required();
  party->add_option("--set", files.own, "This party's set; the small party has one a query");
  party->add_option("--time-scale", options.time_scale, "Stretch computing by this factor")
      ->check(CLI::Range(1.0, 1e6));
  party->add_flag("--sync", options.sync, "Wait for the launcher between stages");
  party->add_flag("--tls", options.tls, "Speak TLS, under the key on the first line of standard input");
  party->add_option("--turns", options.turns, "Compute only while holding the lock of this empty file")
      ->excludes("--tls");
  CLI::App* connection = party->add_option_group("connection")->require_option(1);
  connection->add_option("--listen", options.listen, "HOST:PORT");
  connection->add_option("--connect", options.connect, "HOST:PORT");
  party->add_option("--peer", options.peers, "NAME HOST:PORT, among many servers");
  party->callback([&] { psilab::cli::run_party(files, options); });

  CLI::App* parties = app.add_subcommand("parties", "List the parties of a run with many servers");
  parties->callback([&] { std::cout << psilab::cli::list_parties(files.run) << '\n'; });

  CLI::App* together = app.add_subcommand("together", "Run all parties in this process");
  together->add_option("--large", files.large, "The large set, or one a live server");
  together->add_option("--small", files.small, "One set a query");
  together->callback([&] { psilab::cli::run_together(files, options.most_backed_bytes); });

  for (CLI::App* command : {party, parties, together})
    command->add_option("run", files.run, "The resolved run")->required();
  for (CLI::App* command : {party, together}) {
    command->add_option("--insert", files.insertions, "What the large set gains, one set an update");
    command->add_option("--delete", files.deletions, "What the large set loses, one set an update");
    command->add_option("--back-pages", options.most_backed_bytes,
                        "First have a virtual machine's host back the run's memory, up to so many bytes");
    command->add_option("--out", files.out, "The folder for the traces and the results")->required();
  }

  CLI11_PARSE(app, argc, argv);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  keep_freed_memory();
  try {
    return run(argc, argv);
  } catch (const psilab::net::PeerGone& error) {
    std::cerr << error.what() << '\n';
    return kPeerGone;
  } catch (const std::bad_alloc&) {
    std::cerr << "Out of memory.\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return kFault;
}
