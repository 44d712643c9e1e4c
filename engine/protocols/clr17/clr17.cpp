#include "polynomial/forecast.hpp"
#include "protocols/clr17/parties.hpp"
#include "protocols/ring_keys.hpp"

namespace psilab::protocols::clr17 {
namespace {

// Table 2. Its moduli are single numbers, so each has a stand-in of several primes, and then a special prime.
Preset preset(const char* name, const char* help, Count degree, const Counts& coeff_bits) {
  return {name,
          help,
          32,
          {{"hashing.functions", Count{3}},
           {"hashing.bins", degree},
           {"fhe.ring_degree", degree},
           {"fhe.coeff_bits", coeff_bits},
           {"fhe.plain_modulus", Count{8519681}}}};
}

std::vector<ParameterSpec> parameters() {
  std::vector<ParameterSpec> specs = polynomial::common_parameters({});
  specs.push_back(
      {"options.output",
       ParameterType::kChoice,
       "The party that gets the result. large is insecure: it exposes the small set. Auto: small.",
       0,
       0,
       {"small", "large"}});
  return specs;
}

Resolution resolve(const Request& request) {
  const polynomial::Plan plan = polynomial::make_plan(request, style_of(request));
  Resolution resolution = polynomial::common_resolution(request, plan);
  resolution.output_party = plan.style.sender_learns ? "large" : "small";
  resolution.parameters.set("options.output", resolution.output_party);
  label_flooding(resolution, plan.fitted.release.flooding_bits);
  if (request.preset == "SEAL8192-1") {
    resolution.notes.emplace_back(
        "The paper's SEAL8192-1 has a modulus of 226 bits, above the 218 that 128-bit security "
        "allows. The preset has 196, and a special prime of 22.");
  }
  if (plan.style.sender_learns) {
    resolution.notes.emplace_back(
        "options.output: large does not protect the small set. As in the paper's variant, the large party "
        "knows the factors that blind what it gets back, so it can recover the small party's items or their "
        "hashes. Use it only to measure that variant's cost.");
  }
  return resolution;
}

void forecast(const Request& request, costs::Forecast& forecast) {
  const polynomial::Plan plan = polynomial::make_plan(request, style_of(request));
  const polynomial::Layout& layout = plan.layout;
  polynomial::forecast_set_up(request, plan, forecast);
  forecast.for_queries(request.small_sizes, [&](Count size) {
    if (size == 0) return;
    polynomial::forecast_query(request, plan, forecast, size);
    if (!plan.style.sender_learns) return;
    const Count slots = plan.groups() * layout.partitions * plan.rows * layout.ring_degree;
    forecast.pass(costs::kSmall, costs::kLarge,
                  {packed_size(slots, bit_length(layout.plain_modulus)),
                   plan.groups() * divide_up(layout.partitions, polynomial::kPartitionsPerMessage)});
  });
}

}  // namespace

Protocol declare() {
  return {
      .name = "clr17",
      .title = "Polynomial PSI from leveled FHE",
      .paper = "Chen, Laine and Rindal, Fast Private Set Intersection from Homomorphic Encryption (CCS 2017)",
      .learns =
          "The small party learns the intersection. Both learn the sets' sizes. With options.output: large, "
          "the "
          "large party gets the result and can recover the small set.",
      .roles = {{"large", make_party<Sender>}, {"small", make_party<Receiver>}},
      .parameters = parameters(),
      .presets = {preset("SEAL8192-1", "The paper's rows for 2^24 and 5,535 items, on a secure modulus.",
                         8192, {49, 49, 49, 49, 22}),
                  preset("SEAL8192-2", "The paper's rows for 2^16 or 2^20, and 5,535 items.", 8192,
                         {48, 47, 47, 47, 29}),
                  preset("SEAL16384-1", "The paper's rows for 2^20 and 11,041 items, and one for 2^24.",
                         16384, {46, 45, 45, 45, 45, 49}),
                  preset("SEAL16384-2",
                         "The paper's other rows for 2^24 and 11,041 items. With a special prime it equals "
                         "SEAL16384-1.",
                         16384, {46, 45, 45, 45, 45, 49}),
                  preset("SEAL16384-3", "The paper's rows for 2^16 and 11,041 items.", 16384,
                         {48, 47, 47, 47, 50})},
      .resolve = resolve,
      .forecast = forecast};
}

}  // namespace psilab::protocols::clr17
