#pragma once

#include "protocols/cm25/parties.hpp"
#include "two_parties.hpp"

namespace psilab::protocols::cm25 {

inline Request request_for(const json& request) {
  return protocols::request_for("cm25", request);
}

struct Pair : TwoParties<Sender, Receiver> {
  Pair(const Request& request, const ItemSet& large, std::size_t threads = 1)
      : TwoParties(request, large, threads), plan(make_plan(request)) {}

  Plan plan;
};

}  // namespace psilab::protocols::cm25
