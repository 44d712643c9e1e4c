#include "masked/plan.hpp"
#include "protocols/tclz23/parties.hpp"
#include "unions/handover.hpp"

namespace psilab::protocols::tclz23 {
namespace {

Preset preset(const EqualityTest& test, const char* help) {
  return {test.name, help, 128, {{"options.test", std::string(test.name)}, {"options.oprf", true}}};
}

std::vector<ParameterSpec> parameters() {
  std::vector<ParameterSpec> specs = polynomial::common_parameters({.blinded = false});
  specs.push_back(
      {"options.test",
       ParameterType::kChoice,
       "The permuted equality test: pub from DDH, or sym from Permute + Share and an OPRF. Auto: pub.",
       0,
       0,
       {kDdhTest.name, kSymmetricTest.name}});
  specs.push_back(
      {"options.oprf", ParameterType::kFlag,
       "Put the items through an OPRF and leave out flooding, as the paper's program does. Auto: false."});
  specs.push_back(masked::group_parameter());
  specs.push_back(unions::item_bytes_parameter());
  return specs;
}

}  // namespace

Protocol declare() {
  return {.name = "tclz23",
          .title = "Unbalanced private set union from leveled FHE",
          .paper =
              "Tu, Chen, Liu and Zhang, Fast Unbalanced Private Set Union from Fully Homomorphic Encryption "
              "(CCS 2023)",
          .result = "union",
          .learns = unions::kLearnsUnion,
          .roles = {{"large", make_party<Receiver>}, {"small", make_party<Sender>}},
          .parameters = parameters(),
          .presets = {preset(kDdhTest, "The paper's PSU with the test from DDH. It has no circuit privacy."),
                      preset(kSymmetricTest,
                             "The paper's PSU with the symmetric-key test. It has no circuit privacy.")},
          .resolve = resolve};
}

}  // namespace psilab::protocols::tclz23
