#include "cli/together.hpp"

#include <algorithm>
#include <iostream>
#include <optional>

#include "cli/results.hpp"
#include "cli/trace_file.hpp"
#include "core/cores.hpp"
#include "core/memory.hpp"
#include "runner/together.hpp"

namespace psilab::cli {

void run_together(const RunFiles& files, std::uint64_t most_backed_bytes) {
  const Run run(files.run);
  const std::unique_ptr<api::Instance> instance = run.protocol.resolve(run.request);
  runner::Inputs inputs{.updates = run.load_updates(files, instance->resolution())};
  const std::string& valued = run.request.value_holder;
  for (api::Input& input : run.load_inputs(files.large, run.large_sizes(instance->resolution()), api::kLarge,
                                           valued == api::kLarge))
    inputs.large.emplace(inputs.large.size(), std::move(input));
  inputs.small = run.load_inputs(files.small, run.request.small_sizes, api::kSmall, valued == api::kSmall);

  // The launcher judges for the set-up, and for all queries together, whether other programs took the cores.
  const auto mark_phase = [&](std::size_t stage) {
    if (stage <= 1) std::cout << "phase\n" << std::flush;
    if (stage > inputs.small.size()) std::cout << "phase\n" << std::flush;
  };
  std::filesystem::create_directories(files.out);
  std::optional<OnOneCore> core;
  if (run.request.large_threads == 1 && run.request.small_threads == 1) core.emplace(quickest_core());
  const api::Resolution& resolution = instance->resolution();
  back_free_pages(std::min(most_backed_bytes, resolution.servers ? resolution.servers->together_memory_bytes
                                                                 : 2 * resolution.memory_bytes));
  const runner::Outcome outcome =
      runner::run_together(run.request, *instance, inputs, {files.out, mark_phase, run.extrapolates_threads});
  save_outputs(files.out, outcome.outputs);
  save_traces(files.out / "traces.jsonl", outcome.traces);
}

}  // namespace psilab::cli
