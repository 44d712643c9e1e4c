#pragma once

#include "protocols/protocol.hpp"

namespace psilab::protocols::apsi {

// The request with the values of the APSI parameter file that `options.parameters` names, if any. The study's
// own keys win. Throws BadParameter.
Request with_parameter_file(Request request, std::vector<std::string>& notes);

}  // namespace psilab::protocols::apsi
